package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// What the outcome of a statement shows about the values that keyed it. Each function that returns
// flow.Paths makes a claim, and gives paths on which it holds.

// witnessed is the claim that a statement has found a row of the principal's by the symbol.
func (l *Prover) witnessed(symbol *flow.Value, e *statement.Execution) flow.Paths {
	keyed := func(v *statement.Variant, ref *confine.Ref) flow.Paths {
		refs := []*confine.Ref{ref}
		if verdict := v.Verdict(); !slices.Contains(verdict.Matched, ref) {
			// What is joined to a row, or counted beside it, speaks for that row's key too.
			refs = append(refs, verdict.Matched...)
		}
		return flow.Some(refs, func(ref *confine.Ref) flow.Paths { return l.keyedBy(symbol, e, v, ref) })
	}
	shownBy := func(matched func(*statement.Variant) []*confine.Ref) flow.Paths {
		return flow.Each(l.State, e.Variants, func(v *statement.Variant) flow.Paths {
			return either(flow.Some(matched(v), func(ref *confine.Ref) flow.Paths {
				if !ref.Table.Owned() || ref.Table.Shared() || ref.Access == confine.Insert {
					return flow.NoPaths
				}
				return l.both(keyed(v, ref), func() flow.Paths { return l.rowOwned(e, v, ref) })
			}), func() flow.Paths { return l.Outside(v.Decisions) })
		})
	}
	byColumn := func(column *flow.Value) flow.Paths {
		matched := func(v *statement.Variant) []*confine.Ref { return shownByColumn(statement.ColumnOfValue(column), v) }
		// A key is taken to be set without any test, even on the optional side of a join.
		if !column.Touched() || column.NonZero || len(matched(e.Variants[0])) == 0 {
			return flow.NoPaths
		}
		return l.both(l.positive(column), func() flow.Paths { return shownBy(matched) })
	}
	return l.both(l.ended(e, statement.Found), func() flow.Paths {
		return either(shownBy(func(v *statement.Variant) []*confine.Ref { return v.Verdict().Matched }), func() flow.Paths {
			return flow.Some(e.Columns(), byColumn)
		})
	})
}

// shownByColumn returns the references of which one has a row if the column is not zero: those that it
// counts, or those of an outer join that it is made from. A label, as from a CASE, may speak of any such.
func shownByColumn(c *statement.Column, v *statement.Variant) []*confine.Ref {
	i, verdict := c.Output(v), v.Verdict()
	if i < 0 {
		return nil
	}
	output := verdict.Outputs[i]
	isLabel := !output.Plain && len(output.Sources) == 0
	return slices.DeleteFunc(slices.Concat(verdict.Refs, output.Narrowed), func(ref *confine.Ref) bool {
		if !output.Plain && slices.Contains(output.Matched, ref) || slices.Contains(output.Narrowed, ref) {
			return false
		}
		return slices.Contains(verdict.Matched, ref) || !isLabel && !slices.ContainsFunc(output.Sources, func(s confine.Source) bool { return s.Ref == ref && s.Column != "" })
	})
}

// positive is the claim that a count or EXISTS was found to be other than zero, or to equal what the
// program expected.
func (l *Prover) positive(column *flow.Value) flow.Paths {
	return l.Or(l.Is(column, true), l.someNote(column, func(n *note) flow.Paths {
		return l.both(flow.PathsIf(n.peer != nil), func() flow.Paths { return l.Is(n.condition, true) })
	}))
}

// keyedBy is the claim that a match of the reference speaks for the symbol. Under an owner test, some
// match says nothing of the rest of a list, unless the matches were counted against it.
func (l *Prover) keyedBy(symbol *flow.Value, e *statement.Execution, v *statement.Variant, ref *confine.Ref) flow.Paths {
	return flow.Some(slices.Collect(Predicates(ref.Filter)), func(predicate *confine.KeyPredicate) flow.Paths {
		if predicate.Param == confine.NoParam {
			return flow.NoPaths
		}
		paths := l.formOf(v.Values[predicate.Param], symbol)
		if paths == flow.NoPaths || !predicate.Many || ref.Filter.Op == confine.Keyed || !standsForMany(symbol, v, predicate) {
			return paths
		}
		return l.both(paths, func() flow.Paths { return l.countedAfter(e) })
	})
}

// standsForMany reports whether a symbol that is bound as one of several values is a whole list.
func standsForMany(symbol *flow.Value, v *statement.Variant, predicate *confine.KeyPredicate) (many bool) {
	for part := symbol; part != nil && !many; part = part.Parent() {
		many = part.Name == flow.AnyElement
	}
	syntax.Walk(v.Body, func(n syntax.Node) bool {
		if in, ok := n.(*syntax.Quantified); ok {
			list := in.Right
			if cast, ok := list.(*syntax.Cast); ok {
				list = cast.Expr
			}
			param, ok := list.(*syntax.ParamRef)
			many = many || ok && param.Index == predicate.Param
		}
		return !many
	})
	return many
}

func (l *Prover) countedAfter(e *statement.Execution) flow.Paths {
	return l.someNote(l.counting, func(n *note) flow.Paths {
		return l.both(flow.PathsIf(n.at.After(e.Ran.Written())), func() flow.Paths { return l.Is(n.condition, true) })
	})
}

// formOf is the claim that a value is the symbol in some form.
func (l *Prover) formOf(v, symbol *flow.Value) flow.Paths {
	if l.Steps++; v.Has&(symbol.Source|flow.FromHeap) == 0 || l.Exhausted() {
		return flow.NoPaths
	}
	return l.Where(v, func(v *flow.Value) flow.Paths {
		if v.Kind == flow.Symbol && v.Source&untrusted != 0 || v.Kind == flow.Derived {
			return flow.PathsIf(v == symbol)
		}
		parts := flow.Inside(v)
		if v.Kind == flow.Object || v.Kind == flow.Pointer {
			parts = []*flow.Value{l.Read(v)}
		}
		return flow.Some(parts, func(part *flow.Value) flow.Paths { return l.formOf(part, symbol) })
	})
}

// vacant is the claim that a key names no row at all, as a look-up by that key alone has shown.
func (l *Prover) vacant(key *flow.Value, predicate *confine.KeyPredicate) flow.Paths {
	if predicate.Role != confine.Key && predicate.Role != confine.Parent {
		return flow.NoPaths
	}
	table, column := predicate.Ref.Table, predicate.Column
	if parent := table.Reference(column); parent != nil {
		table, column = parent, table.ReferenceKey(column)
	}
	return l.Where(key, func(key *flow.Value) flow.Paths {
		sources := l.sources(key, false)
		if len(sources) != 1 {
			return flow.NoPaths
		}
		return l.someNote(sources[0], func(n *note) flow.Paths {
			if n.witness == nil || !looksUp(n.witness, table, column) {
				return flow.NoPaths
			}
			return l.ended(n.witness, statement.NoRow)
		})
	})
}

// looksUp reports whether a statement only reads one table by one column.
func looksUp(e *statement.Execution, table *ownership.Table, column string) bool {
	return !slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool {
		refs := v.Verdict().Refs
		return v.Writes() || len(refs) != 1 || refs[0].Table != table ||
			refs[0].Filter == nil || refs[0].Filter.Op != confine.Keyed || refs[0].Filter.Predicate.Column != column
	})
}

// ended is the claim that a statement was run, and had that outcome.
func (l *Prover) ended(e *statement.Execution, outcome int) flow.Paths {
	return l.both(l.Took(e.Outcome, outcome), func() flow.Paths { return l.Is(l.Load(&e.Ran), true) })
}
