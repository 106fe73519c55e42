// Package triggered writes its own rows, and fires triggers that write others.
package triggered

import (
	"database/sql"
	"net/http"
)

var db *sql.DB

type teamKey struct{}

func Remove(_ http.ResponseWriter, r *http.Request) {
	db.Exec(`DELETE FROM shelves WHERE name = $1 AND team_id = $2`, r.FormValue("name"), r.Context().Value(teamKey{})) // want "undecided.*triggers"
}

func Rename(_ http.ResponseWriter, r *http.Request) {
	db.Exec(`UPDATE shelves SET name = $1 WHERE team_id = $2`, r.FormValue("name"), r.Context().Value(teamKey{})) // want "proved: Rename"
}
