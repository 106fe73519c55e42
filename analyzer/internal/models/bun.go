package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

const bun = "github.com/uptrace/bun"

func addBun(t table) {
	queries := []string{"SelectQuery", "InsertQuery", "UpdateQuery", "DeleteQuery", "RawQuery", "QueryBuilder"}
	for _, owner := range append([]string{"DB", "Tx", "Conn", "IDB", "baseQuery"}, queries...) {
		t.add(bun+"."+owner, "NewSelect NewInsert NewUpdate NewDelete", func(e *Env, c *interp.Call) *flow.Value {
			return e.newHolder(withVerb(chainOn(e.builderConnection(c)), strings.ToUpper(strings.TrimPrefix(c.Method, "New"))))
		})
		t.add(bun+"."+owner, "NewRaw", func(e *Env, c *interp.Call) *flow.Value {
			return e.newHolder(withRaw(chainOn(e.builderConnection(c)), c.Site, e.fragment(c.Arg(1), c.Arg(2))))
		})
		t.add(bun+"."+owner, "RunInTx", func(e *Env, c *interp.Call) *flow.Value {
			return e.transact(c.Site, e.connection(c), func(tx *flow.Value) *flow.Value { return e.Apply(c.Site, c.Last(), c.Arg(1), tx) })
		})
	}
	for _, kind := range queries {
		owner := bun + "." + kind
		for names, step := range bunSteps() {
			t.add(owner, names, bunMethod(step))
		}
		t.add(owner, "QueryBuilder Unwrap", returns(0))
		t.add(owner, "Clone", bunClone)
		t.addAs(Sink, owner, "Scan Exec Rows Count Exists ScanAndCount", bunRun)
	}
	t.add(bun, "In List Tuple NullZero", returns(0))
	t.add(bun+"/dialect/pgdialect", "Array", returns(0))
	t.add(bun, "SafeQuery", fragmentExpression)
	t.add(bun+".DB", "ScanRow ScanRows", func(e *Env, c *interp.Call) *flow.Value {
		return e.scanRows(c.Arg(2), e.Read(flow.Address(c.Last(), flow.Position(0))), c.Method == "ScanRow")
	})
	t.addAs(Sink, bun+".DB", "RegisterModel ResetModel", migrates(bunMapper))
	t.addAs(Sink, bun+".CreateTableQuery", "Model", func(e *Env, c *interp.Call) *flow.Value {
		e.declare(e.entityIn(bunMapper, c.Arg(1)))
		return c.Arg(0)
	})
}

func bunMethod(step chainStep) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		e.hold(c.Arg(0).Unboxed(), step(e, c, e.bunChain(c.Arg(0))))
		return c.Arg(0)
	}
}

func bunClone(e *Env, c *interp.Call) *flow.Value { return e.newHolder(e.bunChain(c.Arg(0))) }

// bunCallback gives a query to a function of the program's, and returns the chain that comes back.
func (e *Env) bunCallback(c *interp.Call, fn, query *flow.Value) *flow.Value {
	returned := e.applied(c.Site, fn, query)
	if strings.HasPrefix(c.Name, goPG) {
		returned = e.Member(returned, 0)
	}
	return e.bunChain(returned)
}

// isBunSQL reports whether an argument is a name or SQL that bun writes into the text.
func isBunSQL(v *flow.Value) bool {
	return v.Kind == flow.Boxed && slices.Contains([]string{bun + "/schema.Ident", bun + "/schema.Safe", bun + "/schema.Name", goPG + "/types.Ident", goPG + "/types.Safe"}, v.Type.Name)
}

// bunChain returns what a query has been told. One that is fresh from the program's own interface
// to bun has been told nothing.
func (e *Env) bunChain(query *flow.Value) *flow.Value {
	query = e.Resolve(query.Unboxed())
	chain := heldChain(e.State, query)
	if verb, fresh := strings.CutPrefix(query.Name, "New"); fresh && query.Kind == flow.Derived && chain.Kind == flow.Symbol && verb != "Raw" {
		return withVerb(chainOn(flow.Zero), strings.ToUpper(verb))
	}
	return chain
}

func bunSteps() map[string]chainStep {
	condition := func(s slot) chainStep {
		return func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, s, grouped(e.fragment(c.Arg(1), c.Arg(2))))
		}
	}
	return map[string]chainStep{
		"Distinct DistinctOn Offset For Comment WhereDeleted WhereAllWithDeleted ForceDelete Ignore Err UseIndex ForceIndex IgnoreIndex": unchanged,

		"Where": condition(whereSlot), "WhereOr": condition(orSlot), "Having": condition(havingSlot), "WhereGroup": bunGroup,
		"Column": lists(columnSlot), "ColumnExpr": adds(columnSlot, ""), "ExcludeColumn": lists(omitSlot),
		"Table": lists(usingSlot), "TableExpr": adds(usingSlot, ""), "ModelTableExpr": adds(tableSlot, ""),
		"Join": adds(joinSlot, ""), "JoinOn JoinOnOr": bunJoinOn, "Group": lists(groupSlot), "GroupExpr": adds(groupSlot, ""),
		"Order OrderExpr OrderBy": cosmetic(orderSlot), "Limit": cosmetic(limitSlot), "Returning": adds(returningSlot, ""),
		"Set": adds(setSlot, ""), "On": adds(conflictSlot, "ON "), "OmitZero Bulk Replace": remembersName,
		"With WithRecursive": bunWith, "Apply ApplyQueryBuilder": bunApply,
		"Union UnionAll Intersect IntersectAll Except ExceptAll": bunCombine,
		"Model": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return withModel(chain, e.beanOf(bunMapper, c.Arg(1)))
		},
		"Conn": func(_ *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, connSlot, c.Arg(1).Unboxed())
		},
		"Relation": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return e.withRelation(chain, "LEFT", c.Arg(1), c.Arg(2))
		},
		"Value SetColumn": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, setSlot, assign(c.Arg(1), newExpression(e.fragment(c.Arg(2), c.Arg(3)))))
		},
		"WherePK": bunWhereKey,
	}
}

