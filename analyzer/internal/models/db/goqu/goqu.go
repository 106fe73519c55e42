// Package goqu models the query builder goqu.
package goqu

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
)

const (
	goquPath = "github.com/doug-martin/goqu"
	goquExp  = goquPath + "/exp"
)

var goquRows = []models.Row{
	{Owner: goquPath + ".SelectDataset", Names: "As", Model: goquAlias},
	{Owner: goquPath + ".Database", Names: "WithTx", Model: models.BeginFunc},
}

// Register models goqu, whose datasets never change.
func Register(t models.Table) {
	steps := goquSteps()
	for _, owner := range []string{"", ".DialectWrapper", ".Database", ".TxDatabase"} {
		t.Add(goquPath+owner, "From Select Update Insert Delete", func(e *models.Env, c *interp.Call) *flow.Value {
			if c.Method == "From" || c.Method == "Select" {
				return steps[c.Method](e, c, builder.ChainOn(e.ReceiverConnection(c)))
			}
			return builder.Chained(builder.WithVerb(builder.ChainOn(e.ReceiverConnection(c)), strings.ToUpper(c.Method)), builder.TableSlot, goquNames(e, flow.NewList(c.Last())))
		})
	}
	const scans = "ScanStruct ScanStructs ScanVal ScanVals ScanStructContext ScanStructsContext ScanValContext ScanValsContext"
	for _, kind := range []string{"SelectDataset", "InsertDataset", "UpdateDataset", "DeleteDataset"} {
		owner := goquPath + "." + kind
		for names, step := range steps {
			t.Add(owner, names, func(e *models.Env, c *interp.Call) *flow.Value { return step(e, c, c.Arg(0)) })
		}
		// The text carries its values, so the list of arguments is left empty.
		t.Add(owner, "ToSQL", func(_ *models.Env, c *interp.Call) *flow.Value {
			return models.WithoutError(c, builder.ChainText(c.Arg(0)), flow.Zero)
		})
		t.AddAs(models.Sink, owner, scans+" Count CountContext", goquRun)
	}
	t.AddRows("", goquRows)
	t.AddAs(models.Sink, goquPath+"/exec.QueryExecutor", scans+" Exec ExecContext Query QueryContext", goquRun)
	addGoquExpressions(t)
}

func goquRun(e *models.Env, c *interp.Call) *flow.Value {
	chain := c.Arg(0)
	switch verb := strings.TrimSuffix(c.Method, "Context"); verb {
	case "Count":
		run := builder.RunChain(e, c.Site, builder.Counting(chain))
		return models.WithError(c, drivers.Failure(run), drivers.CountRead(run))
	case "Exec", "Query":
		run := builder.RunChain(e, c.Site, chain)
		return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
	}
	if en := entity.In(e, entity.GoquMapper, c.Last()); en != nil && builder.Latest(e, chain, builder.ColumnSlot) == flow.Zero && builder.Latest(e, chain, builder.VerbSlot) == flow.Zero {
		// Only the struct's columns are selected.
		for _, f := range en.Columns {
			chain = builder.Chained(chain, builder.ColumnSlot, flow.Text(f.SQL))
		}
	}
	run := builder.RunChain(e, c.Site, chain)
	return models.WithError(c, drivers.ScanInto(e, run, c.Last(), false), run.Matched())
}

