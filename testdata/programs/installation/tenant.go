package installation

import (
	"fmt"
	"net/http"
	"os"
	"strings"
)

func (s *Server) countAll(w http.ResponseWriter, _ *http.Request) {
	var n int
	s.db.QueryRow(`SELECT count(*) FROM recipes`).Scan(&n) // want "unscoped-query"
	fmt.Fprint(w, n)
}

// The INSERT succeeds only because the DELETE has freed the key.
func (s *Server) replace(_ http.ResponseWriter, r *http.Request) {
	tx, _ := s.db.Begin()
	defer tx.Rollback()
	tx.Exec(`DELETE FROM recipes WHERE id = $1`, r.PathValue("id")) // want "unchecked-id" "id-only-write"
	if _, err := tx.Exec(`INSERT INTO recipes (id, org_id) VALUES ($1, $2)`, r.PathValue("id"), r.Context().Value(orgKey{})); err == nil {
		tx.Commit()
	}
}

func (s *Server) addRobot(w http.ResponseWriter, r *http.Request) {
	var id, password string
	s.db.QueryRow(`INSERT INTO users (org_id, password) VALUES ($1, gen_random_uuid()) RETURNING id`, r.Context().Value(orgKey{})).Scan(&id)
	s.db.QueryRow(`SELECT password FROM users WHERE id = $1`, id).Scan(&password)
	fmt.Fprint(w, password) // want "private-column: .* warning"
}

// byKeyPrefix finds a key's row by a piece of the bearer credential.
func (s *Server) byKeyPrefix(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var org string
		prefix, _, _ := strings.Cut(r.Header.Get("Authorization"), ".")
		if s.db.QueryRow(`SELECT org_id FROM grants WHERE id = $1`, prefix).Scan(&org) == nil {
			next(w, withOrg(r, org))
		}
	})
}

type account struct{ role, org string }

// whoIs gives the requests of an internal listener a fixed account.
func (s *Server) whoIs(r *http.Request) (a account) {
	if os.Getenv("INTERNAL") != "" {
		return account{role: "instance_admin"}
	}
	s.db.QueryRow(`SELECT org_id, status FROM grants WHERE id = $1`, r.Header.Get("Authorization")).Scan(&a.org, &a.role)
	return a
}

func (s *Server) remove(_ http.ResponseWriter, r *http.Request) {
	if s.whoIs(r).role == "instance_admin" {
		s.db.Exec(`DELETE FROM recipes WHERE id = $1`, r.PathValue("id")) // want "id-only-write"
	}
}

// The row is cached before it is checked, which shows it to nobody.
func (s *Server) cachedTitle(w http.ResponseWriter, r *http.Request) {
	var org, title string
	if s.db.QueryRow(`SELECT org_id, title FROM recipes WHERE id = $1`, r.PathValue("id")).Scan(&org, &title) != nil {
		return
	}
	s.db.Exec(`INSERT INTO kv (name, body) VALUES ($1, $2)`, r.PathValue("id"), title)
	if org == r.Context().Value(orgKey{}).(string) {
		fmt.Fprint(w, title)
	}
}
