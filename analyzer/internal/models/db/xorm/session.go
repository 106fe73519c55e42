package xorm

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

var xormMethodRows = []models.Row{
	{Names: "Get Exist Find FindAndCount Count Sum SumInt Iterate Insert InsertOne InsertMulti Update Delete Exec Query QueryString QueryInterface", Model: xormRun, Role: models.Sink},
	{Names: "Sync Sync2 CreateTables", Model: entity.Migrates(entity.XORMMapper), Role: models.Sink},
}

func addXORM(t models.Table) {
	var owners []string
	for _, kind := range []string{".Engine", ".EngineGroup", ".Session", ".Interface", ".EngineInterface"} {
		owners = append(owners, entity.XORMPath+kind, entity.OldXORMPath+kind)
	}
	for _, owner := range owners {
		for names, step := range xormSteps() {
			t.Add(owner, names, func(e *models.Env, c *interp.Call) *flow.Value {
				session := xormSession(e, c)
				return builder.Hold(e, session, step(e, c, builder.HeldChain(e.State, session)))
			})
		}
		t.Add(owner, "Begin", func(e *models.Env, c *interp.Call) *flow.Value {
			session := xormSession(e, c)
			builder.Hold(e, session, builder.ChainOn(e.BeginTransaction(builder.Latest(e, builder.HeldChain(e.State, session), builder.ConnSlot))))
			return c.Yield()
		})
		t.Add(owner, "Transaction", func(e *models.Env, c *interp.Call) *flow.Value {
			value := flow.Zero
			err := e.Transact(c.Site, e.Connection(c), func(tx *flow.Value) *flow.Value {
				returned := e.Apply(c.Site, c.Arg(1), builder.NewHolder(e, builder.ChainOn(tx)))
				if e.At == nil {
					return flow.Zero
				}
				value = e.Member(returned, 0)
				return e.Member(returned, 1)
			})
			return models.WithError(c, err, value)
		})
		t.AddRows(owner, xormMethodRows)
	}
}

// xormSession returns the session that a method works on. An engine starts a new one, and a session
// that is passed in may have conditions already.
func xormSession(e *models.Env, c *interp.Call) *flow.Value {
	receiver := e.Resolve(c.Arg(0).Unboxed())
	if !strings.HasSuffix(c.Recv.Base().Name, ".Session") && !builder.IsHolder(receiver) {
		return builder.NewHolder(e, builder.ChainOn(receiver))
	}
	if builder.HeldChain(e.State, receiver).Kind != flow.Symbol && !receiver.IsConstant() {
		return receiver
	}
	if receiver.IsConstant() {
		return builder.NewHolder(e, builder.ChainOn(receiver))
	}
	if receiver.Kind == flow.Derived || builder.FromCallers(e, c.Site, receiver) {
		return builder.Hold(e, receiver, builder.Chained(builder.ChainOn(flow.Zero), builder.WhereSlot, flow.New(flow.Derived, "conditions", receiver)))
	}
	return builder.Hold(e, receiver, builder.ChainOn(receiver))
}

func xormSteps() map[string]builder.ChainStep {
	return map[string]builder.ChainStep{
		"NewSession Context Asc Desc Unscoped NoAutoTime NoCache NoCascade ForUpdate Nullable UseBool MustCols Incr Decr": builder.Unchanged,

		"Where And": builder.AddsCondition(builder.WhereSlot), "Or": builder.AddsCondition(builder.OrAllSlot), "Having": builder.Adds(builder.HavingSlot, ""), "GroupBy": builder.Adds(builder.GroupSlot, ""),
		"Cols Distinct": builder.Lists(builder.ColumnSlot), "Select": builder.Adds(builder.ColumnSlot, ""), "Omit": builder.Lists(builder.OmitSlot), "Alias": builder.Adds(builder.AliasSlot, ""),
		"OrderBy": builder.Cosmetic(builder.OrderSlot), "Limit": builder.Cosmetic(builder.LimitSlot), "AllCols NoAutoCondition": builder.RemembersName,
		"ID": func(_ *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.WhereSlot, builder.OwnColumnIs(builder.OwnKey, c.Arg(1)))
		},
		"In NotIn": func(_ *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.WhereSlot, xormIn(c, 1))
		},
		"SQL": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.WithRaw(chain, c.Site, builder.Predicate(e, c.Site, c.Arg(1), c.Arg(2)))
		},
		"SetExpr": func(_ *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.SetSlot, builder.Assign(c.Arg(1), builder.NewExpression(c.Arg(2))))
		},
		"Table": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			if b := builder.BeanOf(e, entity.XORMMapper, c.Arg(1)); b.Entity != nil {
				return builder.WithModel(chain, b)
			}
			return builder.Chained(chain, builder.TableSlot, xormTable(e, c.Arg(1)))
		},
		"Join": xormJoin,
	}
}

func xormJoin(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return builder.Chained(chain, builder.JoinSlot, builder.Spaced(c.Arg(1), flow.Text("JOIN"), xormTable(e, c.Arg(2)), flow.Text("ON"), builder.Predicate(e, c.Site, c.Arg(3), c.Arg(4))))
}

// xormTable returns the text of a table that is given by name, by name and alias, or by a struct.
func xormTable(e *models.Env, v *flow.Value) *flow.Value {
	b := builder.BeanOf(e, entity.XORMMapper, v)
	switch {
	case b.Entity != nil:
		entity.Declare(e, b.Entity)
		return flow.Text(b.Table)
	case b.IsList():
		return builder.JoinedList(e, e.Snapshot(v), " ")
	case builder.IsHolder(b.Value.Unboxed()):
		return builder.Operand(v)
	}
	return models.LazyText(func(r *flow.Renderer) string { return entity.QuotedWord(e, r.Text(v)) }, v)
}

