// Package sharded gives each organisation a database of its own, and lets clients name new rows.
package sharded

import (
	"database/sql"
	"net/http"
)

const ddl = `
CREATE TABLE orgs (id text PRIMARY KEY, dsn text NOT NULL);
CREATE TABLE org_members (org_id text NOT NULL, user_id text NOT NULL, PRIMARY KEY (org_id, user_id));
CREATE TABLE sheets (id text PRIMARY KEY, org_id text NOT NULL);`

var control *sql.DB

type userKey struct{}

func user(r *http.Request) string { return r.Context().Value(userKey{}).(string) }

func shard(org string) *sql.DB {
	var dsn string
	control.QueryRow(`SELECT dsn FROM orgs WHERE id = $1`, org).Scan(&dsn)
	db, _ := sql.Open("pgx", dsn)
	return db
}

func dropSheet(org, id string) { shard(org).Exec(`DELETE FROM sheets WHERE id = $1`, id) }

func Routes(mux *http.ServeMux) {
	control.Exec(ddl)
	mux.HandleFunc("DELETE /{org}/sheets/{id}", func(w http.ResponseWriter, r *http.Request) {
		err := control.QueryRow(`SELECT 1 FROM org_members WHERE org_id = $1 AND user_id = $2`, r.PathValue("org"), user(r)).Scan(new(int))
		if err == nil {
			dropSheet(r.PathValue("org"), r.PathValue("id"))
		}
	})
	mux.HandleFunc("POST /{org}/sheets/{id}/drop", func(w http.ResponseWriter, r *http.Request) {
		dropSheet(r.PathValue("org"), r.PathValue("id")) // want "principal-from-args: path parameter .org. picks the tenant's database"
	})
	mux.HandleFunc("PUT /{org}", func(w http.ResponseWriter, r *http.Request) {
		if _, err := control.Exec(`INSERT INTO orgs (id, dsn) VALUES ($1, '')`, r.PathValue("org")); err == nil {
			control.Exec(`INSERT INTO org_members (org_id, user_id) VALUES ($1, $2)`, r.PathValue("org"), user(r))
		}
	})
	mux.HandleFunc("PUT /{org}/join", func(w http.ResponseWriter, r *http.Request) {
		if _, err := control.Exec(`INSERT INTO orgs (id, dsn) VALUES ($1, '') ON CONFLICT DO NOTHING`, r.PathValue("org")); err == nil {
			control.Exec(`INSERT INTO org_members (org_id, user_id) VALUES ($1, $2)`, r.PathValue("org"), user(r)) // want "principal-from-args"
		}
	})
}
