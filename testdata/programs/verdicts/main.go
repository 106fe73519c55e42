// Command verdicts has a route for each way in which an access is proved, violated or undecided.
package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"net/http"
	"os"
	"strconv"
	"strings"
)

var db *sql.DB

type user struct {
	ID, Org int64
	Roams   bool
}

type userKey struct{}

func me(r *http.Request) user { return r.Context().Value(userKey{}).(user) }

func signedIn(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var u user
		var session int64
		const query = `SELECT s.id, u.id, u.org_id, u.roams FROM sessions s JOIN users u ON u.id = s.user_id WHERE s.token = $1`
		if db.QueryRow(query, r.Header.Get("Authorization")).Scan(&session, &u.ID, &u.Org, &u.Roams) == nil {
			db.Exec(`UPDATE sessions SET seen_at = now() WHERE id = $1`, session)
			next(w, r.WithContext(context.WithValue(r.Context(), userKey{}, u)))
		}
	}
}

func send(w http.ResponseWriter, row *sql.Row) {
	var label string
	row.Scan(&label)
	json.NewEncoder(w).Encode(label)
}

func owns(r *http.Request, jar any) bool {
	return db.QueryRow(`SELECT 1 FROM jars WHERE id = $1 AND org_id = $2`, jar, me(r).Org).Scan(new(int)) == nil
}

func show(w http.ResponseWriter, jar any) {
	send(w, db.QueryRow(`SELECT label FROM jars WHERE id = $1`, jar))
}

func numbers(r *http.Request) (ids []int) {
	for _, text := range strings.Split(r.FormValue("ids"), ",") {
		id, _ := strconv.Atoi(text)
		ids = append(ids, id)
	}
	return ids
}

func showAll(w http.ResponseWriter, ids []int) {
	for _, id := range ids {
		show(w, id)
	}
}

var routes = map[string]http.HandlerFunc{
	"/confined": func(w http.ResponseWriter, r *http.Request) {
		send(w, db.QueryRow(`SELECT label FROM jars WHERE org_id = $1`, me(r).Org)) // want "proved: /confined: knows-secret sessions.token derived, keyed jars.org_id derived"
	},
	"/checked": func(w http.ResponseWriter, r *http.Request) {
		if id := r.FormValue("id"); owns(r, id) {
			send(w, db.QueryRow(`SELECT label FROM jars WHERE id = $1`, id)) // want "proved: /checked: .*keyed jars.org_id derived.*found-row derived"
		}
	},
	"/operator": func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") == os.Getenv("MAINTENANCE") {
			send(w, db.QueryRow(`SELECT label FROM jars`)) // want "proved: /operator: operator derived"
		}
	},
	"/other-table": func(w http.ResponseWriter, r *http.Request) {
		if id := r.FormValue("id"); owns(r, id) {
			send(w, db.QueryRow(`SELECT label FROM jars WHERE shelf_id = $1`, id)) // want "error"
		}
	},
	"/user-as-tenant": func(_ http.ResponseWriter, r *http.Request) {
		db.Exec(`INSERT INTO shelves (org_id) VALUES ($1)`, me(r).ID) // want "unscoped-query: .*the key of something else in org_id"
	},
	"/every": func(w http.ResponseWriter, r *http.Request) {
		ids := numbers(r)
		for _, id := range ids {
			if !owns(r, id) {
				return
			}
		}
		showAll(w, ids)
	},
	"/first": func(w http.ResponseWriter, r *http.Request) {
		if ids := numbers(r); owns(r, ids[0]) {
			show(w, ids[0])
			showAll(w, ids) // want "unchecked-id"
		}
	},
	"/any": func(w http.ResponseWriter, r *http.Request) {
		ids, allowed := numbers(r), false
		for _, id := range ids {
			if owns(r, id) { // want "undecided: is every element"
				allowed = true
			}
		}
		if allowed {
			showAll(w, ids)
		}
	},
	"/roams": func(w http.ResponseWriter, r *http.Request) {
		if me(r).Roams { // want "undecided: does users.roams mark"
			show(w, r.FormValue("id"))
		}
	},
	"/on-show": func(w http.ResponseWriter, r *http.Request) {
		send(w, db.QueryRow(`SELECT label FROM jars WHERE org_id = $1 OR on_show`, me(r).Org)) // want "undecided: does jars.on_show open"
	},
	"/filtered-by-flag": func(w http.ResponseWriter, _ *http.Request) {
		send(w, db.QueryRow(`SELECT label FROM jars WHERE on_show`)) // want "unscoped-query"
	},
	"/keepers": func(w http.ResponseWriter, r *http.Request) {
		send(w, db.QueryRow(`SELECT label FROM jars WHERE keepers @> to_jsonb($1::bigint)`, me(r).ID)) // want "undecided: .*not understood"
	},
	"/new": func(_ http.ResponseWriter, r *http.Request) {
		db.Exec(`UPDATE jars SET claim_check = $1, tag = $2 WHERE org_id = $3`, rand.Text(), r.FormValue("tag"), me(r).Org)
	},
	"/by-tag": func(w http.ResponseWriter, r *http.Request) {
		send(w, db.QueryRow(`SELECT label FROM jars WHERE tag = $1`, r.FormValue("tag"))) // want "unchecked-id"
	},
	"/voucher-for-login": func(_ http.ResponseWriter, r *http.Request) {
		var email string
		if db.QueryRow(`SELECT email FROM vouchers WHERE token = $1`, r.FormValue("token")).Scan(&email) == nil { // want "unchecked-id: a secret finds"
			db.Exec(`INSERT INTO users (org_id, email) VALUES ($1, $2)`, me(r).Org, email)
		}
	},
	"/voucher-for-data": func(_ http.ResponseWriter, r *http.Request) {
		var label string
		if db.QueryRow(`SELECT label FROM vouchers WHERE token = $1`, r.FormValue("token")).Scan(&label) == nil { // want "undecided: may a secret from one tenant"
			db.Exec(`UPDATE jars SET label = $1 WHERE org_id = $2`, label, me(r).Org)
		}
	},
	"/sorted": func(w http.ResponseWriter, r *http.Request) {
		if by := r.FormValue("by"); map[string]bool{"label": true, "id": true}[by] {
			send(w, db.QueryRow(`SELECT label FROM jars WHERE org_id = $1 ORDER BY `+by, me(r).Org))
		}
	},
	"/page": func(w http.ResponseWriter, r *http.Request) {
		var in struct{ Size int }
		json.NewDecoder(r.Body).Decode(&in)
		send(w, db.QueryRow(`SELECT label FROM jars WHERE org_id = $1 LIMIT `+strconv.Itoa(in.Size), me(r).Org))
	},
}

func main() {
	for pattern, handler := range routes {
		http.HandleFunc(pattern, signedIn(handler))
	}
	// Nothing but the way in which it is filled shows claim_check to be a secret.
	http.HandleFunc("/claim", func(w http.ResponseWriter, r *http.Request) {
		send(w, db.QueryRow(`SELECT label FROM jars WHERE claim_check = $1`, r.FormValue("check"))) // want "proved: /claim: knows-secret jars.claim_check"
	})
	http.ListenAndServe(":8080", nil)
}
