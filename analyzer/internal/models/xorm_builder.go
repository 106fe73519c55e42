package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

const xormBuilder = "xorm.io/builder"

// addXORMBuilder models the conditions of xorm's builder, and its statements, which change in place.
func addXORMBuilder(t table) {
	t.add(xormBuilder, "NewCond", func(*Env, *interp.Call) *flow.Value { return newExpression(flow.Zero) })
	t.add(xormBuilder, "Expr", func(e *Env, c *interp.Call) *flow.Value {
		return newExpression(grouped(e.fragment(c.Arg(0), c.Arg(1))))
	})
	t.add(xormBuilder, "In NotIn", func(_ *Env, c *interp.Call) *flow.Value { return newExpression(xormIn(c, 0)) })
	t.add(xormBuilder, "Exists NotExists", func(_ *Env, c *interp.Call) *flow.Value {
		return newExpression(spaced(keywords(c.Method), operand(c.Arg(0))))
	})
	t.add(xormBuilder, "If", func(e *Env, c *interp.Call) *flow.Value {
		otherwise := newExpression(flow.Zero)
		if others := e.elements(c.Arg(2)); len(others) > 0 {
			otherwise = others[0]
		}
		return e.Select(c.Arg(0), c.Arg(1), otherwise)
	})
	for _, owner := range []string{"", ".Cond", ".Eq", ".Neq", ".Lt", ".Lte", ".Gt", ".Gte", ".IsNull", ".NotNull", ".Like", ".Between", ".Not"} {
		t.add(xormBuilder+owner, "And Or", combinesConditions)
	}
	t.add(xormBuilder, "Dialect MySQL Postgres SQLite", func(e *Env, _ *interp.Call) *flow.Value { return e.newHolder(flow.Zero) })
	for names, step := range xormBuilderSteps() {
		t.add(xormBuilder+".Builder", names, inPlace(step))
	}
	for _, verb := range []string{"Select", "Update", "Delete"} {
		step := xormBuilderSteps()[verb]
		t.add(xormBuilder, verb, func(e *Env, c *interp.Call) *flow.Value { return e.newHolder(step(e, c, flow.Zero)) })
	}
	// The text carries its values, so the list of arguments is left empty.
	toSQL := func(e *Env, c *interp.Call) *flow.Value {
		return withoutError(c, e.predicate(c.Site, c.Arg(0), flow.Zero), flow.Zero)
	}
	t.add(xormBuilder, "ToSQL ToBoundSQL", toSQL)
	t.add(xormBuilder+".Builder", "ToSQL ToBoundSQL", toSQL)
}

func xormIn(c *interp.Call, first int) *flow.Value {
	return compared(c.Arg(first), comparators[c.Method], c.Arg(first+1))
}

func xormBuilderSteps() map[string]chainStep {
	return map[string]chainStep{
		"Select": startsStatement, "Where And": addsCondition(whereSlot), "Or": addsCondition(orAllSlot), "Having": addsCondition(havingSlot),
		"GroupBy": adds(groupSlot, ""), "OrderBy": cosmetic(orderSlot), "Limit": cosmetic(limitSlot), "Join": xormJoin,
		"Update": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			for _, m := range e.elements(c.Last()) {
				chain = chained(chain, setSlot, e.assignMap(m, strings.TrimSpace))
			}
			return withVerb(chain, "UPDATE")
		},
		"Delete": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return withVerb(chained(chain, whereSlot, combined(e.Current(c.Last()), "AND")), "DELETE")
		},
		"From": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, tableSlot, spaced(e.xormTable(c.Arg(1)), e.commaList(c.Arg(2))))
		},
		"InnerJoin LeftJoin RightJoin FullJoin": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, joinSlot, spaced(keywords(c.Method), e.xormTable(c.Arg(1)), flow.Text("ON"), e.predicate(c.Site, c.Arg(2), flow.Zero)))
		},
		"Union": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, suffixSlot, spaced(flow.Text("UNION"), e.predicate(c.Site, c.Arg(2), flow.Zero)))
		},
	}
}

// xormConditionText renders the conditions that are arrays or structs. It returns nothing for any other.
func xormConditionText(r *flow.Renderer, v *flow.Value) string {
	name, own := strings.CutPrefix(v.Type.Base().Name, xormBuilder+".")
	if !own {
		return ""
	}
	content := r.Snapshot(v)
	nth := func(i int64) *flow.Value { return r.Read(flow.Address(content, flow.Position(i))) }
	switch program.ShortName(name) {
	case "IsNull":
		return r.Text(nth(0)) + " IS NULL"
	case "NotNull":
		return r.Text(nth(0)) + " IS NOT NULL"
	case "Like":
		return comparison(r, r.Text(nth(0)), "LIKE", flow.New(flow.Converted, "pattern", nth(1), flow.Unknown()))
	case "Between":
		return r.Text(flow.Part(content, "Col")) + " BETWEEN " + valueText(r, flow.Part(content, "LessVal")) + " AND " + valueText(r, flow.Part(content, "MoreVal"))
	case "Not":
		return headed("NOT", wrapped(predicateText(r, nth(0))))
	}
	return ""
}
