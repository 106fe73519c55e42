// Package squirrel models the query builder squirrel.
package squirrel

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/builder"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/db/drivers"
)

const squirrelPath = "github.com/Masterminds/squirrel"

var squirrelRows = []models.Row{
	{Owner: squirrelPath, Names: "Expr", Model: builder.FragmentExpression},
	{Owner: squirrelPath + ".CaseBuilder", Names: "When Else", Model: models.Returns(0)},
}

// Register adds the family's models to the table.
func Register(t models.Table) {
	const verbs = "Select Insert Replace Update Delete"
	t.Add(squirrelPath, "StatementBuilder", func(*models.Env, *interp.Call) *flow.Value { return builder.ChainOn(flow.Zero) })
	t.Add(squirrelPath, verbs, func(e *models.Env, c *interp.Call) *flow.Value { return builder.StartsStatement(e, c, flow.Zero) })
	for _, kind := range []string{"StatementBuilderType", "SelectBuilder", "InsertBuilder", "UpdateBuilder", "DeleteBuilder"} {
		owner := squirrelPath + "." + kind
		for names, step := range squirrelSteps() {
			t.Add(owner, names, func(e *models.Env, c *interp.Call) *flow.Value { return step(e, c, squirrelChain(e, c)) })
		}
		t.AddAs(models.Sink, owner, "Exec ExecContext Query QueryContext QueryRow QueryRowContext Scan ScanContext", squirrelRun)
	}
	t.Add(squirrelPath+".StatementBuilderType", verbs, func(e *models.Env, c *interp.Call) *flow.Value {
		return builder.StartsStatement(e, c, squirrelChain(e, c))
	})
	for kind := range strings.FieldsSeq("SelectBuilder InsertBuilder UpdateBuilder DeleteBuilder Sqlizer expr And Or Eq NotEq Like NotLike ILike NotILike Lt LtOrEq Gt GtOrEq") {
		// The text carries its values, so the list of arguments is left empty.
		t.Add(squirrelPath+"."+kind, "ToSql MustSql", func(e *models.Env, c *interp.Call) *flow.Value {
			return models.WithoutError(c, builder.Predicate(e, c.Site, models.AsArgument(c, 0), flow.Zero), flow.Zero)
		})
	}
	t.AddAs(models.Sink, squirrelPath, "ExecWith ExecContextWith QueryWith QueryContextWith QueryRowWith QueryRowContextWith", func(e *models.Env, c *interp.Call) *flow.Value {
		run := builder.RunChain(e, c.Site, builder.Chained(c.Last(), builder.ConnSlot, e.Connection(c)))
		return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
	})
	t.AddRows("", squirrelRows)
	t.Add(squirrelPath, "Alias", func(_ *models.Env, c *interp.Call) *flow.Value {
		return builder.NewExpression(builder.Aliased(c.Arg(0), c.Arg(1)))
	})
	t.Add(squirrelPath, "ConcatExpr", func(e *models.Env, c *interp.Call) *flow.Value {
		return builder.NewExpression(models.LazyText(func(r *flow.Renderer) string {
			return strings.Join(models.EachText(r, c.Arg(0), builder.PredicateText), "")
		}, c.Arg(0)))
	})
	t.Add(squirrelPath, "Placeholders", func(*models.Env, *interp.Call) *flow.Value { return flow.Text("?") })
	for _, format := range []string{"PlaceholderFormat", "dollarFormat", "questionFormat"} {
		t.Add(squirrelPath+"."+format, "ReplacePlaceholders", func(_ *models.Env, c *interp.Call) *flow.Value { return models.WithoutError(c, c.Arg(1)) })
	}
	// A CASE only computes a value, so it stands as one that is not known.
	t.Add(squirrelPath, "Case", func(*models.Env, *interp.Call) *flow.Value { return builder.NewExpression(flow.Unknown()) })
}

func squirrelSteps() map[string]builder.ChainStep {
	condition := func(s builder.Slot) builder.ChainStep {
		return func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, s, builder.Predicate(e, c.Site, models.AsArgument(c, 1), c.Arg(2)))
		}
	}
	from := func(c *interp.Call) builder.Slot {
		if c.Recv.Is(squirrelPath + ".UpdateBuilder") {
			return builder.UsingSlot
		}
		return builder.TableSlot
	}
	return map[string]builder.ChainStep{
		"PlaceholderFormat Distinct Offset RemoveLimit RemoveOffset OrderByClause": builder.Unchanged,

		"Where": condition(builder.WhereSlot), "Having": condition(builder.HavingSlot), "Column": condition(builder.ColumnSlot),
		"Prefix PrefixExpr": condition(builder.PrefixSlot), "Suffix SuffixExpr": condition(builder.SuffixSlot),
		"JoinClause": condition(builder.JoinSlot), "Join": builder.Adds(builder.JoinSlot, "JOIN "), "InnerJoin": builder.Adds(builder.JoinSlot, "INNER JOIN "),
		"LeftJoin": builder.Adds(builder.JoinSlot, "LEFT JOIN "), "RightJoin": builder.Adds(builder.JoinSlot, "RIGHT JOIN "), "CrossJoin": builder.Adds(builder.JoinSlot, "CROSS JOIN "),
		"Columns": builder.Lists(builder.ColumnSlot), "GroupBy": builder.Lists(builder.GroupSlot), "OrderBy": builder.OrdersBySQL, "Limit": builder.Cosmetic(builder.LimitSlot),
		"Options": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			if slices.ContainsFunc(builder.ConstantNames(e, c.Arg(1)), func(word string) bool { return strings.EqualFold(word, "REPLACE") }) {
				return builder.WithVerb(chain, "REPLACE")
			}
			return chain
		},
		"RemoveColumns": func(_ *models.Env, _ *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Without(chain, builder.ColumnSlot)
		},
		"From Into Table": func(_ *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, from(c), c.Arg(1))
		},
		"FromSelect": func(_ *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, from(c), builder.Aliased(c.Arg(1), c.Arg(2)))
		},
		"Select": func(_ *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.SourceSlot, builder.ChainText(c.Arg(1)))
		},
		"Set": builder.SetsColumn, "SetMap": builder.SetsColumns, "Values": builder.AddsRow,
		"RunWith": func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return builder.Chained(chain, builder.ConnSlot, e.Resolve(c.Arg(1)).Unboxed())
		},
	}
}

// squirrelChain returns the receiver. A StatementBuilderType that was made elsewhere is taken to
// hold no conditions.
func squirrelChain(e *models.Env, c *interp.Call) *flow.Value {
	chain := c.Arg(0)
	if c.Recv.Is(squirrelPath+".StatementBuilderType") && len(builder.Links(e, chain, builder.ConnSlot)) == 0 {
		return builder.ChainOn(flow.Zero)
	}
	return chain
}

func squirrelRun(e *models.Env, c *interp.Call) *flow.Value {
	run := builder.RunChain(e, c.Site, c.Arg(0))
	if strings.HasPrefix(c.Method, "Scan") {
		return drivers.ScanEach(e, run, c.Last())
	}
	return models.WithError(c, drivers.Failure(run), drivers.NewResult(run))
}
