package layers

import (
	"net/http"

	"github.com/huandu/go-sqlbuilder"
)

func (s *Server) sqlBuilderRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /sqlbuilder/open/{id}", func(w http.ResponseWriter, r *http.Request) {
		sb := sqlbuilder.Select("title").From("docs")
		sb.Where(sb.Equal("id", r.PathValue("id")))
		query, args := sb.Build()
		var title string
		s.db.QueryRow(query, args...).Scan(&title) // want "unchecked-id"
		reply(w, title)
	})
	mux.HandleFunc("GET /sqlbuilder/subquery", func(w http.ResponseWriter, r *http.Request) {
		own, sb := sqlbuilder.NewSelectBuilder(), sqlbuilder.PostgreSQL.NewSelectBuilder()
		own.Select("id").From("docs").Where(own.Equal("org_id", org(r)))
		sb.Select("body").From("notes").Where(sb.In("doc_id", own), sb.Or(sb.IsNull("body"), sb.Like("body", r.FormValue("q"))))
		query, args := sb.Build()
		var body string
		s.db.QueryRow(query, args...).Scan(&body) // want "sql: .*doc_id IN \(SELECT id FROM docs WHERE \(org_id = \?\)\) AND \(body IS NULL OR body LIKE \?\)"
		reply(w, body)
	})
	mux.HandleFunc("PUT /sqlbuilder/shared/{id}", func(w http.ResponseWriter, r *http.Request) {
		sb, ub := sqlbuilder.NewSelectBuilder(), sqlbuilder.Update("docs")
		sb.Where(sb.Equal("org_id", org(r)))
		ub.WhereClause = sb.WhereClause
		ub.Set(ub.Assign("title", r.FormValue("title")))
		query, args := ub.Build()
		s.db.Exec(query, args...) // want "sql: UPDATE docs SET title = \? WHERE \(org_id = \?\)$"
	})
	mux.HandleFunc("POST /sqlbuilder/note/{id}", func(w http.ResponseWriter, r *http.Request) {
		query, args := sqlbuilder.InsertInto("notes").Cols("doc_id", "body").Values(r.PathValue("id"), "").Build()
		s.db.Exec(query, args...) // want "foreign-reference"
	})
}
