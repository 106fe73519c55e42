package layers

import (
	"net/http"

	"github.com/doug-martin/goqu/v9"
)

func (s *Server) goquRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /goqu/open/{id}", func(w http.ResponseWriter, r *http.Request) {
		var d Doc
		s.goqu.From("docs").Where(goqu.C("id").Eq(r.PathValue("id"))).ScanStruct(&d) // want "unchecked-id" "sql: SELECT id, org_id, title FROM docs WHERE id = \?$"
		reply(w, d)
	})
	mux.HandleFunc("GET /goqu/scoped", func(w http.ResponseWriter, r *http.Request) {
		var all []Doc
		s.goqu.From("docs").Where(goqu.Ex{"org_id": org(r), "title": goqu.Op{"like": r.FormValue("q")}}).ScanStructs(&all) // want "sql: .* WHERE org_id = \? AND title LIKE \?$"
		reply(w, all)
	})
	mux.HandleFunc("GET /goqu/or", func(w http.ResponseWriter, r *http.Request) {
		var all []Doc
		s.goqu.From("docs").Where(goqu.ExOr{"org_id": org(r), "title": r.FormValue("q")}).ScanStructs(&all) // want "permissive-or"
		reply(w, all)
	})
	mux.HandleFunc("GET /goqu/joined", func(w http.ResponseWriter, r *http.Request) {
		var bodies []string
		notes := s.goqu.From(goqu.T("notes").As("n")).Join(goqu.T("docs"), goqu.On(goqu.Ex{"docs.id": goqu.I("n.doc_id")}))
		notes.Select("body").Where(goqu.T("docs").Col("org_id").Eq(org(r))).ScanVals(&bodies) // want "sql: SELECT body FROM notes AS n JOIN docs ON docs.id = n.doc_id WHERE docs.org_id = \?$"
		reply(w, bodies)
	})
	mux.HandleFunc("PUT /goqu/update/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.goqu.Update("docs").Set(goqu.Record{"title": r.FormValue("title")}).Where(goqu.Ex{"id": r.PathValue("id")}).Executor().Exec() // want "unchecked-id" "id-only-write"
	})
	mux.HandleFunc("POST /goqu/note/{id}", func(w http.ResponseWriter, r *http.Request) {
		query, args, _ := goqu.Insert("notes").Rows(goqu.Record{"doc_id": r.PathValue("id")}).ToSQL()
		s.db.Exec(query, args...) // want "foreign-reference"
	})
}
