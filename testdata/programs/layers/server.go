// Package layers runs the same few statements through each of the smaller data layers.
package layers

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/http"

	"github.com/doug-martin/goqu/v9"
	"github.com/go-gorp/gorp/v3"
	"github.com/go-pg/pg/v10"
	"github.com/gocraft/dbr/v2"
	"github.com/jinzhu/gorm"
	"xorm.io/xorm"
)

type Server struct {
	db   *sql.DB
	gorm *gorm.DB
	gorp *gorp.DbMap
	pg   *pg.DB
	dbr  *dbr.Session
	goqu *goqu.Database
	xorm *xorm.Engine
}

type Doc struct {
	ID    string `db:"id"`
	OrgID int64  `db:"org_id"`
	Title string `db:"title"`
}

type Note struct {
	ID, DocID, Body string
}

type orgKey struct{}

func org(r *http.Request) int64 { return r.Context().Value(orgKey{}).(int64) }

func reply(w http.ResponseWriter, v any) { json.NewEncoder(w).Encode(v) }

func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	s.gormRoutes(mux)
	s.gorpRoutes(mux)
	s.pgRoutes(mux)
	s.dbrRoutes(mux)
	s.goquRoutes(mux)
	s.xormRoutes(mux)
	s.sqlBuilderRoutes(mux)
	s.zdbRoutes(mux)
	s.textRoutes(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var id int64
		if s.db.QueryRow("SELECT org_id FROM sessions WHERE token_hash = $1", r.Header.Get("Authorization")).Scan(&id) == nil {
			mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), orgKey{}, id)))
		}
	})
}
