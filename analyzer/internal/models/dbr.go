package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

const dbr = "github.com/gocraft/dbr"

// addDBR models dbr, whose statements change in place.
func addDBR(t table) {
	for _, owner := range []string{"", ".Session", ".Tx", ".SessionRunner"} {
		t.add(dbr+owner, "Select Update InsertInto DeleteFrom", func(e *Env, c *interp.Call) *flow.Value {
			return e.newHolder(startsStatement(e, c, chainOn(e.receiverConnection(c))))
		})
		t.add(dbr+owner, "SelectBySql UpdateBySql InsertBySql DeleteBySql", func(e *Env, c *interp.Call) *flow.Value {
			return e.newHolder(withRaw(chainOn(e.receiverConnection(c)), c.Site, e.fragment(c.Arg(len(c.Args)-2), c.Last())))
		})
	}
	for _, kind := range []string{"SelectStmt", "UpdateStmt", "InsertStmt", "DeleteStmt"} {
		for names, step := range dbrSteps() {
			t.add(dbr+"."+kind, names, inPlace(step))
		}
		t.addAs(Sink, dbr+"."+kind, "Exec ExecContext Rows RowsContext Load LoadContext LoadOne LoadOneContext", func(e *Env, c *interp.Call) *flow.Value {
			run := e.runChain(c.Site, heldChain(e.State, c.Arg(0)))
			if strings.HasPrefix(c.Method, "Load") {
				return withError(c, e.scanInto(run, c.Last(), strings.HasPrefix(c.Method, "LoadOne")), rowCount(run))
			}
			return withError(c, failure(run), newResult(run))
		})
	}
	t.add(dbr+".SelectStmt", "As", func(_ *Env, c *interp.Call) *flow.Value { return newExpression(aliased(c.Arg(0), c.Arg(1))) })
	t.add(dbr, "Eq Neq Gt Gte Lt Lte Like NotLike", func(_ *Env, c *interp.Call) *flow.Value {
		return newExpression(compared(c.Arg(0), comparators[c.Method], c.Arg(1)))
	})
	t.add(dbr, "And Or", combinesConditions)
	t.add(dbr, "Expr", fragmentExpression)
	t.add(dbr, "ErrNotFound", func(e *Env, _ *interp.Call) *flow.Value { return e.noRows })
}

func dbrSteps() map[string]chainStep {
	return map[string]chainStep{
		"Distinct OrderAsc OrderDesc OrderDir Offset Paginate Comment IndexHint Ignore IncrBy DecrBy": unchanged,

		"Where": addsCondition(whereSlot), "Having": addsCondition(havingSlot), "GroupBy": lists(groupSlot), "Suffix": adds(suffixSlot, ""),
		"OrderBy": cosmetic(orderSlot), "Limit": cosmetic(limitSlot), "Columns": lists(columnSlot), "Returning": lists(returningSlot),
		"Set Pair": setsColumn, "SetMap": setsColumns, "Values": addsRow,
		"From": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, tableSlot, e.predicate(c.Site, c.Arg(1), flow.Zero))
		},
		"Join LeftJoin RightJoin FullJoin": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			table, on := e.predicate(c.Site, c.Arg(1), flow.Zero), e.predicate(c.Site, c.Arg(2), flow.Zero)
			return chained(chain, joinSlot, spaced(keywords(c.Method), table, flow.Text("ON"), on))
		},
		"Record": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, setSlot, e.written(e.beanOf(dbrMapper, c.Arg(1)), nil, e.chooser(chain, func(*mappedField, *flow.Value) bool { return false })))
		},
	}
}
