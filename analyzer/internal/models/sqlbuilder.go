package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

const (
	sqlBuilder = "github.com/huandu/go-sqlbuilder"
	// whereClauseField holds a builder's conditions, which several builders can share.
	whereClauseField = "WhereClause"
)

// addSQLBuilder models go-sqlbuilder, whose builders change in place and whose conditions are text.
func addSQLBuilder(t table) {
	for _, owner := range []string{sqlBuilder, sqlBuilder + ".Flavor"} {
		t.add(owner, "NewSelectBuilder NewInsertBuilder NewUpdateBuilder NewDeleteBuilder", func(e *Env, c *interp.Call) *flow.Value {
			return e.newSQLBuilder(withVerb(flow.Zero, strings.ToUpper(strings.TrimSuffix(strings.TrimPrefix(c.Method, "New"), "Builder"))), flow.Zero)
		})
	}
	t.add(sqlBuilder, "Select Update DeleteFrom InsertInto InsertIgnoreInto ReplaceInto", func(e *Env, c *interp.Call) *flow.Value {
		return e.newSQLBuilder(startsStatement(e, c, flow.Zero), flow.Zero)
	})
	t.add(sqlBuilder, "NewWhereClause", func(e *Env, _ *interp.Call) *flow.Value { return e.newHolder(flow.Zero) })
	t.add(sqlBuilder, "CopyWhereClause", func(e *Env, c *interp.Call) *flow.Value { return e.newHolder(heldChain(e.State, c.Arg(0))) })
	t.add(sqlBuilder+".WhereClause", "AddWhereExpr AddWhereClause", func(e *Env, c *interp.Call) *flow.Value { return e.narrowClause(c, c.Arg(0)) })
	for _, kind := range []string{"SelectBuilder", "InsertBuilder", "UpdateBuilder", "DeleteBuilder", "Builder"} {
		owner := sqlBuilder + "." + kind
		for names, step := range sqlBuilderSteps() {
			if kind != "InsertBuilder" || names != "Select" {
				t.add(owner, names, inPlace(step))
			}
		}
		t.add(owner, "Where AddWhereClause", func(e *Env, c *interp.Call) *flow.Value {
			e.narrowClause(c, e.whereClause(c.Arg(0)))
			return c.Arg(0)
		})
		t.add(owner, "Clone", func(e *Env, c *interp.Call) *flow.Value {
			return e.newSQLBuilder(heldChain(e.State, c.Arg(0)), heldChain(e.State, e.whereClause(c.Arg(0))))
		})
		// The text carries its values, so the list of arguments is left empty.
		t.add(owner, "Build BuildWithFlavor String", func(e *Env, c *interp.Call) *flow.Value { return c.Yield(e.builtText(c.Arg(0)), flow.Zero) })
		t.add(owner, "As", func(_ *Env, c *interp.Call) *flow.Value { return spaced(c.Arg(1), flow.Text("AS"), c.Arg(2)) })
		t.add(owner, "BuilderAs", func(e *Env, c *interp.Call) *flow.Value {
			return aliased(newExpression(e.builtText(c.Arg(1))), c.Arg(2))
		})
		t.add(owner, "Var", sqlBuilderVar)
		t.add(owner, "SetFlavor", unknownResult)
	}
	t.add(sqlBuilder+".InsertBuilder", "Select", func(e *Env, c *interp.Call) *flow.Value {
		source := e.newSQLBuilder(startsStatement(e, c, flow.Zero), flow.Zero)
		e.hold(c.Arg(0), chained(heldChain(e.State, c.Arg(0)), sourceSlot, lazyText(func(r *flow.Renderer) string { return r.Text(e.builtText(source)) }, source)))
		return source
	})
	addSQLBuilderExpressions(t)
}

func (e *Env) newSQLBuilder(chain, conditions *flow.Value) *flow.Value {
	builder := e.newHolder(chain)
	e.Write(flow.Address(builder, whereClauseField), e.newHolder(conditions))
	return builder
}

func (e *Env) whereClause(builder *flow.Value) *flow.Value {
	return e.Read(flow.Address(builder, whereClauseField))
}

// narrowClause adds to a clause another, or a list of conditions, which get no parentheses.
func (e *Env) narrowClause(c *interp.Call, clause *flow.Value) *flow.Value {
	added := e.joinedList(c.Last(), " AND ")
	if c.Method == "AddWhereClause" {
		added = chainConditions(heldChain(e.State, c.Last()))
	}
	return e.hold(clause, chained(heldChain(e.State, clause), whereSlot, added))
}

func (e *Env) builtText(builder *flow.Value) *flow.Value {
	builder = e.unboxed(builder)
	conditions := heldChain(e.State, e.whereClause(builder))
	return chainText(chained(heldChain(e.State, builder), whereSlot, chainConditions(conditions)))
}

