package models

import (
	"cmp"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

const squirrel = "github.com/Masterminds/squirrel"

func addSquirrel(t table) {
	const verbs = "Select Insert Replace Update Delete"
	t.add(squirrel, "StatementBuilder", func(*Env, *interp.Call) *flow.Value { return chainOn(flow.Zero) })
	t.add(squirrel, verbs, func(e *Env, c *interp.Call) *flow.Value { return startsStatement(e, c, flow.Zero) })
	for _, kind := range []string{"StatementBuilderType", "SelectBuilder", "InsertBuilder", "UpdateBuilder", "DeleteBuilder"} {
		owner := squirrel + "." + kind
		for names, step := range squirrelSteps() {
			t.add(owner, names, func(e *Env, c *interp.Call) *flow.Value { return step(e, c, e.squirrelChain(c)) })
		}
		t.addAs(Sink, owner, "Exec ExecContext Query QueryContext QueryRow QueryRowContext Scan ScanContext", squirrelRun)
	}
	t.add(squirrel+".StatementBuilderType", verbs, func(e *Env, c *interp.Call) *flow.Value {
		return startsStatement(e, c, e.squirrelChain(c))
	})
	for kind := range strings.FieldsSeq("SelectBuilder InsertBuilder UpdateBuilder DeleteBuilder Sqlizer expr And Or Eq NotEq Like ILike Lt LtOrEq Gt GtOrEq") {
		// The text carries its values, so the list of arguments is left empty.
		t.add(squirrel+"."+kind, "ToSql MustSql", func(e *Env, c *interp.Call) *flow.Value {
			return withoutError(c, e.predicate(c.Site, asArgument(c, 0), flow.Zero), flow.Zero)
		})
	}
	t.addAs(Sink, squirrel, "ExecWith ExecContextWith QueryWith QueryContextWith QueryRowWith QueryRowContextWith", func(e *Env, c *interp.Call) *flow.Value {
		run := e.runChain(c.Site, chained(c.Last(), connSlot, e.connection(c)))
		return withError(c, failure(run), newResult(run))
	})
	t.add(squirrel, "Expr", fragmentExpression)
	t.add(squirrel, "Alias", func(_ *Env, c *interp.Call) *flow.Value { return newExpression(aliased(c.Arg(0), c.Arg(1))) })
	t.add(squirrel, "ConcatExpr", func(e *Env, c *interp.Call) *flow.Value {
		return newExpression(lazyText(func(r *flow.Renderer) string { return strings.Join(eachText(r, c.Arg(0), predicateText), "") }, c.Arg(0)))
	})
	t.add(squirrel, "Placeholders", func(*Env, *interp.Call) *flow.Value { return flow.Text("?") })
	for _, format := range []string{"PlaceholderFormat", "dollarFormat", "questionFormat"} {
		t.add(squirrel+"."+format, "ReplacePlaceholders", func(_ *Env, c *interp.Call) *flow.Value { return withoutError(c, c.Arg(1)) })
	}
	// A CASE only computes a value, so it stands as one that is not known.
	t.add(squirrel, "Case", func(*Env, *interp.Call) *flow.Value { return newExpression(flow.Unknown()) })
	t.add(squirrel+".CaseBuilder", "When Else", returns(0))
}

func squirrelSteps() map[string]chainStep {
	condition := func(s slot) chainStep {
		return func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, s, e.predicate(c.Site, asArgument(c, 1), c.Arg(2)))
		}
	}
	from := func(c *interp.Call) slot {
		if c.Recv.Is(squirrel + ".UpdateBuilder") {
			return usingSlot
		}
		return tableSlot
	}
	return map[string]chainStep{
		"PlaceholderFormat Distinct Options Offset RemoveLimit RemoveOffset OrderByClause": unchanged,

		"Where": condition(whereSlot), "Having": condition(havingSlot), "Column": condition(columnSlot),
		"Prefix PrefixExpr": condition(prefixSlot), "Suffix SuffixExpr": condition(suffixSlot),
		"JoinClause": condition(joinSlot), "Join": adds(joinSlot, "JOIN "), "InnerJoin": adds(joinSlot, "INNER JOIN "),
		"LeftJoin": adds(joinSlot, "LEFT JOIN "), "RightJoin": adds(joinSlot, "RIGHT JOIN "), "CrossJoin": adds(joinSlot, "CROSS JOIN "),
		"Columns": lists(columnSlot), "GroupBy": lists(groupSlot), "OrderBy": cosmetic(orderSlot), "Limit": cosmetic(limitSlot),
		"RemoveColumns": func(_ *Env, _ *interp.Call, chain *flow.Value) *flow.Value { return without(chain, columnSlot) },
		"From Into Table": func(_ *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, from(c), c.Arg(1))
		},
		"FromSelect": func(_ *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, from(c), aliased(c.Arg(1), c.Arg(2)))
		},
		"Select": func(_ *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, sourceSlot, chainText(c.Arg(1)))
		},
		"Set": setsColumn, "SetMap": setsColumns, "Values": addsRow,
		"RunWith": func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
			return chained(chain, connSlot, e.Resolve(c.Arg(1)).Unboxed())
		},
	}
}

