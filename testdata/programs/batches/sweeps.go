package batches

import (
	"encoding/json"
	"net/http"
)

func (s *Server) Sweeps(mux *http.ServeMux) {
	mux.HandleFunc("/expired", func(w http.ResponseWriter, r *http.Request) {
		s.db.Exec(`DELETE FROM boards WHERE expires_at < now()`)
		s.db.Exec(`DELETE FROM boards WHERE now() >= "expires_at"`)
		s.db.Exec(`DELETE FROM pins WHERE board_id NOT IN (SELECT id FROM boards)`)
	})
	mux.HandleFunc("/unexpired", func(w http.ResponseWriter, r *http.Request) {
		s.db.Exec(`DELETE FROM boards WHERE expires_at > now() /* not expires_at < now() */`) // want "unscoped-query"
	})
	mux.HandleFunc("/first-team", func(w http.ResponseWriter, r *http.Request) {
		json.NewEncoder(w).Encode(s.column(`SELECT id FROM teams FETCH FIRST 1 ROW ONLY`))
	})
	mux.HandleFunc("/first-teams", func(w http.ResponseWriter, r *http.Request) {
		json.NewEncoder(w).Encode(s.column(`SELECT id FROM teams LIMIT 10`)) // want "unscoped-query"
	})
}
