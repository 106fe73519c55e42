// Owners that are compared as whole structs or arrays, or as text.
package main

import (
	"database/sql"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
)

var db *sql.DB

type orgID struct{ n int64 }

func (o orgID) String() string { return "org-" + strconv.FormatInt(o.n, 10) }

type key struct{ org, user int64 }

type owner struct {
	Org  orgID
	User int64
}

func (o owner) key() *key { return &key{o.Org.n, o.User} }

type record struct {
	owner
	Zoom, Asked int64
	Title       string
}

type handler func(w http.ResponseWriter, id string, me record)

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var me record
	me.Asked, _ = strconv.ParseInt(r.FormValue("n"), 10, 64)
	row := db.QueryRow(`SELECT org_id, user_id, zoom FROM sessions WHERE token_hash = $1`, r.Header.Get("Authorization"))
	if row.Scan(&me.Org.n, &me.User, &me.Zoom) == nil {
		h(w, r.PathValue("id"), me)
	}
}

const byID = `SELECT org_id, user_id, zoom, title FROM maps WHERE id = $1`

func scan(row *sql.Row) (m record) {
	if row.Scan(&m.Org.n, &m.User, &m.Zoom, &m.Title) != nil {
		panic(http.ErrAbortHandler)
	}
	return m
}

func send(w http.ResponseWriter, m record, allowed bool) {
	if allowed {
		fmt.Fprint(w, m.Title)
	}
}

func typedID(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "proved: GET /typedID/"
	send(w, m, m.Org == me.Org)
}

func embedded(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "proved: GET /embedded/"
	send(w, m, m.owner == me.owner)
}

func literal(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "proved: GET /literal/"
	send(w, m, key{m.Org.n, m.User} == key{me.Org.n, me.User})
}

func array(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "proved: GET /array/"
	send(w, m, [2]int64{m.Org.n, m.User} == [2]int64{me.Org.n, me.User})
}

func pointed(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "proved: GET /pointed/"
	send(w, m, *m.key() == *me.key())
}

func deep(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "proved: GET /deep/"
	send(w, m, reflect.DeepEqual(m.owner, me.owner))
}

func besideChosen(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "proved: GET /besideChosen/"
	send(w, m, key{m.Org.n, m.Zoom} == key{me.Org.n, me.Asked})
}

func printed(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "proved: GET /printed/"
	send(w, m, fmt.Sprint(m.Org.n, m.User) == fmt.Sprint(me.Org.n, me.User))
}

func formatted(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "proved: GET /formatted/"
	send(w, m, fmt.Sprintf("%d/%d", m.Org.n, m.User) == fmt.Sprintf("%v/%v", me.Org.n, me.User))
}

func joined(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "proved: GET /joined/"
	send(w, m, m.Org.String()+"/"+fmt.Sprint(m.User) == me.Org.String()+"/"+strconv.Itoa(int(me.User)))
}

// With nothing between them, 1 and 23 read like 12 and 3.
func glued(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id))
	send(w, m, fmt.Sprintf("%d%d", m.Org.n, m.User) == fmt.Sprintf("%d%d", me.Org.n, me.User)) // want "undecided: does this test show"
}

func otherFields(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id))
	send(w, m, key{m.Zoom, 1} == key{me.Zoom, 1}) // want "undecided: does this test show"
}

func itself(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "unchecked-id.*error"
	send(w, m, key{m.Org.n, me.User} == key{m.Org.n, me.User})
}

func inverted(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "unchecked-id.*error"
	send(w, m, m.owner != me.owner)
}

// A user's ID is no tenant's.
func swapped(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "unchecked-id.*error"
	send(w, m, key{m.Org.n, 1} == key{me.User, 1})
}

// The principal is on both sides, and the owner is set against the caller's choice.
func crossed(w http.ResponseWriter, id string, me record) {
	m := scan(db.QueryRow(byID, id)) // want "principal-from-args.*error"
	send(w, m, key{m.Org.n, me.Org.n} == key{me.Asked, me.Org.n})
}

func main() {
	http.Handle("GET /typedID/{id}", handler(typedID))
	http.Handle("GET /embedded/{id}", handler(embedded))
	http.Handle("GET /literal/{id}", handler(literal))
	http.Handle("GET /array/{id}", handler(array))
	http.Handle("GET /pointed/{id}", handler(pointed))
	http.Handle("GET /deep/{id}", handler(deep))
	http.Handle("GET /besideChosen/{id}", handler(besideChosen))
	http.Handle("GET /printed/{id}", handler(printed))
	http.Handle("GET /formatted/{id}", handler(formatted))
	http.Handle("GET /joined/{id}", handler(joined))
	http.Handle("GET /glued/{id}", handler(glued))
	http.Handle("GET /otherFields/{id}", handler(otherFields))
	http.Handle("GET /itself/{id}", handler(itself))
	http.Handle("GET /inverted/{id}", handler(inverted))
	http.Handle("GET /swapped/{id}", handler(swapped))
	http.Handle("GET /crossed/{id}", handler(crossed))
	http.ListenAndServe(":8080", nil)
}
