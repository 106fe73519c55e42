// Package pgxpools uses pgx's batches, and the connections that its pool lends.
package pgxpools

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

type Server struct{ pool *pgxpool.Pool }

type orgKey struct{}

func org(r *http.Request) int64 { return r.Context().Value(orgKey{}).(int64) }

func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /checked/{id}", s.checked)
	mux.HandleFunc("GET /swallowed/{id}", s.swallowed)
	mux.HandleFunc("GET /lent", s.lent)
	mux.HandleFunc("GET /dedicated", s.dedicated)
	mux.HandleFunc("GET /spliced", s.spliced)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var id int64
		if s.pool.QueryRow(r.Context(), "SELECT org_id FROM sessions WHERE token_hash = $1", r.Header.Get("Authorization")).Scan(&id) == nil {
			mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), orgKey{}, id)))
		}
	})
}

func (s *Server) checked(w http.ResponseWriter, r *http.Request) {
	var batch pgx.Batch
	var subject string
	batch.Queue("UPDATE tickets SET subject = trim(subject) WHERE id = $1 AND org_id = $2", r.PathValue("id"), org(r)).Exec(func(tag pgconn.CommandTag) error {
		if tag.RowsAffected() == 0 {
			return errors.New("no such ticket")
		}
		return nil
	})
	batch.Queue("SELECT 1")
	if s.pool.SendBatch(r.Context(), &batch).Close() != nil {
		http.NotFound(w, r)
		return
	}
	s.pool.QueryRow(r.Context(), "SELECT subject FROM tickets WHERE id = $1", r.PathValue("id")).Scan(&subject)
	fmt.Fprint(w, subject)
}

func (s *Server) swallowed(w http.ResponseWriter, r *http.Request) {
	var batch pgx.Batch
	var subject string
	batch.Queue("SELECT 1 FROM tickets WHERE id = $1 AND org_id = $2", r.PathValue("id"), org(r)).QueryRow(func(row pgx.Row) error {
		row.Scan(new(int))
		return nil
	})
	if s.pool.SendBatch(r.Context(), &batch).Close() == nil {
		s.pool.QueryRow(r.Context(), "SELECT subject FROM tickets WHERE id = $1", r.PathValue("id")).Scan(&subject) // want "unchecked-id"
		fmt.Fprint(w, subject)
	}
}

func setOrg(r *http.Request, conn *pgx.Conn) {
	conn.Exec(r.Context(), "SELECT set_config('app.org_id', $1, false)", org(r)) // want "rls-session-setting"
}

func (s *Server) lent(_ http.ResponseWriter, r *http.Request) {
	conn, _ := s.pool.Acquire(r.Context())
	defer conn.Release()
	setOrg(r, conn.Conn())
}

func (s *Server) dedicated(_ http.ResponseWriter, r *http.Request) {
	lent, _ := s.pool.Acquire(r.Context())
	conn := lent.Hijack()
	defer conn.Close(r.Context())
	conn.Exec(r.Context(), "SELECT set_config('app.org_id', $1, false)", org(r))
}

func (s *Server) spliced(_ http.ResponseWriter, r *http.Request) {
	s.pool.Exec(r.Context(), fmt.Sprintf("SET app.org_id TO '%d'", org(r))) // want "rls-session-setting"
}

const dropTicket = "DELETE FROM tickets WHERE id = $1 AND org_id = $2 RETURNING id"

var errNoTicket = errors.New("no such ticket")

func (s *Server) DropComparing(ctx context.Context, orgID, id int64) error {
	if s.pool.QueryRow(ctx, dropTicket, id, orgID).Scan(&id) == sql.ErrNoRows { // want "ignored-zero-rows"
		return errNoTicket
	}
	return nil
}

func (s *Server) DropComparingOwn(ctx context.Context, orgID, id int64) error {
	if s.pool.QueryRow(ctx, dropTicket, id, orgID).Scan(&id) == pgx.ErrNoRows {
		return errNoTicket
	}
	return nil
}

func (s *Server) DropUnwrapping(ctx context.Context, orgID, id int64) error {
	if errors.Is(s.pool.QueryRow(ctx, dropTicket, id, orgID).Scan(&id), sql.ErrNoRows) {
		return errNoTicket
	}
	return nil
}
