package stage

import (
	"context"
	_ "embed"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

//go:embed seed_sqlite.sql
var sqliteSeed string

func (s *Stage) openSQLite(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "tenantvet-demo-")
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { return os.RemoveAll(dir) })
	file := url.URL{Path: filepath.ToSlash(filepath.Join(dir, "desk.db"))}
	source := "file:" + file.EscapedPath() + "?_pragma=busy_timeout(5000)&_pragma=foreign_keys(on)&_pragma=synchronous(off)"

	if s.sqlite, err = driver.Open(source); err != nil {
		return err
	}
	s.closers = append(s.closers, s.sqlite.Close)
	if _, err := s.sqlite.ExecContext(ctx, desk.SQLiteSchema+sqliteSeed); err != nil {
		return err
	}

	s.Desk.DB, err = driver.Open(source, func(conn *sqlite3.Conn) error { return conn.Trace(sqlite3.TRACE_STMT, s.trace) })
	if err != nil {
		return err
	}
	s.closers = append(s.closers, s.Desk.DB.Close)
	return nil
}

// trace is called by SQLite as a statement of the server starts, before it takes any lock.
func (s *Stage) trace(_ sqlite3.TraceEvent, _, text any) error {
	s.statements.Add(1)
	if statement, _ := text.(string); strings.HasPrefix(strings.TrimSpace(statement), "UPDATE") {
		if interrupt := s.beforeUpdate.Swap(nil); interrupt != nil {
			(*interrupt)()
		}
	}
	return nil
}

// BeforeUpdate holds the server's next UPDATE until interrupt has returned. That puts the work of
// two connections in a fixed order, with no sleeping and no hook in the server.
func (s *Stage) BeforeUpdate(interrupt func()) { s.beforeUpdate.Store(&interrupt) }
