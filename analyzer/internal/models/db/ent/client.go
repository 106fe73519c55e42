// Package ent models ent's generated client and its predicates.
package ent

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// ent's client is generated into the program. Its builders are modelled by the names of their
// methods, and never run.

var (
	// entKinds end the names of an entity's generated types.
	entKinds = strings.Fields("Client Query Select GroupBy CreateBulk Create UpdateOne Update DeleteOne Delete UpsertOne UpsertBulk")
	// entFinishers run a statement. Each has a twin that ends in X.
	entFinishers = strings.Fields(`Get First FirstID Only OnlyID All IDs Count Exist Save Exec ID Scan
		String Strings Int Ints Bool Bools Float64 Float64s`)
)

// entReceiver returns the entity and the kind of builder that a function is a method of, or nil.
func entReceiver(e *models.Env, fn *program.Func) (*entEntity, string) {
	if fn == nil || !fn.Receiver || !fn.Generated() || !slices.Contains(fn.Package.Imports, entGraph) {
		return nil, ""
	}
	receiver := fn.Package.Type(fn.Params[0].Type).Base().Name
	for _, kind := range entKinds {
		if name, ok := strings.CutSuffix(receiver, kind); ok {
			if en := entityNamed(e, name); en != nil {
				return en, kind
			}
		}
	}
	return nil, ""
}

func finishesEnt(method string) bool {
	return slices.Contains(entFinishers, strings.TrimSuffix(method, "X"))
}

// RunsGenerated reports whether an instruction of hand-written code runs SQL through ent's client.
func RunsGenerated(e *models.Env, fn *program.Func, in *ir.Instr) bool {
	if in.Op != ir.Call || in.Of == 0 || fn.Generated() || !finishesEnt(program.ShortName(in.Name)) {
		return false
	}
	en, _ := entReceiver(e, e.Program.Func(in.Name))
	return en != nil
}

// StandIn stands in for a call of ent's client. It returns nil for any other.
func StandIn(e *models.Env, c *interp.Call) *flow.Value {
	en, kind := entReceiver(e, c.Func)
	switch {
	case en == nil:
		return entSupport(e, c)
	case kind == "Client":
		return entStart(e, c, en)
	}
	holder := e.Resolve(c.Arg(0))
	chain := builder.HeldChain(e.State, holder)
	switch {
	case finishesEnt(c.Method):
		return entRun(e, c, en, kind, chain)
	case c.Method == "Clone":
		return builder.NewHolder(e, chain)
	case kind == "Query" && strings.HasPrefix(c.Method, "Query"):
		return entTraverse(e, c, en, chain)
	case c.Result.Kind != ir.Pointer || c.Method == "Mutation":
		return c.Yield()
	case strings.HasPrefix(c.Method, "OnConflict"):
		return builder.Hold(e, holder, onConflict(e, c, chain))
	case strings.HasPrefix(kind, "Upsert"):
		return builder.Hold(e, holder, upsertStep(e, c, en, chain))
	}
	return builder.Hold(e, holder, entStep(e, c, en, chain))
}

// entSupport handles the functions of ent's client that belong to no entity.
func entSupport(e *models.Env, c *interp.Call) *flow.Value {
	if c.Method != "IsNotFound" && c.Method != "Tx" && c.Method != "BeginTx" && c.Method != "Commit" ||
		!c.Func.Generated() || !slices.Contains(c.Func.Package.Imports, entGraph) {
		return nil
	}
	switch c.Method {
	case "IsNotFound":
		return models.IsNoRows(e, c)
	case "Commit":
		e.Commit(c.Site)
	default:
		e.BeginTransaction(flow.Zero)
	}
	return c.Yield()
}

func entChain(e *models.Env, c *interp.Call, en *entEntity, verb string) *flow.Value {
	declareEnt(e, en)
	chain := builder.WithVerb(builder.WithModel(builder.ChainOn(builder.BuilderConnection(e, c)), builder.Bean{Entity: en.Entity, Value: flow.Zero}), verb)
	if verb != "INSERT" && entIntercepts(e, verb != "SELECT") {
		return builder.Chained(chain, builder.WhereSlot, flow.Unknown())
	}
	return chain
}

