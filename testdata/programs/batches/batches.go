// Package batches has checks of several keys at once, and of keys that are parts of something else.
package batches

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/lib/pq"
	"golang.org/x/sync/errgroup"
)

// Person names its tenant without the usual suffix.
type Person struct {
	Team  string
	Roles map[string]string
}

type personKey struct{}

func me(r *http.Request) *Person { return r.Context().Value(personKey{}).(*Person) }

type Server struct{ db *sql.DB }

func (s *Server) column(query string, args ...any) (values []string) {
	rows, err := s.db.Query(query, args...)
	if err != nil {
		return nil
	}
	for rows.Next() {
		var value string
		rows.Scan(&value)
		values = append(values, value)
	}
	return values
}

func (s *Server) own(r *http.Request, id string) error {
	return s.db.QueryRow(`SELECT id FROM boards WHERE id = $1 AND team_id = $2`, id, me(r).Team).Scan(&id)
}

func (s *Server) clear(board string) { s.db.Exec(`DELETE FROM pins WHERE board_id = $1`, board) }

func (s *Server) clearAll(boards []string) {
	s.db.Exec(`DELETE FROM pins WHERE board_id = ANY($1)`, pq.Array(boards))
}

func ids(r *http.Request) []string {
	var body struct{ IDs []string }
	json.NewDecoder(r.Body).Decode(&body)
	return body.IDs
}

func (s *Server) Lists(mux *http.ServeMux) {
	const mine = `SELECT id FROM boards WHERE id = ANY($1) AND team_id = $2`
	mux.HandleFunc("/as-many", func(w http.ResponseWriter, r *http.Request) {
		if boards := ids(r); len(s.column(mine, pq.Array(boards), me(r).Team)) == len(boards) {
			s.clearAll(boards)
		}
	})
	mux.HandleFunc("/some", func(w http.ResponseWriter, r *http.Request) {
		if boards := ids(r); len(boards) < 100 && len(s.column(mine, pq.Array(boards), me(r).Team)) > 0 {
			s.clearAll(boards) // want "unchecked-id"
		}
	})
	mux.HandleFunc("/counted", func(w http.ResponseWriter, r *http.Request) {
		boards, n := ids(r), 0
		s.db.QueryRow(`SELECT count(*) FROM boards WHERE id = ANY($1) AND team_id = $2`, pq.Array(boards), me(r).Team).Scan(&n)
		if r.Method == http.MethodPost && n == len(boards) {
			s.clearAll(boards)
		} else if n != 0 {
			s.clearAll(boards) // want "unchecked-id"
		}
	})
	mux.HandleFunc("/each-compared", func(w http.ResponseWriter, r *http.Request) {
		boards := ids(r)
		rows, err := s.db.Query(`SELECT team_id FROM boards WHERE id = ANY($1)`, pq.Array(boards))
		if err != nil {
			return
		}
		for rows.Next() {
			var team string
			if rows.Scan(&team); team != me(r).Team {
				return
			}
		}
		s.clearAll(boards)
	})
	mux.HandleFunc("/in-parallel", func(w http.ResponseWriter, r *http.Request) {
		var checks errgroup.Group
		boards := ids(r)
		for _, id := range boards {
			checks.Go(func() error { return s.own(r, id) })
		}
		if checks.Wait() == nil {
			s.clearAll(boards)
		}
	})
	mux.HandleFunc("/searched", func(w http.ResponseWriter, r *http.Request) {
		boards := s.column(`SELECT id FROM boards WHERE team_id = $1`, me(r).Team)
		if id := r.FormValue("a"); slices.Index(boards, id) >= 0 {
			s.clear(id)
		}
		if id := r.FormValue("b"); slices.IndexFunc(boards, func(board string) bool { return board == id }) != -1 {
			s.clear(id)
		}
		if id := r.FormValue("c"); slices.Index(boards, id) < 0 {
			s.clear(id) // want "unchecked-id"
		}
	})
}

