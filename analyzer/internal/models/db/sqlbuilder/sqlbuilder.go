// Package sqlbuilder models go-sqlbuilder.
package sqlbuilder

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
)

const (
	sqlBuilder = "github.com/huandu/go-sqlbuilder"
	// whereClauseField holds a builder's conditions, which several builders can share.
	whereClauseField = "WhereClause"
)

// Register models go-sqlbuilder, whose builders change in place and whose conditions are text.
func Register(t models.Table) {
	for _, owner := range []string{sqlBuilder, sqlBuilder + ".Flavor"} {
		t.Add(owner, "NewSelectBuilder NewInsertBuilder NewUpdateBuilder NewDeleteBuilder", func(e *models.Env, c *interp.Call) *flow.Value {
			return newSQLBuilder(e, builder.WithVerb(flow.Zero, strings.ToUpper(strings.TrimSuffix(strings.TrimPrefix(c.Method, "New"), "Builder"))), flow.Zero)
		})
	}
	t.Add(sqlBuilder, "Select Update DeleteFrom InsertInto InsertIgnoreInto ReplaceInto", func(e *models.Env, c *interp.Call) *flow.Value {
		return newSQLBuilder(e, builder.StartsStatement(e, c, flow.Zero), flow.Zero)
	})
	t.Add(sqlBuilder, "NewWhereClause", func(e *models.Env, _ *interp.Call) *flow.Value { return builder.NewHolder(e, flow.Zero) })
	t.Add(sqlBuilder, "CopyWhereClause", func(e *models.Env, c *interp.Call) *flow.Value {
		return builder.NewHolder(e, builder.HeldChain(e.State, c.Arg(0)))
	})
	t.Add(sqlBuilder+".WhereClause", "AddWhereExpr AddWhereClause", func(e *models.Env, c *interp.Call) *flow.Value { return narrowClause(e, c, c.Arg(0)) })
	for _, kind := range []string{"SelectBuilder", "InsertBuilder", "UpdateBuilder", "DeleteBuilder", "Builder"} {
		owner := sqlBuilder + "." + kind
		for names, step := range sqlBuilderSteps() {
			if kind != "InsertBuilder" || names != "Select" {
				t.Add(owner, names, builder.InPlace(step))
			}
		}
		t.Add(owner, "Where AddWhereClause", func(e *models.Env, c *interp.Call) *flow.Value {
			narrowClause(e, c, whereClause(e, c.Arg(0)))
			return c.Arg(0)
		})
		t.Add(owner, "Clone", func(e *models.Env, c *interp.Call) *flow.Value {
			return newSQLBuilder(e, builder.HeldChain(e.State, c.Arg(0)), builder.HeldChain(e.State, whereClause(e, c.Arg(0))))
		})
		// The text carries its values, so the list of arguments is left empty.
		t.Add(owner, "Build BuildWithFlavor String", func(e *models.Env, c *interp.Call) *flow.Value { return c.Yield(builtText(e, c.Arg(0)), flow.Zero) })
		t.Add(owner, "As", func(_ *models.Env, c *interp.Call) *flow.Value {
			return builder.Spaced(c.Arg(1), flow.Text("AS"), c.Arg(2))
		})
		t.Add(owner, "BuilderAs", func(e *models.Env, c *interp.Call) *flow.Value {
			return builder.Aliased(builder.NewExpression(builtText(e, c.Arg(1))), c.Arg(2))
		})
		t.Add(owner, "Var", sqlBuilderVar)
		t.Add(owner, "SetFlavor", models.UnknownResult)
	}
	t.Add(sqlBuilder+".InsertBuilder", "Select", func(e *models.Env, c *interp.Call) *flow.Value {
		source := newSQLBuilder(e, builder.StartsStatement(e, c, flow.Zero), flow.Zero)
		builder.Hold(e, c.Arg(0), builder.Chained(builder.HeldChain(e.State, c.Arg(0)), builder.SourceSlot, models.LazyText(func(r *flow.Renderer) string { return r.Text(builtText(e, source)) }, source)))
		return source
	})
	addSQLBuilderExpressions(t)
}

func newSQLBuilder(e *models.Env, chain, conditions *flow.Value) *flow.Value {
	holder := builder.NewHolder(e, chain)
	e.Write(flow.Address(holder, whereClauseField), builder.NewHolder(e, conditions))
	return holder
}

func whereClause(e *models.Env, holder *flow.Value) *flow.Value {
	return e.Read(flow.Address(holder, whereClauseField))
}

// narrowClause adds to a clause another, or a list of conditions, which get no parentheses.
func narrowClause(e *models.Env, c *interp.Call, clause *flow.Value) *flow.Value {
	added := builder.JoinedList(e, c.Last(), " AND ")
	if c.Method == "AddWhereClause" {
		added = builder.ChainConditions(builder.HeldChain(e.State, c.Last()))
	}
	return builder.Hold(e, clause, builder.Chained(builder.HeldChain(e.State, clause), builder.WhereSlot, added))
}

func builtText(e *models.Env, holder *flow.Value) *flow.Value {
	holder = e.Unboxed(holder)
	conditions := builder.HeldChain(e.State, whereClause(e, holder))
	return builder.ChainText(builder.Chained(builder.HeldChain(e.State, holder), builder.WhereSlot, builder.ChainConditions(conditions)))
}

