package installation

import (
	"fmt"
	"net/http"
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
