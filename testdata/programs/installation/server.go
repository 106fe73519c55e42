// Package installation has statements that concern the server as a whole, and unusual credentials.
package installation

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"strings"
)

type Server struct{ db *sql.DB }

type orgKey struct{}

func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /about", s.about)
	mux.HandleFunc("GET /callback", s.callback)
	mux.HandleFunc("GET /cancel", s.cancel)
	mux.Handle("GET /keyed/recipes", s.byKey(s.titles))
	mux.Handle("GET /personal/recipes", s.byPersonalToken(s.titles))
	mux.Handle("GET /prefixed/recipes", s.byKeyPrefix(s.titles))
	mux.Handle("GET /count", s.byPersonalToken(s.countAll))
	mux.Handle("POST /tidy", s.byPersonalToken(s.tidy))
	mux.Handle("PUT /recipes/{id}", s.byPersonalToken(s.replace))
	mux.Handle("POST /robots", s.byPersonalToken(s.addRobot))
	mux.HandleFunc("DELETE /recipes/{id}", s.remove)
	mux.Handle("GET /recipes/{id}", s.byPersonalToken(s.cachedTitle))
	return mux
}

func withOrg(r *http.Request, org string) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), orgKey{}, org))
}

// byKey takes the organisation from a key that it has compared whole with the server's own.
func (s *Server) byKey(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var stored *string
		s.db.QueryRow(`SELECT api_key FROM login_config`).Scan(&stored)
		want := os.Getenv("KEY")
		if stored != nil {
			want = *stored
		}
		if key := r.Header.Get("Api-Key"); want != "" && key == want {
			next(w, withOrg(r, strings.Split(key, "|")[0]))
		}
	})
}

func (s *Server) byPersonalToken(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var org string
		const query = `SELECT org_id FROM users WHERE EXISTS (SELECT 1 FROM jsonb_array_elements(prefs) AS p WHERE p ->> 'mine' = $1)`
		if s.db.QueryRow(query, r.Header.Get("Authorization")).Scan(&org) == nil {
			next(w, withOrg(r, org))
		}
	})
}

func (s *Server) titles(w http.ResponseWriter, r *http.Request) {
	var title string
	s.db.QueryRow(`SELECT title FROM recipes WHERE org_id = $1`, r.Context().Value(orgKey{})).Scan(&title)
	fmt.Fprint(w, title)
}

func (s *Server) about(w http.ResponseWriter, _ *http.Request) {
	var issuer, orgs string
	s.db.QueryRow(`SELECT issuer FROM login_config`).Scan(&issuer) // want "undecided: may everyone read the rows of login_config"
	s.db.QueryRow(`SELECT count(*) FROM orgs`).Scan(&orgs)
	fmt.Fprint(w, issuer, orgs)
}

func (s *Server) callback(w http.ResponseWriter, r *http.Request) {
	var status string
	s.db.QueryRow(`SELECT status FROM grants WHERE id = $1`, r.FormValue("state")).Scan(&status)
	fmt.Fprint(w, status)
}

func (s *Server) cancel(w http.ResponseWriter, r *http.Request) {
	var status string
	s.db.QueryRow(`SELECT status FROM grants WHERE id = $1`, r.FormValue("grant")).Scan(&status) // want "unchecked-id"
	fmt.Fprint(w, status)
}

func (s *Server) tidy(http.ResponseWriter, *http.Request) {
	s.db.Exec(`DELETE FROM recipes WHERE org_id NOT IN (SELECT id FROM orgs)`)
}
