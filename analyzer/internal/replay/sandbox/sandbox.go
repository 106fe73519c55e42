// Package sandbox runs untrusted SQL in an in-memory SQLite database that can reach nothing else.
package sandbox

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

const (
	maxMemory = 64 << 20
	// maxValue caps one string, blob or row, and maxResult all that one statement returns.
	maxValue  = 1 << 20
	maxResult = 4 << 20
)

// ErrLimit is wrapped by the error of a statement that ran out of time or memory. The database is
// of no use afterwards.
var ErrLimit = errors.New("the sandbox's limit")

var errMemory = fmt.Errorf("%w on memory was reached", ErrLimit)

// RejectedError says that a statement was not compiled, so that none of it ran.
type RejectedError struct{ Reason string }

func (e *RejectedError) Error() string { return e.Reason }

// DB is a database.
type DB struct {
	conn   *sqlite3.Conn
	cancel context.CancelFunc
	spent  error
	// OnWrite, if set, is told of each row that is inserted, updated or deleted.
	OnWrite func(table string, rowid int64)
}

// Result is what a statement returned. Each value is spelled as a SQL literal.
type Result struct {
	Columns []string
	Rows    [][]string
}

// Open starts an empty database that stops working at the deadline. Foreign keys are off.
func Open(deadline time.Time) (*DB, error) {
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), maxMemory), ":memory:")
	if err != nil {
		return nil, fmt.Errorf("starting SQLite: %w", err)
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	db := &DB{conn: conn, cancel: cancel}
	// Sorts would otherwise spill into temporary files.
	err = conn.Exec("PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = OFF")
	_, defensive := conn.Config(sqlite3.DBCONFIG_DEFENSIVE, true)
	if err = errors.Join(err, defensive, conn.SetAuthorizer(authorize)); err != nil {
		db.Close()
		return nil, fmt.Errorf("starting SQLite: %w", err)
	}
	conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	conn.Limit(sqlite3.LIMIT_LENGTH, maxValue)
	conn.SetInterrupt(ctx)
	conn.UpdateHook(func(_ sqlite3.AuthorizerActionCode, _, table string, rowid int64) {
		if db.OnWrite != nil {
			db.OnWrite(table, rowid)
		}
	})
	return db, nil
}

// Close frees the database.
func (db *DB) Close() {
	db.cancel()
	// The memory is released whatever is reported, and nothing was to be kept.
	_ = db.guard(db.conn.Close)
}

// outsideFunctions reach files or native code in the sqlite3 shell, where a proof may be replayed.
var outsideFunctions = map[string]bool{
	"load_extension": true, "readfile": true, "writefile": true, "edit": true, "fts3_tokenizer": true,
}

func authorize(action sqlite3.AuthorizerActionCode, first, second, _, _ string) sqlite3.AuthorizerReturnCode {
	allowed := false
	switch action {
	case sqlite3.AUTH_FUNCTION:
		allowed = !outsideFunctions[strings.ToLower(second)]
	case sqlite3.AUTH_READ:
		allowed = !strings.HasPrefix(strings.ToLower(first), "pragma_")
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_RECURSIVE, sqlite3.AUTH_INSERT, sqlite3.AUTH_UPDATE, sqlite3.AUTH_DELETE,
		sqlite3.AUTH_CREATE_TABLE, sqlite3.AUTH_CREATE_INDEX, sqlite3.AUTH_CREATE_VIEW, sqlite3.AUTH_REINDEX,
		sqlite3.AUTH_TRANSACTION:
		allowed = true
	}
	if allowed {
		return sqlite3.AUTH_OK
	}
	return sqlite3.AUTH_DENY
}

// EnforceForeignKeys turns foreign keys on. No statement can, since PRAGMA is refused.
func (db *DB) EnforceForeignKeys() error {
	_, err := db.conn.Config(sqlite3.DBCONFIG_ENABLE_FKEY, true)
	return err
}

// Run runs exactly one statement.
func (db *DB) Run(sql string) (result Result, err error) {
	if db.spent != nil {
		return result, db.spent
	}
	err = db.guard(func() error {
		stmt, tail, err := db.conn.Prepare(sql)
		if err != nil {
			return err
		}
		if stmt == nil || strings.TrimSpace(tail) != "" {
			return errors.Join(&RejectedError{"the text is not exactly one statement"}, stmt.Close())
		}
		result, err = read(stmt)
		// Closing only repeats the error of the last step.
		_ = stmt.Close()
		return err
	})
	return result, db.explain(err, result.Columns != nil)
}

// guard turns the panic by which the driver reports exhausted memory into an error.
func (db *DB) guard(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if !strings.Contains(fmt.Sprint(cause), "out of memory") {
				panic(cause)
			}
			err = errMemory
		}
	}()
	return do()
}

func (db *DB) explain(err error, compiled bool) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sqlite3.INTERRUPT):
		db.spent = fmt.Errorf("%w on time was reached", ErrLimit)
		return db.spent
	case errors.Is(err, ErrLimit), errors.Is(err, sqlite3.TOOBIG):
		db.spent = errMemory
		return db.spent
	}
	message := strings.NewReplacer("sqlite3: ", "", "SQL logic error: ", "", "constraint failed: CHECK", "CHECK",
		"constraint failed: UNIQUE", "UNIQUE", "constraint failed: NOT", "NOT", "constraint failed: FOREIGN", "FOREIGN").Replace(err.Error())
	if !compiled {
		return &RejectedError{message}
	}
	return errors.New(message)
}

func read(stmt *sqlite3.Stmt) (Result, error) {
	result := Result{Columns: make([]string, stmt.ColumnCount())}
	for i := range result.Columns {
		result.Columns[i] = stmt.ColumnName(i)
	}
	const overhead = 32
	for size := 0; stmt.Step(); {
		row := make([]string, len(result.Columns))
		for i := range row {
			row[i] = literal(stmt, i)
			if size += len(row[i]) + overhead; size > maxResult {
				return result, errMemory
			}
		}
		result.Rows = append(result.Rows, row)
	}
	return result, stmt.Err()
}

func literal(stmt *sqlite3.Stmt, i int) string {
	switch stmt.ColumnType(i) {
	case sqlite3.NULL:
		return "NULL"
	case sqlite3.INTEGER:
		return strconv.FormatInt(stmt.ColumnInt64(i), 10)
	case sqlite3.FLOAT:
		return stmt.ColumnText(i)
	case sqlite3.BLOB:
		return "x'" + hex.EncodeToString(stmt.ColumnRawBlob(i)) + "'"
	}
	return "'" + strings.ReplaceAll(stmt.ColumnText(i), "'", "''") + "'"
}