func goquSteps() map[string]builder.ChainStep {
	names := func(s builder.Slot, replaces bool) builder.ChainStep {
		return func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			if replaces {
				chain = builder.Without(chain, s)
			}
			return builder.Chained(chain, s, goquNames(e, c.Last()))
		}
	}
	conditions := func(s builder.Slot) builder.ChainStep {
		return func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, s, goquConditions(e, c.Last(), "AND"))
		}
	}
	return map[string]builder.ChainStep{
		"Executor Prepared WithDialect Distinct Order OrderAppend OrderPrepend ClearOrder Offset ClearOffset LimitAll ClearLimit": builder.Unchanged,
		"ForUpdate ForShare ForNoKeyUpdate ForKeyShare": builder.Unchanged,

		"Select": names(builder.ColumnSlot, true), "SelectDistinct Cols": names(builder.ColumnSlot, true), "SelectAppend ColsAppend": names(builder.ColumnSlot, false),
		"GroupBy GroupByAppend": names(builder.GroupSlot, false), "Returning": names(builder.ReturningSlot, true), "Limit": builder.Cosmetic(builder.LimitSlot),
		"Where": conditions(builder.WhereSlot), "Having": conditions(builder.HavingSlot), "Set": goquSet,
		"From": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			if builder.Latest(e, chain, builder.VerbSlot).Name == "UPDATE" {
				return names(builder.UsingSlot, true)(e, c, chain)
			}
			return names(builder.TableSlot, true)(e, c, chain)
		},
		"Update Insert Delete": func(_ *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.WithVerb(chain, strings.ToUpper(c.Method))
		},
		"Join InnerJoin LeftJoin RightJoin FullJoin LeftOuterJoin RightOuterJoin FullOuterJoin CrossJoin": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.JoinSlot, builder.Spaced(builder.Keywords(c.Method), goquNames(e, flow.NewList(c.Arg(1))), goquNames(e, flow.NewList(c.Arg(2)))))
		},
		"Rows": goquSet,
		"Vals": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			for _, row := range e.AllElements(c.Arg(1)) {
				chain = builder.Chained(chain, builder.RowSlot, builder.RowText(e, row))
			}
			return chain
		},
	}
}

// goquSet assigns a record or a struct. The first of several rows stands for all.
func goquSet(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	v := c.Arg(1)
	if c.Method == "Rows" {
		v = e.Read(flow.Address(v, flow.Position(0)))
	}
	return builder.Chained(chain, builder.SetSlot, builder.Written(e, builder.BeanOf(e, entity.GoquMapper, v), nil, func(f *entity.MappedField, _ *flow.Value) bool {
		return c.Method == "Rows" && !f.NoInsert || c.Method == "Set" && !f.NoUpdate
	}))
}

// goquNames returns a list of names, expressions and subqueries.
func goquNames(e *models.Env, list *flow.Value) *flow.Value {
	list = e.Current(list)
	return models.LazyText(func(r *flow.Renderer) string {
		return models.JoinFilled(", ", models.EachText(r, list, func(r *flow.Renderer, v *flow.Value) string {
			if text, isQuery := builder.SQLOf(r.State, v); isQuery {
				return builder.Wrapped(r.Text(text)) + " AS t1"
			}
			return entity.QuotedWord(e, builder.PredicateText(r, v))
		})...)
	}, list)
}

func goquConditions(e *models.Env, list *flow.Value, word string) *flow.Value {
	list = e.Current(list)
	return models.LazyText(func(r *flow.Renderer) string {
		return builder.GroupedText(models.JoinFilled(" "+word+" ", models.EachText(r, list, goquCondition)...))
	}, list)
}

// goquCondition renders an expression, or a map from columns to values or to operators.
func goquCondition(r *flow.Renderer, v *flow.Value) string {
	if v.Kind != flow.Boxed || v.Type.Kind != ir.Map {
		return builder.PredicateText(r, v)
	}
	var texts []string
	for _, pair := range builder.MapPairs(r, r.Snapshot(v)) {
		value := r.Resolve(pair.Value)
		if value.Kind != flow.Boxed || !value.Type.Is(goquExp+".Op") {
			texts = append(texts, goquComparison(r, pair.Column, "eq", value))
			continue
		}
		var alternatives []string
		for _, test := range builder.MapPairs(r, r.Snapshot(value)) {
			alternatives = append(alternatives, goquComparison(r, pair.Column, test.Column, test.Value))
		}
		texts = append(texts, builder.GroupedText(models.JoinFilled(" OR ", alternatives...)))
	}
	if v.Type.Is(goquExp + ".ExOr") {
		return builder.Wrapped(models.JoinFilled(" OR ", texts...))
	}
	return models.JoinFilled(" AND ", texts...)
}

