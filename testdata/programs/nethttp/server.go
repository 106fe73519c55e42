// Package nethttp has the headline faults on net/http and database/sql, each beside a safe twin.
package nethttp

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/http"
)

type visitor struct{ UserID, TeamID int64 }

type visitorKey struct{}

func visitorOf(r *http.Request) visitor { return r.Context().Value(visitorKey{}).(visitor) }

type Server struct{ db *sql.DB }

func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("DELETE /boards/{id}", s.dropBoard)
	mux.HandleFunc("PUT /boards/{id}", s.renameBoard)
	mux.HandleFunc("GET /boards", s.listBoards)
	mux.HandleFunc("GET /teams/{team}/boards", s.listMemberBoards)
	return s.signedIn(mux)
}

func (s *Server) signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var v visitor
		row := s.db.QueryRow(`SELECT user_id, team_id FROM logins WHERE token_hash = $1`, r.Header.Get("Authorization"))
		if row.Scan(&v.UserID, &v.TeamID) != nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitorKey{}, v)))
	})
}

func (s *Server) dropBoard(w http.ResponseWriter, r *http.Request) {
	s.db.Exec(`DELETE FROM boards WHERE id = $1`, r.PathValue("id")) // want "unchecked-id.*error" "id-only-write"
}

func (s *Server) renameBoard(w http.ResponseWriter, r *http.Request) {
	s.db.Exec(`UPDATE boards SET title = $1 WHERE id = $2 AND team_id = $3`, r.FormValue("title"), r.PathValue("id"), visitorOf(r).TeamID) // want "ignored-zero-rows"
}

func (s *Server) titles(team string) (titles []string) {
	rows, err := s.db.Query(`SELECT title FROM boards WHERE team_id = $1`, team)
	for err == nil && rows.Next() {
		var title string
		err = rows.Scan(&title)
		titles = append(titles, title)
	}
	return titles
}

func (s *Server) listBoards(w http.ResponseWriter, r *http.Request) {
	json.NewEncoder(w).Encode(s.titles(r.URL.Query().Get("team"))) // want "principal-from-args"
}

func (s *Server) listMemberBoards(w http.ResponseWriter, r *http.Request) {
	var n int
	s.db.QueryRow(`SELECT count(*) FROM team_members WHERE team_id = $1 AND user_id = $2`, r.PathValue("team"), visitorOf(r).UserID).Scan(&n)
	if n > 0 {
		json.NewEncoder(w).Encode(s.titles(r.PathValue("team")))
	}
}