// whereExamples adds the fields of each bean that are not zero to the conditions.
func whereExamples(e *models.Env, chain *flow.Value, beans ...*flow.Value) *flow.Value {
	for _, v := range beans {
		b := builder.BeanOf(e, entity.XORMMapper, v)
		if chain = builder.OrModel(e, chain, b); builder.HasOption(e, chain, "NoAutoCondition") || b.IsList() || b.IsMap() {
			continue
		}
		if b.Entity != nil {
			chain = builder.Chained(chain, builder.WhereSlot, builder.ByExample(e, b, nil))
		} else if b.Value.Kind != flow.Boxed {
			chain = builder.Chained(chain, builder.WhereSlot, b.Value)
		}
	}
	return chain
}

func xormRun(e *models.Env, c *interp.Call) *flow.Value {
	session := xormSession(e, c)
	chain := builder.HeldChain(e.State, session)
	// A session forgets its conditions once it has run.
	builder.Hold(e, session, builder.ChainOn(builder.Latest(e, chain, builder.ConnSlot)))
	var beans []*flow.Value
	for i := 1; i < len(c.Args); i++ {
		if c.ArgType(i).Kind == ir.Slice {
			beans = append(beans, e.AllElements(c.Arg(i))...)
		} else {
			beans = append(beans, c.Arg(i))
		}
	}
	switch verb := c.Method; {
	case verb == "Exec" || strings.HasPrefix(verb, "Query"):
		return xormRaw(e, c, chain, beans)
	case strings.HasPrefix(verb, "Insert") || verb == "Update" || verb == "Delete":
		return xormWrite(e, c, chain, beans)
	case strings.HasPrefix(verb, "Sum"):
		total := builder.Spaced(flow.Text("sum("), c.Arg(2), flow.Text(")"))
		run := builder.RunMapped(e, c.Site, builder.Chained(builder.Without(whereExamples(e, chain, c.Arg(1)), builder.ColumnSlot), builder.ColumnSlot, total))
		return models.WithError(c, drivers.Failure(run), drivers.CountRead(run))
	case verb == "Iterate":
		return xormIterate(e, c, builder.RunMapped(e, c.Site, whereExamples(e, chain, c.Arg(1))))
	case verb == "Count":
		run := builder.RunMapped(e, c.Site, builder.Counting(whereExamples(e, chain, beans...)))
		return models.WithError(c, drivers.Failure(run), drivers.CountRead(run))
	}
	run := builder.RunMapped(e, c.Site, whereExamples(e, chain, beans...))
	if c.Method != "Exist" && len(beans) > 0 {
		drivers.ScanInto(e, run, beans[0], false)
	}
	if c.Method == "FindAndCount" {
		return models.WithError(c, drivers.Failure(run), drivers.RowCount(run))
	}
	return models.WithError(c, drivers.Failure(run), run.Matched())
}

func xormIterate(e *models.Env, c *interp.Call, run *statement.Execution) *flow.Value {
	row := run.Named("")
	if example := e.Resolve(c.Arg(1)); example.Kind == flow.Boxed {
		row = flow.Box(drivers.RowsValue(e, run, example.Type), example.Type)
	}
	return e.If(run.Matched(), func() *flow.Value { return e.Apply(c.Site, c.Arg(2), flow.Unknown(), row) }, func() *flow.Value { return drivers.Failure(run) })
}

func xormRaw(e *models.Env, c *interp.Call, chain *flow.Value, args []*flow.Value) *flow.Value {
	if len(args) > 0 {
		chain = builder.WithRaw(chain, c.Site, builder.Predicate(e, c.Site, args[0], flow.NewList(args[1:]...)))
	}
	run := builder.RunMapped(e, c.Site, chain)
	if c.Method == "Exec" {
		return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
	}
	return models.WithError(c, drivers.Failure(run), run.By(drivers.RowsValue(e, run, c.Result.Members()[0]), flow.Zero, flow.Zero))
}

func xormWrite(e *models.Env, c *interp.Call, chain *flow.Value, beans []*flow.Value) *flow.Value {
	var run *statement.Execution
	switch {
	case c.Method == "Delete":
		run = builder.RunMapped(e, c.Site, builder.WithVerb(builder.Chained(whereExamples(e, chain, beans...), builder.GuardSlot, flow.Text("refused")), "DELETE"))
	case len(beans) == 0:
		return c.Yield()
	case c.Method == "Update":
		b, all := builder.BeanOf(e, entity.XORMMapper, beans[0]), builder.HasOption(e, chain, "AllCols")
		chain = whereExamples(e, builder.OrModel(e, chain, b), beans[1:]...)
		keep := builder.Chooser(e, chain, func(f *entity.MappedField, v *flow.Value) bool {
			return !f.Primary && !f.NoUpdate && (all || builder.MaybeSet(e, v))
		})
		run = builder.RunMapped(e, c.Site, builder.WithVerb(builder.Chained(chain, builder.SetSlot, builder.Written(e, b, builder.ModelBean(e, chain).Entity, keep)), "UPDATE"))
	default:
		for _, v := range beans {
			b := builder.BeanOf(e, entity.XORMMapper, v)
			run = builder.RunMapped(e, c.Site, builder.Insertion(e, chain, b))
			builder.GenerateKey(e, b)
		}
	}
	return models.WithError(c, drivers.Failure(run), drivers.RowCount(run))
}
