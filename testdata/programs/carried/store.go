// Package carried has loops that act on what an earlier iteration has left.
package carried

import (
	"database/sql"
	"net/http"
)

var db *sql.DB

type teamKey struct{}

func team(r *http.Request) int64 { return r.Context().Value(teamKey{}).(int64) }

func owns(r *http.Request, id string) bool {
	return db.QueryRow(`SELECT 1 FROM crates WHERE id = $1 AND team_id = $2`, id, team(r)).Scan(new(int)) == nil
}

func remove(id string) {
	db.Exec(`DELETE FROM crates WHERE id = $1`, id) // want "id-only-write"
}

func label(id string) (text string) {
	db.QueryRow(`SELECT label FROM crates WHERE id = $1`, id).Scan(&text)
	return text
}
