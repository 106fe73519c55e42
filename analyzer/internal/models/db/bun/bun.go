// Package bun models bun and its predecessor, go-pg.
package bun

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
)

var bunRows = []models.Row{
	{Owner: entity.BunPath, Names: "In List Tuple NullZero", Model: models.Returns(0)},
	{Owner: entity.BunPath + "/dialect/pgdialect", Names: "Array", Model: models.Returns(0)},
	{Owner: entity.BunPath, Names: "SafeQuery", Model: builder.FragmentExpression},
	{Owner: entity.BunPath + ".DB", Names: "RegisterModel ResetModel", Model: entity.Migrates(entity.BunMapper), Role: models.Sink},
}

func addBun(t models.Table) {
	queries := []string{"SelectQuery", "InsertQuery", "UpdateQuery", "DeleteQuery", "RawQuery", "QueryBuilder"}
	for _, owner := range append([]string{"DB", "Tx", "Conn", "IDB", "baseQuery"}, queries...) {
		t.Add(entity.BunPath+"."+owner, "NewSelect NewInsert NewUpdate NewDelete", func(e *models.Env, c *interp.Call) *flow.Value {
			return builder.NewHolder(e, builder.WithVerb(builder.ChainOn(builder.BuilderConnection(e, c)), strings.ToUpper(strings.TrimPrefix(c.Method, "New"))))
		})
		t.Add(entity.BunPath+"."+owner, "NewRaw", func(e *models.Env, c *interp.Call) *flow.Value {
			return builder.NewHolder(e, builder.WithRaw(builder.ChainOn(builder.BuilderConnection(e, c)), c.Site, builder.Fragment(e, c.Arg(1), c.Arg(2))))
		})
		t.Add(entity.BunPath+"."+owner, "RunInTx", func(e *models.Env, c *interp.Call) *flow.Value {
			return e.Transact(c.Site, e.Connection(c), func(tx *flow.Value) *flow.Value { return e.Apply(c.Site, c.Last(), c.Arg(1), tx) })
		})
	}
	for _, kind := range queries {
		owner := entity.BunPath + "." + kind
		for names, step := range bunSteps() {
			t.Add(owner, names, bunMethod(step))
		}
		t.Add(owner, "QueryBuilder Unwrap", models.Returns(0))
		t.Add(owner, "Clone", bunClone)
		t.AddAs(models.Sink, owner, "Scan Exec Rows Count Exists ScanAndCount", bunRun)
	}
	t.AddRows("", bunRows)
	t.Add(entity.BunPath+".DB", "ScanRow ScanRows", func(e *models.Env, c *interp.Call) *flow.Value {
		return drivers.ScanRows(e, c.Arg(2), e.Read(flow.Address(c.Last(), flow.Position(0))), c.Method == "ScanRow")
	})
	t.AddAs(models.Sink, entity.BunPath+".CreateTableQuery", "Model", func(e *models.Env, c *interp.Call) *flow.Value {
		entity.Declare(e, entity.In(e, entity.BunMapper, c.Arg(1)))
		return c.Arg(0)
	})
}

func bunMethod(step builder.ChainStep) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		builder.Hold(e, c.Arg(0).Unboxed(), step(e, c, bunChain(e, c.Arg(0))))
		return c.Arg(0)
	}
}

func bunClone(e *models.Env, c *interp.Call) *flow.Value {
	return builder.NewHolder(e, bunChain(e, c.Arg(0)))
}

// bunCallback gives a query to a function of the program's, and returns the chain that comes back.
func bunCallback(e *models.Env, c *interp.Call, fn, query *flow.Value) *flow.Value {
	returned := e.ApplyOrUnknown(c.Site, fn, query)
	if strings.HasPrefix(c.Name, entity.GoPGPath) {
		returned = e.Member(returned, 0)
	}
	return bunChain(e, returned)
}

// bunChain returns what a query has been told. One that is fresh from the program's own interface
// to bun has been told nothing.
func bunChain(e *models.Env, query *flow.Value) *flow.Value {
	query = e.Resolve(query.Unboxed())
	chain := builder.HeldChain(e.State, query)
	if verb, fresh := strings.CutPrefix(query.Name, "New"); fresh && query.Kind == flow.Derived && chain.Kind == flow.Symbol && verb != "Raw" {
		return builder.WithVerb(builder.ChainOn(flow.Zero), strings.ToUpper(verb))
	}
	return chain
}

