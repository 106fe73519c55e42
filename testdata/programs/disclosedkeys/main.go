// A random key may be all that a route with no sign-in asks for, unless another route gives it away.
package main

import (
	"database/sql"
	"fmt"
	"net/http"
)

var db *sql.DB

func scan(row *sql.Row) (id, label string) {
	if row.Scan(&id, &label) != nil {
		panic(http.ErrAbortHandler)
	}
	return id, label
}

func orgOf(r *http.Request) (org int64) {
	if db.QueryRow(`SELECT org_id FROM sessions WHERE token_hash = $1`, r.Header.Get("Authorization")).Scan(&org) != nil {
		panic(http.ErrAbortHandler)
	}
	return org
}

func lastParcel(w http.ResponseWriter, r *http.Request) {
	orgOf(r)
	id, label := scan(db.QueryRow(`SELECT id, label FROM parcels WHERE org_id = $1`, r.FormValue("org"))) // want "principal-from-args.*error"
	fmt.Fprint(w, label, id)
}

func relabelParcel(_ http.ResponseWriter, r *http.Request) {
	db.Exec(`UPDATE parcels SET label = '' WHERE id = $1`, r.PathValue("id")) // want "unchecked-id.*error" "id-only-write"
}

// The key goes only to its own tenant.
func lastQuote(w http.ResponseWriter, r *http.Request) {
	id, _ := scan(db.QueryRow(`SELECT id, label FROM quotes WHERE org_id = $1`, orgOf(r)))
	fmt.Fprint(w, id)
}

func relabelQuote(_ http.ResponseWriter, r *http.Request) {
	db.Exec(`UPDATE quotes SET label = '' WHERE id = $1`, r.PathValue("id")) // want "undecided: is quotes.id a secret" "id-only-write"
}

// The row leaks, and its key does not.
func lastPermit(w http.ResponseWriter, r *http.Request) {
	orgOf(r)
	_, label := scan(db.QueryRow(`SELECT id, label FROM permits`)) // want "unscoped-query.*error"
	fmt.Fprint(w, label)
}

func relabelPermit(_ http.ResponseWriter, r *http.Request) {
	db.Exec(`UPDATE permits SET label = '' WHERE id = $1`, r.PathValue("id")) // want "undecided: is permits.id a secret" "id-only-write"
}

// The caller knows this key already.
func ticket(w http.ResponseWriter, r *http.Request) {
	orgOf(r)
	id, _ := scan(db.QueryRow(`SELECT id, label FROM tickets WHERE id = $1`, r.PathValue("id"))) // want "unchecked-id.*error"
	fmt.Fprint(w, id)
}

func relabelTicket(_ http.ResponseWriter, r *http.Request) {
	db.Exec(`UPDATE tickets SET label = '' WHERE id = $1`, r.PathValue("id")) // want "undecided: is tickets.id a secret" "id-only-write"
}

func main() {
	http.HandleFunc("GET /parcels", lastParcel)
	http.HandleFunc("PUT /parcels/{id}", relabelParcel)
	http.HandleFunc("GET /quotes", lastQuote)
	http.HandleFunc("PUT /quotes/{id}", relabelQuote)
	http.HandleFunc("GET /permits", lastPermit)
	http.HandleFunc("PUT /permits/{id}", relabelPermit)
	http.HandleFunc("GET /tickets/{id}", ticket)
	http.HandleFunc("PUT /tickets/{id}", relabelTicket)
	http.ListenAndServe(":8080", nil)
}
