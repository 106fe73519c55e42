// Command exemptions lets a few paths past its sign-in, behind a prefix that hides which ones.
// Its three faults must not pass for a table that is shown to everyone by design.
package main

import (
	"context"
	"database/sql"
	"io"
	"net/http"
	"os"
	"strings"
)

var db *sql.DB

type userKey struct{}

func signIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/static/") {
			next.ServeHTTP(w, r)
			return
		}
		var user int64
		if db.QueryRow(`SELECT user_id FROM sessions WHERE token = $1`, r.Header.Get("Authorization")).Scan(&user) == nil {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), userKey{}, user)))
		}
	})
}

func show(w io.Writer, query, id string) {
	var text string
	db.QueryRow(query, id).Scan(&text)
	io.WriteString(w, text)
}

func title(w http.ResponseWriter, r *http.Request) {
	show(w, `SELECT title FROM diaries WHERE id = $1`, r.PathValue("id")) // want "unchecked-id.* error"
}

func body(w http.ResponseWriter, r *http.Request) {
	show(w, `SELECT body FROM diaries WHERE id = $1`, r.PathValue("id")) // want "unchecked-id.* error"
}

func mood(w http.ResponseWriter, r *http.Request) {
	show(w, `SELECT mood FROM diaries WHERE id = $1`, r.PathValue("id")) // want "unchecked-id.* error"
}

func main() {
	mux := http.NewServeMux()
	mux.HandleFunc("/titles/{id}", title)
	mux.HandleFunc("/bodies/{id}", body)
	mux.HandleFunc("/moods/{id}", mood)
	http.ListenAndServe(":8080", http.StripPrefix(os.Getenv("BASE"), signIn(mux)))
}