func bunSteps() map[string]builder.ChainStep {
	condition := func(s builder.Slot) builder.ChainStep {
		return func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, s, builder.Grouped(builder.Fragment(e, c.Arg(1), c.Arg(2))))
		}
	}
	return map[string]builder.ChainStep{
		"Distinct DistinctOn Offset For Comment WhereDeleted WhereAllWithDeleted ForceDelete Ignore Err UseIndex ForceIndex IgnoreIndex": builder.Unchanged,
		"UseIndexForJoin UseIndexForOrderBy UseIndexForGroupBy ForceIndexForJoin ForceIndexForOrderBy ForceIndexForGroupBy":              builder.Unchanged,
		"IgnoreIndexForJoin IgnoreIndexForOrderBy IgnoreIndexForGroupBy":                                                                 builder.Unchanged,

		"Where": condition(builder.WhereSlot), "WhereOr": condition(builder.OrSlot), "Having": condition(builder.HavingSlot), "WhereGroup": bunGroup,
		"Column": builder.Lists(builder.ColumnSlot), "ColumnExpr": builder.Adds(builder.ColumnSlot, ""), "ExcludeColumn": builder.Lists(builder.OmitSlot),
		"Table": builder.Lists(builder.UsingSlot), "TableExpr": builder.Adds(builder.UsingSlot, ""), "ModelTableExpr": builder.Adds(builder.TableSlot, ""),
		"Join": builder.Adds(builder.JoinSlot, ""), "JoinOn JoinOnOr": bunJoinOn, "Group": builder.Lists(builder.GroupSlot), "GroupExpr": builder.Adds(builder.GroupSlot, ""),
		"Order OrderBy": builder.Cosmetic(builder.OrderSlot), "OrderExpr": builder.OrdersBySQL, "Limit": builder.Cosmetic(builder.LimitSlot), "Returning": builder.Adds(builder.ReturningSlot, ""),
		"Set": builder.Adds(builder.SetSlot, ""), "On": builder.Adds(builder.ConflictSlot, "ON "), "OmitZero Bulk Replace": builder.RemembersName,
		"With WithRecursive": bunWith, "Apply ApplyQueryBuilder": bunApply,
		"Union UnionAll Intersect IntersectAll Except ExceptAll": bunCombine,
		"Model": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.WithModel(chain, builder.BeanOf(e, entity.BunMapper, c.Arg(1)))
		},
		"Conn": func(_ *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.ConnSlot, c.Arg(1).Unboxed())
		},
		"Value": bunAssigns(builder.OverrideSlot), "SetColumn": bunAssigns(builder.SetSlot),
		"Relation RelationWithOpts": bunRelation, "WherePK": bunWhereKey,
	}
}

func bunAssigns(s builder.Slot) builder.ChainStep {
	return func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
		return builder.Chained(chain, s, builder.Assign(c.Arg(1), builder.NewExpression(builder.Fragment(e, c.Arg(2), c.Arg(3)))))
	}
}

// bunRelation joins a relation. The function of one to a single row is given the query itself, so
// its conditions are the query's.
func bunRelation(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	chain = builder.WithRelation(e, chain, "LEFT", c.Arg(1), c.Arg(2))
	model := builder.ModelBean(e, chain)
	if strings.HasPrefix(c.Name, entity.GoPGPath) || !builder.JoinsOneRow(model.Entity, e.TextOr(c.Arg(1), "")) {
		return chain
	}
	functions := c.Arg(2)
	if !c.Variadic() {
		functions = flow.Zero
		if apply := e.FieldOf(c.Arg(2), "Apply"); builder.MaybeSet(e, apply) {
			functions = flow.NewList(apply)
		}
	}
	if !builder.MaybeSet(e, functions) {
		return chain
	}
	inner := builder.NewHolder(e, builder.WithModel(flow.Zero, model))
	builder.ApplyScopes(e, functions, inner, func(fn *flow.Value) *flow.Value { return bunCallback(e, c, fn, inner) })
	return builder.Chained(chain, builder.WhereSlot, builder.ChainConditions(builder.HeldChain(e.State, inner)))
}

// bunWhereKey is the step of WherePK. bun puts the key beside all other conditions, and go-pg among them.
func bunWhereKey(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	model, names := builder.ModelBean(e, chain), builder.ConstantNames(e, c.Arg(1))
	if strings.HasPrefix(c.Name, entity.GoPGPath) {
		return builder.WhereFields(e, chain, model, names)
	}
	return builder.Chained(chain, builder.KeySlot, builder.AllConditions(builder.WhereFields(e, flow.Zero, model, names)))
}

func bunGroup(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	inner := builder.NewHolder(e, builder.WithModel(flow.Zero, builder.ModelBean(e, chain)))
	separator, group := strings.ToUpper(e.TextOr(c.Arg(1), c.Method)), builder.ChainConditions(bunCallback(e, c, c.Last(), inner))
	if strings.Contains(separator, "NOT") {
		group = builder.Negated(group)
	}
	if strings.Contains(separator, "OR") {
		return builder.Chained(chain, builder.OrSlot, group)
	}
	return builder.Chained(chain, builder.WhereSlot, group)
}

func bunJoinOn(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	word := "ON "
	if previous := builder.Latest(e, chain, builder.JoinSlot); previous.Kind == flow.Concat {
		word = map[string]string{"JoinOn": "AND ", "JoinOnOr": "OR "}[c.Method]
	}
	return builder.Chained(chain, builder.JoinSlot, flow.Joined(flow.Text(word), builder.Grouped(builder.Fragment(e, c.Arg(1), c.Arg(2)))))
}

func bunWith(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	word, name, query := ", ", c.Arg(1), c.Arg(2)
	if builder.Latest(e, chain, builder.PrefixSlot) == flow.Zero {
		word = map[string]string{"With": "WITH ", "WithRecursive": "WITH RECURSIVE "}[c.Method]
	}
	return builder.Chained(chain, builder.PrefixSlot, models.LazyText(func(r *flow.Renderer) string {
		if text, _ := builder.DecideSQL(r, query); text != nil {
			return word + r.Text(name) + " AS " + builder.Wrapped(r.Text(text))
		}
		return word + r.Text(name) + " AS (SELECT " + r.Hole(query) + ")"
	}, name, query))
}

func bunCombine(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return builder.Chained(chain, builder.SuffixSlot, builder.Spaced(builder.Keywords(c.Method), builder.ChainText(bunChain(e, c.Arg(1)))))
}

func bunApply(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	holder, scopes := builder.NewHolder(e, chain), c.Last()
	if !c.Variadic() {
		scopes = flow.NewList(scopes)
	}
	builder.ApplyScopes(e, scopes, holder, func(scope *flow.Value) *flow.Value { return bunCallback(e, c, scope, holder) })
	return builder.HeldChain(e.State, holder)
}

// Register adds the family's models to the table.
func Register(t models.Table) {
	addBun(t)
	addGoPG(t)
}
