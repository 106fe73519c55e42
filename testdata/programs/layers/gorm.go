package layers

import (
	"net/http"

	"github.com/jinzhu/gorm"
)

func (s *Server) gormRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /gorm/open/{id}", func(w http.ResponseWriter, r *http.Request) {
		var d Doc
		s.gorm.Where("id = ?", r.PathValue("id")).First(&d) // want "unchecked-id"
		reply(w, d)
	})
	mux.HandleFunc("GET /gorm/scoped/{id}", func(w http.ResponseWriter, r *http.Request) {
		var d Doc
		s.gorm.Scopes(func(db *gorm.DB) *gorm.DB { return db.Where("org_id = ?", org(r)) }).First(&d, "id = ?", r.PathValue("id"))
		reply(w, d)
	})
	mux.HandleFunc("GET /gorm/dropped", func(w http.ResponseWriter, r *http.Request) {
		var all []Doc
		q := s.gorm.Model(&Doc{})
		q.Where("org_id = ?", org(r))
		q.Find(&all) // want "unscoped-query"
		reply(w, all)
	})
	mux.HandleFunc("GET /gorm/or", func(w http.ResponseWriter, r *http.Request) {
		var all []Doc
		s.gorm.Or("title = ?", r.FormValue("q")).Where("org_id = ?", org(r)).Find(&all) // want "permissive-or"
		reply(w, all)
	})
	mux.HandleFunc("GET /gorm/checked/{id}", func(w http.ResponseWriter, r *http.Request) {
		var d Doc
		if s.gorm.Where("id = ? AND org_id = ?", r.PathValue("id"), org(r)).Find(&d).RecordNotFound() {
			return
		}
		var notes []Note
		s.gorm.Model(&d).Related(&notes) // want "sql: SELECT \* FROM notes WHERE notes.doc_id = \?$"
		reply(w, notes)
	})
	mux.HandleFunc("GET /gorm/related/{id}", func(w http.ResponseWriter, r *http.Request) {
		var notes []Note
		s.gorm.Model(&Doc{ID: r.PathValue("id")}).Related(&notes) // want "unchecked-id"
		reply(w, notes)
	})
	mux.HandleFunc("PUT /gorm/update/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.gorm.Model(&Doc{ID: r.PathValue("id")}).Update("title", r.FormValue("title")) // want "unchecked-id" "id-only-write"
	})
	mux.HandleFunc("PUT /gorm/save/{id}", func(w http.ResponseWriter, r *http.Request) {
		reply(w, s.gorm.Where("org_id = ?", org(r)).Save(&Doc{ID: r.PathValue("id"), OrgID: org(r)}).RowsAffected == 1)
	})
	mux.HandleFunc("GET /gorm/subquery", func(w http.ResponseWriter, r *http.Request) {
		s.gorm.Table("docs").Where("id IN ?", s.gorm.Table("notes").Select("doc_id").SubQuery()).Rows() // want "sql: .* IN \(SELECT doc_id FROM notes\)$"
	})
	mux.HandleFunc("DELETE /gorm/all", func(w http.ResponseWriter, r *http.Request) {
		s.gorm.Delete(&Doc{}) // want "unscoped-query"
	})
}
