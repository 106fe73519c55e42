// Package iterators reads rows through a generic type and a range-over-func iterator.
package iterators

import (
	"database/sql"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"
)

type table[T any] struct{ db *sql.DB }

func (t table[T]) all(query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var value T
		rows, err := t.db.Query(query, args...)
		if err != nil {
			yield(value, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			if err := rows.Scan(&value); !yield(value, err) {
				return
			}
		}
	}
}

type Server struct {
	db    *sql.DB
	memos table[string]
}

type tenantKey struct{}

func (s *Server) Own(w http.ResponseWriter, r *http.Request) {
	for memo := range s.memos.all(`SELECT memo FROM invoices WHERE id = $1 AND tenant_id = $2`, r.PathValue("id"), r.Context().Value(tenantKey{})) {
		fmt.Fprint(w, memo)
	}
}

func (s *Server) Any(w http.ResponseWriter, r *http.Request) {
	for memo := range s.memos.all(`SELECT memo FROM invoices WHERE id = $1`, r.PathValue("id")) { // want "unchecked-id"
		fmt.Fprint(w, memo)
	}
}

func (s *Server) Purge(_ http.ResponseWriter, r *http.Request) {
	for id := range slices.Values(r.URL.Query()["id"]) { // want "unchecked-id"
		s.db.Exec(`DELETE FROM invoices WHERE id = $1`, id) // want "id-only-write"
	}
}

func (s *Server) PurgeListed(_ http.ResponseWriter, r *http.Request) {
	for id := range strings.SplitSeq(r.FormValue("ids"), ",") { // want "unchecked-id"
		s.db.Exec(`DELETE FROM invoices WHERE id = $1`, id) // want "id-only-write"
	}
}
