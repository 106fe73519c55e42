package mappers

import (
	"context"
	"net/http"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

func (s *Server) gormGenericRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /generic/restarted", func(w http.ResponseWriter, r *http.Request) {
		all, _ := gorm.G[Invoice](s.orm.Scopes(inOrg(org(r)))).Find(r.Context()) // want "unscoped-query"
		reply(w, all)
	})
	mux.HandleFunc("GET /generic/joined", func(w http.ResponseWriter, r *http.Request) {
		all, _ := gorm.G[Invoice](s.orm).Joins(clause.LeftJoin.Association("Category"), nil).Find(r.Context()) // want "unscoped-query"
		reply(w, all)
	})
	mux.HandleFunc("GET /generic/batches", func(w http.ResponseWriter, r *http.Request) {
		send := func(batch []Invoice, _ int) error { reply(w, batch); return nil }
		gorm.G[Invoice](s.orm).Where("org_id = ?", org(r)).FindInBatches(r.Context(), 50, send)
		gorm.G[Invoice](s.orm).FindInBatches(r.Context(), 50, send) // want "unscoped-query"
	})
	mux.HandleFunc("PUT /generic/move", func(w http.ResponseWriter, r *http.Request) {
		to := clause.Assignments(map[string]any{"org_id": r.FormValue("org")})
		gorm.G[Invoice](s.orm).Where("org_id = ?", org(r)).Set(to).Update(r.Context()) // want "tenant-move"
	})
}

func (s *Server) Assigned(ctx context.Context, id string) {
	note := clause.Assignment{Column: clause.Column{Name: "note"}, Value: "x"}
	gorm.G[Invoice](s.orm).Where("id = ?", id).Set(note).Update(ctx)                                   // want "id-only-write" "sql: UPDATE invoices SET note = \? WHERE id = \?$"
	gorm.G[Invoice](s.orm).Set(clause.Set{note}).Create(ctx)                                           // want "sql: INSERT INTO invoices \(note\) VALUES \(\?\)$"
	gorm.G[Board](s.orm).Where("id = ?", id).Set(clause.Association{Association: "Cards"}).Update(ctx) // want "unreadable"
}
