package drivers

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Result is the Model of whatever a driver returns for a statement: a count, a row or a cursor.
type Result struct {
	*statement.Execution
	// advanced is true once Next has been called. One row stands for all.
	advanced flow.Cell
}

func (*Result) IsModel() {}

func NewResult(run *statement.Execution) *flow.Value {
	return flow.Modelled(&Result{Execution: run}, run.Count)
}

func RowCount(run *statement.Execution) *flow.Value { return run.By(run.Count, flow.Zero, flow.Zero) }

func (r *Result) Call(e *models.Env, c *interp.Call) *flow.Value {
	switch c.Method {
	case "RowsAffected":
		return models.WithoutError(c, RowCount(r.Execution))
	case "Next":
		if e.Truth(e.Load(&r.advanced)) == flow.Yes {
			return flow.Zero
		}
		e.Store(&r.advanced, flow.True)
		return r.Matched()
	case "Scan":
		if _, exact := e.Elements(c.Last()); !exact {
			scanByReflection(e, r.Execution, c.Site)
		}
		return ScanEach(e, r.Execution, c.Last())
	case "RowsReturned":
		return RowCount(r.Execution)
	case "Values", "SliceScan":
		return models.WithoutError(c, flow.NewList(r.Named("")))
	case "CommandTag":
		return c.Arg(0)
	case "Err", "Close", "LastInsertId":
		return models.WithoutError(c)
	case "String":
		return flow.New(flow.Derived, c.Method, RowCount(r.Execution))
	}
	if len(c.Args) == 2 && !c.Variadic() && strings.Contains(c.Method, "Scan") {
		return ScanInto(e, r.Execution, c.Last(), true)
	}
	return nil
}

// ScanEach stores the columns of one row in a list of destinations, and returns the error.
func ScanEach(e *models.Env, run *statement.Execution, destinations *flow.Value) *flow.Value {
	for i, destination := range e.AllElements(destinations) {
		Scan(e, run, destination, run.Nth(i))
	}
	return RowError(e, run)
}

// scanByReflection fills the records that a mapper of the program's own has been given as interfaces. It
// finds their fields at run time, so the destinations that it scans into do not show them.
func scanByReflection(e *models.Env, run *statement.Execution, at interp.Site) {
	for site := range at.Stack {
		for i, t := range models.ParamTypes(site.Frame.Func) {
			if site.Frame.Func.Receiver {
				i++
			}
			arg := e.Resolve(site.Frame.Args()[i])
			if t.Kind != ir.Interface || len(t.Methods) > 0 || t.Name != "" || arg.Kind != flow.Boxed || arg.Type.Kind != ir.Pointer {
				continue
			}
			if record := arg.Type.Elem; entity.IsRecord(record) || record.IsList() && entity.IsRecord(record.Elem.Base()) {
				ScanInto(e, run, arg, true)
			}
		}
		if site.Frame == run.Site.Frame {
			return
		}
	}
}

// RowError is the error of a call that wants one row.
func RowError(e *models.Env, run *statement.Execution) *flow.Value {
	return e.Resolve(run.By(flow.Zero, noRowsAt(e, run.Site), models.DriverError()))
}