func sqlBuilderSteps() map[string]builder.ChainStep {
	return map[string]builder.ChainStep{
		"Distinct Asc Desc Offset ForUpdate ForShare OrderByAsc OrderByDesc": builder.Unchanged,

		"Select": builder.StartsStatement, "Update DeleteFrom InsertInto InsertIgnoreInto ReplaceInto": builder.StartsStatement,
		"SelectMore Cols": builder.Lists(builder.ColumnSlot), "From": builder.Lists(builder.TableSlot), "GroupBy": builder.Lists(builder.GroupSlot), "SetMore": builder.Lists(builder.SetSlot),
		"Returning": builder.Lists(builder.ReturningSlot), "OrderBy": builder.Cosmetic(builder.OrderSlot), "Limit": builder.Cosmetic(builder.LimitSlot),
		"Set": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Lists(builder.SetSlot)(e, c, builder.Without(chain, builder.SetSlot))
		},
		"Having": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.HavingSlot, builder.JoinedList(e, c.Arg(1), " AND "))
		},
		"Join JoinWithOption": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			kind, on := flow.Zero, builder.JoinedList(e, c.Last(), " AND ")
			if c.Method == "JoinWithOption" {
				kind = c.Arg(1)
			}
			condition := models.LazyText(func(r *flow.Renderer) string { return builder.Headed("ON", r.Text(on)) }, on)
			return builder.Chained(chain, builder.JoinSlot, builder.Spaced(kind, flow.Text("JOIN"), c.Arg(len(c.Args)-2), condition))
		},
		"Values": builder.AddsRow,
		"SQL": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			if builder.Latest(e, chain, builder.TableSlot) == flow.Zero {
				return builder.Chained(chain, builder.PrefixSlot, c.Arg(1))
			}
			return builder.Chained(chain, builder.SuffixSlot, c.Arg(1))
		},
		"With": func(_ *models.Env, _ *interp.Call, _ *flow.Value) *flow.Value { return flow.Unknown() },
	}
}

func addSQLBuilderExpressions(t models.Table) {
	const cond, update = sqlBuilder + ".Cond", sqlBuilder + ".UpdateBuilder"
	for names, operator := range map[string]string{
		"Equal E EQ": "=", "NotEqual NE NEQ": "<>", "GreaterThan G GT": ">", "GreaterEqualThan GE GTE": ">=", "LessThan L LT": "<",
		"LessEqualThan LE LTE": "<=", "Like ILike": "LIKE", "NotLike NotILike": "NOT LIKE", "Between": ">=", "NotBetween IsDistinctFrom": "<>",
		"IsNotDistinctFrom": "=", "IsNull": "=", "IsNotNull": "<>", "In": "IN", "NotIn": "NOT IN",
	} {
		t.Add(cond, names, func(e *models.Env, c *interp.Call) *flow.Value {
			return builder.Compared(c.Arg(1), operator, sqlBuilderOperand(e, c, 2))
		})
	}
	t.Add(cond, "And Or", func(e *models.Env, c *interp.Call) *flow.Value {
		all := builder.JoinedList(e, c.Arg(1), " "+strings.ToUpper(c.Method)+" ")
		return models.LazyText(func(r *flow.Renderer) string { return builder.Wrapped(r.Text(all)) }, all)
	})
	t.Add(cond, "Not", func(_ *models.Env, c *interp.Call) *flow.Value { return builder.Spaced(flow.Text("NOT"), c.Arg(1)) })
	t.Add(cond, "Exists NotExists", func(e *models.Env, c *interp.Call) *flow.Value {
		return builder.Spaced(builder.Keywords(c.Method), flow.Text("("), builtText(e, c.Arg(1)), flow.Text(")"))
	})
	t.Add(cond, "Var", sqlBuilderVar)
	t.Add(update, "Assign", func(e *models.Env, c *interp.Call) *flow.Value {
		return builder.Spaced(c.Arg(1), flow.Text("="), builder.Operand(sqlBuilderOperand(e, c, 2)))
	})
	t.Add(update, "Incr Decr Add Sub Mul Div", func(_ *models.Env, c *interp.Call) *flow.Value {
		return builder.Spaced(c.Arg(1), flow.Text("="), c.Arg(1), flow.Text("+"), builder.Operand(c.Arg(2)))
	})
	t.Add(sqlBuilder, "Raw", func(_ *models.Env, c *interp.Call) *flow.Value { return builder.NewExpression(c.Arg(0)) })
	t.Add(sqlBuilder, "List Flatten Escape EscapeAll", func(_ *models.Env, c *interp.Call) *flow.Value { return c.Arg(0).Unboxed() })
	t.Add(sqlBuilder+".Flavor", "Quote", models.Returns(1))
}

func sqlBuilderVar(e *models.Env, c *interp.Call) *flow.Value {
	return builder.Operand(sqlBuilderOperand(e, c, 1))
}

// sqlBuilderOperand returns an argument, which is a subquery if it is a builder or lists just one.
func sqlBuilderOperand(e *models.Env, c *interp.Call, i int) *flow.Value {
	v := e.Resolve(c.Arg(i))
	inner := v
	if c.Variadic() {
		v = e.Current(v)
		if elements := e.AllElements(v); len(elements) == 1 {
			inner = elements[0]
		}
	}
	if inner.Kind == flow.Boxed && strings.HasPrefix(inner.Type.Base().Name, sqlBuilder) {
		return builder.NewExpression(builtText(e, inner))
	}
	return v
}
