package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// addBulk models COPY, which is judged as the INSERT of one row, and pgx's low-level connection.
func addBulk(t table) {
	t.add(pgx, "CopyFromRows", func(e *Env, c *interp.Call) *flow.Value {
		return flow.Modelled(copiedRow{}, e.Read(flow.Address(c.Arg(0), flow.AnyElement)))
	})
	t.add(pgx, "CopyFromSlice CopyFromFunc", func(e *Env, c *interp.Call) *flow.Value {
		return flow.Modelled(copiedRow{}, e.Member(e.applied(c.Site, c.Last(), flow.Unknown()), 0))
	})
	t.add("github.com/lib/pq", "CopyIn CopyInSchema", func(e *Env, c *interp.Call) *flow.Value {
		table, columns := c.Arg(len(c.Args)-2), e.Current(c.Last())
		return lazyText(func(r *flow.Renderer) string {
			names := eachText(r, columns, (*flow.Renderer).Text)
			marks := strings.TrimPrefix(strings.Repeat(", ?", len(names)), ", ")
			return "INSERT INTO " + r.Text(table) + " (" + strings.Join(names, ", ") + ") VALUES (" + marks + ")"
		}, table, columns)
	})
	for _, pgconn := range []string{pgx + "/pgconn", "github.com/jackc/pgconn"} {
		t.addAs(Sink, pgconn+".PgConn", "Exec ExecParams", lowLevel(2))
		t.addAs(Sink, pgconn+".Batch", "ExecParams", lowLevel(1))
		t.addAs(Sink, pgconn+".Pipeline", "SendQueryParams", lowLevel(1))
	}
}

// lowLevel makes the model of a call that takes SQL at an index, and then any values as bytes.
func lowLevel(text int) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		run := e.execute(statement.Request{Site: c.Site, Conn: e.connection(c), Text: c.Arg(text), Args: c.Arg(text + 1)})
		return flow.Modelled(lowLevelResult{run}, run.Count)
	}
}

// lowLevelResult is the Model of pgconn's readers.
type lowLevelResult struct{ run *statement.Execution }

func (lowLevelResult) IsModel() {}

func (r lowLevelResult) call(_ *Env, c *interp.Call) *flow.Value {
	outcome := flow.With(flow.With(r.run.Named(""), "CommandTag", newResult(r.run)), "Err", failure(r.run))
	switch c.Method {
	case "Close":
		return withError(c, failure(r.run), newResult(r.run))
	case "Read":
		return outcome
	case "ReadAll":
		return withError(c, failure(r.run), flow.NewList(outcome))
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

// isCopy recognises pgx's CopyFrom, through any interface.
func isCopy(c *interp.Call) bool {
	return c.Method == "CopyFrom" && c.ArgType(len(c.Args)-3).Is(pgx+".Identifier")
}

func (e *Env) copyFrom(c *interp.Call) *flow.Value {
	var row *flow.Value
	if _, source := modelOf[copiedRow](e, c.Last()); source != nil {
		row = source.Args[0]
	} else {
		row = e.Member(e.invoked(c.Site, c.Last(), "Values"), 0)
	}
	chain := withVerb(chainOn(e.connection(c)), "INSERT")
	chain = chained(chain, tableSlot, flow.Formatted("Join", join, e.Current(c.Arg(len(c.Args)-3)), flow.Text(".")))
	chain = chained(chain, columnSlot, e.commaList(c.Arg(len(c.Args)-2)))
	// A source yields no row only when it fails or ends.
	values := e.callBack(func() *flow.Value { return e.Split(row, e.rowText) })
	run := e.runChain(c.Site, chained(chain, rowSlot, values))
	return withError(c, failure(run), rowCount(run))
}