// Scan stores a value where a destination points, on the paths where a row was found.
func Scan(e *models.Env, run *statement.Execution, destination, value *flow.Value) {
	target := e.Resolve(e.Unboxed(destination))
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

// ScanInto stores one row or all of them in a struct, scalar or slice, and returns the error.
func ScanInto(e *models.Env, run *statement.Execution, destination *flow.Value, one bool) *flow.Value {
	for _, alt := range e.Destinations(destination) {
		value := run.Named("")
		if alt.Kind == flow.Boxed && alt.Type.Kind == ir.Pointer {
			value = RowsValue(e, run, alt.Type.Elem)
		}
		Scan(e, run, alt, value)
	}
	if one {
		return RowError(e, run)
	}
	return run.By(flow.Zero, flow.Zero, models.DriverError())
}

// RowsValue returns a row, or a list of rows, as a value of the type. Fields go by name.
func RowsValue(e *models.Env, run *statement.Execution, t *program.Type) *flow.Value {
	switch {
	case t.IsList():
		return flow.NewList(RowsValue(e, run, t.Elem))
	case t.Kind == ir.Pointer:
		return e.NewObject("", RowsValue(e, run, t.Elem))
	case t.Kind == ir.Map && entity.IsRecord(t.Underlying().Elem.Base()):
		rows := e.NewMap()
		e.Put(rows, run.Named("id"), RowsValue(e, run, t.Underlying().Elem))
		return rows
	case t.Kind == ir.Map || t.Kind == ir.TypeParam || t.Kind == ir.Interface:
		return run.Named("")
	case len(t.Fields()) == 0:
		return run.Nth(0)
	}
	return structOfRow(e, run, t, "", 0)
}

// structOfRow fills a struct from the columns whose names start with the prefix.
func structOfRow(e *models.Env, run *statement.Execution, t *program.Type, prefix string, depth int) *flow.Value {
	row := flow.Zero
	for _, f := range t.Fields() {
		column := entity.ColumnOf(e, t, f)
		switch {
		case column == "-":
		case f.Embedded && len(f.Type.Base().Fields()) > 0 && depth < models.MaxDecodeDepth:
			row = flow.With(row, f.Name, structOfRow(e, run, f.Type.Base(), prefix, depth+1))
		case f.Embedded:
			row = flow.With(row, f.Name, flow.With(run.Named(""), "ID", run.Named(prefix+"id")))
		case entity.IsRecord(f.Type.Base()) && (run.Nests(prefix+column) || depth == 0 && run.Yields(column+"id") && !hasColumn(e, t, column+"id")):
			nested := structOfRow(e, run, f.Type.Base(), prefix+column, depth+1)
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

// hasColumn reports whether a struct has a field of its own for a column.
func hasColumn(e *models.Env, t *program.Type, column string) bool {
	return slices.ContainsFunc(t.Fields(), func(f program.Field) bool { return naming.Fold(entity.ColumnOf(e, t, f)) == naming.Fold(column) })
}

// collect is the model of pgx's functions that map rows with a function.
func collect(e *models.Env, c *interp.Call) *flow.Value {
	return withResult(e, c, c.Arg(len(c.Args)-2), collectFrom)
}

// withResult runs a model for each result that a value can be, as when either a pool or a transaction
// has run the statement.
func withResult(e *models.Env, c *interp.Call, v *flow.Value, run func(*models.Env, *interp.Call, *Result, *flow.Value) *flow.Value) *flow.Value {
	if _, rows := models.ModelOf[*Result](e, v); rows == nil {
		return nil
	}
	return e.Split(v, func(v *flow.Value) *flow.Value {
		if r, rows := models.ModelOf[*Result](e, v); rows != nil {
			return run(e, c, r, rows)
		}
		return c.Yield()
	})
}

func collectFrom(e *models.Env, c *interp.Call, r *Result, rows *flow.Value) *flow.Value {
	t, many := c.Result.Members()[0], strings.HasSuffix(c.Method, "Rows")
	if many {
		t = t.Elem
	}
	value := e.If(r.Matched(), func() *flow.Value {
		row := mapRow(e, c, r, rows, t)
		if many && row != nil {
			return flow.NewList(row)
		}
		return row
	}, func() *flow.Value { return flow.Zero })
	if many {
		return models.WithError(c, r.By(flow.Zero, flow.Zero, models.DriverError()), value)
	}
	return models.WithError(c, RowError(e, r.Execution), value)
}

func mapRow(e *models.Env, c *interp.Call, r *Result, rows *flow.Value, t *program.Type) *flow.Value {
	switch fn := c.Last(); {
	case !strings.HasPrefix(fn.Name, PGXPath):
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
	return RowsValue(e, r.Execution, t)
}

func forEachRow(e *models.Env, c *interp.Call) *flow.Value {
	return withResult(e, c, c.Arg(0), forEachRowOf)
}

func forEachRowOf(e *models.Env, c *interp.Call, r *Result, rows *flow.Value) *flow.Value {
	err := e.If(r.Matched(), func() *flow.Value {
		for i, destination := range e.AllElements(c.Arg(1)) {
			Scan(e, r.Execution, destination, r.Nth(i))
		}
		return e.Apply(c.Site, c.Arg(2))
	}, func() *flow.Value { return flow.Zero })
	return models.WithError(c, err, rows)
}

// Deleted is told of each deletion from a map. A column that is deleted from a row is no longer sent with it.
func Deleted(e *models.Env, at interp.Site) {
	if key := at.Operand(1); key.Kind == flow.String && statement.ColumnOfValue(models.BaseOf(e.Current(at.Operand(0)))) != nil {
		e.Put(at.Operand(0), key, flow.Zero)
	}
}

// Failure is the error of a call for which no matching row is no fault.
func Failure(run *statement.Execution) *flow.Value {
	return run.By(flow.Zero, flow.Zero, models.DriverError())
}

// CountRead returns the number that a query selects.
func CountRead(run *statement.Execution) *flow.Value { return run.By(run.Nth(0), flow.Zero, flow.Zero) }

// ScanRows stores the rows of a cursor in a destination. It returns nil for a cursor that is not known.
func ScanRows(e *models.Env, cursor, destination *flow.Value, one bool) *flow.Value {
	r, holder := models.ModelOf[*Result](e, cursor)
	if holder == nil {
		return nil
	}
	return ScanInto(e, r.Execution, destination, one)
}

// outcome returns what each result of a call holds of a statement, going by its type.
func outcome(e *models.Env, c *interp.Call, run *statement.Execution, err *flow.Value) *flow.Value {
	reads := len(run.Variants) > 0 && len(run.Variants[0].Verdict().Outputs) == 1
	return interp.Each(c.Result, func(_ int, t *program.Type) *flow.Value {
		switch name := program.ShortName(t.Base().Name); {
		case t.IsError():
			return err
		case t.Base().Decl == nil && (name == "Result" || name == "Rows" || name == "Row") || IsResult(t):
			return NewResult(run)
		case (t.Kind == ir.Int || t.Kind == ir.Bool) && !reads:
			return RowCount(run)
		}
		return run.By(RowsValue(e, run, t), flow.Zero, flow.Zero)
	})
}

// RunText runs the statement of a call that ends in text and its values. An interface just before
// those is where the rows go.
func RunText(e *models.Env, c *interp.Call, text, values *flow.Value) *flow.Value {
	run := e.Execute(statement.Request{Site: c.Site, Conn: e.ReceiverConnection(c), Text: text, Args: values})
	if at := len(c.Args) - 3; at >= 0 && models.IsAny(c.ArgType(at)) {
		return outcome(e, c, run, ScanInto(e, run, c.Arg(at), wantsOneRow.MatchString(c.Method)))
	}
	if wantsOneRow.MatchString(c.Method) && !slices.ContainsFunc(c.Result.Members(), IsResult) {
		return outcome(e, c, run, RowError(e, run))
	}
	return outcome(e, c, run, Failure(run))
}

var wantsOneRow = naming.New(`^Get|^Scan(Struct|Val)($|[^s])|One|Row($|[^s])`)
