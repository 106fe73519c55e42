package mappers

import (
	"context"
	"errors"
	"net/http"

	"github.com/uptrace/bun"
	"gorm.io/gorm"
)

// Memo is confined by its GORM hooks.
type Memo struct {
	ID    string
	OrgID int64
	Text  string
}

func (m *Memo) BeforeCreate(tx *gorm.DB) error {
	m.OrgID = tx.Statement.Context.Value(orgKey{}).(int64)
	return nil
}

func (*Memo) BeforeUpdate(tx *gorm.DB) error {
	tx.Statement.Where("org_id = ?", tx.Statement.Context.Value(orgKey{}))
	return nil
}

// BeforeDelete adds its condition to a new session, so to nothing.
func (*Memo) BeforeDelete(tx *gorm.DB) error {
	tx.Where("org_id = ?", tx.Statement.Context.Value(orgKey{}))
	return nil
}

func inContextOrg(db *gorm.DB) *gorm.DB {
	return db.Where("org_id = ?", db.Statement.Context.Value(orgKey{}))
}

// Probe is confined by its bun hooks.
type Probe struct {
	ID    string `bun:",pk"`
	OrgID int64
}

func (*Probe) BeforeSelect(ctx context.Context, q *bun.SelectQuery) error {
	id, ok := ctx.Value(orgKey{}).(int64)
	if !ok {
		return errors.New("no organization")
	}
	q.Where("org_id = ?", id)
	return nil
}

func (*Probe) BeforeDelete(context.Context, *bun.DeleteQuery) error { return nil }

func (p *Probe) BeforeAppendModel(ctx context.Context, q bun.Query) error {
	if _, inserts := q.(*bun.InsertQuery); inserts {
		p.OrgID = ctx.Value(orgKey{}).(int64)
	}
	return nil
}

func (s *Server) hookRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /memos", func(w http.ResponseWriter, r *http.Request) {
		var all []Memo
		s.orm.WithContext(r.Context()).Scopes(inContextOrg).Find(&all)
		reply(w, all)
	})
	mux.HandleFunc("POST /memos", func(w http.ResponseWriter, r *http.Request) {
		s.orm.WithContext(r.Context()).Create(&Memo{OrgID: chosenOrg(r)})
	})
	mux.HandleFunc("POST /memos/unhooked", func(w http.ResponseWriter, r *http.Request) {
		s.orm.Session(&gorm.Session{SkipHooks: true}).Create(&Memo{OrgID: chosenOrg(r)}) // want "principal-from-args"
	})
	mux.HandleFunc("PUT /memos/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.orm.WithContext(r.Context()).Model(&Memo{ID: r.PathValue("id")}).Update("text", "x") // want "ignored-zero-rows"
	})
	mux.HandleFunc("PUT /memos/column/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.orm.WithContext(r.Context()).Model(&Memo{ID: r.PathValue("id")}).UpdateColumn("text", "x") // want "unchecked-id" "id-only-write"
	})
	mux.HandleFunc("DELETE /memos/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.orm.WithContext(r.Context()).Delete(&Memo{ID: r.PathValue("id")}) // want "unchecked-id" "id-only-write"
	})
	mux.HandleFunc("GET /probes", func(w http.ResponseWriter, r *http.Request) {
		var all []Probe
		s.bun.NewSelect().Model(&all).Scan(r.Context()) // want "sql: .*FROM probes AS probe WHERE org_id = \?$"
		reply(w, all)
	})
	mux.HandleFunc("GET /probes/count", func(w http.ResponseWriter, r *http.Request) {
		n, _ := s.bun.NewSelect().Model((*Probe)(nil)).Count(r.Context()) // want "unscoped-query"
		reply(w, n)
	})
	mux.HandleFunc("POST /probes", func(w http.ResponseWriter, r *http.Request) {
		s.bun.NewInsert().Model(&Probe{OrgID: chosenOrg(r)}).Exec(r.Context())
	})
	mux.HandleFunc("DELETE /probes/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.bun.NewDelete().Model((*Probe)(nil)).Where("id = ?", r.PathValue("id")).Exec(r.Context()) // want "unchecked-id" "id-only-write"
	})
}