func sqlBuilderSteps() map[string]chainStep {
	return map[string]chainStep{
		"Distinct Asc Desc Offset ForUpdate ForShare OrderByAsc OrderByDesc": unchanged,

		"Select": startsStatement, "Update DeleteFrom InsertInto InsertIgnoreInto ReplaceInto": startsStatement,
		"SelectMore Cols": lists(columnSlot), "From": lists(tableSlot), "GroupBy": lists(groupSlot), "SetMore": lists(setSlot),
		"Returning": lists(returningSlot), "OrderBy": cosmetic(orderSlot), "Limit": cosmetic(limitSlot),
		"Set": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return lists(setSlot)(e, c, without(chain, setSlot))
		},
		"Having": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, havingSlot, e.joinedList(c.Arg(1), " AND "))
		},
		"Join JoinWithOption": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			kind, on := flow.Zero, e.joinedList(c.Last(), " AND ")
			if c.Method == "JoinWithOption" {
				kind = c.Arg(1)
			}
			condition := lazyText(func(r *flow.Renderer) string { return headed("ON", r.Text(on)) }, on)
			return chained(chain, joinSlot, spaced(kind, flow.Text("JOIN"), c.Arg(len(c.Args)-2), condition))
		},
		"Values": addsRow,
		"SQL": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			if e.latest(chain, tableSlot) == flow.Zero {
				return chained(chain, prefixSlot, c.Arg(1))
			}
			return chained(chain, suffixSlot, c.Arg(1))
		},
		"With": func(_ *Env, _ *interp.Call, _ *flow.Value) *flow.Value { return flow.Unknown() },
	}
}

func addSQLBuilderExpressions(t table) {
	const cond, update = sqlBuilder + ".Cond", sqlBuilder + ".UpdateBuilder"
	for names, operator := range map[string]string{
		"Equal E EQ": "=", "NotEqual NE NEQ": "<>", "GreaterThan G GT": ">", "GreaterEqualThan GE GTE": ">=", "LessThan L LT": "<",
		"LessEqualThan LE LTE": "<=", "Like ILike": "LIKE", "NotLike NotILike": "NOT LIKE", "Between": ">=", "NotBetween IsDistinctFrom": "<>",
		"IsNotDistinctFrom": "=", "IsNull": "=", "IsNotNull": "<>", "In": "IN", "NotIn": "NOT IN",
	} {
		t.add(cond, names, func(e *Env, c *interp.Call) *flow.Value {
			return compared(c.Arg(1), operator, e.sqlBuilderOperand(c, 2))
		})
	}
	t.add(cond, "And Or", func(e *Env, c *interp.Call) *flow.Value {
		all := e.joinedList(c.Arg(1), " "+strings.ToUpper(c.Method)+" ")
		return lazyText(func(r *flow.Renderer) string { return wrapped(r.Text(all)) }, all)
	})
	t.add(cond, "Not", func(_ *Env, c *interp.Call) *flow.Value { return spaced(flow.Text("NOT"), c.Arg(1)) })
	t.add(cond, "Exists NotExists", func(e *Env, c *interp.Call) *flow.Value {
		return spaced(keywords(c.Method), flow.Text("("), e.builtText(c.Arg(1)), flow.Text(")"))
	})
	t.add(cond, "Var", sqlBuilderVar)
	t.add(update, "Assign", func(e *Env, c *interp.Call) *flow.Value {
		return spaced(c.Arg(1), flow.Text("="), operand(e.sqlBuilderOperand(c, 2)))
	})
	t.add(update, "Incr Decr Add Sub Mul Div", func(_ *Env, c *interp.Call) *flow.Value {
		return spaced(c.Arg(1), flow.Text("="), c.Arg(1), flow.Text("+"), operand(c.Arg(2)))
	})
	t.add(sqlBuilder, "Raw", func(_ *Env, c *interp.Call) *flow.Value { return newExpression(c.Arg(0)) })
	t.add(sqlBuilder, "List Flatten Escape EscapeAll", func(_ *Env, c *interp.Call) *flow.Value { return c.Arg(0).Unboxed() })
	t.add(sqlBuilder+".Flavor", "Quote", returns(1))
}

func sqlBuilderVar(e *Env, c *interp.Call) *flow.Value { return operand(e.sqlBuilderOperand(c, 1)) }

// sqlBuilderOperand returns an argument, which is a subquery if it is a builder or lists just one.
func (e *Env) sqlBuilderOperand(c *interp.Call, i int) *flow.Value {
	v := e.Resolve(c.Arg(i))
	inner := v
	if c.Variadic() {
		v = e.Current(v)
		if elements := e.elements(v); len(elements) == 1 {
			inner = elements[0]
		}
	}
	if inner.Kind == flow.Boxed && strings.HasPrefix(inner.Type.Base().Name, sqlBuilder) {
		return newExpression(e.builtText(inner))
	}
	return v
}
