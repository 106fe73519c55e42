// Package sqlckinds calls the kinds of sqlc query that are more than one call of the driver.
package sqlckinds

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"

	"example.com/testdata/programs/sqlckinds/store"
)

type Server struct {
	db      *sql.DB
	queries *store.Queries
	bulk    *store.Bulk
}

type orgKey struct{}

func org(r *http.Request) int64 { return r.Context().Value(orgKey{}).(int64) }

func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("DELETE /parcels", func(w http.ResponseWriter, r *http.Request) {
		s.queries.DropMany(r.Context(), r.URL.Query()["id"], r.FormValue("org")) // want "principal-from-args"
	})
	mux.HandleFunc("DELETE /own", func(w http.ResponseWriter, r *http.Request) {
		s.queries.DropMany(r.Context(), r.URL.Query()["id"], fmt.Sprint(org(r)))
	})
	mux.HandleFunc("POST /scans/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.bulk.AddScans(r.Context(), []store.AddScansParams{{ParcelID: r.PathValue("id")}}) // want "foreign-reference"
	})
	mux.HandleFunc("POST /checked/{id}", func(w http.ResponseWriter, r *http.Request) {
		if _, err := s.queries.Owns(r.Context(), r.PathValue("id"), org(r)); err == nil {
			s.bulk.AddScans(r.Context(), []store.AddScansParams{{ParcelID: r.PathValue("id")}})
		}
	})
	mux.HandleFunc("GET /labels", func(w http.ResponseWriter, r *http.Request) {
		results := s.bulk.Label(r.Context(), r.URL.Query()["id"]) // want "unchecked-id"
		results.QueryRow(func(_ int, label string, _ error) { fmt.Fprint(w, label) })
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var id int64
		if s.db.QueryRow("SELECT org_id FROM sessions WHERE token_hash = $1", r.Header.Get("Authorization")).Scan(&id) == nil {
			mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), orgKey{}, id)))
		}
	})
}
