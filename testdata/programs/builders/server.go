// Package builders makes its SQL with squirrel and sqlx, and loads some of it from files.
package builders

import (
	"context"
	"encoding/json"
	"net/http"

	sq "github.com/Masterminds/squirrel"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jmoiron/sqlx"
	"github.com/qustavo/dotsql"
)

type Server struct {
	db         *sqlx.DB
	psql       sq.StatementBuilderType
	pool       *pgxpool.Pool
	statements *statements
	dot        *dotsql.DotSql
	find       *sqlx.Stmt
	relabel    *sqlx.NamedStmt
}

type orgKey struct{}

func org(r *http.Request) int64 { return r.Context().Value(orgKey{}).(int64) }

func reply(w http.ResponseWriter, v any) { json.NewEncoder(w).Encode(v) }

func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	s.squirrelRoutes(mux)
	s.sqlxRoutes(mux)
	s.copyRoutes(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var id int64
		if s.db.Get(&id, "SELECT org_id FROM sessions WHERE token_hash = $1", r.Header.Get("Authorization")) == nil {
			mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), orgKey{}, id)))
		}
	})
}
