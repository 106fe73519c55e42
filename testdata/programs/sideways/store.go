// Package sideways sends rows by ways other than a plain value.
package sideways

import (
	"database/sql"
	"net/http"

	"github.com/nats-io/nats.go"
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
	db.QueryRow(`SELECT label FROM crates WHERE id = $1`, id).Scan(&text) // want "undecided.*inside the process.*2 routes" "undecided.*inside the process"
	return text
}

// Connect is called by a command that is not in the module.
func Connect(store nats.ObjectStore, keep func(string) error) { objects, archive = store, keep }
