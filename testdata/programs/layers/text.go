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
	if n > 65535 {
		panic("too many placeholders")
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
	mux.HandleFunc("GET /text/optional", func(w http.ResponseWriter, r *http.Request) {
		query, args := "SELECT title FROM docs", []any{}
		if id := strconv.FormatInt(org(r), 10); id != "" {
			query, args = query+" WHERE org_id = $1", append(args, id)
		}
		var title string
		s.db.QueryRow(query, args...).Scan(&title)
		reply(w, title)
	})
	mux.HandleFunc("GET /text/member/{id}", func(w http.ResponseWriter, r *http.Request) {
		var id, title string
		if s.db.QueryRow("SELECT id FROM docs WHERE id = $1 AND org_id = $2", r.PathValue("id"), org(r)).Scan(&id) == nil {
			s.db.QueryRow("SELECT title FROM docs WHERE title::json->>'copyOfId' = $1", id).Scan(&title) // want "undecided: .*not understood"
			reply(w, title)
		}
	})
	mux.HandleFunc("GET /text/compared/{id}", func(w http.ResponseWriter, r *http.Request) {
		var own bool
		if s.db.QueryRow("SELECT org_id = $2 FROM docs WHERE id = $1", r.PathValue("id"), org(r)).Scan(&own) != nil || !own {
			return
		}
		var body string
		s.db.QueryRow("SELECT body FROM notes WHERE doc_id = $1", r.PathValue("id")).Scan(&body)
		reply(w, body)
	})
	mux.HandleFunc("GET /text/inverted/{id}", func(w http.ResponseWriter, r *http.Request) {
		var foreign bool
		if s.db.QueryRow("SELECT org_id <> $2 FROM docs WHERE id = $1", r.PathValue("id"), org(r)).Scan(&foreign) != nil || !foreign {
			return
		}
		var body string
		s.db.QueryRow("SELECT body FROM notes WHERE doc_id = $1", r.PathValue("id")).Scan(&body) // want "unchecked-id"
		reply(w, body)
	})
}
