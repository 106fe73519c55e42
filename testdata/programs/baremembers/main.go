// Tenants that have no table and no English name: only the check of a membership shows them.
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

func hall(w http.ResponseWriter, key, me string) {
	var choir string
	if db.QueryRow(`SELECT koor FROM leden WHERE koor = $1 AND zanger = $2`, key, me).Scan(&choir) == nil {
		show(w, db.QueryRow(`SELECT zaal FROM concerten WHERE koor = $1`, choir)) // want "proved: GET /halls/own/"
	}
}

func anyHall(w http.ResponseWriter, key, _ string) {
	show(w, db.QueryRow(`SELECT zaal FROM concerten WHERE koor = $1`, key)) // want "principal-from-args.*error"
}

func piece(w http.ResponseWriter, key, _ string) {
	show(w, db.QueryRow(`SELECT naam FROM stukken WHERE nr = $1`, key)) // want "unchecked-id.*error"
}

// Where only a write needs the pair, the rows may be everyone's.
func clearTopic(_ http.ResponseWriter, key, me string) {
	var n int
	if db.QueryRow(`SELECT count(*) FROM volgers WHERE rubriek = $1 AND zanger = $2`, key, me).Scan(&n) == nil && n > 0 {
		db.Exec(`DELETE FROM berichten WHERE rubriek = $1`, key) // want "undecided: does berichten.rubriek say whose"
	}
}

func message(w http.ResponseWriter, key, _ string) {
	show(w, db.QueryRow(`SELECT tekst FROM berichten WHERE nr = $1`, key)) // want "undecided: does berichten.rubriek say whose"
}

// A pair that the program does not insist on makes no tenant.
func verse(w http.ResponseWriter, key, me string) {
	var liked int
	db.QueryRow(`SELECT count(*) FROM duimen WHERE lied = $1 AND zanger = $2`, key, me).Scan(&liked)
	fmt.Fprint(w, liked > 0)
	show(w, db.QueryRow(`SELECT tekst FROM coupletten WHERE lied = $1`, key))
}

// A column that holds the caller in one table does so in the next.
func note(w http.ResponseWriter, key, _ string) {
	show(w, db.QueryRow(`SELECT tekst FROM notities WHERE nr = $1`, key)) // want "unchecked-id.*error"
}

func main() {
	http.Handle("GET /notes/{key}", handler(note))
	http.Handle("GET /halls/own/{key}", handler(hall))
	http.Handle("GET /halls/any/{key}", handler(anyHall))
	http.Handle("GET /pieces/{key}", handler(piece))
	http.Handle("DELETE /topics/{key}", handler(clearTopic))
	http.Handle("GET /messages/{key}", handler(message))
	http.Handle("GET /verses/{key}", handler(verse))
	http.ListenAndServe(":8080", nil)
}
