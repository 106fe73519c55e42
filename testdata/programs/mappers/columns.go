package mappers

import (
	"encoding/json"
	"net/http"
	"slices"
)

type Login struct {
	ID       string
	OrgID    int64
	Password string
}

func (s *Server) columnRoutes(mux *http.ServeMux) {
	mux.HandleFunc("PATCH /column/map", func(w http.ResponseWriter, r *http.Request) {
		var changes map[string]any
		json.NewDecoder(r.Body).Decode(&changes)
		s.orm.Model(&Label{}).Where("org_id = ?", org(r)).Updates(changes) // want "tenant-move"
	})
	mux.HandleFunc("POST /column/map", func(w http.ResponseWriter, r *http.Request) {
		var changes map[string]any
		json.NewDecoder(r.Body).Decode(&changes)
		s.orm.Model(&Label{}).Create(changes) // want "principal-from-args"
	})
	mux.HandleFunc("POST /column/overwritten", func(w http.ResponseWriter, r *http.Request) {
		var changes map[string]any
		json.NewDecoder(r.Body).Decode(&changes)
		changes["org_id"] = org(r)
		s.orm.Model(&Label{}).Create(changes)
	})
	mux.HandleFunc("PATCH /column/selected", func(w http.ResponseWriter, r *http.Request) {
		var changes map[string]any
		json.NewDecoder(r.Body).Decode(&changes)
		s.orm.Model(&Label{}).Select("name").Where("org_id = ?", org(r)).Updates(changes)
	})
	mux.HandleFunc("PATCH /column/vetted", func(w http.ResponseWriter, r *http.Request) {
		var changes map[string]any
		json.NewDecoder(r.Body).Decode(&changes)
		for name := range changes {
			if name != "name" {
				return
			}
		}
		s.orm.Model(&Label{}).Where("org_id = ?", org(r)).Updates(changes)
	})
	mux.HandleFunc("PATCH /column/deleted", func(w http.ResponseWriter, r *http.Request) {
		var changes map[string]any
		json.NewDecoder(r.Body).Decode(&changes)
		delete(changes, "org_id")
		s.orm.Model(&Label{}).Where("org_id = ?", org(r)).Updates(changes)
	})
	mux.HandleFunc("PATCH /column/one", func(w http.ResponseWriter, r *http.Request) {
		s.orm.Model(&Label{}).Where("org_id = ?", org(r)).Update(r.FormValue("field"), r.FormValue("value")) // want "tenant-move"
	})
	mux.HandleFunc("PATCH /column/listed", func(w http.ResponseWriter, r *http.Request) {
		if field := r.FormValue("field"); slices.Contains([]string{"name", "colour"}, field) {
			s.orm.Model(&Label{}).Where("org_id = ?", org(r)).Update(field, r.FormValue("value"))
		}
	})
	mux.HandleFunc("GET /column/omitted", func(w http.ResponseWriter, r *http.Request) {
		var all []Login
		s.orm.Omit("password").Find(&all, "org_id = ?", org(r)) // want "sql: SELECT logins.id, logins.org_id FROM"
		reply(w, all)
	})
	mux.HandleFunc("GET /column/whole", func(w http.ResponseWriter, r *http.Request) {
		var all []Login
		s.orm.Find(&all, "org_id = ?", org(r))
		reply(w, all) // want "private-column"
	})
}
