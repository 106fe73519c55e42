// Package drivers sends statements through each way into database/sql and pgx. No handler calls it,
// so only the rules about single statements speak.
package drivers

import (
	"context"
	"database/sql"
	"errors"
	"log"

	pgx4 "github.com/jackc/pgx/v4"
	pool4 "github.com/jackc/pgx/v4/pgxpool"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	loose  = `DELETE FROM boards WHERE id = $1`
	scoped = `DELETE FROM boards WHERE id = $1 AND team_id = $2`
)

var errMissing = errors.New("missing")

func Standard(ctx context.Context, db *sql.DB, tx *sql.Tx, conn *sql.Conn, id int64) {
	db.Exec(loose, id)                                                // want "id-only-write"
	tx.ExecContext(ctx, loose, id)                                    // want "id-only-write"
	conn.QueryRowContext(ctx, loose, id)                              // want "id-only-write"
	db.Exec(`DELETE FROM boards WHERE id = @id`, sql.Named("id", id)) // want "id-only-write"
	stmt, _ := tx.PrepareContext(ctx, loose)                          // want "id-only-write"
	stmt.Exec(id)
}

func Five(ctx context.Context, conn *pgx.Conn, tx pgx.Tx, pool *pgxpool.Pool, id int64) {
	conn.Exec(ctx, loose, id)                                                     // want "id-only-write"
	tx.Exec(ctx, loose, pgx.QueryExecModeSimpleProtocol, id)                      // want "id-only-write"
	pool.Query(ctx, `DELETE FROM boards WHERE id = @id`, pgx.NamedArgs{"id": id}) // want "id-only-write"
	conn.Prepare(ctx, "drop", loose)                                              // want "id-only-write"
	conn.Exec(ctx, "drop", id)
	var batch pgx.Batch
	batch.Queue(loose, id) // want "id-only-write"
}

func Four(ctx context.Context, conn *pgx4.Conn, pool *pool4.Pool, id, team int64) error {
	conn.Exec(ctx, loose, id) // want "id-only-write"
	return pool.BeginFunc(ctx, func(tx pgx4.Tx) error {
		_, err := tx.Exec(ctx, scoped, id, team) // want "ignored-zero-rows"
		return err
	})
}

type runner interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
}

func timed(ctx context.Context, r runner, query string, args ...any) (int64, error) {
	tag, err := r.Exec(ctx, "/* traced */ "+query, args...)
	return tag.RowsAffected(), err
}

func Wrapped(ctx context.Context, r runner, id, team int64) error {
	timed(ctx, r, loose, id)        // want "id-only-write"
	timed(ctx, r, scoped, id, team) // want "ignored-zero-rows"
	n, err := timed(ctx, r, scoped, id, team)
	if err == nil && n == 0 {
		return errMissing
	}
	return err
}

func countedByCaller(db *sql.DB, id, team int64) (bool, error) {
	result, err := db.Exec(scoped, id, team)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

func countedByNobody(db *sql.DB, id, team int64) (int64, error) {
	result, err := db.Exec(scoped, id, team) // want "ignored-zero-rows"
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func Callers(db *sql.DB, id, team int64) error {
	if n, _ := countedByNobody(db, id, team); n == 0 {
		log.Print("nothing to delete")
	}
	if found, _ := countedByCaller(db, id, team); !found {
		return errMissing
	}
	return nil
}

func UpdateOrInsert(db *sql.DB, id, team int64) {
	result, _ := db.Exec(`UPDATE boards SET title = '' WHERE id = $1 AND team_id = $2`, id, team)
	if n, _ := result.RowsAffected(); n == 0 {
		db.Exec(`INSERT INTO boards (team_id, title) VALUES ($1, '')`, team)
	}
}

func Batches(ctx context.Context, pool *pgxpool.Pool, id, team int64) error {
	var unread, read pgx.Batch
	unread.Queue(scoped, id, team) // want "ignored-zero-rows"
	pool.SendBatch(ctx, &unread).Close()
	read.Queue(scoped, id, team)
	tag, err := pool.SendBatch(ctx, &read).Exec()
	if err == nil && tag.RowsAffected() != 1 {
		return errMissing
	}
	return err
}

func Returning(ctx context.Context, pool *pgxpool.Pool, id, team int64) (int64, error) {
	rows, _ := pool.Query(ctx, scoped+` RETURNING id`, id, team)
	return pgx.CollectExactlyOneRow(rows, pgx.RowTo[int64])
}

func Unreadable(db *sql.DB, text string) {
	db.Exec(text)                 // want "unreadable: its text is not known"
	db.Exec(`DELETE boards FROM`) // want "unreadable"
}
