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

// whereExamples adds the fields of each bean that are not zero to the conditions.
func whereExamples(e *models.Env, chain *flow.Value, beans ...*flow.Value) *flow.Value {
	for _, v := range beans {
		b := builder.BeanOf(e, entity.XORMMapper, v)
		if chain = builder.OrModel(e, chain, b); builder.HasOption(e, chain, "NoAutoCondition") || b.IsList() || b.IsMap() {
			continue
		}
		if b.Entity != nil {
			chain = builder.Chained(chain, builder.WhereSlot, builder.ByFields(e, b, func(f *entity.MappedField) builder.Presence { return presenceOf(e, chain, f) }))
		} else if b.Value.Kind != flow.Boxed {
			chain = builder.Chained(chain, builder.WhereSlot, b.Value)
		}
	}
	return chain
}

// presenceOf says when a bean's field counts. A bool does not, unless the session asks for it.
func presenceOf(e *models.Env, chain *flow.Value, f *entity.MappedField) builder.Presence {
	switch {
	case builder.HasOption(e, chain, "AllCols") || f.Among(builder.NamesIn(e, chain, builder.ForcedSlot)):
		return builder.Always
	case f.Typ.Kind != ir.Bool:
		return builder.UnlessZero
	case builder.HasOption(e, chain, "UseBool"):
		return builder.Always
	}
	return builder.Never
}

// whereConditionBean adds what Update takes after its values: a bean, or a map by column.
func whereConditionBean(e *models.Env, c *interp.Call, chain, v *flow.Value) *flow.Value {
	if builder.BeanOf(e, entity.XORMMapper, v).IsMap() && !builder.HasOption(e, chain, "NoAutoCondition") {
		return builder.Chained(chain, builder.WhereSlot, builder.Predicate(e, c.Site, v, flow.Zero))
	}
	return whereExamples(e, chain, v)
}

func xormRun(e *models.Env, c *interp.Call) *flow.Value {
	session := xormSession(e, c)
	chain := builder.HeldChain(e.State, session)
	e.Write(session, idle(e, session, builder.Latest(e, chain, builder.ConnSlot)))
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
	case strings.HasPrefix(verb, "Insert") || verb == "Update" || verb == "Delete" || verb == "Truncate":
		return xormWrite(e, c, chain, beans)
	case strings.HasPrefix(verb, "Sum"):
		total := builder.Spaced(flow.Text("sum("), summed(e, c), flow.Text(")"))
		run := builder.RunMapped(e, c.Site, builder.Chained(builder.Without(whereExamples(e, chain, c.Arg(1)), builder.ColumnSlot), builder.ColumnSlot, total))
		return models.WithError(c, drivers.Failure(run), drivers.CountRead(run))
	case verb == "Iterate":
		return xormIterate(e, c, builder.RunMapped(e, c.Site, whereExamples(e, chain, c.Arg(1))))
	case verb == "Rows":
		run := builder.RunMapped(e, c.Site, whereExamples(e, chain, beans...))
		return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
	case verb == "Count":
		run := builder.RunMapped(e, c.Site, builder.Counting(whereExamples(e, chain, beans...)))
		return models.WithError(c, drivers.Failure(run), drivers.CountRead(run))
	}
	run := builder.RunMapped(e, c.Site, whereExamples(e, chain, beans...))
	if c.Method != "Exist" && len(beans) > 0 {
		drivers.ScanInto(e, run, beans[0], false)
	}
	switch c.Method {
	case "FindAndCount":
		return models.WithError(c, drivers.Failure(run), drivers.RowCount(run))
	case "GetOrError":
		return drivers.RowError(e, run)
	}
	return models.WithError(c, drivers.Failure(run), run.Matched())
}

// idle returns what a session holds once it has run, and has forgotten its conditions. That is one value on all
// paths, or each later statement would have a form for every way to it.
func idle(e *models.Env, session, conn *flow.Value) *flow.Value {
	const name = "(idle)"
	if known := session.Recall(name, conn); known != nil {
		return known
	}
	return e.Remember(session, name, conn, flow.With(flow.Zero, builder.ChainField, builder.ChainOn(conn)))
}

func summed(e *models.Env, c *interp.Call) *flow.Value {
	if c.Variadic() {
		return builder.JoinedList(e, c.Last(), "), sum(")
	}
	return c.Last()
}

// scanRow is the model of a cursor's Scan, which takes one struct or a destination for each column.
func scanRow(e *models.Env, c *interp.Call) *flow.Value {
	destinations := []*flow.Value{c.Last()}
	if c.Variadic() {
		destinations = e.AllElements(c.Last())
	}
	if len(destinations) != 1 {
		return nil
	}
	return drivers.ScanRows(e, c.Arg(0), destinations[0], true)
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
	case c.Method == "Truncate":
		run = builder.RunMapped(e, c.Site, builder.WithVerb(whereExamples(e, chain, beans...), "DELETE"))
	case len(beans) == 0:
		return c.Yield()
	case c.Method == "Update":
		b := builder.BeanOf(e, entity.XORMMapper, beans[0])
		if chain = builder.OrModel(e, chain, b); len(beans) > 1 {
			chain = whereConditionBean(e, c, chain, beans[1])
		}
		keep := builder.Chooser(e, chain, func(f *entity.MappedField, v *flow.Value) bool {
			return !f.Primary && !f.NoUpdate && (presenceOf(e, chain, f) == builder.Always || builder.MaybeSet(e, v))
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
