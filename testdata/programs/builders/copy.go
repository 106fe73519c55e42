package builders

import (
	"context"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/lib/pq"
)

func (s *Server) copyRoutes(mux *http.ServeMux) {
	mux.HandleFunc("POST /copy-rows", func(w http.ResponseWriter, r *http.Request) {
		var rows [][]any
		for _, id := range r.URL.Query()["parcel"] {
			rows = append(rows, []any{id, "dock"})
		}
		s.pool.CopyFrom(r.Context(), pgx.Identifier{"scans"}, []string{"parcel_id", "place"}, pgx.CopyFromRows(rows)) // want "foreign-reference"
	})
	mux.HandleFunc("POST /copy-own", func(w http.ResponseWriter, r *http.Request) {
		labels := r.URL.Query()["label"]
		source := pgx.CopyFromSlice(len(labels), func(i int) ([]any, error) { return []any{org(r), labels[i]}, nil })
		s.pool.CopyFrom(r.Context(), pgx.Identifier{"parcels"}, []string{"org_id", "label"}, source) // want "sql: INSERT INTO parcels \(org_id, label\) VALUES \(\?, \?\)$"
	})
	mux.HandleFunc("POST /copy-in", func(w http.ResponseWriter, r *http.Request) {
		stmt, _ := s.db.Prepare(pq.CopyIn("parcels", "org_id", "label"))
		stmt.Exec(r.FormValue("org"), "x") // want "principal-from-args"
		stmt.Exec()
	})
}

func LowLevel(ctx context.Context, conn *pgconn.PgConn, id, org []byte) bool {
	conn.ExecParams(ctx, "DELETE FROM parcels WHERE id = $1", [][]byte{id}, nil, nil, nil).Close() // want "id-only-write"
	return conn.ExecParams(ctx, "DELETE FROM parcels WHERE id = $1 AND org_id = $2", [][]byte{id, org}, nil, nil, nil).Read().CommandTag.RowsAffected() > 0
}
