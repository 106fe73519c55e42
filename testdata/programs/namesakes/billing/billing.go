// Package billing has a database of its own, whose documents have no row security.
package billing

import (
	"database/sql"
	"fmt"
	"net/http"
)

var db *sql.DB

type tenantKey struct{}

func send(w http.ResponseWriter, row *sql.Row) {
	var text string
	row.Scan(&text)
	fmt.Fprint(w, text)
}

func Total(w http.ResponseWriter, r *http.Request) {
	send(w, db.QueryRow(`SELECT total FROM documents WHERE id = $1`, r.PathValue("id"))) // want "undecided.*two different definitions"
}

func OwnTotal(w http.ResponseWriter, r *http.Request) {
	send(w, db.QueryRow(`SELECT total FROM documents WHERE id = $1 AND tenant_id = $2`, r.PathValue("id"), r.Context().Value(tenantKey{})))
}

func OwnTag(w http.ResponseWriter, r *http.Request) {
	if db.QueryRow(`SELECT 1 FROM tags WHERE id = $1 AND tenant_id = $2`, r.PathValue("id"), r.Context().Value(tenantKey{})).Scan(new(int)) == nil {
		send(w, db.QueryRow(`SELECT name FROM tags WHERE id = $1`, r.PathValue("id")))
	}
}
