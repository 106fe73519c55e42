package xorm

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
)

// addXORMBuilder models the conditions of xorm's builder, and its statements, which change in place.
func addXORMBuilder(t models.Table) {
	t.Add(builder.XORMBuilderPath, "NewCond", func(*models.Env, *interp.Call) *flow.Value { return builder.NewExpression(flow.Zero) })
	t.Add(builder.XORMBuilderPath, "Expr", func(e *models.Env, c *interp.Call) *flow.Value {
		return builder.NewExpression(builder.Grouped(builder.Fragment(e, c.Arg(0), c.Arg(1))))
	})
	t.Add(builder.XORMBuilderPath, "In NotIn", func(e *models.Env, c *interp.Call) *flow.Value { return builder.NewExpression(xormIn(e, c, 0)) })
	t.Add(builder.XORMBuilderPath, "Exists NotExists", func(_ *models.Env, c *interp.Call) *flow.Value {
		return builder.NewExpression(builder.Spaced(builder.Keywords(c.Method), builder.Operand(c.Arg(0))))
	})
	t.Add(builder.XORMBuilderPath, "If", func(e *models.Env, c *interp.Call) *flow.Value {
		otherwise := builder.NewExpression(flow.Zero)
		if others := e.AllElements(c.Arg(2)); len(others) > 0 {
			otherwise = others[0]
		}
		return e.Select(c.Arg(0), c.Arg(1), otherwise)
	})
	for _, owner := range []string{"", ".Cond", ".Eq", ".Neq", ".Lt", ".Lte", ".Gt", ".Gte", ".IsNull", ".NotNull", ".Like", ".Between", ".Not"} {
		t.Add(builder.XORMBuilderPath+owner, "And Or", builder.CombinesConditions)
	}
	t.Add(builder.XORMBuilderPath, "Dialect MySQL Postgres SQLite", func(e *models.Env, _ *interp.Call) *flow.Value { return builder.NewHolder(e, flow.Zero) })
	for names, step := range xormBuilderSteps() {
		t.Add(builder.XORMBuilderPath+".Builder", names, builder.InPlace(step))
	}
	for _, verb := range []string{"Select", "Update", "Delete"} {
		step := xormBuilderSteps()[verb]
		t.Add(builder.XORMBuilderPath, verb, func(e *models.Env, c *interp.Call) *flow.Value { return builder.NewHolder(e, step(e, c, flow.Zero)) })
	}
	// The text carries its values, so the list of arguments is left empty.
	toSQL := func(e *models.Env, c *interp.Call) *flow.Value {
		return models.WithoutError(c, builder.Predicate(e, c.Site, c.Arg(0), flow.Zero), flow.Zero)
	}
	t.Add(builder.XORMBuilderPath, "ToSQL ToBoundSQL", toSQL)
	t.Add(builder.XORMBuilderPath+".Builder", "ToSQL ToBoundSQL", toSQL)
}

// xormIn returns the condition of In or NotIn. An empty list matches nothing, but no arguments make no condition.
func xormIn(e *models.Env, c *interp.Call, first int) *flow.Value {
	return builder.UnlessEmpty(e, c.Arg(first+1), builder.Compared(c.Arg(first), builder.Comparators[c.Method], c.Arg(first+1)))
}

func xormBuilderSteps() map[string]builder.ChainStep {
	return map[string]builder.ChainStep{
		"Select": builder.StartsStatement, "Where And": builder.AddsCondition(builder.WhereSlot), "Or": builder.AddsCondition(builder.OrAllSlot), "Having": builder.AddsCondition(builder.HavingSlot),
		"GroupBy": builder.Adds(builder.GroupSlot, ""), "OrderBy": builder.Cosmetic(builder.OrderSlot), "Limit": builder.Cosmetic(builder.LimitSlot), "Join": xormJoin,
		"Update": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			for _, m := range e.AllElements(c.Last()) {
				chain = builder.Chained(chain, builder.SetSlot, builder.AssignMap(e, m, strings.TrimSpace))
			}
			return builder.WithVerb(chain, "UPDATE")
		},
		"Delete": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.WithVerb(builder.Chained(chain, builder.WhereSlot, builder.Combined(e.Current(c.Last()), "AND")), "DELETE")
		},
		"From": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.TableSlot, builder.Spaced(xormTable(e, c.Arg(1)), builder.CommaList(e, c.Arg(2))))
		},
		"InnerJoin LeftJoin RightJoin FullJoin": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.JoinSlot, builder.Spaced(builder.Keywords(c.Method), xormTable(e, c.Arg(1)), flow.Text("ON"), builder.Predicate(e, c.Site, c.Arg(2), flow.Zero)))
		},
		"Union": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.SuffixSlot, builder.Spaced(flow.Text("UNION"), builder.Predicate(e, c.Site, c.Arg(2), flow.Zero)))
		},
	}
}