// squirrelChain returns the receiver. A StatementBuilderType that was made elsewhere is taken to
// hold no conditions.
func (e *Env) squirrelChain(c *interp.Call) *flow.Value {
	chain := c.Arg(0)
	if c.Recv.Is(squirrel+".StatementBuilderType") && len(e.links(chain, connSlot)) == 0 {
		return chainOn(flow.Zero)
	}
	return chain
}

func squirrelRun(e *Env, c *interp.Call) *flow.Value {
	run := e.runChain(c.Site, c.Arg(0))
	if strings.HasPrefix(c.Method, "Scan") {
		return e.scanEach(run, c.Last())
	}
	return withError(c, failure(run), newResult(run))
}

// asArgument returns an argument as an interface would hold it.
func asArgument(c *interp.Call, i int) *flow.Value {
	if t := c.ArgType(i); t.Kind != ir.Interface {
		return flow.Box(c.Arg(i), t)
	}
	return c.Arg(i)
}

func aliased(query, alias *flow.Value) *flow.Value {
	return lazyText(func(r *flow.Renderer) string { return wrapped(predicateText(r, query)) + " AS " + r.Text(alias) }, query, alias)
}

func (e *Env) rowText(values *flow.Value) *flow.Value {
	values = e.Current(values)
	return lazyText(func(r *flow.Renderer) string {
		elements, exact := r.Spread(values)
		var texts []string
		for _, element := range elements {
			texts = append(texts, valueText(r, element))
		}
		if !exact && len(texts) == 1 {
			return wrapped(r.Hole(values))
		}
		return wrapped(strings.Join(texts, ", "))
	}, values)
}

// predicate returns the text of a fragment with its arguments, or of a value that builds SQL.
func (e *Env) predicate(site interp.Site, v, args *flow.Value) *flow.Value {
	v, args = e.Resolve(v), e.Current(args)
	if v.Kind == flow.Boxed && v.Type.Base().Decl != nil {
		if _, ok := v.Type.Base().Decl.Method("ToSql"); ok {
			built := e.invoked(site, v, "ToSql")
			return e.fragment(e.Member(built, 0), e.Member(built, 1))
		}
	}
	return lazyText(func(r *flow.Renderer) string {
		if decided := r.Decide(v); decided != nil && decided.Kind == flow.Boxed && decided.Type.Kind == ir.String {
			return substitute(r, r.Text(decided), args)
		}
		return predicateText(r, v)
	}, v, args)
}

// predicateText renders the conditions of squirrel and of xorm's builder, whose types go by the same names.
func predicateText(r *flow.Renderer, v *flow.Value) string {
	if v = r.Decide(v); v == nil || v.Kind == flow.ZeroKind {
		return ""
	}
	if text, _ := sqlOf(r.State, v); text != nil {
		return r.Text(text)
	}
	if v.Kind != flow.Boxed {
		return r.Hole(v)
	}
	switch name := program.ShortName(v.Type.Base().Name); {
	case v.Type.Kind == ir.String:
		return r.Text(v)
	case v.Type.Base().Kind == ir.Map:
		return cmp.Or(comparisons(r, r.Snapshot(v), cmp.Or(comparators[name], "=")), "(1=1)")
	case name == "And":
		return wrapped(cmp.Or(joinFilled(" AND ", eachText(r, v.Args[0], predicateText)...), "1=1"))
	case name == "Or":
		return wrapped(cmp.Or(joinFilled(" OR ", eachText(r, v.Args[0], predicateText)...), "1=0"))
	}
	if text := xormConditionText(r, v); text != "" {
		return text
	}
	return r.Hole(v.Args[0])
}
