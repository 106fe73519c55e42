// Command operators has the tests that mark an installation's administrator, beside some that do not,
// and ways of signing in that no library takes part in.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"sync"
)

const (
	levelMember = 1
	levelAdmin  = 10
)

type user struct {
	ID    int64
	Role  string
	Level int
}

type userKey struct{}

var (
	db        *sql.DB
	languages map[string]bool
	apiKeys   map[string]user
	reports   sync.Map
)

func me(r *http.Request) user { return r.Context().Value(userKey{}).(user) }

func as(u user, r *http.Request) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), userKey{}, u))
}

func atLeast(level int, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var u user
		err := db.QueryRow(`SELECT id, role, level FROM users WHERE access_token = $1`, r.Header.Get("Authorization")).Scan(&u.ID, &u.Role, &u.Level)
		if err == nil && u.Level >= level { // want "undecided: does operators.levelAdmin mark"
			next(w, as(u, r))
		}
	}
}

func byKey(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if u, known := apiKeys[r.Header.Get("X-Api-Key")]; known {
			next(w, as(u, r))
		}
	}
}

func byIntrospection(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer, err := http.PostForm(os.Getenv("ISSUER"), url.Values{"token": {r.Header.Get("Authorization")}})
		var u user
		if err == nil && json.NewDecoder(answer.Body).Decode(&u) == nil {
			next(w, as(u, r))
		}
	}
}

func drop(r *http.Request) {
	db.Exec(`DELETE FROM reports WHERE id = $1`, r.PathValue("id")) // want "id-only-write"
}

func bySiteRole(w http.ResponseWriter, r *http.Request) {
	if me(r).Role == "admin" { // want "undecided: does users.role = .admin. mark"
		drop(r)
	}
}

func byOrgRole(w http.ResponseWriter, r *http.Request) {
	var role string
	db.QueryRow(`SELECT role FROM org_members WHERE org_id = $1 AND user_id = $2`, r.PathValue("org"), me(r).ID).Scan(&role)
	if role == "admin" {
		drop(r) // want "unchecked-id"
	}
}

func byOuterJoin(w http.ResponseWriter, r *http.Request) {
	const standing = `SELECT m.role, CASE WHEN m.role IS NULL THEN 'outsider' ELSE 'member' END
		FROM reports r LEFT JOIN org_members m ON m.org_id = r.org_id AND m.user_id = $1 WHERE r.id = $2`
	var role *string
	var label string
	if db.QueryRow(standing, me(r).ID, r.PathValue("id")).Scan(&role, &label) != nil {
		return
	}
	if role != nil || label == "member" {
		drop(r)
	} else {
		drop(r) // want "unchecked-id"
	}
}

func inLanguage(w http.ResponseWriter, r *http.Request) {
	if language, err := r.Cookie("lang"); err == nil {
		if _, known := languages[language.Value]; known {
			drop(r) // want "unchecked-id"
		}
	}
}

// refreshed fills a cache long after it has looked in it, which excuses nothing in between.
func refreshed(w http.ResponseWriter, r *http.Request) {
	if _, hit := reports.Load(me(r).ID); hit {
		db.Exec(`UPDATE users SET level = level WHERE id = $1`, me(r).ID)
	}
	drop(r) // want "unchecked-id"
	reports.Store(me(r).ID, true)
}

func useReset(w http.ResponseWriter, r *http.Request) {
	db.Exec(`DELETE FROM user_resets WHERE reset_id = $1`, r.PathValue("id")) // want "id-only-write" "undecided: is user_resets.reset_id a secret"
}

func main() {
	json.Unmarshal([]byte(os.Getenv("LANGUAGES")), &languages)
	json.Unmarshal([]byte(os.Getenv("KEYS")), &apiKeys)
	http.HandleFunc("/site/{id}", atLeast(levelMember, bySiteRole))
	http.HandleFunc("/orgs/{org}/{id}", atLeast(levelMember, byOrgRole))
	http.HandleFunc("/joined/{id}", atLeast(levelMember, byOuterJoin))
	http.HandleFunc("/language/{id}", atLeast(levelMember, inLanguage))
	http.HandleFunc("/refreshed/{id}", atLeast(levelMember, refreshed))
	http.HandleFunc("/high/{id}", atLeast(levelAdmin, func(w http.ResponseWriter, r *http.Request) { drop(r) }))
	http.HandleFunc("/low/{id}", atLeast(levelMember, func(w http.ResponseWriter, r *http.Request) { drop(r) })) // want "unchecked-id"
	http.HandleFunc("/key/{id}", byKey(func(w http.ResponseWriter, r *http.Request) { drop(r) }))                // want "unchecked-id.*error"
	http.HandleFunc("/issued/{id}", byIntrospection(func(w http.ResponseWriter, r *http.Request) { drop(r) }))   // want "unchecked-id.*error"
	http.HandleFunc("/reset/{id}", useReset)
	http.ListenAndServe(":8080", nil)
}