func entStart(e *models.Env, c *interp.Call, en *entEntity) *flow.Value {
	byID := func(verb string) *flow.Value {
		id := c.Last()
		if c.ArgType(len(c.Args) - 1).Is(en.Decl.Name) {
			id = e.FieldOf(id, "ID")
		}
		return builder.Chained(entChain(e, c, en, verb), builder.WhereSlot, builder.OwnColumnIs(builder.OwnKey, id))
	}
	switch method := c.Method; {
	case method == "Query":
		return builder.NewHolder(e, entChain(e, c, en, "SELECT"))
	case method == "Create":
		return builder.NewHolder(e, entChain(e, c, en, "INSERT"))
	case method == "CreateBulk":
		return e.Read(flow.Address(c.Last(), flow.AnyElement))
	case method == "MapCreateBulk":
		holder := builder.NewHolder(e, entChain(e, c, en, "INSERT"))
		e.ApplyOrUnknown(c.Site, c.Last(), holder, flow.Unknown())
		return holder
	case method == "Update" || method == "Delete":
		return builder.NewHolder(e, entChain(e, c, en, strings.ToUpper(method)))
	case strings.HasPrefix(method, "UpdateOne") || strings.HasPrefix(method, "DeleteOne"):
		return builder.NewHolder(e, byID(strings.ToUpper(method[:len("Update")])))
	case method == "Get" || method == "GetX":
		return entRun(e, c, en, "Query", byID("SELECT"))
	case strings.HasPrefix(method, "Query"):
		return entTraverse(e, c, en, byID("SELECT"))
	}
	return c.Yield()
}

// entTraverse returns a query of the rows that an edge leads to from those of a chain.
func entTraverse(e *models.Env, c *interp.Call, en *entEntity, chain *flow.Value) *flow.Value {
	edge := edgeNamed(e, en, strings.TrimPrefix(c.Method, "Query"))
	target := entityNamed(e, strings.TrimSuffix(c.Result.Base().Name, "Query"))
	if edge == nil || target == nil {
		return flow.Unknown()
	}
	return builder.NewHolder(e, builder.Chained(entChain(e, c, target, "SELECT"), builder.WhereSlot, edge.reversed().reaches(chain)))
}

func entStep(e *models.Env, c *interp.Call, en *entEntity, chain *flow.Value) *flow.Value {
	switch method := c.Method; {
	case method == "Where":
		return builder.Chained(chain, builder.WhereSlot, entConditions(e, c.Site, c.Arg(1), " AND "))
	case method == "Select":
		return builder.Lists(builder.ColumnSlot)(e, c, chain)
	case strings.HasPrefix(method, "With"):
		if builder.MaybeSet(e, c.Last()) {
			chain = builder.Chained(chain, builder.OptionSlot, flow.Text(narrowed+strings.TrimPrefix(method, "With")))
		}
		return builder.RemembersName(e, c, chain)
	case method == "Modify":
		return builder.Chained(chain, builder.WhereSlot, flow.Unknown())
	case strings.HasPrefix(method, "Set") && len(c.Args) == 2:
		name, value := strings.TrimPrefix(strings.TrimPrefix(method, "Set"), "Nillable"), e.Snapshot(c.Arg(1))
		if entityNamed(e, c.ArgType(1).Base().Name) != nil {
			name, value = name+"ID", e.FieldOf(value, "ID")
		}
		if column := entColumn(e, en, name); column != "" {
			return builder.Chained(chain, builder.SetSlot, builder.Assign(flow.Text(column), value))
		}
	case strings.HasPrefix(method, "Add") && c.Variadic():
		link(e, c, en)
	case strings.HasPrefix(method, "Clear") && en.Field(strings.TrimPrefix(method, "Clear")) != nil:
		return builder.Chained(chain, builder.SetSlot, builder.Assign(flow.Text(en.ColumnFor(strings.TrimPrefix(method, "Clear"))), builder.NewExpression(flow.Text("NULL"))))
	}
	return chain
}