var goquOperators = map[string]string{
	"eq": "=", "is": "=", "isnull": "=", "neq": "<>", "isnot": "<>", "isnotnull": "<>", "gt": ">", "gte": ">=", "lt": "<", "lte": "<=",
	"in": "IN", "notin": "NOT IN", "like": "LIKE", "ilike": "LIKE", "notlike": "NOT LIKE", "notilike": "NOT LIKE", "between": ">=",
}

func goquComparison(r *flow.Renderer, column, name string, v *flow.Value) string {
	operator := goquOperators[strings.ToLower(name)]
	if _, isQuery := builder.DecideSQL(r, v); isQuery && operator == "=" {
		operator = "IN"
	}
	if operator == "" {
		return r.Hole(v)
	}
	return builder.Comparison(r, column, operator, v)
}

func goquAlias(_ *models.Env, c *interp.Call) *flow.Value {
	alias := c.Arg(1)
	return builder.NewExpression(builder.Spaced(builder.Operand(c.Arg(0)), flow.Text("AS"), models.LazyText(func(r *flow.Renderer) string { return builder.PredicateText(r, asText(alias)) }, alias)))
}

// asText makes an expression of a name that is in no interface.
func asText(v *flow.Value) *flow.Value {
	if v.Kind == flow.Boxed || v.Kind == flow.Native {
		return v
	}
	return builder.NewExpression(v)
}

func addGoquExpressions(t models.Table) {
	t.Add(goquPath, "I C T S", func(e *models.Env, c *interp.Call) *flow.Value {
		name := c.Arg(0)
		return builder.NewExpression(models.LazyText(func(r *flow.Renderer) string { return entity.QuotedWord(e, r.Text(name)) }, name))
	})
	t.Add(goquPath, "L Literal", builder.FragmentExpression)
	t.Add(goquPath, "V", func(_ *models.Env, c *interp.Call) *flow.Value {
		return builder.NewExpression(builder.Operand(c.Arg(0)))
	})
	t.Add(goquPath, "Star", func(*models.Env, *interp.Call) *flow.Value { return builder.NewExpression(flow.Text("*")) })
	t.Add(goquPath, "COUNT MIN MAX AVG SUM", func(e *models.Env, c *interp.Call) *flow.Value {
		return builder.NewExpression(builder.Spaced(flow.Text(c.Method+"("), goquNames(e, flow.NewList(c.Arg(0))), flow.Text(")")))
	})
	t.Add(goquPath, "And Or", func(e *models.Env, c *interp.Call) *flow.Value {
		return builder.NewExpression(goquConditions(e, c.Arg(0), strings.ToUpper(c.Method)))
	})
	t.Add(goquPath, "On", func(e *models.Env, c *interp.Call) *flow.Value {
		return builder.NewExpression(builder.Spaced(flow.Text("ON"), goquConditions(e, c.Arg(0), "AND")))
	})
	for _, kind := range []string{"IdentifierExpression", "LiteralExpression", "SQLFunctionExpression"} {
		owner := goquExp + "." + kind
		t.Add(owner, "As", goquAlias)
		t.Add(owner, "Col Table", func(_ *models.Env, c *interp.Call) *flow.Value {
			return builder.NewExpression(flow.Joined(flow.Joined(builder.Operand(c.Arg(0)), flow.Text(".")), c.Arg(1)))
		})
		t.Add(owner, "All", func(_ *models.Env, c *interp.Call) *flow.Value {
			return builder.NewExpression(flow.Joined(builder.Operand(c.Arg(0)), flow.Text(".*")))
		})
		t.Add(owner, "Eq Is IsNull Neq IsNot IsNotNull Gt Gte Lt Lte In NotIn Like ILike NotLike NotILike Between", func(e *models.Env, c *interp.Call) *flow.Value {
			column, name, v := c.Arg(0), c.Method, e.Current(c.Arg(1))
			return builder.NewExpression(models.LazyText(func(r *flow.Renderer) string { return goquComparison(r, builder.PredicateText(r, column), name, v) }, column, v))
		})
	}
}
