// No name shows the table of users, but a foreign key to it is compared with the token's subject.
package main

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"

	"github.com/golang-jwt/jwt/v5"
)

var db *sql.DB

type handler func(w http.ResponseWriter, key, me string)

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var claims jwt.RegisteredClaims
	secret := func(*jwt.Token) (any, error) { return []byte(os.Getenv("KEY")), nil }
	if _, err := jwt.ParseWithClaims(r.Header.Get("Authorization"), &claims, secret); err == nil {
		h(w, r.PathValue("key"), claims.Subject)
	}
}

func show(w http.ResponseWriter, row *sql.Row) {
	var text string
	if row.Scan(&text) == nil {
		fmt.Fprint(w, text)
	}
}

func harvests(w http.ResponseWriter, key, me string) {
	var garden int64
	if db.QueryRow(`SELECT huerto FROM llaves WHERE huerto = $1 AND socio = $2`, key, me).Scan(&garden) == nil {
		show(w, db.QueryRow(`SELECT fruto FROM cosechas WHERE huerto = $1`, garden)) // want "proved: GET /gardens/"
	}
}

func harvest(w http.ResponseWriter, key, _ string) {
	show(w, db.QueryRow(`SELECT fruto FROM cosechas WHERE clave = $1`, key)) // want "unchecked-id.*error"
}

func fee(w http.ResponseWriter, key, _ string) {
	show(w, db.QueryRow(`SELECT importe FROM cuotas WHERE clave = $1`, key)) // want "unchecked-id.*error"
}

func seed(w http.ResponseWriter, key, _ string) {
	show(w, db.QueryRow(`SELECT especie FROM semillas WHERE clave = $1`, key))
}

func main() {
	http.Handle("GET /gardens/{key}/harvests", handler(harvests))
	http.Handle("GET /harvests/{key}", handler(harvest))
	http.Handle("GET /fees/{key}", handler(fee))
	http.Handle("GET /seeds/{key}", handler(seed))
	http.ListenAndServe(":8080", nil)
}