func entRun(e *models.Env, c *interp.Call, en *entEntity, kind string, chain *flow.Value) *flow.Value {
	method, panics := strings.CutSuffix(c.Method, "X")
	reads := kind == "Query" || kind == "Select" || kind == "GroupBy"
	switch {
	case method == "Count":
		chain = builder.Counting(chain)
	case reads && strings.Contains(method, "ID"):
		chain = builder.Chained(builder.Without(chain, builder.ColumnSlot), builder.ColumnSlot, flow.Text(builder.OwnKey))
	case method == "Save" && kind != "Update":
		chain = builder.Chained(chain, builder.ReturningSlot, flow.Text("*"))
	}
	run := builder.RunChain(e, c.Site, chain)
	err := drivers.Failure(run)
	if strings.HasPrefix(method, "Only") || strings.HasPrefix(method, "First") && !panics || method == "Get" || kind == "UpdateOne" || kind == "DeleteOne" {
		err = drivers.RowError(e, run)
	}
	if method == "Scan" {
		drivers.ScanInto(e, run, c.Last(), false)
	}
	value := entValue(e, c, run, method, reads)
	if kind == "Query" && (method == "All" || method == "Only" || method == "First") {
		loadEdges(e, c, en, chain, run, value)
	}
	if panics {
		e.Assume(err, false)
	}
	return models.WithError(c, err, value)
}

func entValue(e *models.Env, c *interp.Call, run *statement.Execution, method string, reads bool) *flow.Value {
	switch t := c.Result.Members(); {
	case len(t) == 0 || t[0].IsError():
		return flow.Zero
	case method == "Exist":
		return run.Matched()
	case !reads && method == "ID":
		return flow.Something("ID")
	case !reads && t[0].Kind == ir.Int:
		return drivers.RowCount(run)
	default:
		return run.By(drivers.RowsValue(e, run, t[0]), flow.Zero, flow.Zero)
	}
}

// loadEdges gives a query's rows the neighbours that it was asked to load, where their foreign keys say which those are.
func loadEdges(e *models.Env, c *interp.Call, en *entEntity, chain *flow.Value, run *statement.Execution, rows *flow.Value) {
	edges := flow.Unknown()
	for _, option := range builder.Links(e, chain, builder.OptionSlot) {
		name := strings.TrimPrefix(option.Args[1].Name, "With")
		if edge := edgeNamed(e, en, name); edge != nil && edge.holdsKey {
			key := run.Named(edge.from)
			edges = flow.With(edges, name, e.Select(key, e.NewObject("", flow.With(flow.Unknown(), "ID", key)), flow.Zero))
		} else if edge != nil && edge.junction == "" && e.InRequest() && !builder.HasOption(e, chain, narrowed+name) {
			edges = flow.With(edges, name, loadChildren(e, c, en, name, run))
		}
	}
	for _, row := range e.Alternatives(rows) {
		if row.Kind == flow.List && len(row.Args) > 0 {
			row = row.Args[0]
		}
		if row.Kind == flow.Object && edges.Kind == flow.Record {
			e.Write(flow.Address(row, "Edges"), edges)
		}
	}
}

// narrowed starts the option that says that the query of an edge is changed by a function, which is not followed.
const narrowed = "narrowed "

// loadChildren reads the rows whose foreign keys refer to those of a query.
func loadChildren(e *models.Env, c *interp.Call, en *entEntity, name string, parents *statement.Execution) *flow.Value {
	for _, f := range edgeFields(en) {
		if target := entityNamed(e, entity.StructType(f.Type).Name); f.Name == name && target != nil {
			edge := edgeNamed(e, en, name)
			return e.If(parents.Matched(), func() *flow.Value {
				chain := builder.Chained(entChain(e, c, target, "SELECT"), builder.WhereSlot, builder.OwnColumnIs(edge.to, parents.Named(edge.from)))
				run := builder.RunChain(e, c.Site, chain)
				return run.By(drivers.RowsValue(e, run, f.Type), flow.Zero, flow.Zero)
			}, func() *flow.Value { return flow.Zero })
		}
	}
	return flow.Unknown()
}
