package main

import (
	"context"
	"database/sql"
	"net/http"
)

var DB *sql.DB

type Login struct{ UserID, TeamID int64 }

type Key struct{}

func SignIn(token string) (*Login, error) {
	var l Login
	if err := DB.QueryRow(`SELECT user_id, team_id FROM logins WHERE token_hash = $1`, token).Scan(&l.UserID, &l.TeamID); err != nil {
		return nil, err
	}
	return &l, nil
}

func SignedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if login, err := SignIn(r.Header.Get("Authorization")); err == nil {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), Key{}, login)))
		}
	})
}

func Team(ctx context.Context) int64 { return ctx.Value(Key{}).(*Login).TeamID }

func Owns(team int64, kite string) bool {
	var one int
	return DB.QueryRow(`SELECT 1 FROM kites WHERE id = $1 AND team_id = $2`, kite, team).Scan(&one) == nil
}

func Name(kite string) (name string) {
	DB.QueryRow(`SELECT name FROM kites WHERE id = $1`, kite).Scan(&name)
	return name
}
