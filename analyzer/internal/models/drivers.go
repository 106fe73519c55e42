package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

const (
	pgx  = "github.com/jackc/pgx"
	sqlx = "github.com/jmoiron/sqlx"
)

func addDrivers(t table) {
	t.add("database/sql", "Named", func(e *Env, c *interp.Call) *flow.Value {
		return flow.Modelled(statement.Named(e.constantText(c.Arg(0), "?")), c.Arg(1))
	})
	t.add(pgx, "StructArgs StrictStructArgs", func(_ *Env, c *interp.Call) *flow.Value {
		return flow.Modelled(statement.Named(""), c.Arg(0))
	})
	for _, tx := range []string{"database/sql.Tx", sqlx + ".Tx"} {
		t.add(tx, "Stmt StmtContext Stmtx StmtxContext NamedStmt NamedStmtContext", func(_ *Env, c *interp.Call) *flow.Value { return c.Last() })
	}
	for _, owner := range []string{"", ".Conn", ".Tx", "/pgxpool.Pool", "/pgxpool.Conn"} {
		t.add(pgx+owner, "BeginFunc BeginTxFunc", beginFunc)
	}
	t.addAs(Sink, pgx+".Batch", "Queue", queue)
	t.add(pgx, "CollectRows AppendRows CollectOneRow CollectExactlyOneRow", collect)
	t.add(pgx, "ForEachRow", forEachRow)
}

// sinkKind says what a call of the database returns.
type sinkKind uint8

const (
	// yieldsResult is any handle: a count, one row or several.
	yieldsResult sinkKind = iota
	yieldsStatement
	// fillsOne and fillsAll store rows in a destination.
	fillsOne
	fillsAll
)

// sinkShape locates the parts of a call of the database. An index is -1 if there is no such part.
type sinkShape struct {
	kind                      sinkKind
	text, destination, values int
}

var (
	resultTypes    = []string{"database/sql.Result", "pgconn.CommandTag", "database/sql.Rows", "pgx.Rows", "sqlx.Rows", "database/sql.Row", "pgx.Row", "sqlx.Row"}
	statementTypes = []string{"database/sql.Stmt", "sqlx.Stmt", "sqlx.NamedStmt", "pgconn.StatementDescription"}
	sinkVerbs      = []string{"Exec", "Query", "MustExec", "NamedExec", "NamedQuery", "Prepare"}
)

