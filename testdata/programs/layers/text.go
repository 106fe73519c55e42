package layers

import (
	"net/http"
	"os"
	"strconv"
	"strings"
)

func numbered(query string) string {
	var b strings.Builder
	n := 0
	for _, c := range query {
		if c == '?' {
			n++
			b.WriteString("$" + strconv.Itoa(n))
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}

func (s *Server) textRoutes(mux *http.ServeMux) {
	mux.HandleFunc("DELETE /text/rebound/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.db.Exec(numbered("DELETE FROM docs WHERE id = ?"), r.PathValue("id")) // want "unchecked-id" "id-only-write"
	})
	mux.HandleFunc("GET /text/operator", func(w http.ResponseWriter, r *http.Request) {
		s.db.Query("SELECT id FROM docs WHERE title "+os.Getenv("OPERATOR")+" ?", "") // want "sql: .* WHERE title = "
	})
}
