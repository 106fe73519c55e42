// Package store is what the commands beside it share.
package store

import (
	"context"
	"database/sql"
	"net/http"
)

var DB *sql.DB

type teamKey struct{}

func SignIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var team int64
		if DB.QueryRow(`SELECT team_id FROM logins WHERE token_hash = $1`, r.Header.Get("Authorization")).Scan(&team) == nil {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), teamKey{}, team)))
		}
	})
}

func Team(ctx context.Context) int64 { return ctx.Value(teamKey{}).(int64) }

func Owns(ctx context.Context, kite string) bool {
	var one int
	return DB.QueryRow(`SELECT 1 FROM kites WHERE id = $1 AND team_id = $2`, kite, Team(ctx)).Scan(&one) == nil
}

func Drop(kite string) {
	DB.Exec(`DELETE FROM kites WHERE id = $1`, kite) // want "id-only-write"
}

func Name(kite string) (name string) {
	DB.QueryRow(`SELECT name FROM kites WHERE id = $1`, kite).Scan(&name)
	return name
}

func Add(team int64, name string) {
	DB.Exec(`INSERT INTO kites (team_id, name) VALUES ($1, $2)`, team, name)
}
