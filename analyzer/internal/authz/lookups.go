package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/keys"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// What the outcome of a statement shows about the values that keyed it. Each function that returns
// flow.Paths makes a claim, and gives paths on which it holds.

// foundRow is the claim that a statement has found a row of the principal's by the symbol, as a key of the domain.
func (p *Prover) foundRow(symbol *flow.Value, e *statement.Execution, want keys.Domain) flow.Paths {
	keyed := func(v *statement.Variant, ref *confine.Ref) flow.Paths {
		refs := []*confine.Ref{ref}
		if verdict := v.Verdict(); !slices.Contains(verdict.Matched, ref) {
			// What is joined to a row, or counted beside it, speaks for that row's key too.
			refs = append(refs, verdict.Matched...)
		}
		return some(p, refs, func(ref *confine.Ref) flow.Paths {
			return p.keyedBy(symbol, want, statement.Reach{Execution: e, Variant: v, Ref: ref})
		})
	}
	shownBy := func(matched func(*statement.Variant) []*confine.Ref) flow.Paths {
		shows := func(v *statement.Variant, owned func(statement.Reach) flow.Paths) flow.Paths {
			return some(p, matched(v), func(ref *confine.Ref) flow.Paths {
				if !ref.Table.Owned() || ref.Table.Shared() || ref.Access == confine.Insert {
					return flow.NoPaths
				}
				return p.both(keyed(v, ref), func() flow.Paths { return owned(statement.Reach{Execution: e, Variant: v, Ref: ref}) })
			})
		}
		if e.LacksForms && !slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool { return p.ExampleTakes(v.Decisions) }) &&
			some(p, e.Variants, func(v *statement.Variant) flow.Paths { return shows(v, p.rowTied) }) == flow.NoPaths {
			// A form that was not read is no check, unless one that was is.
			return flow.NoPaths
		}
		return p.eachForm(e, func(v *statement.Variant) flow.Paths {
			return p.first(func() flow.Paths { return shows(v, p.rowOwned) }, func() flow.Paths { return p.Outside(v.Decisions) })
		})
	}
	byColumn := func(column *flow.Value) flow.Paths {
		matched := func(v *statement.Variant) []*confine.Ref {
			return statement.ShownByColumn(statement.ColumnOfValue(column), v)
		}
		// A key is taken to be set without any test, even on the optional side of a join.
		if !column.Touched() || column.NonZero || len(matched(e.Variants[0])) == 0 {
			return flow.NoPaths
		}
		return p.both(p.positive(column), func() flow.Paths { return shownBy(matched) })
	}
	return p.both(p.ended(e, statement.Found), func() flow.Paths {
		return p.first(
			func() flow.Paths {
				return shownBy(func(v *statement.Variant) []*confine.Ref { return v.Verdict().Matched })
			},
			func() flow.Paths { return some(p, e.Columns(), byColumn) })
	})
}

// positive is the claim that a count or EXISTS was found to be other than zero, or to equal what the
// program expected.
func (p *Prover) positive(column *flow.Value) flow.Paths {
	return p.Or(p.Is(column, true), p.someFact(column, func(f *Fact) flow.Paths {
		return p.both(flow.PathsIf(f.peer != nil), func() flow.Paths { return p.Is(f.condition, true) })
	}))
}

// keyedBy is the claim that a match of the reference speaks for the symbol. Under an owner test, some
// match says nothing of the rest of a list, unless the matches were counted against it.
func (p *Prover) keyedBy(symbol *flow.Value, want keys.Domain, r statement.Reach) flow.Paths {
	return some(p, slices.Collect(statement.Predicates(r.Ref.Filter)), func(predicate *confine.KeyPredicate) flow.Paths {
		if predicate.Param == confine.NoParam {
			return flow.NoPaths
		}
		paths := p.both(p.FormOf(r.Variant.Values[predicate.Param], symbol), func() flow.Paths {
			return p.fits(p.shownBy(predicate), want, r.Execution.Supplier)
		})
		if paths == flow.NoPaths || !predicate.Many || r.Ref.Filter.Op == confine.Keyed || !statement.StandsForMany(symbol, r.Variant, predicate) {
			return paths
		}
		return p.both(paths, func() flow.Paths { return p.countedAfter(r.Execution) })
	})
}

func (p *Prover) countedAfter(e *statement.Execution) flow.Paths {
	return p.someFact(p.counting, func(f *Fact) flow.Paths {
		return p.both(flow.PathsIf(f.at.After(e.Ran.Written())), func() flow.Paths { return p.Is(f.condition, true) })
	})
}

// vacant is the claim that a key names no row at all, as a look-up by that key alone has shown.
func (p *Prover) vacant(key *flow.Value, predicate *confine.KeyPredicate) flow.Paths {
	if predicate.Role != confine.Key && predicate.Role != confine.Parent {
		return flow.NoPaths
	}
	table, column := predicate.Ref.Table, predicate.Column
	if parent := table.Reference(column); parent != nil {
		table, column = parent, table.ReferenceKey(column)
	}
	missed := func(key *flow.Value) flow.Paths {
		sources := p.Sources(key, false)
		if len(sources) != 1 {
			return flow.NoPaths
		}
		return p.someFact(sources[0], func(f *Fact) flow.Paths {
			if f.lookup == nil || !statement.LooksUp(f.lookup, table, column) {
				return flow.NoPaths
			}
			return p.ended(f.lookup, statement.NoRow)
		})
	}
	return p.attempt(goal{value: key, vacantIn: keys.Column{Table: table, Name: column}}, func() flow.Paths { return p.Where(key, missed) })
}

// ended is the claim that a statement was run, and had that outcome.
func (p *Prover) ended(e *statement.Execution, outcome int) flow.Paths {
	return p.both(p.Is(p.Load(&e.Ran), true), func() flow.Paths { return p.Took(e.Outcome, outcome) })
}
