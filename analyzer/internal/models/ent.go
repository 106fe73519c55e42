package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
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
func (e *Env) entReceiver(fn *program.Func) (*entEntity, string) {
	if fn == nil || !fn.Receiver || !fn.Generated() || !slices.Contains(fn.Package.Imports, entGraph) {
		return nil, ""
	}
	receiver := fn.Package.Type(fn.Params[0].Type).Base().Name
	for _, kind := range entKinds {
		if name, ok := strings.CutSuffix(receiver, kind); ok {
			if en := e.entEntity(name); en != nil {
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
func (e *Env) RunsGenerated(fn *program.Func, in *ir.Instr) bool {
	if in.Op != ir.Call || in.Of == 0 || fn.Generated() || !finishesEnt(program.ShortName(in.Name)) {
		return false
	}
	en, _ := e.entReceiver(e.Program.Func(in.Name))
	return en != nil
}

// StandIn stands in for a call of ent's client, or of a function that only numbers placeholders.
// It returns nil for any other.
func (e *Env) StandIn(c *interp.Call) *flow.Value {
	if text := e.rebound(c); text != nil {
		return text
	}
	en, kind := e.entReceiver(c.Func)
	switch {
	case en == nil:
		return e.entSupport(c)
	case kind == "Client":
		return e.entStart(c, en)
	}
	builder := e.Resolve(c.Arg(0))
	chain := heldChain(e.State, builder)
	switch {
	case finishesEnt(c.Method):
		return e.entRun(c, en, kind, chain)
	case c.Method == "Clone":
		return e.newHolder(chain)
	case kind == "Query" && strings.HasPrefix(c.Method, "Query"):
		return e.entTraverse(c, en, chain)
	case c.Result.Kind != ir.Pointer || c.Method == "Mutation":
		return c.Yield()
	}
	return e.hold(builder, e.entStep(c, en, chain))
}

// entSupport handles the functions of ent's client that belong to no entity.
func (e *Env) entSupport(c *interp.Call) *flow.Value {
	if c.Method != "IsNotFound" && c.Method != "Tx" && c.Method != "BeginTx" && c.Method != "Commit" ||
		!c.Func.Generated() || !slices.Contains(c.Func.Package.Imports, entGraph) {
		return nil
	}
	switch c.Method {
	case "IsNotFound":
		return isNoRows(e, c)
	case "Commit":
		e.commit(c.Site)
	default:
		e.begin(flow.Zero)
	}
	return c.Yield()
}

func (e *Env) entChain(c *interp.Call, en *entEntity, verb string) *flow.Value {
	e.declareEnt(en)
	chain := withVerb(withModel(chainOn(e.builderConnection(c)), bean{en.entity, flow.Zero}), verb)
	if verb != "INSERT" && e.entIntercepts(verb != "SELECT") {
		return chained(chain, whereSlot, flow.Unknown())
	}
	return chain
}

func (e *Env) entStart(c *interp.Call, en *entEntity) *flow.Value {
	byID := func(verb string) *flow.Value {
		id := c.Last()
		if c.ArgType(len(c.Args) - 1).Is(en.decl.Name) {
			id = e.field(id, "ID")
		}
		return chained(e.entChain(c, en, verb), whereSlot, ownColumnIs(ownKey, id))
	}
	switch method := c.Method; {
	case method == "Query":
		return e.newHolder(e.entChain(c, en, "SELECT"))
	case method == "Create":
		return e.newHolder(e.entChain(c, en, "INSERT"))
	case method == "CreateBulk":
		return e.Read(flow.Address(c.Last(), flow.AnyElement))
	case method == "MapCreateBulk":
		builder := e.newHolder(e.entChain(c, en, "INSERT"))
		e.applied(c.Site, c.Last(), builder, flow.Unknown())
		return builder
	case method == "Update" || method == "Delete":
		return e.newHolder(e.entChain(c, en, strings.ToUpper(method)))
	case strings.HasPrefix(method, "UpdateOne") || strings.HasPrefix(method, "DeleteOne"):
		return e.newHolder(byID(strings.ToUpper(method[:len("Update")])))
	case method == "Get" || method == "GetX":
		return e.entRun(c, en, "Query", byID("SELECT"))
	case strings.HasPrefix(method, "Query"):
		return e.entTraverse(c, en, byID("SELECT"))
	}
	return c.Yield()
}

// entTraverse returns a query of the rows that an edge leads to from those of a chain.
func (e *Env) entTraverse(c *interp.Call, en *entEntity, chain *flow.Value) *flow.Value {
	edge := e.entEdge(en, strings.TrimPrefix(c.Method, "Query"))
	target := e.entEntity(strings.TrimSuffix(c.Result.Base().Name, "Query"))
	if edge == nil || target == nil {
		return flow.Unknown()
	}
	return e.newHolder(chained(e.entChain(c, target, "SELECT"), whereSlot, edge.reversed().reaches(chain)))
}

func (e *Env) entStep(c *interp.Call, en *entEntity, chain *flow.Value) *flow.Value {
	switch method := c.Method; {
	case method == "Where":
		return chained(chain, whereSlot, e.entConditions(c.Site, c.Arg(1), " AND "))
	case method == "Select":
		return lists(columnSlot)(e, c, chain)
	case method == "Modify":
		return chained(chain, whereSlot, flow.Unknown())
	case method == "OnConflictColumns":
		return chained(chain, optionSlot, e.commaList(c.Arg(1)))
	case method == "UpdateNewValues" || method == "Update":
		target := e.latest(chain, optionSlot)
		if target == flow.Zero {
			target = flow.Unknown()
		}
		return chained(chain, conflictSlot, flow.Joined(flow.Joined(flow.Text("ON CONFLICT ("), target), flow.Text(") DO UPDATE")))
	case strings.HasPrefix(method, "Set") && len(c.Args) == 2:
		name, value := strings.TrimPrefix(strings.TrimPrefix(method, "Set"), "Nillable"), e.Snapshot(c.Arg(1))
		if e.entEntity(c.ArgType(1).Base().Name) != nil {
			name, value = name+"ID", e.field(value, "ID")
		}
		if column := e.entColumn(en, name); column != "" {
			return chained(chain, setSlot, assign(flow.Text(column), value))
		}
	case strings.HasPrefix(method, "Clear") && en.field(strings.TrimPrefix(method, "Clear")) != nil:
		return chained(chain, setSlot, assign(flow.Text(en.columnFor(strings.TrimPrefix(method, "Clear"))), newExpression(flow.Text("NULL"))))
	}
	return chain
}

func (e *Env) entRun(c *interp.Call, en *entEntity, kind string, chain *flow.Value) *flow.Value {
	method, panics := strings.CutSuffix(c.Method, "X")
	reads := kind == "Query" || kind == "Select" || kind == "GroupBy"
	switch {
	case method == "Count":
		chain = counting(chain)
	case reads && strings.Contains(method, "ID"):
		chain = chained(without(chain, columnSlot), columnSlot, flow.Text(ownKey))
	case method == "Save" && kind != "Update":
		chain = chained(chain, returningSlot, flow.Text("*"))
	}
	run := e.runChain(c.Site, chain)
	err := failure(run)
	if strings.HasPrefix(method, "Only") || strings.HasPrefix(method, "First") && !panics || method == "Get" || kind == "UpdateOne" || kind == "DeleteOne" {
		err = e.rowError(run)
	}
	if method == "Scan" {
		e.scanInto(run, c.Last(), false)
	}
	value := e.entValue(c, run, method, reads)
	if panics {
		e.Assume(err, false)
	}
	return withError(c, err, value)
}

func (e *Env) entValue(c *interp.Call, run *statement.Execution, method string, reads bool) *flow.Value {
	switch t := c.Result.Members(); {
	case len(t) == 0 || t[0].IsError():
		return flow.Zero
	case method == "Exist":
		return run.Matched()
	case !reads && method == "ID":
		return flow.Something("ID")
	case !reads && t[0].Kind == ir.Int:
		return rowCount(run)
	default:
		return run.By(e.rowsValue(run, t[0]), flow.Zero, flow.Zero)
	}
}
