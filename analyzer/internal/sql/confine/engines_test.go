package confine

import (
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/ncruces/go-sqlite3"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/pgtest"
	"github.com/tenantvet/tenantvet/analyzer/pgtemp"
)

// null stands for NULL among integers.
const null = -1

// engine is a real database whose values are all integers.
type engine interface {
	// script runs statements that must succeed.
	script(text string)
	query(text string, args ...int) ([][]int, error)
}

type sqliteEngine struct {
	t    *testing.T
	conn *sqlite3.Conn
}

func startSQLite(t *testing.T) engine {
	conn, err := sqlite3.Open(":memory:")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := conn.Close(); err != nil {
			t.Error(err)
		}
	})
	e := sqliteEngine{t, conn}
	e.script("PRAGMA foreign_keys = OFF")
	return e
}

func (e sqliteEngine) script(text string) {
	if err := e.conn.Exec(text); err != nil {
		e.t.Fatalf("%s: %v", text, err)
	}
}

func (e sqliteEngine) query(text string, args ...int) ([][]int, error) {
	stmt, _, err := e.conn.Prepare(text)
	if err != nil {
		return nil, err
	}
	for i := range stmt.BindCount() {
		if args[i] != null {
			if err := stmt.BindInt(i+1, args[i]); err != nil {
				e.t.Fatal(err)
			}
		}
	}
	var rows [][]int
	for stmt.Step() {
		row := make([]int, stmt.ColumnCount())
		for i := range row {
			if row[i] = stmt.ColumnInt(i); stmt.ColumnType(i) == sqlite3.NULL {
				row[i] = null
			}
		}
		rows = append(rows, row)
	}
	return rows, stmt.Close()
}

type postgresEngine struct {
	t    *testing.T
	conn *pgconn.PgConn
}

func startPostgres(t *testing.T) engine {
	e := postgresEngine{t, pgtest.Connect(t, pgtest.Start(t), pgtemp.Superuser).PgConn()}
	// Foreign keys would stop most deletes.
	e.script("SET session_replication_role = replica")
	return e
}

func (e postgresEngine) script(text string) {
	if _, err := e.conn.Exec(e.t.Context(), text).ReadAll(); err != nil {
		e.t.Fatalf("%s: %v", text, err)
	}
}

func (e postgresEngine) query(text string, args ...int) ([][]int, error) {
	values, types := make([][]byte, len(args)), make([]uint32, len(args))
	for i, arg := range args {
		if types[i] = pgtype.Int4OID; arg != null {
			values[i] = []byte(strconv.Itoa(arg))
		}
	}
	result := e.conn.ExecParams(e.t.Context(), text, values, types, nil, nil).Read()
	rows := make([][]int, len(result.Rows))
	for i, fields := range result.Rows {
		for _, field := range fields {
			n, err := strconv.Atoi(string(field))
			if err != nil {
				n = null
			}
			rows[i] = append(rows[i], n)
		}
	}
	return rows, result.Err
}