func bunWhereKey(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return e.whereFields(chain, e.modelBean(chain), e.names(c.Arg(1)))
}

func bunGroup(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	inner := e.newHolder(withModel(flow.Zero, e.modelBean(chain)))
	separator, group := strings.ToUpper(e.constantText(c.Arg(1), c.Method)), chainConditions(e.bunCallback(c, c.Last(), inner))
	if strings.Contains(separator, "NOT") {
		group = negated(group)
	}
	if strings.Contains(separator, "OR") {
		return chained(chain, orSlot, group)
	}
	return chained(chain, whereSlot, group)
}

func bunJoinOn(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	word := "ON "
	if previous := e.latest(chain, joinSlot); previous.Kind == flow.Concat {
		word = map[string]string{"JoinOn": "AND ", "JoinOnOr": "OR "}[c.Method]
	}
	return chained(chain, joinSlot, flow.Joined(flow.Text(word), grouped(e.fragment(c.Arg(1), c.Arg(2)))))
}

func bunWith(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	word, name, query := ", ", c.Arg(1), c.Arg(2)
	if e.latest(chain, prefixSlot) == flow.Zero {
		word = map[string]string{"With": "WITH ", "WithRecursive": "WITH RECURSIVE "}[c.Method]
	}
	return chained(chain, prefixSlot, lazyText(func(r *flow.Renderer) string {
		if text, _ := decideSQL(r, query); text != nil {
			return word + r.Text(name) + " AS " + wrapped(r.Text(text))
		}
		return word + r.Text(name) + " AS (SELECT " + r.Hole(query) + ")"
	}, name, query))
}

func bunCombine(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return chained(chain, suffixSlot, spaced(keywords(c.Method), chainText(e.bunChain(c.Arg(1)))))
}

func bunApply(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	holder, scopes := e.newHolder(chain), c.Last()
	if !c.Variadic() {
		scopes = flow.NewList(scopes)
	}
	e.applyScopes(scopes, holder, func(scope *flow.Value) *flow.Value { return e.bunCallback(c, scope, holder) })
	return heldChain(e.State, holder)
}

// bunComplete adds what bun takes from the model when the query runs.
func (e *Env) bunComplete(chain *flow.Value) *flow.Value {
	model, verb := e.modelBean(chain), e.latest(chain, verbSlot).Name
	if hook := map[string]string{"SELECT": "BeforeSelect", "UPDATE": "BeforeUpdate", "DELETE": "BeforeDelete"}[verb]; model.entity != nil {
		if _, hooked := model.decl.Method(hook); hooked {
			// The hook is given the query, and may add any condition.
			chain = chained(chain, whereSlot, flow.Unknown())
		}
	}
	switch {
	case verb == "INSERT" && e.hasOption(chain, "Replace"):
		return withVerb(e.insertion(chain, model), "REPLACE")
	case verb == "INSERT":
		return e.insertion(chain, model)
	case verb == "UPDATE" && e.latest(chain, setSlot) == flow.Zero:
		omitZero := e.hasOption(chain, "OmitZero")
		chain = chained(chain, setSlot, e.written(model, nil, e.chooser(chain, func(f *mappedField, v *flow.Value) bool {
			return !f.primary && !f.noUpdate && (!omitZero || e.maybeSet(v))
		})))
	}
	if e.hasOption(chain, "Bulk") {
		chain = e.whereKey(chain, model)
	}
	return chained(chain, guardSlot, flow.Text("refused"))
}

func bunRun(e *Env, c *interp.Call) *flow.Value {
	chain := e.bunComplete(e.bunChain(c.Arg(0)))
	if c.Method == "Count" {
		chain = counting(chain)
	}
	run := e.runMapped(c.Site, chain)
	switch c.Method {
	case "Count":
		return withError(c, failure(run), countRead(run))
	case "Exists":
		return withError(c, failure(run), run.Matched())
	case "Scan":
		return e.bunScan(c, run, chain)
	case "ScanAndCount":
		return withError(c, e.bunScan(c, run, chain), rowCount(run))
	}
	if c.Method == "Rows" {
		return withError(c, failure(run), newResult(run))
	}
	return e.bunOutcome(c, run, chain)
}

// bunOutcome returns the result of a write, once the model has what the database gave back.
func (e *Env) bunOutcome(c *interp.Call, run *statement.Execution, chain *flow.Value) *flow.Value {
	if e.latest(chain, returningSlot) != flow.Zero {
		e.bunScan(c, run, chain)
	} else if e.latest(chain, verbSlot).Name == "INSERT" {
		e.generateKey(e.modelBean(chain))
	}
	return withError(c, failure(run), newResult(run))
}

func (e *Env) bunScan(c *interp.Call, run *statement.Execution, chain *flow.Value) *flow.Value {
	switch destinations := e.elements(c.Last()); len(destinations) {
	case 0:
		return e.fetch(run, e.modelBean(chain).value)
	case 1:
		return e.fetch(run, destinations[0])
	}
	return e.scanEach(run, c.Last())
}
