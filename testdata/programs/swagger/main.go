// Command swagger serves operations through go-openapi's runtime.
package main

import (
	"database/sql"
	"errors"
	"net/http"
	"strings"

	"github.com/go-openapi/runtime"
	"github.com/go-openapi/runtime/middleware"
)

var db *sql.DB

type Member struct{ Team int64 }

func authenticate(token string) (*Member, error) {
	var m Member
	if err := db.QueryRow(`SELECT team_id FROM logins WHERE token_hash = $1`, token).Scan(&m.Team); err != nil {
		return nil, err
	}
	return &m, nil
}

func show(params KiteParams, m *Member) middleware.Responder {
	var name string
	db.QueryRow(`SELECT name FROM kites WHERE id = $1 AND team_id = $2`, params.Kite, m.Team).Scan(&name) // want "proved: GET /kites/"
	return &KiteOK{name}
}

func peek(params KiteParams, _ *Member) middleware.Responder {
	var name string
	db.QueryRow(`SELECT name FROM kites WHERE id = $1`, params.Kite).Scan(&name) // want "unchecked-id.*Kite"
	return &KiteOK{name}
}

// spy is as faulty, but the authorizer lets nobody in.
func spy(params KiteParams, _ *Member) middleware.Responder {
	var name string
	db.QueryRow(`SELECT name FROM kites WHERE id = $1`, params.Kite).Scan(&name)
	return &KiteOK{name}
}

func rename(params KiteParams, _ *Member) middleware.Responder {
	db.Exec(`UPDATE kites SET name = $1 WHERE team_id = $2`, params.Body.Name, params.Body.Team) // want "principal-from-args.*team"
	return &KiteOK{}
}

func main() {
	api := &KitesAPI{KeyAuth: authenticate, Show: KiteHandlerFunc(show), Peek: KiteHandlerFunc(peek), Spy: KiteHandlerFunc(spy), Rename: KiteHandlerFunc(rename)}
	api.APIAuthorizer = runtime.AuthorizerFunc(func(r *http.Request, _ any) error {
		if strings.HasPrefix(r.URL.Path, "/spy/") {
			return errors.New("closed")
		}
		return nil
	})
	http.ListenAndServe(":8080", api.Serve(nil))
}
