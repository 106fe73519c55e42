// Nothing shows an owner, so one question covers all that its answer could make a finding.
package main

import (
	"database/sql"
	"net/http"
)

var db *sql.DB

// The look-up of a header's token in a unique column is the sign-in, and needs no answer.
func cancel(_ http.ResponseWriter, r *http.Request) {
	var name string
	if db.QueryRow(`SELECT nimi FROM kayttajat WHERE avain = $1`, r.Header.Get("Shop-Token")).Scan(&name) == nil {
		db.Exec(`DELETE FROM tilaukset WHERE nro = $1`, r.PathValue("n")) // want "undecided: .*No owner column was found .1 route, 1 access."
	}
}

func retry(n int64) {
	db.Exec(`UPDATE tilaukset SET tila = 'uusi' WHERE nro = $1`, n) //tenantvet:ignore id-only-write -- the queue gives the number
}

func ship(n int64) {
	db.Exec(`UPDATE tilaukset SET tila = 'valmis' WHERE nro = $1`, n) // want "undecided: .*No owner column was found"
}

func main() {
	http.HandleFunc("DELETE /orders/{n}", cancel)
	http.ListenAndServe(":8080", nil)
}
