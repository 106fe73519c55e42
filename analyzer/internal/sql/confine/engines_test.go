package confine

import (
	"database/sql"
	"errors"
	"regexp"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/ncruces/go-sqlite3"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/mysqltest"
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

type mariaDBEngine struct {
	t    *testing.T
	conn *sql.Conn
}

func startMariaDB(t *testing.T) engine {
	e := mariaDBEngine{t, mysqltest.Start(t)}
	e.script("SET foreign_key_checks = 0")
	return e
}

func (e mariaDBEngine) script(text string) {
	if _, err := e.conn.ExecContext(e.t.Context(), text); err != nil {
		e.t.Fatalf("%s: %v", text, err)
	}
}

var placeholder = regexp.MustCompile(`\?\d?`)

// query also takes ?1, which the server lacks.
func (e mariaDBEngine) query(text string, args ...int) ([][]int, error) {
	var values []any
	text = placeholder.ReplaceAllStringFunc(text, func(mark string) string {
		arg := len(values)
		if len(mark) > 1 {
			arg = int(mark[1] - '1')
		}
		values = append(values, sql.NullInt64{Int64: int64(args[arg]), Valid: args[arg] != null})
		return "?"
	})
	result, err := e.conn.QueryContext(e.t.Context(), text, values...)
	if err != nil {
		return nil, err
	}
	var rows [][]int
	for result.Next() {
		columns, err := result.Columns()
		fields, targets := make([]sql.NullFloat64, len(columns)), make([]any, len(columns))
		for i := range fields {
			targets[i] = &fields[i]
		}
		if err := errors.Join(err, result.Scan(targets...)); err != nil {
			e.t.Fatal(err)
		}
		row := make([]int, len(fields))
		for i, field := range fields {
			if row[i] = int(field.Float64); !field.Valid {
				row[i] = null
			}
		}
		rows = append(rows, row)
	}
	return rows, errors.Join(result.Err(), result.Close())
}
