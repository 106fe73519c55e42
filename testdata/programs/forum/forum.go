// Package forum has a table that everyone may read, and only its owners change.
package forum

import (
	"database/sql"
	"io"
	"net/http"
)

type Server struct{ db *sql.DB }

func (s *Server) show(w io.Writer, query string, args ...any) (found bool) {
	var text string
	found = s.db.QueryRow(query, args...).Scan(&text) == nil
	io.WriteString(w, text)
	return found
}

func (s *Server) Routes(mux *http.ServeMux) {
	mux.HandleFunc("/read", func(w http.ResponseWriter, r *http.Request) {
		s.show(w, `SELECT body FROM posts WHERE user_id = $1`, r.FormValue("author"))
		s.show(w, `SELECT tag FROM post_tags WHERE post_id = $1`, r.FormValue("post"))
		s.show(w, `SELECT body FROM drafts WHERE id = $1`, r.FormValue("draft")) // want "unchecked-id"
	})
	mux.HandleFunc("/reply", func(w http.ResponseWriter, r *http.Request) {
		s.db.Exec(`INSERT INTO drafts (user_id, post_id, body) VALUES ($1, $2, '')`, r.Context().Value("userID"), r.FormValue("post"))
	})
	mux.HandleFunc("/impersonate", func(w http.ResponseWriter, r *http.Request) {
		if s.show(w, `SELECT body FROM posts WHERE user_id = $1`, r.FormValue("author")) {
			s.db.Exec(`INSERT INTO posts (user_id, body) VALUES ($1, '')`, r.FormValue("author")) // want "principal-from-args"
		}
	})
	mux.HandleFunc("/untag", func(w http.ResponseWriter, r *http.Request) {
		if s.show(w, `SELECT body FROM posts WHERE id = $1`, r.FormValue("post")) {
			s.db.Exec(`DELETE FROM post_tags WHERE post_id = $1`, r.FormValue("post")) // want "unchecked-id"
		}
	})
}
