package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

const (
	xorm    = "xorm.io/xorm"
	oldXORM = "github.com/go-xorm/xorm"
)

func addXORM(t table) {
	var owners []string
	for _, kind := range []string{".Engine", ".EngineGroup", ".Session", ".Interface", ".EngineInterface"} {
		owners = append(owners, xorm+kind, oldXORM+kind)
	}
	for _, owner := range owners {
		for names, step := range xormSteps() {
			t.add(owner, names, func(e *Env, c *interp.Call) *flow.Value {
				session := e.xormSession(c)
				return e.hold(session, step(e, c, heldChain(e.State, session)))
			})
		}
		t.add(owner, "Begin", func(e *Env, c *interp.Call) *flow.Value {
			session := e.xormSession(c)
			e.hold(session, chainOn(e.begin(e.latest(heldChain(e.State, session), connSlot))))
			return c.Yield()
		})
		t.add(owner, "Transaction", func(e *Env, c *interp.Call) *flow.Value {
			value := flow.Zero
			err := e.transact(c.Site, e.connection(c), func(tx *flow.Value) *flow.Value {
				returned := e.Apply(c.Site, c.Arg(1), e.newHolder(chainOn(tx)))
				if e.At == nil {
					return flow.Zero
				}
				value = e.Member(returned, 0)
				return e.Member(returned, 1)
			})
			return withError(c, err, value)
		})
		t.addAs(Sink, owner, "Get Exist Find FindAndCount Count Sum SumInt Iterate Insert InsertOne InsertMulti Update Delete Exec Query QueryString QueryInterface", xormRun)
		t.addAs(Sink, owner, "Sync Sync2 CreateTables", migrates(xormMapper))
	}
}

// xormSession returns the session that a method works on. An engine starts a new one, and a session
// that is passed in may have conditions already.
func (e *Env) xormSession(c *interp.Call) *flow.Value {
	receiver := e.Resolve(c.Arg(0).Unboxed())
	if !strings.HasSuffix(c.Recv.Base().Name, ".Session") && !isHolder(receiver) {
		return e.newHolder(chainOn(receiver))
	}
	if heldChain(e.State, receiver).Kind != flow.Symbol && !receiver.IsConstant() {
		return receiver
	}
	if receiver.IsConstant() {
		return e.newHolder(chainOn(receiver))
	}
	if receiver.Kind == flow.Derived || e.fromCallers(c.Site, receiver) {
		return e.hold(receiver, chained(chainOn(flow.Zero), whereSlot, flow.New(flow.Derived, "conditions", receiver)))
	}
	return e.hold(receiver, chainOn(receiver))
}

func xormSteps() map[string]chainStep {
	return map[string]chainStep{
		"NewSession Context Asc Desc Unscoped NoAutoTime NoCache NoCascade ForUpdate Nullable UseBool MustCols Incr Decr": unchanged,

		"Where And": addsCondition(whereSlot), "Or": addsCondition(orAllSlot), "Having": adds(havingSlot, ""), "GroupBy": adds(groupSlot, ""),
		"Cols Distinct": lists(columnSlot), "Select": adds(columnSlot, ""), "Omit": lists(omitSlot), "Alias": adds(aliasSlot, ""),
		"OrderBy": cosmetic(orderSlot), "Limit": cosmetic(limitSlot), "AllCols NoAutoCondition": remembersName,
		"ID": func(_ *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, whereSlot, ownColumnIs(ownKey, c.Arg(1)))
		},
		"In NotIn": func(_ *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, whereSlot, xormIn(c, 1))
		},
		"SQL": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return withRaw(chain, c.Site, e.predicate(c.Site, c.Arg(1), c.Arg(2)))
		},
		"SetExpr": func(_ *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, setSlot, assign(c.Arg(1), newExpression(c.Arg(2))))
		},
		"Table": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			if b := e.beanOf(xormMapper, c.Arg(1)); b.entity != nil {
				return withModel(chain, b)
			}
			return chained(chain, tableSlot, e.xormTable(c.Arg(1)))
		},
		"Join": xormJoin,
	}
}

func xormJoin(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return chained(chain, joinSlot, spaced(c.Arg(1), flow.Text("JOIN"), e.xormTable(c.Arg(2)), flow.Text("ON"), e.predicate(c.Site, c.Arg(3), c.Arg(4))))
}

// xormTable returns the text of a table that is given by name, by name and alias, or by a struct.
func (e *Env) xormTable(v *flow.Value) *flow.Value {
	b := e.beanOf(xormMapper, v)
	switch {
	case b.entity != nil:
		e.declare(b.entity)
		return flow.Text(b.table)
	case b.isList():
		return e.joinedList(e.Snapshot(v), " ")
	case isHolder(b.value.Unboxed()):
		return operand(v)
	}
	return lazyText(func(r *flow.Renderer) string { return e.quotedWord(r.Text(v)) }, v)
}

