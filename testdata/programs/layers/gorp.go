package layers

import (
	"net/http"

	"github.com/go-gorp/gorp/v3"
)

func Register(m *gorp.DbMap) { m.AddTableWithName(Doc{}, "docs").SetKeys(true, "ID") }

func (s *Server) gorpRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /gorp/open/{id}", func(w http.ResponseWriter, r *http.Request) {
		var d Doc
		s.gorp.SelectOne(&d, "SELECT * FROM docs WHERE id = $1", r.PathValue("id")) // want "unchecked-id"
		reply(w, d)
	})
	mux.HandleFunc("GET /gorp/list", func(w http.ResponseWriter, r *http.Request) {
		var all []Doc
		s.gorp.Select(&all, "SELECT * FROM docs WHERE org_id = :org", map[string]any{"org": org(r)})
		reply(w, all)
	})
	mux.HandleFunc("GET /gorp/count", func(w http.ResponseWriter, r *http.Request) {
		n, _ := s.gorp.SelectInt("SELECT count(*) FROM docs") // want "unscoped-query"
		reply(w, n)
	})
	mux.HandleFunc("GET /gorp/compared/{id}", func(w http.ResponseWriter, r *http.Request) {
		found, err := s.gorp.Get(Doc{}, r.PathValue("id"))
		if err == nil && found != nil && found.(*Doc).OrgID == org(r) {
			reply(w, found)
		}
	})
	mux.HandleFunc("DELETE /gorp/delete/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.gorp.Delete(&Doc{ID: r.PathValue("id"), OrgID: org(r)}) // want "unchecked-id" "id-only-write" "sql: DELETE FROM docs WHERE docs.id = \?$"
	})
	mux.HandleFunc("POST /gorp/insert", func(w http.ResponseWriter, r *http.Request) {
		s.gorp.Insert(&Doc{OrgID: org(r), Title: r.FormValue("title")}) // want "sql: INSERT INTO docs \(org_id, title\)"
	})
}
