package layers

import (
	"net/http"

	"xorm.io/builder"
)

func (s *Server) xormRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /xorm/subquery", func(w http.ResponseWriter, r *http.Request) {
		var notes []Note
		own := builder.Select("id").From("docs").Where(builder.Eq{"org_id": org(r)})
		s.xorm.Table("notes").Where(builder.In("doc_id", own)).Find(&notes) // want "sql: .* WHERE doc_id IN \(SELECT id FROM docs WHERE org_id = \?\)$"
		reply(w, notes)
	})
	mux.HandleFunc("GET /xorm/like", func(w http.ResponseWriter, r *http.Request) {
		var all []Doc
		s.xorm.Where(builder.And(builder.Like{"title", r.FormValue("q")}, builder.NotNull{"title"})).Find(&all) // want "unscoped-query"
		reply(w, all)
	})
	mux.HandleFunc("PUT /xorm/update/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.xorm.Exec(builder.Update(builder.Eq{"title": "x"}).From("docs").Where(builder.Eq{"id": r.PathValue("id")})) // want "unchecked-id" "id-only-write"
	})
	mux.HandleFunc("GET /xorm/by-key", func(w http.ResponseWriter, r *http.Request) {
		byID := map[string]*Doc{}
		s.xorm.In("id", r.Form["id"]).Find(&byID) // want "unchecked-id"
		reply(w, byID)
	})
	mux.HandleFunc("GET /xorm/iterate", func(w http.ResponseWriter, r *http.Request) {
		s.xorm.Iterate(&Doc{}, func(_ int, row any) error { // want "unscoped-query"
			reply(w, row)
			return nil
		})
	})
}
