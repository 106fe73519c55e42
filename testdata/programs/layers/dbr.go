package layers

import (
	"net/http"

	"github.com/gocraft/dbr/v2"
)

func (s *Server) dbrRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /dbr/open/{id}", func(w http.ResponseWriter, r *http.Request) {
		var d Doc
		s.dbr.Select("*").From("docs").Where(dbr.Eq("id", r.PathValue("id"))).LoadOne(&d) // want "unchecked-id"
		reply(w, d)
	})
	mux.HandleFunc("GET /dbr/joined/{id}", func(w http.ResponseWriter, r *http.Request) {
		var notes []Note
		q := s.dbr.Select("notes.*").From("notes").Join("docs", "docs.id = notes.doc_id")
		q.Where(dbr.And(dbr.Eq("docs.org_id", org(r)), dbr.Eq("docs.id", r.PathValue("id"))))
		q.Load(&notes)
		reply(w, notes)
	})
	mux.HandleFunc("PUT /dbr/update/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.dbr.Update("docs").Set("title", r.FormValue("title")).Where("id = ?", r.PathValue("id")).Exec() // want "unchecked-id" "id-only-write"
	})
	mux.HandleFunc("POST /dbr/note/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.dbr.InsertInto("notes").Columns("doc_id", "body").Record(&Note{DocID: r.PathValue("id")}).Exec() // want "foreign-reference"
	})
}
