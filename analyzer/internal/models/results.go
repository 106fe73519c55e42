package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// result is the Model of whatever a driver returns for a statement: a count, a row or a cursor.
type result struct {
	*statement.Execution
	// advanced is true once Next has been called. One row stands for all.
	advanced flow.Cell
}

func (*result) IsModel() {}

func newResult(run *statement.Execution) *flow.Value {
	return flow.Modelled(&result{Execution: run}, run.Count)
}

func rowCount(run *statement.Execution) *flow.Value { return run.By(run.Count, flow.Zero, flow.Zero) }

// countRead returns the number that a query selects.
func countRead(run *statement.Execution) *flow.Value { return run.By(run.Nth(0), flow.Zero, flow.Zero) }

func (r *result) call(e *Env, c *interp.Call) *flow.Value {
	switch c.Method {
	case "RowsAffected":
		return withoutError(c, rowCount(r.Execution))
	case "Next":
		if e.Truth(e.Load(&r.advanced)) == flow.Yes {
			return flow.Zero
		}
		e.Store(&r.advanced, flow.True)
		return r.Matched()
	case "Scan":
		return e.scanEach(r.Execution, c.Last())
	case "StructScan", "MapScan":
		return e.scanInto(r.Execution, c.Last(), true)
	case "RowsReturned":
		return rowCount(r.Execution)
	case "Values", "SliceScan":
		return withoutError(c, flow.NewList(r.Named("")))
	case "CommandTag":
		return c.Arg(0)
	case "Err", "Close", "LastInsertId":
		return withoutError(c)
	case "String":
		return flow.New(flow.Derived, c.Method, rowCount(r.Execution))
	}
	return nil
}

// scanEach stores the columns of one row in a list of destinations, and returns the error.
func (e *Env) scanEach(run *statement.Execution, destinations *flow.Value) *flow.Value {
	for i, destination := range e.elements(destinations) {
		e.scan(run, destination, run.Nth(i))
	}
	return e.rowError(run)
}

// rowError is the error of a call that wants one row.
func (e *Env) rowError(run *statement.Execution) *flow.Value {
	return e.Resolve(run.By(flow.Zero, e.noRows, driverError()))
}

// scan stores a value where a destination points, on the paths where a row was found.
func (e *Env) scan(run *statement.Execution, destination, value *flow.Value) {
	target := e.Resolve(e.Resolve(destination).Unboxed())
	if target.Kind == flow.Derived && len(target.Args) > 0 {
		target = target.Args[len(target.Args)-1]
	}
	e.Update(target, func(old *flow.Value) *flow.Value {
		if old.Kind == flow.Record && old.Args[1].Has&flow.FromHeap != 0 && old.Args[0] == flow.Zero && value.Kind == flow.Symbol {
			// A Scanner that wraps the real destination.
			e.Write(old.Args[1].Unboxed(), value)
			return old
		}
		return e.Resolve(run.By(value, old, old))
	})
}

// scanInto stores one row or all of them in a struct, scalar or slice, and returns the error.
func (e *Env) scanInto(run *statement.Execution, destination *flow.Value, one bool) *flow.Value {
	for _, alt := range e.Alternatives(destination) {
		value := run.Named("")
		if alt.Kind == flow.Boxed && alt.Type.Kind == ir.Pointer {
			value = e.rowsValue(run, alt.Type.Elem)
		}
		e.scan(run, alt, value)
	}
	if one {
		return e.rowError(run)
	}
	return run.By(flow.Zero, flow.Zero, driverError())
}

// rowsValue returns a row, or a list of rows, as a value of the type. Fields go by name.
func (e *Env) rowsValue(run *statement.Execution, t *program.Type) *flow.Value {
	switch {
	case t.IsList():
		return flow.NewList(e.rowsValue(run, t.Elem))
	case t.Kind == ir.Pointer:
		return e.NewObject("", e.rowsValue(run, t.Elem))
	case t.Kind == ir.Map && isRecord(t.Underlying().Elem.Base()):
		rows := e.NewMap()
		e.Put(rows, run.Named("id"), e.rowsValue(run, t.Underlying().Elem))
		return rows
	case t.Kind == ir.Map || t.Kind == ir.TypeParam || t.Kind == ir.Interface:
		return run.Named("")
	case len(t.Fields()) == 0:
		return run.Nth(0)
	}
	return e.structOfRow(run, t, "", 0)
}

