package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

const (
	goqu    = "github.com/doug-martin/goqu"
	goquExp = goqu + "/exp"
)

// addGoqu models goqu, whose datasets never change.
func addGoqu(t table) {
	steps := goquSteps()
	for _, owner := range []string{"", ".DialectWrapper", ".Database", ".TxDatabase"} {
		t.add(goqu+owner, "From Select Update Insert Delete", func(e *Env, c *interp.Call) *flow.Value {
			if c.Method == "From" || c.Method == "Select" {
				return steps[c.Method](e, c, chainOn(e.receiverConnection(c)))
			}
			return chained(withVerb(chainOn(e.receiverConnection(c)), strings.ToUpper(c.Method)), tableSlot, e.goquNames(flow.NewList(c.Last())))
		})
	}
	const scans = "ScanStruct ScanStructs ScanVal ScanVals ScanStructContext ScanStructsContext ScanValContext ScanValsContext"
	for _, kind := range []string{"SelectDataset", "InsertDataset", "UpdateDataset", "DeleteDataset"} {
		owner := goqu + "." + kind
		for names, step := range steps {
			t.add(owner, names, func(e *Env, c *interp.Call) *flow.Value { return step(e, c, c.Arg(0)) })
		}
		// The text carries its values, so the list of arguments is left empty.
		t.add(owner, "ToSQL", func(_ *Env, c *interp.Call) *flow.Value { return withoutError(c, chainText(c.Arg(0)), flow.Zero) })
		t.addAs(Sink, owner, scans+" Count CountContext", goquRun)
	}
	t.add(goqu+".SelectDataset", "As", goquAlias)
	t.addAs(Sink, goqu+"/exec.QueryExecutor", scans+" Exec ExecContext Query QueryContext", goquRun)
	t.add(goqu+".Database", "WithTx", beginFunc)
	addGoquExpressions(t)
}

func goquRun(e *Env, c *interp.Call) *flow.Value {
	chain := c.Arg(0)
	switch verb := strings.TrimSuffix(c.Method, "Context"); verb {
	case "Count":
		run := e.runChain(c.Site, counting(chain))
		return withError(c, failure(run), countRead(run))
	case "Exec", "Query":
		run := e.runChain(c.Site, chain)
		return withError(c, failure(run), newResult(run))
	}
	if en := e.entityIn(goquMapper, c.Last()); en != nil && e.latest(chain, columnSlot) == flow.Zero && e.latest(chain, verbSlot) == flow.Zero {
		// Only the struct's columns are selected.
		for _, f := range en.columns {
			chain = chained(chain, columnSlot, flow.Text(f.sql))
		}
	}
	run := e.runChain(c.Site, chain)
	return withError(c, e.scanInto(run, c.Last(), false), run.Matched())
}

func goquSteps() map[string]chainStep {
	names := func(s slot, replaces bool) chainStep {
		return func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			if replaces {
				chain = without(chain, s)
			}
			return chained(chain, s, e.goquNames(c.Last()))
		}
	}
	conditions := func(s slot) chainStep {
		return func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, s, e.goquConditions(c.Last(), "AND"))
		}
	}
	return map[string]chainStep{
		"Executor Prepared WithDialect Distinct Order OrderAppend OrderPrepend ClearOrder Offset ClearOffset LimitAll ClearLimit": unchanged,
		"ForUpdate ForShare ForNoKeyUpdate ForKeyShare": unchanged,

		"Select": names(columnSlot, true), "SelectDistinct Cols": names(columnSlot, true), "SelectAppend ColsAppend": names(columnSlot, false),
		"GroupBy GroupByAppend": names(groupSlot, false), "Returning": names(returningSlot, true), "Limit": cosmetic(limitSlot),
		"Where": conditions(whereSlot), "Having": conditions(havingSlot), "Set": goquSet,
		"From": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			if e.latest(chain, verbSlot).Name == "UPDATE" {
				return names(usingSlot, true)(e, c, chain)
			}
			return names(tableSlot, true)(e, c, chain)
		},
		"Update Insert Delete": func(_ *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return withVerb(chain, strings.ToUpper(c.Method))
		},
		"Join InnerJoin LeftJoin RightJoin FullJoin LeftOuterJoin RightOuterJoin FullOuterJoin CrossJoin": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, joinSlot, spaced(keywords(c.Method), e.goquNames(flow.NewList(c.Arg(1))), e.goquNames(flow.NewList(c.Arg(2)))))
		},
		"Rows": goquSet,
		"Vals": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			for _, row := range e.elements(c.Arg(1)) {
				chain = chained(chain, rowSlot, e.rowText(row))
			}
			return chain
		},
	}
}

// goquSet assigns a record or a struct. The first of several rows stands for all.
func goquSet(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	v := c.Arg(1)
	if c.Method == "Rows" {
		v = e.Read(flow.Address(v, flow.Position(0)))
	}
	return chained(chain, setSlot, e.written(e.beanOf(goquMapper, v), nil, func(f *mappedField, _ *flow.Value) bool {
		return c.Method == "Rows" && !f.noInsert || c.Method == "Set" && !f.noUpdate
	}))
}

