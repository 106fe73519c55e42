// A token and a flag that no name shows, in the row that signs the caller in.
package main

import (
	"database/sql"
	"fmt"
	"net/http"
)

var db *sql.DB

type clerk struct {
	Shop  int64
	Roams bool
}

type handler func(w http.ResponseWriter, n string, me clerk)

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var me clerk
	if db.QueryRow(`SELECT butik, drift FROM personal WHERE nyckel = ?`, r.Header.Get("Till-Token")).Scan(&me.Shop, &me.Roams) == nil {
		h(w, r.PathValue("n"), me)
	}
}

func show(w http.ResponseWriter, row *sql.Row) {
	var text string
	if row.Scan(&text) == nil {
		fmt.Fprint(w, text)
	}
}

func own(w http.ResponseWriter, n string, me clerk) {
	show(w, db.QueryRow(`SELECT summa FROM kvitton WHERE nr = ? AND butik = ?`, n, me.Shop)) // want "proved: GET /own/"
}

func foreign(w http.ResponseWriter, n string, _ clerk) {
	show(w, db.QueryRow(`SELECT summa FROM kvitton WHERE nr = ?`, n)) // want "unchecked-id.*error"
}

func flagged(w http.ResponseWriter, n string, me clerk) {
	if me.Roams { // want "undecided: does personal.drift mark someone"
		show(w, db.QueryRow(`SELECT summa FROM kvitton WHERE nr = ?`, n))
	}
}

func main() {
	http.Handle("GET /own/{n}", handler(own))
	http.Handle("GET /foreign/{n}", handler(foreign))
	http.Handle("GET /flagged/{n}", handler(flagged))
	http.ListenAndServe(":8080", nil)
}
