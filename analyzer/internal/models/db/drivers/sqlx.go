package drivers

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

var sqlxRows = []models.Row{
	{Owner: sqlx, Names: "NewDb", Model: models.Returns(0)},
	{Owner: "github.com/georgysavva/scany/pgxscan", Names: "NotFound", Model: isPGXNoRows},
	{Owner: "github.com/georgysavva/scany/sqlscan", Names: "NotFound", Model: models.IsNoRows},
}

// addSQLX models what sqlx and scany do besides running statements, which sinkShapeOf recognises.
// The reader understands each style of placeholder and lists bound to one, so the text stays as it is.
func addSQLX(t models.Table) {
	t.Add(sqlx, "In", func(_ *models.Env, c *interp.Call) *flow.Value { return models.WithoutError(c, c.Arg(0), c.Arg(1)) })
	for _, owner := range []string{"", ".DB", ".Tx", ".Conn", ".Ext", ".ExtContext", ".binder"} {
		t.Add(sqlx+owner, "Rebind", rebind)
		t.Add(sqlx+owner, "Named BindNamed", func(_ *models.Env, c *interp.Call) *flow.Value {
			return models.WithoutError(c, c.Arg(len(c.Args)-2), flow.NewList(c.Last()))
		})
	}
	for _, owner := range []string{".DB", ".Tx", ".Stmt", ".NamedStmt"} {
		t.Add(sqlx+owner, "Unsafe", models.Returns(0))
	}
	t.AddRows("", sqlxRows)
	t.Add(sqlx, "StructScan", func(e *models.Env, c *interp.Call) *flow.Value { return ScanRows(e, c.Arg(0), c.Arg(1), false) })
	t.Add(sqlx, "MapScan", func(e *models.Env, c *interp.Call) *flow.Value { return ScanRows(e, c.Arg(0), c.Arg(1), true) })
	for _, pkg := range []string{"pgxscan", "sqlscan", "dbscan"} {
		t.Add("github.com/georgysavva/scany/"+pkg, "ScanAll ScanOne ScanRow", func(e *models.Env, c *interp.Call) *flow.Value {
			return ScanRows(e, c.Arg(1), c.Arg(0), c.Method != "ScanAll")
		})
	}
}

func rebind(_ *models.Env, c *interp.Call) *flow.Value { return c.Last() }
