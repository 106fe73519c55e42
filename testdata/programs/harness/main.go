// Command harness has a second wiring of its routes, without their middleware, that only tests use.
package main

import (
	"database/sql"
	"net/http"
)

var db *sql.DB

type teamKey struct{}

func main() { http.ListenAndServe(":0", owner(routes())) }

func routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("DELETE /kites", func(_ http.ResponseWriter, r *http.Request) { drop(r.FormValue("id")) })
	return mux
}

func owner(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var one int
		if db.QueryRow(`SELECT 1 FROM kites WHERE id = $1 AND team_id = $2`, r.FormValue("id"), r.Context().Value(teamKey{})).Scan(&one) == nil {
			next.ServeHTTP(w, r)
		}
	})
}

func drop(id string) {
	db.Exec(`DELETE FROM kites WHERE id = $1`, id) // want "id-only-write" "undecided: .*who is calling"
}

// ServeForTests is never called, so it adds no route.
func ServeForTests() error {
	mux := routes()
	mux.HandleFunc("DELETE /extra", func(_ http.ResponseWriter, r *http.Request) {
		drop(r.FormValue("id"))
	})
	return http.ListenAndServe(":0", mux)
}
