package mappers

import (
	"net/http"

	"xorm.io/builder"
)

type Dashboard struct {
	UID   string `xorm:"pk 'uid'"`
	OrgID int64  `xorm:"org_id"`
	Title string
}

func (s *Server) xormRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /dashboards/{id}", func(w http.ResponseWriter, r *http.Request) {
		var v Dashboard
		if found, _ := s.engine.ID(r.PathValue("id")).Get(&v); found { // want "unchecked-id" "sql: SELECT \* FROM dashboard WHERE dashboard.uid = \?$"
			reply(w, v)
		}
	})
	mux.HandleFunc("GET /own-dashboards/{id}", func(w http.ResponseWriter, r *http.Request) {
		v := Dashboard{UID: r.PathValue("id"), OrgID: org(r)}
		s.engine.Get(&v)
		reply(w, v)
	})
	mux.HandleFunc("GET /dashboards", func(w http.ResponseWriter, r *http.Request) {
		var own, all []Dashboard
		session := s.engine.NewSession()
		session.Where("title = ?", r.FormValue("q")).Or("uid = ?", r.FormValue("q"))
		session.And(builder.NewCond().And(builder.Eq{"org_id": org(r)}))
		session.Find(&own)
		session.Find(&all) // want "unscoped-query"
		reply(w, append(own, all...))
	})
}

func (s *Server) XORMWrites(orgID int64, uid string) {
	s.engine.ID(uid).Cols("title").Update(&Dashboard{OrgID: orgID}) // want "id-only-write" "sql: UPDATE dashboard SET title = \? WHERE"
	s.engine.In("uid", []string{uid}).Delete(new(Dashboard))        // want "id-only-write"
	s.engine.Exec("DELETE FROM dashboard WHERE uid = ?", uid)       // want "id-only-write"
	s.engine.ID(uid).And("org_id = ?", orgID).Delete(&Dashboard{})  // want "ignored-zero-rows"
	s.engine.Insert(&Dashboard{OrgID: orgID})                       // want "sql: INSERT INTO dashboard \(org_id, title\) VALUES \(\?, \?\)$"
}