// structOfRow fills a struct from the columns whose names start with the prefix.
func (e *Env) structOfRow(run *statement.Execution, t *program.Type, prefix string, depth int) *flow.Value {
	row := flow.Zero
	for _, f := range t.Fields() {
		column := e.columnOf(t, f)
		switch {
		case column == "-":
		case f.Embedded && len(f.Type.Base().Fields()) > 0 && depth < maxDecodeDepth:
			row = flow.With(row, f.Name, e.structOfRow(run, f.Type.Base(), prefix, depth+1))
		case f.Embedded:
			row = flow.With(row, f.Name, flow.With(run.Named(""), "ID", run.Named(prefix+"id")))
		case isRecord(f.Type.Base()) && run.Nests(prefix+column):
			nested := e.structOfRow(run, f.Type.Base(), prefix+column, depth+1)
			if f.Type.Kind == ir.Pointer {
				nested = e.NewObject("", nested)
			}
			row = flow.With(row, f.Name, nested)
		case run.Yields(prefix + column):
			row = flow.With(row, f.Name, run.Named(prefix+column))
		default:
			row = flow.With(row, f.Name, flow.Unknown())
		}
	}
	return row
}

// collect is the model of pgx's functions that map rows with a function.
func collect(e *Env, c *interp.Call) *flow.Value {
	return e.withResult(c, c.Arg(len(c.Args)-2), collectFrom)
}

// withResult runs a model for each result that a value can be, as when either a pool or a transaction
// has run the statement.
func (e *Env) withResult(c *interp.Call, v *flow.Value, run func(*Env, *interp.Call, *result, *flow.Value) *flow.Value) *flow.Value {
	if _, rows := modelOf[*result](e, v); rows == nil {
		return nil
	}
	return e.Split(v, func(v *flow.Value) *flow.Value {
		if r, rows := modelOf[*result](e, v); rows != nil {
			return run(e, c, r, rows)
		}
		return c.Yield()
	})
}

func collectFrom(e *Env, c *interp.Call, r *result, rows *flow.Value) *flow.Value {
	t, many := c.Result.Members()[0], strings.HasSuffix(c.Method, "Rows")
	if many {
		t = t.Elem
	}
	value := e.If(r.Matched(), func() *flow.Value {
		row := e.mapRow(c, r, rows, t)
		if many && row != nil {
			return flow.NewList(row)
		}
		return row
	}, func() *flow.Value { return flow.Zero })
	if many {
		return withError(c, r.By(flow.Zero, flow.Zero, driverError()), value)
	}
	return withError(c, e.rowError(r.Execution), value)
}

func (e *Env) mapRow(c *interp.Call, r *result, rows *flow.Value, t *program.Type) *flow.Value {
	switch fn := c.Last(); {
	case !strings.HasPrefix(fn.Name, pgx):
		if mapped := e.Apply(c.Site, fn, rows); e.At != nil {
			return e.Member(mapped, 0)
		}
		return nil
	case strings.HasSuffix(fn.Name, "ByPos"):
		row := flow.Zero
		for i, f := range t.Base().Fields() {
			row = flow.With(row, f.Name, r.Nth(i))
		}
		return row
	case !strings.Contains(fn.Name, "Struct") && !strings.HasSuffix(fn.Name, "Map"):
		return r.Nth(0)
	}
	return e.rowsValue(r.Execution, t)
}

func forEachRow(e *Env, c *interp.Call) *flow.Value {
	return e.withResult(c, c.Arg(0), forEachRowOf)
}

func forEachRowOf(e *Env, c *interp.Call, r *result, rows *flow.Value) *flow.Value {
	err := e.If(r.Matched(), func() *flow.Value {
		for i, destination := range e.elements(c.Arg(1)) {
			e.scan(r.Execution, destination, r.Nth(i))
		}
		return e.Apply(c.Site, c.Arg(2))
	}, func() *flow.Value { return flow.Zero })
	return withError(c, err, rows)
}

// queuedField is where a pgx batch keeps the results of its statements.
const queuedField = "(queued)"

// queued is the Model of a statement in a batch. Its content is the statement's result.
type queued struct{}

func (queued) IsModel() {}

func (queued) call(e *Env, c *interp.Call) *flow.Value {
	e.Apply(c.Site, c.Last(), c.Arg(0).Args[0])
	return flow.Zero
}

func queue(e *Env, c *interp.Call) *flow.Value {
	outcome := newResult(e.execute(statement.Request{Site: c.Site, Text: c.Arg(1), Args: c.Arg(2)}))
	e.Update(flow.Address(c.Arg(0), queuedField), func(old *flow.Value) *flow.Value {
		return e.Appended(old, flow.NewList(outcome))
	})
	return flow.Modelled(queued{}, outcome)
}

// batchResults is the Model of the results of a batch, which are taken in order.
type batchResults struct {
	queued []*flow.Value
	taken  int
}

func (*batchResults) IsModel() {}

func (b *batchResults) call(e *Env, c *interp.Call) *flow.Value {
	if c.Method == "Close" || len(b.queued) == 0 {
		return c.Yield()
	}
	outcome := b.queued[min(b.taken, len(b.queued)-1)]
	b.taken++
	if r, holder := modelOf[*result](e, outcome); holder != nil {
		return withError(c, r.By(flow.Zero, flow.Zero, driverError()), holder)
	}
	return c.Yield()
}