// whereExamples adds the fields of each bean that are not zero to the conditions.
func (e *Env) whereExamples(chain *flow.Value, beans ...*flow.Value) *flow.Value {
	for _, v := range beans {
		b := e.beanOf(xormMapper, v)
		if chain = e.orModel(chain, b); e.hasOption(chain, "NoAutoCondition") || b.isList() || b.isMap() {
			continue
		}
		if b.entity != nil {
			chain = chained(chain, whereSlot, e.byExample(b, nil))
		} else if b.value.Kind != flow.Boxed {
			chain = chained(chain, whereSlot, b.value)
		}
	}
	return chain
}

func xormRun(e *Env, c *interp.Call) *flow.Value {
	session := e.xormSession(c)
	chain := heldChain(e.State, session)
	// A session forgets its conditions once it has run.
	e.hold(session, chainOn(e.latest(chain, connSlot)))
	var beans []*flow.Value
	for i := 1; i < len(c.Args); i++ {
		if c.ArgType(i).Kind == ir.Slice {
			beans = append(beans, e.elements(c.Arg(i))...)
		} else {
			beans = append(beans, c.Arg(i))
		}
	}
	switch verb := c.Method; {
	case verb == "Exec" || strings.HasPrefix(verb, "Query"):
		return e.xormRaw(c, chain, beans)
	case strings.HasPrefix(verb, "Insert") || verb == "Update" || verb == "Delete":
		return e.xormWrite(c, chain, beans)
	case strings.HasPrefix(verb, "Sum"):
		total := spaced(flow.Text("sum("), c.Arg(2), flow.Text(")"))
		run := e.runMapped(c.Site, chained(without(e.whereExamples(chain, c.Arg(1)), columnSlot), columnSlot, total))
		return withError(c, failure(run), countRead(run))
	case verb == "Iterate":
		return e.xormIterate(c, e.runMapped(c.Site, e.whereExamples(chain, c.Arg(1))))
	case verb == "Count":
		run := e.runMapped(c.Site, counting(e.whereExamples(chain, beans...)))
		return withError(c, failure(run), countRead(run))
	}
	run := e.runMapped(c.Site, e.whereExamples(chain, beans...))
	if c.Method != "Exist" && len(beans) > 0 {
		e.scanInto(run, beans[0], false)
	}
	if c.Method == "FindAndCount" {
		return withError(c, failure(run), rowCount(run))
	}
	return withError(c, failure(run), run.Matched())
}

func (e *Env) xormIterate(c *interp.Call, run *statement.Execution) *flow.Value {
	row := run.Named("")
	if example := e.Resolve(c.Arg(1)); example.Kind == flow.Boxed {
		row = flow.Box(e.rowsValue(run, example.Type), example.Type)
	}
	return e.If(run.Matched(), func() *flow.Value { return e.Apply(c.Site, c.Arg(2), flow.Unknown(), row) }, func() *flow.Value { return failure(run) })
}

func (e *Env) xormRaw(c *interp.Call, chain *flow.Value, args []*flow.Value) *flow.Value {
	if len(args) > 0 {
		chain = withRaw(chain, c.Site, e.predicate(c.Site, args[0], flow.NewList(args[1:]...)))
	}
	run := e.runMapped(c.Site, chain)
	if c.Method == "Exec" {
		return withError(c, failure(run), newResult(run))
	}
	return withError(c, failure(run), run.By(e.rowsValue(run, c.Result.Members()[0]), flow.Zero, flow.Zero))
}

func (e *Env) xormWrite(c *interp.Call, chain *flow.Value, beans []*flow.Value) *flow.Value {
	var run *statement.Execution
	switch {
	case c.Method == "Delete":
		run = e.runMapped(c.Site, withVerb(chained(e.whereExamples(chain, beans...), guardSlot, flow.Text("refused")), "DELETE"))
	case len(beans) == 0:
		return c.Yield()
	case c.Method == "Update":
		b, all := e.beanOf(xormMapper, beans[0]), e.hasOption(chain, "AllCols")
		chain = e.whereExamples(e.orModel(chain, b), beans[1:]...)
		keep := e.chooser(chain, func(f *mappedField, v *flow.Value) bool { return !f.primary && !f.noUpdate && (all || e.maybeSet(v)) })
		run = e.runMapped(c.Site, withVerb(chained(chain, setSlot, e.written(b, e.modelBean(chain).entity, keep)), "UPDATE"))
	default:
		for _, v := range beans {
			b := e.beanOf(xormMapper, v)
			run = e.runMapped(c.Site, e.insertion(chain, b))
			e.generateKey(b)
		}
	}
	return withError(c, failure(run), rowCount(run))
}
