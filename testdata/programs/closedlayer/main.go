// This command has middleware that seems to refuse every request, since what opens it is set by code that is not followed.
package main

import (
	"context"
	"database/sql"
	"io"
	"net/http"

	"github.com/go-chi/chi/v5"
)

var (
	db        *sql.DB
	installed bool
)

type teamKey struct{}

func signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var team int64
		if db.QueryRow(`SELECT team_id FROM logins WHERE token_hash = $1`, r.Header.Get("Authorization")).Scan(&team) == nil {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), teamKey{}, team)))
		}
	})
}

func ownsKite(next http.Handler) http.Handler { // want "undecided: does .*ownsKite check"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if installed && db.QueryRow(`SELECT 1 FROM kites WHERE id = $1 AND team_id = $2`, chi.URLParam(r, "kite"), r.Context().Value(teamKey{})).Scan(new(int)) == nil {
			next.ServeHTTP(w, r)
		}
	})
}

func showKite(w http.ResponseWriter, r *http.Request) {
	var name string
	db.QueryRow(`SELECT name FROM kites WHERE id = $1`, chi.URLParam(r, "kite")).Scan(&name)
	io.WriteString(w, name)
}

func main() {
	r := chi.NewRouter()
	r.Use(signedIn)
	r.With(ownsKite).Get("/kites/{kite}", showKite)
	http.ListenAndServe(":0", r)
}
