package models

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

// addSQLX models what sqlx and scany do besides running statements, which sinkShape recognises.
// The reader understands each style of placeholder and lists bound to one, so the text stays as it is.
func addSQLX(t table) {
	t.add(sqlx, "In", func(_ *Env, c *interp.Call) *flow.Value { return withoutError(c, c.Arg(0), c.Arg(1)) })
	for _, owner := range []string{"", ".DB", ".Tx", ".Conn", ".Ext", ".ExtContext", ".binder"} {
		t.add(sqlx+owner, "Rebind", rebind)
		t.add(sqlx+owner, "Named BindNamed", func(_ *Env, c *interp.Call) *flow.Value {
			return withoutError(c, c.Arg(len(c.Args)-2), flow.NewList(c.Last()))
		})
	}
	for _, owner := range []string{".DB", ".Tx", ".Stmt", ".NamedStmt"} {
		t.add(sqlx+owner, "Unsafe", returns(0))
	}
	t.add(sqlx, "NewDb", returns(0))
	t.add(sqlx, "StructScan", func(e *Env, c *interp.Call) *flow.Value { return e.scanRows(c.Arg(0), c.Arg(1), false) })
	t.add(sqlx, "MapScan", func(e *Env, c *interp.Call) *flow.Value { return e.scanRows(c.Arg(0), c.Arg(1), true) })
	for _, pkg := range []string{"pgxscan", "sqlscan", "dbscan"} {
		t.add("github.com/georgysavva/scany/"+pkg, "ScanAll ScanOne ScanRow", func(e *Env, c *interp.Call) *flow.Value {
			return e.scanRows(c.Arg(1), c.Arg(0), c.Method != "ScanAll")
		})
	}
	t.add("github.com/georgysavva/scany/pgxscan", "NotFound", isNoRows)
	t.add("github.com/georgysavva/scany/sqlscan", "NotFound", isNoRows)
}

func rebind(_ *Env, c *interp.Call) *flow.Value { return c.Last() }

func isNoRows(e *Env, c *interp.Call) *flow.Value { return e.errorIs(c.Arg(0), e.noRows, 0) }
