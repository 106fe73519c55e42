// Columns of any name that are compared with a declared principal, or by a policy with the session's tenant.
package main

import (
	"database/sql"
	"fmt"
	"net/http"
)

var db *sql.DB

//tenantvet:principal
func kto(r *http.Request) string { return r.Header.Get("X-Kto") }

//tenantvet:principal
func localeOf(r *http.Request) string { return r.Header.Get("X-Locale") }

func show(w http.ResponseWriter, row *sql.Row) {
	var text string
	if row.Scan(&text) == nil {
		fmt.Fprint(w, text)
	}
}

func lastInvoice(w http.ResponseWriter, r *http.Request) {
	show(w, db.QueryRow(`SELECT kwota FROM faktury WHERE najemca = $1`, kto(r))) // want "proved: GET /invoices: keyed faktury.najemca"
}

func invoice(w http.ResponseWriter, r *http.Request) {
	if kto(r) != "" {
		show(w, db.QueryRow(`SELECT kwota FROM faktury WHERE numer = $1`, r.PathValue("n"))) // want "unchecked-id.*error"
	}
}

func annex(w http.ResponseWriter, r *http.Request) {
	if kto(r) != "" {
		show(w, db.QueryRow(`SELECT tresc FROM aneksy WHERE numer = $1`, r.PathValue("n"))) // want "unchecked-id.*error"
	}
}

// What a principal carries besides its identity makes no owner.
func prices(w http.ResponseWriter, r *http.Request) {
	show(w, db.QueryRow(`SELECT tresc FROM cenniki WHERE jezyk = $1`, localeOf(r)))
	show(w, db.QueryRow(`SELECT tresc FROM cenniki WHERE numer = $1`, r.PathValue("n")))
}

func main() {
	http.HandleFunc("GET /invoices", lastInvoice)
	http.HandleFunc("GET /invoices/{n}", invoice)
	http.HandleFunc("GET /annexes/{n}", annex)
	http.HandleFunc("GET /prices/{n}", prices)
	http.ListenAndServe(":8080", nil)
}