func (s *Server) Pieces(mux *http.ServeMux) {
	mux.HandleFunc("/other-piece", func(w http.ResponseWriter, r *http.Request) {
		if parts := strings.Split(r.FormValue("name"), "/"); len(parts) == 4 && parts[1] == me(r).Team {
			s.clear(parts[3]) // want "unchecked-id"
		}
	})
	mux.HandleFunc("/same-piece", func(w http.ResponseWriter, r *http.Request) {
		if parts := strings.Split(r.FormValue("name"), "/"); len(parts) == 4 && parts[1] == me(r).Team && s.own(r, parts[3]) == nil {
			s.clear(parts[3])
		}
	})
	mux.HandleFunc("/cut", func(w http.ResponseWriter, r *http.Request) {
		if team, board, _ := strings.Cut(r.FormValue("name"), "/"); team == me(r).Team {
			s.clear(board) // want "unchecked-id"
		}
	})
}

func (s *Server) Outcomes(mux *http.ServeMux) {
	const save = `INSERT INTO boards (id, team_id, title) VALUES ($1, $2, '') ON CONFLICT (id) DO UPDATE SET title = ''`
	mux.HandleFunc("/absent-or-mine", func(w http.ResponseWriter, r *http.Request) {
		var team string
		err := s.db.QueryRow(`SELECT team_id FROM boards WHERE id = $1`, r.FormValue("id")).Scan(&team)
		if errors.Is(err, sql.ErrNoRows) || err == nil && team == me(r).Team {
			s.db.Exec(save, r.FormValue("id"), me(r).Team)
		}
	})
	mux.HandleFunc("/not-mine", func(w http.ResponseWriter, r *http.Request) {
		if errors.Is(s.own(r, r.FormValue("id")), sql.ErrNoRows) {
			s.db.Exec(save, r.FormValue("id"), me(r).Team) // want "unscoped-upsert"
		}
	})
	mux.HandleFunc("/absent-elsewhere", func(w http.ResponseWriter, r *http.Request) {
		var url string
		if s.db.QueryRow(`SELECT url FROM pins WHERE id = $1`, r.FormValue("id")).Scan(&url) == sql.ErrNoRows {
			s.clear(r.FormValue("id")) // want "unchecked-id"
		}
	})
	mux.HandleFunc("/spare-argument", func(w http.ResponseWriter, r *http.Request) {
		id := r.FormValue("id")
		if len(s.column(`SELECT id FROM boards WHERE id = $1 AND team_id = $2`, id, me(r).Team, me(r).Team)) > 0 { // want "undecided: .*not understood"
			s.clear(id)
		} else {
			s.clear(id) // want "unchecked-id"
		}
	})
	mux.HandleFunc("/by-action", func(w http.ResponseWriter, r *http.Request) {
		action, id := r.FormValue("action"), r.FormValue("id")
		if action != "create" && s.own(r, id) != nil {
			return
		}
		if action == "clear" {
			s.clear(id)
		}
	})
	mux.HandleFunc("/first-fault", func(w http.ResponseWriter, r *http.Request) {
		var id string
		s.db.QueryRow(`UPDATE boards SET title = '' WHERE id = $1 RETURNING id`, r.FormValue("id")).Scan(&id) // want "unchecked-id" "id-only-write"
		s.db.Exec(`INSERT INTO pins (id, board_id, url) VALUES (gen_random_uuid(), $1, '')`, id)
	})
}

func (s *Server) Selectors(mux *http.ServeMux) {
	const titles = `SELECT title FROM boards WHERE team_id = $1`
	mux.HandleFunc("/role", func(w http.ResponseWriter, r *http.Request) {
		if team := r.FormValue("team"); me(r).Roles[team] == "editor" {
			json.NewEncoder(w).Encode(s.column(titles, team))
		}
	})
	mux.HandleFunc("/not-banned", func(w http.ResponseWriter, r *http.Request) {
		if team := r.FormValue("team"); me(r).Roles[team] != "banned" {
			json.NewEncoder(w).Encode(s.column(titles, team)) // want "principal-from-args"
		}
	})
	mux.HandleFunc("/principal-first", func(w http.ResponseWriter, r *http.Request) {
		json.NewEncoder(w).Encode(s.column(titles, cmp.Or(me(r).Team, r.FormValue("team"))))
	})
	mux.HandleFunc("/caller-first", func(w http.ResponseWriter, r *http.Request) {
		json.NewEncoder(w).Encode(s.column(titles, cmp.Or(r.FormValue("team"), me(r).Team))) // want "principal-from-args"
	})
}
