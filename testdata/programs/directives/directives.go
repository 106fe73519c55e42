// Package directives has each directive, used well and badly.
package directives

import (
	"database/sql"
	"io"
	"net/http"
)

type Server struct {
	db *sql.DB
	//tenantvet:privileged -- the janitor's role sees all teams
	janitor *sql.DB
	granted map[string]bool
}

func (s *Server) Jobs(id int64) {
	s.db.Exec(`DELETE FROM boards WHERE id = $1`, id) //tenantvet:ignore id-only-write -- the queue chose this board
	//tenantvet:ignore unchecked-id,id-only-write until=2030-06-15 -- holds through its last day
	s.db.Exec(`DELETE FROM boards WHERE id = $1`, id)
	s.db.Exec(`/* tenantvet:ignore id-only-write -- the queue chose this board */ DELETE FROM boards WHERE id = $1`, id)
	s.janitor.Exec(`DELETE FROM boards WHERE id = $1`, id)

	//tenantvet:ignore id-only-write until=2030-06-14 -- ran out a day ago // want "bad-directive: .*expired on 2030-06-14"
	s.db.Exec(`DELETE FROM boards WHERE id = $1`, id) // want "id-only-write"
	//tenantvet:ignore id-only-write -- TODO: think about this // want "bad-directive: .*placeholder"
	s.db.Exec(`DELETE FROM boards WHERE id = $1`, id) // want "id-only-write"
	//tenantvet:ignore unchecked-id -- names some other rule // want "bad-directive: .*hides nothing"
	s.db.Exec(`DELETE FROM boards WHERE id = $1`, id) // want "id-only-write"
	//tenantvet:allow id-only-write -- not a known verb // want "bad-directive: .allow. is no directive"
	s.db.Exec(`DELETE FROM boards WHERE id = $1 -- tenantvet:ignore id-only-write`, id) // want "id-only-write" "bad-directive: .*no reason"
}

//tenantvet:privileged -- retention covers every team
func (s *Server) Retire(id int64) { s.db.Exec(`DELETE FROM boards WHERE id = $1`, id) }

//tenantvet:principal
func proxyTeam(r *http.Request) string { return r.Header.Get("X-Team") }

//tenantvet:guard board
func (s *Server) wasGranted(board, note string) bool { return len(board+note) > len(s.granted) }

//tenantvet:guard nothing // want "bad-directive: .*no parameter"
func (s *Server) misnamed(board string) bool { return board != "" }

func (s *Server) title(w io.Writer, id string) {
	var title string
	s.db.QueryRow(`SELECT title FROM boards WHERE id = $1`, id).Scan(&title)
	io.WriteString(w, title)
}

func (s *Server) Routes(mux *http.ServeMux) {
	mux.HandleFunc("/showcase", s.showcase)
	mux.HandleFunc("/vandalise", s.vandalise)
	mux.HandleFunc("/proxied", func(w http.ResponseWriter, r *http.Request) {
		s.db.Exec(`DELETE FROM boards WHERE team_id = $1`, proxyTeam(r))
	})
	mux.HandleFunc("/guarded", func(w http.ResponseWriter, r *http.Request) {
		if s.wasGranted(r.FormValue("board"), r.FormValue("note")) {
			s.title(w, r.FormValue("board"))
			s.title(w, r.FormValue("note")) // want "unchecked-id: request parameter .note."
		}
	})
}

//tenantvet:public -- titles are shown to the world
func (s *Server) showcase(w http.ResponseWriter, r *http.Request) { s.title(w, r.FormValue("id")) }

//tenantvet:public -- opens reads and never writes
func (s *Server) vandalise(w http.ResponseWriter, r *http.Request) {
	s.db.Exec(`DELETE FROM pins WHERE board_id = $1`, r.FormValue("id")) // want "unchecked-id"
}
