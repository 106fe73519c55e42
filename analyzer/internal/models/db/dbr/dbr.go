// Package dbr models the query builder dbr.
package dbr

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/entity"
)

const dbrPath = "github.com/gocraft/dbr"

var dbrRows = []models.Row{
	{Owner: dbrPath, Names: "And Or", Model: builder.CombinesConditions},
	{Owner: dbrPath, Names: "Expr", Model: builder.FragmentExpression},
}

// Register models dbr, whose statements change in place.
func Register(t models.Table) {
	for _, owner := range []string{"", ".Session", ".Tx", ".SessionRunner"} {
		t.Add(dbrPath+owner, "Select Update InsertInto DeleteFrom", func(e *models.Env, c *interp.Call) *flow.Value {
			return builder.NewHolder(e, builder.StartsStatement(e, c, builder.ChainOn(e.ReceiverConnection(c))))
		})
		t.Add(dbrPath+owner, "SelectBySql UpdateBySql InsertBySql DeleteBySql", func(e *models.Env, c *interp.Call) *flow.Value {
			return builder.NewHolder(e, builder.WithRaw(builder.ChainOn(e.ReceiverConnection(c)), c.Site, builder.Fragment(e, c.Arg(len(c.Args)-2), c.Last())))
		})
	}
	for _, kind := range []string{"SelectStmt", "UpdateStmt", "InsertStmt", "DeleteStmt"} {
		for names, step := range dbrSteps() {
			t.Add(dbrPath+"."+kind, names, builder.InPlace(step))
		}
		t.AddAs(models.Sink, dbrPath+"."+kind, "Exec ExecContext Rows RowsContext Load LoadContext LoadOne LoadOneContext", func(e *models.Env, c *interp.Call) *flow.Value {
			run := builder.RunChain(e, c.Site, builder.HeldChain(e.State, c.Arg(0)))
			if strings.HasPrefix(c.Method, "Load") {
				return models.WithError(c, drivers.ScanInto(e, run, c.Last(), strings.HasPrefix(c.Method, "LoadOne")), drivers.RowCount(run))
			}
			return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
		})
	}
	t.Add(dbrPath+".SelectStmt", "As", func(_ *models.Env, c *interp.Call) *flow.Value {
		return builder.NewExpression(builder.Aliased(c.Arg(0), c.Arg(1)))
	})
	t.Add(dbrPath, "Eq Neq Gt Gte Lt Lte Like NotLike", func(_ *models.Env, c *interp.Call) *flow.Value {
		return builder.NewExpression(builder.Compared(c.Arg(0), builder.Comparators[c.Method], c.Arg(1)))
	})
	t.AddRows("", dbrRows)
	t.Add(dbrPath, "ErrNotFound", func(e *models.Env, _ *interp.Call) *flow.Value { return e.NoRows })
}

func dbrSteps() map[string]builder.ChainStep {
	return map[string]builder.ChainStep{
		"Distinct OrderAsc OrderDesc OrderDir Offset Paginate Comment IndexHint Ignore IncrBy DecrBy": builder.Unchanged,

		"Where": builder.AddsCondition(builder.WhereSlot), "Having": builder.AddsCondition(builder.HavingSlot), "GroupBy": builder.Lists(builder.GroupSlot), "Suffix": builder.Adds(builder.SuffixSlot, ""),
		"OrderBy": builder.Cosmetic(builder.OrderSlot), "Limit": builder.Cosmetic(builder.LimitSlot), "Columns": builder.Lists(builder.ColumnSlot), "Returning": builder.Lists(builder.ReturningSlot),
		"Set Pair": builder.SetsColumn, "SetMap": builder.SetsColumns, "Values": builder.AddsRow,
		"From": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.TableSlot, builder.Predicate(e, c.Site, c.Arg(1), flow.Zero))
		},
		"Join LeftJoin RightJoin FullJoin": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			table, on := builder.Predicate(e, c.Site, c.Arg(1), flow.Zero), builder.Predicate(e, c.Site, c.Arg(2), flow.Zero)
			return builder.Chained(chain, builder.JoinSlot, builder.Spaced(builder.Keywords(c.Method), table, flow.Text("ON"), on))
		},
		"Record": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.SetSlot, builder.Written(e, builder.BeanOf(e, entity.DbrMapper, c.Arg(1)), nil, builder.Chooser(e, chain, func(*entity.MappedField, *flow.Value) bool { return false })))
		},
	}
}
