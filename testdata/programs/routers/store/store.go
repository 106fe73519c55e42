// Package store is what the servers beside it share. Each has handlers that are safe only behind the
// right middleware, so a finding shows which middleware a route was seen to have.
package store

import "database/sql"

var DB *sql.DB

type Login struct{ UserID, TeamID int64 }

func SignIn(token string) (*Login, error) {
	var l Login
	if err := DB.QueryRow(`SELECT user_id, team_id FROM logins WHERE token_hash = $1`, token).Scan(&l.UserID, &l.TeamID); err != nil {
		return nil, err
	}
	return &l, nil
}

func Owns(team int64, kite string) bool {
	var one int
	return DB.QueryRow(`SELECT 1 FROM kites WHERE id = $1 AND team_id = $2`, kite, team).Scan(&one) == nil
}

func Drop(kite string) error {
	_, err := DB.Exec(`DELETE FROM kites WHERE id = $1`, kite) // want "id-only-write"
	return err
}

func Name(kite string) (name string) {
	DB.QueryRow(`SELECT name FROM kites WHERE id = $1`, kite).Scan(&name)
	return name
}

func Add(team int64, name string) error {
	_, err := DB.Exec(`INSERT INTO kites (team_id, name) VALUES ($1, $2)`, team, name)
	return err
}
