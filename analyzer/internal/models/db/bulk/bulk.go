// Package bulk models COPY and pgx's low-level connection.
package bulk

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

var pgconnRows = []models.Row{
	{Owner: ".PgConn", Names: "Exec ExecParams", Model: lowLevel(2), Role: models.Sink},
	{Owner: ".Batch", Names: "ExecParams", Model: lowLevel(1), Role: models.Sink},
	{Owner: ".Pipeline", Names: "SendQueryParams", Model: lowLevel(1), Role: models.Sink},
}

// Register models COPY, which is judged as the INSERT of one row, and pgx's low-level connection.
func Register(t models.Table) {
	t.Add(drivers.PGXPath, "CopyFromRows", func(e *models.Env, c *interp.Call) *flow.Value {
		return flow.Modelled(copiedRow{}, e.Read(flow.Address(c.Arg(0), flow.AnyElement)))
	})
	t.Add(drivers.PGXPath, "CopyFromSlice CopyFromFunc", func(e *models.Env, c *interp.Call) *flow.Value {
		return flow.Modelled(copiedRow{}, e.Member(e.ApplyOrUnknown(c.Site, c.Last(), flow.Unknown()), 0))
	})
	t.Add("github.com/lib/pq", "CopyIn CopyInSchema", func(e *models.Env, c *interp.Call) *flow.Value {
		table, columns := c.Arg(len(c.Args)-2), e.Current(c.Last())
		return models.LazyText(func(r *flow.Renderer) string {
			names := models.EachText(r, columns, (*flow.Renderer).Text)
			marks := strings.TrimPrefix(strings.Repeat(", ?", len(names)), ", ")
			return "INSERT INTO " + r.Text(table) + " (" + strings.Join(names, ", ") + ") VALUES (" + marks + ")"
		}, table, columns)
	})
	for _, pgconn := range []string{drivers.PGXPath + "/pgconn", "github.com/jackc/pgconn"} {
		t.AddRows(pgconn, pgconnRows)
	}
}

// lowLevel makes the model of a call that takes SQL at an index, and then any values as bytes.
func lowLevel(text int) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		run := e.Execute(statement.Request{Site: c.Site, Conn: e.Connection(c), Text: c.Arg(text), Args: c.Arg(text + 1)})
		return flow.Modelled(lowLevelResult{run}, run.Count)
	}
}

// lowLevelResult is the Model of pgconn's readers.
type lowLevelResult struct{ run *statement.Execution }

func (lowLevelResult) IsModel() {}

func (r lowLevelResult) Call(_ *models.Env, c *interp.Call) *flow.Value {
	outcome := flow.With(flow.With(r.run.Named(""), "CommandTag", drivers.NewResult(r.run)), "Err", drivers.Failure(r.run))
	switch c.Method {
	case "Close":
		return models.WithError(c, drivers.Failure(r.run), drivers.NewResult(r.run))
	case "Read":
		return outcome
	case "ReadAll":
		return models.WithError(c, drivers.Failure(r.run), flow.NewList(outcome))
	case "NextRow":
		return flow.Unknown()
	case "Values":
		return r.run.Named("")
	}
	return nil
}

// copiedRow is the Model of a source of rows for COPY. Its content is the values of one.
type copiedRow struct{}

func (copiedRow) IsModel() {}

// IsCopy recognises pgx's CopyFrom, through any interface.
func IsCopy(c *interp.Call) bool {
	return c.Method == "CopyFrom" && c.ArgType(len(c.Args)-3).Is(drivers.PGXPath+".Identifier")
}

// CopyFrom is the model of pgx's CopyFrom. It returns nil for any other call.
func CopyFrom(e *models.Env, c *interp.Call) *flow.Value {
	if c.Recv == nil || !IsCopy(c) {
		return nil
	}
	var row *flow.Value
	if _, source := models.ModelOf[copiedRow](e, c.Last()); source != nil {
		row = source.Args[0]
	} else {
		row = e.Member(e.InvokeOrUnknown(c.Site, c.Last(), "Values"), 0)
	}
	chain := builder.WithVerb(builder.ChainOn(e.Connection(c)), "INSERT")
	chain = builder.Chained(chain, builder.TableSlot, flow.Formatted("Join", models.JoinText, e.Current(c.Arg(len(c.Args)-3)), flow.Text(".")))
	chain = builder.Chained(chain, builder.ColumnSlot, builder.CommaList(e, c.Arg(len(c.Args)-2)))
	// A source yields no row only when it fails or ends.
	values := e.OrUnknown(func() *flow.Value {
		return e.Split(row, func(row *flow.Value) *flow.Value { return builder.RowText(e, row) })
	})
	run := builder.RunChain(e, c.Site, builder.Chained(chain, builder.RowSlot, values))
	return models.WithError(c, drivers.Failure(run), drivers.RowCount(run))
}