func hasSuffix(name string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// sinkShape recognises a call of the database by its name and signature, so that any interface or
// wrapper with a driver's methods is one too.
func (e *Env) sinkShape(c *interp.Call) (sinkShape, bool) {
	shape := sinkShape{text: -1, destination: -1, values: len(c.Args) - 1}
	results := c.Result.Members()
	if len(results) == 0 || c.Method == "" {
		return shape, false
	}
	verb := strings.TrimSuffix(c.Method, "Context")
	driverVerb := slices.ContainsFunc(sinkVerbs, func(prefix string) bool { return strings.HasPrefix(verb, prefix) })
	if !driverVerb && verb != "Get" && verb != "Select" {
		return shape, false
	}
	for i := range c.Args {
		if t := c.ArgType(i); t.Kind == ir.String && (shape.text < 0 || strings.HasPrefix(verb, "Prepare")) {
			shape.text = i
		} else if t.Kind == ir.Interface && len(t.Methods) == 0 && shape.text < 0 && shape.destination < 0 {
			shape.destination = i
		}
	}
	named := strings.HasPrefix(verb, "Named") || c.Recv != nil && c.Recv.Is(sqlx+".NamedStmt")
	switch first := results[0].Base(); {
	case driverVerb && hasSuffix(first.Name, statementTypes):
		shape.kind = yieldsStatement
		return shape, shape.text >= 0
	case !c.Variadic() && !named && verb != "QueryFunc":
		return shape, false
	case driverVerb:
		if verb == "QueryFunc" {
			shape.values = shape.text + 1
		}
		return shape, IsResult(first)
	case verb == "Get":
		shape.kind = fillsOne
	default:
		shape.kind = fillsAll
	}
	onStatement := c.Recv != nil && hasSuffix(c.Recv.Base().Name, statementTypes)
	return shape, c.Result.IsError() && shape.destination >= 0 && (onStatement || shape.text == shape.destination+1 && shape.values == shape.text+1)
}

// prepared is the Model of a prepared statement.
type prepared struct {
	site       interp.Site
	conn, text *flow.Value
}

func (*prepared) IsModel() {}

func (e *Env) sink(c *interp.Call, shape sinkShape) *flow.Value {
	request := statement.Request{Site: c.Site, Conn: e.connection(c), Text: c.Arg(shape.text), Args: c.Arg(shape.values)}
	if shape.kind == yieldsStatement {
		return e.prepare(c, request, c.Arg(shape.text-1))
	}
	if !c.ArgType(shape.values).IsList() {
		request.Args = flow.NewList(request.Args)
	}
	if p := e.preparedFor(c, shape); p != nil {
		request.Prepared, request.Conn, request.Text = p.site, p.conn, p.text
	} else if shape.text < 0 {
		// The statement is counted and judged where it is prepared.
		return e.Opaque(c)
	}
	run := e.execute(request)
	if shape.kind == yieldsResult {
		return withError(c, run.By(flow.Zero, flow.Zero, driverError()), newResult(run))
	}
	return e.scanInto(run, c.Arg(shape.destination), shape.kind == fillsOne)
}

// Configured runs a call that the config names as a sink. It returns nil for any other.
func (e *Env) Configured(c *interp.Call) *flow.Value {
	for _, s := range e.Config.Sinks {
		if program.Unversioned(s.Function) != program.Unversioned(c.Name) {
			continue
		}
		first := 0
		if c.Recv != nil {
			first = 1
		}
		values := flow.NewList(c.Args[min(first+s.Args, len(c.Args)):]...)
		if len(values.Args) == 1 && c.ArgType(len(c.Args)-1).IsList() {
			values = c.Last()
		}
		run := e.execute(statement.Request{Site: c.Site, Text: c.Arg(first + s.SQL), Args: values})
		return e.outcome(c, run, run.By(flow.Zero, e.Either(flow.Zero, e.noRows), driverError()))
	}
	return nil
}

// connection returns the handle that a call runs on: its receiver, or a function's first argument
// that is no context.
func (e *Env) connection(c *interp.Call) *flow.Value {
	for i, arg := range c.Args {
		if !isContext(c.ArgType(i)) {
			if arg.Kind == flow.Pointer {
				return e.Read(arg)
			}
			return arg.Unboxed()
		}
	}
	return nil
}

// receiverConnection is connection for a method, and Zero for a function that is given none.
func (e *Env) receiverConnection(c *interp.Call) *flow.Value {
	if c.Recv == nil {
		return flow.Zero
	}
	return e.connection(c)
}

func (e *Env) execute(request statement.Request) *statement.Execution {
	run := e.Reader.Execute(e.State, request)
	if len(run.Variants) > 0 && !slices.ContainsFunc(run.Variants, func(v *statement.Variant) bool { return !v.Verdict().AlwaysRow }) {
		e.Narrow(run.Outcome, 1<<statement.Found|1<<statement.Failed)
	}
	run.InTransaction = e.Truth(e.Load(&e.inTransaction)) != flow.No
	e.Prover.Executed(run)
	e.Record(&trace.Statement{Moment: e.Now(request.Site), Execution: run})
	return run
}

func driverError() *flow.Value { return sentinel(trace.DriverError) }

func (e *Env) prepare(c *interp.Call, request statement.Request, name *flow.Value) *flow.Value {
	p := &prepared{c.Site, request.Conn, request.Text}
	if !c.Frame.Func.Generated() {
		request.Args = nil
		run := e.Reader.Execute(e.State, request)
		e.Record(&trace.Statement{Moment: e.Now(c.Site), Execution: run, OnlyPrepared: true})
	}
	if name.Kind == flow.String {
		e.prepared[name.Name] = p
	}
	if field := storedIn(c.Site); field != "" {
		e.prepared[fieldKey(c, field)] = p
	}
	return withError(c, flow.Unknown(), flow.Modelled(p))
}

func fieldKey(c *interp.Call, field string) string { return c.Frame.Func.Package.Path + "." + field }

// preparedFor finds the statement that a call runs: through its receiver, through the field that
// the receiver was read from, or by the name that pgx takes in place of SQL.
func (e *Env) preparedFor(c *interp.Call, shape sinkShape) *prepared {
	if shape.text >= 0 {
		if name := c.Arg(shape.text); name.Kind == flow.String {
			return e.prepared[name.Name]
		}
		return nil
	}
	if p, holder := modelOf[*prepared](e, c.Arg(0)); holder != nil {
		return p
	}
	field := c.Arg(0)
	if field.Name == "Stmt" && field.Parent() != nil {
		// sqlx's statement embeds the standard one.
		field = field.Parent()
	}
	return e.prepared[fieldKey(c, field.Name)]
}

// storedIn returns the field in which a function stores the first result of a call, if it does.
func storedIn(call interp.Site) string {
	result := call.Instr.Dest
	fields := map[ir.Operand]string{}
	for in := range call.Frame.Func.Instrs {
		switch {
		case in.Op == ir.FieldAddr:
			fields[ir.Operand(in.Dest)] = in.Name
		case in.Op == ir.Extract && in.Index == 0 && int32(in.Args[0]) == call.Instr.Dest:
			result = in.Dest
		case in.Op == ir.Store && int32(in.Args[1]) == result:
			return fields[in.Args[0]]
		}
	}
	return ""
}

func isTransaction(t *program.Type) bool { return strings.HasSuffix(t.Base().Name, ".Tx") }

// transactional handles the calls that any driver has around its statements. It returns nil for others.
func (e *Env) transactional(c *interp.Call) *flow.Value {
	switch results := c.Result.Members(); {
	case c.Recv == nil:
	case c.Method == "Commit" && len(c.Args) <= 2:
		e.commit(c.Site)
		return c.Yield()
	case strings.Contains(c.Method, "Begin") && len(results) > 0 && isTransaction(results[0]):
		return c.Yield(e.begin(e.connection(c)))
	case isCopy(c):
		return e.copyFrom(c)
	case c.Method == "Rebind" && len(c.Args) == 2:
		return rebind(e, c)
	case c.Method == "SendBatch":
		return flow.Modelled(&batchResults{queued: e.elements(e.field(c.Last(), queuedField))})
	}
	return nil
}

// IsResult reports whether a type is a driver's handle on the outcome of a statement.
func IsResult(t *program.Type) bool { return hasSuffix(t.Base().Name, resultTypes) }

func (e *Env) begin(conn *flow.Value) *flow.Value {
	e.Store(&e.inTransaction, flow.True)
	return flow.Modelled(statement.Transaction{}, conn)
}

func (e *Env) commit(site interp.Site) {
	e.Record(&trace.Commit{Moment: e.Now(site)})
	e.Store(&e.inTransaction, flow.Zero)
}

// transact runs a function in a transaction that commits if it returns no error.
func (e *Env) transact(site interp.Site, conn *flow.Value, run func(tx *flow.Value) *flow.Value) *flow.Value {
	err := run(e.begin(conn))
	if e.At == nil {
		return flow.Zero
	}
	return e.If(err, func() *flow.Value { return err }, func() *flow.Value {
		e.commit(site)
		return flow.Zero
	})
}

// beginFunc is the model of a call that takes a connection and, last, a function of a transaction.
func beginFunc(e *Env, c *interp.Call) *flow.Value {
	return e.transact(c.Site, e.connection(c), func(tx *flow.Value) *flow.Value { return e.Apply(c.Site, c.Last(), tx) })
}
