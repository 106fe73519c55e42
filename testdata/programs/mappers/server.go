// Package mappers uses GORM, bun and xorm. It has no DDL: its structs are its schema.
package mappers

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/uptrace/bun"
	"gorm.io/gorm"
	"xorm.io/xorm"
)

type Server struct {
	orm    *gorm.DB
	bun    *bun.DB
	engine *xorm.Engine
}

type Session struct {
	TokenHash string `gorm:"primaryKey"`
	OrgID     int64
}

type orgKey struct{}

func org(r *http.Request) int64 { return r.Context().Value(orgKey{}).(int64) }

func chosenOrg(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.FormValue("org"), 10, 64)
	return id
}

func reply(w http.ResponseWriter, v any) { json.NewEncoder(w).Encode(v) }

func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	s.gormRoutes(mux)
	s.bunRoutes(mux)
	s.xormRoutes(mux)
	s.associationRoutes(mux)
	s.columnRoutes(mux)
	s.gormKeyRoutes(mux)
	s.gormGenericRoutes(mux)
	s.loadedRoutes(mux)
	s.spellingRoutes(mux)
	s.hookRoutes(mux)
	s.nestedRoutes(mux)
	s.xormSessionRoutes(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var session Session
		if s.orm.Take(&session, "token_hash = ?", r.Header.Get("Authorization")).Error == nil {
			mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), orgKey{}, session.OrgID)))
		}
	})
}