// goquNames returns a list of names, expressions and subqueries.
func (e *Env) goquNames(list *flow.Value) *flow.Value {
	list = e.Current(list)
	return lazyText(func(r *flow.Renderer) string {
		return joinFilled(", ", eachText(r, list, func(r *flow.Renderer, v *flow.Value) string {
			if text, isQuery := sqlOf(r.State, v); isQuery {
				return wrapped(r.Text(text)) + " AS t1"
			}
			return e.quotedWord(predicateText(r, v))
		})...)
	}, list)
}

func (e *Env) goquConditions(list *flow.Value, word string) *flow.Value {
	list = e.Current(list)
	return lazyText(func(r *flow.Renderer) string {
		return groupedText(joinFilled(" "+word+" ", eachText(r, list, goquCondition)...))
	}, list)
}

// goquCondition renders an expression, or a map from columns to values or to operators.
func goquCondition(r *flow.Renderer, v *flow.Value) string {
	if v.Kind != flow.Boxed || v.Type.Kind != ir.Map {
		return predicateText(r, v)
	}
	var texts []string
	for _, pair := range mapPairs(r, r.Snapshot(v)) {
		value := r.Resolve(pair.value)
		if value.Kind != flow.Boxed || !value.Type.Is(goquExp+".Op") {
			texts = append(texts, goquComparison(r, pair.column, "eq", value))
			continue
		}
		var alternatives []string
		for _, test := range mapPairs(r, r.Snapshot(value)) {
			alternatives = append(alternatives, goquComparison(r, pair.column, test.column, test.value))
		}
		texts = append(texts, groupedText(joinFilled(" OR ", alternatives...)))
	}
	if v.Type.Is(goquExp + ".ExOr") {
		return wrapped(joinFilled(" OR ", texts...))
	}
	return joinFilled(" AND ", texts...)
}

var goquOperators = map[string]string{
	"eq": "=", "is": "=", "isnull": "=", "neq": "<>", "isnot": "<>", "isnotnull": "<>", "gt": ">", "gte": ">=", "lt": "<", "lte": "<=",
	"in": "IN", "notin": "NOT IN", "like": "LIKE", "ilike": "LIKE", "notlike": "NOT LIKE", "notilike": "NOT LIKE", "between": ">=",
}

func goquComparison(r *flow.Renderer, column, name string, v *flow.Value) string {
	operator := goquOperators[strings.ToLower(name)]
	if _, isQuery := decideSQL(r, v); isQuery && operator == "=" {
		operator = "IN"
	}
	if operator == "" {
		return r.Hole(v)
	}
	return comparison(r, column, operator, v)
}

func goquAlias(_ *Env, c *interp.Call) *flow.Value {
	alias := c.Arg(1)
	return newExpression(spaced(operand(c.Arg(0)), flow.Text("AS"), lazyText(func(r *flow.Renderer) string { return predicateText(r, asText(alias)) }, alias)))
}

// asText makes an expression of a name that is in no interface.
func asText(v *flow.Value) *flow.Value {
	if v.Kind == flow.Boxed || v.Kind == flow.Native {
		return v
	}
	return newExpression(v)
}

func addGoquExpressions(t table) {
	t.add(goqu, "I C T S", func(e *Env, c *interp.Call) *flow.Value {
		name := c.Arg(0)
		return newExpression(lazyText(func(r *flow.Renderer) string { return e.quotedWord(r.Text(name)) }, name))
	})
	t.add(goqu, "L Literal", fragmentExpression)
	t.add(goqu, "V", func(_ *Env, c *interp.Call) *flow.Value { return newExpression(operand(c.Arg(0))) })
	t.add(goqu, "Star", func(*Env, *interp.Call) *flow.Value { return newExpression(flow.Text("*")) })
	t.add(goqu, "COUNT MIN MAX AVG SUM", func(e *Env, c *interp.Call) *flow.Value {
		return newExpression(spaced(flow.Text(c.Method+"("), e.goquNames(flow.NewList(c.Arg(0))), flow.Text(")")))
	})
	t.add(goqu, "And Or", func(e *Env, c *interp.Call) *flow.Value {
		return newExpression(e.goquConditions(c.Arg(0), strings.ToUpper(c.Method)))
	})
	t.add(goqu, "On", func(e *Env, c *interp.Call) *flow.Value {
		return newExpression(spaced(flow.Text("ON"), e.goquConditions(c.Arg(0), "AND")))
	})
	for _, kind := range []string{"IdentifierExpression", "LiteralExpression", "SQLFunctionExpression"} {
		owner := goquExp + "." + kind
		t.add(owner, "As", goquAlias)
		t.add(owner, "Col Table", func(_ *Env, c *interp.Call) *flow.Value {
			return newExpression(flow.Joined(flow.Joined(operand(c.Arg(0)), flow.Text(".")), c.Arg(1)))
		})
		t.add(owner, "All", func(_ *Env, c *interp.Call) *flow.Value {
			return newExpression(flow.Joined(operand(c.Arg(0)), flow.Text(".*")))
		})
		t.add(owner, "Eq Is IsNull Neq IsNot IsNotNull Gt Gte Lt Lte In NotIn Like ILike NotLike NotILike Between", func(e *Env, c *interp.Call) *flow.Value {
			column, name, v := c.Arg(0), c.Method, e.Current(c.Arg(1))
			return newExpression(lazyText(func(r *flow.Renderer) string { return goquComparison(r, predicateText(r, column), name, v) }, column, v))
		})
	}
}
