package layers

import (
	"net/http"

	"github.com/go-pg/pg/v10"
	"github.com/go-pg/pg/v10/orm"
)

func (s *Server) pgRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /pg/open/{id}", func(w http.ResponseWriter, r *http.Request) {
		d := Doc{ID: r.PathValue("id")}
		s.pg.Model(&d).WherePK().Select() // want "unchecked-id"
		reply(w, d)
	})
	mux.HandleFunc("GET /pg/group", func(w http.ResponseWriter, r *http.Request) {
		var all []Doc
		s.pg.Model(&all).Where("org_id = ?", org(r)).WhereGroup(func(q *orm.Query) (*orm.Query, error) {
			return q.WhereOr("title = ?", r.FormValue("q")).WhereOr("id IN (?)", pg.In(r.Form["id"])), nil
		}).Select() // want "sql: SELECT \* FROM docs AS doc WHERE org_id = \? AND \(title = \? OR id IN \(\?\)\)$"
		reply(w, all)
	})
	mux.HandleFunc("GET /pg/raw/{id}", func(w http.ResponseWriter, r *http.Request) {
		var d Doc
		s.pg.QueryOne(&d, "SELECT * FROM docs WHERE id = ?", r.PathValue("id")) // want "unchecked-id"
		reply(w, d)
	})
	mux.HandleFunc("DELETE /pg/delete/{id}", func(w http.ResponseWriter, r *http.Request) {
		result, _ := s.pg.Model((*Doc)(nil)).Where("id = ? AND org_id = ?", r.PathValue("id"), org(r)).Delete()
		reply(w, result.RowsAffected() == 1)
	})
	mux.HandleFunc("POST /pg/note/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.pg.Model(&Note{DocID: r.PathValue("id")}).Insert() // want "foreign-reference"
	})
	mux.HandleFunc("POST /pg/unmodelled", func(w http.ResponseWriter, r *http.Request) {
		s.pg.Model(&Doc{}).SelectOrInsert() // want "unreadable" "undecided: .*could not be read"
	})
}
