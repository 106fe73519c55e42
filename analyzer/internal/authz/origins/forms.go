package origins

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// FormOf is the claim that a value is the symbol in some form.
func (t Tracer) FormOf(v, symbol *flow.Value) flow.Paths {
	if t.Steps++; v.Has&(symbol.Has&Untrusted|flow.FromHeap) == 0 || t.Exhausted() {
		return flow.NoPaths
	}
	return t.Where(v, func(v *flow.Value) flow.Paths {
		if v.Kind == flow.Symbol && v.Source&Untrusted != 0 || v.Whole().Kind == flow.Derived {
			return flow.PathsIf(v == symbol)
		}
		parts := flow.Inside(v)
		if v.Kind == flow.Object || v.Kind == flow.Pointer {
			parts = []*flow.Value{t.Read(v)}
		}
		return flow.Some(parts, func(part *flow.Value) flow.Paths { return t.FormOf(part, symbol) })
	})
}

// Identical is the claim that two values are made in the same way from the same things.
func (t Tracer) Identical(a, b *flow.Value) flow.Paths {
	return t.Where(a, func(a *flow.Value) flow.Paths {
		return t.Where(b, func(b *flow.Value) flow.Paths {
			x, y := statement.ColumnOfValue(a), statement.ColumnOfValue(b)
			switch t.Steps++; {
			case a == b:
				return flow.AllPaths
			case a.Kind != b.Kind || a.Name != b.Name || len(a.Args) != len(b.Args) || t.Exhausted():
				return flow.NoPaths
			case a.IsConstant():
				return flow.PathsIf(a.Int == b.Int)
			case x != nil && y != nil && a.Parent() == nil:
				return flow.PathsIf(x.Outcome == y.Outcome && x.Index == y.Index && x.Name == y.Name)
			case len(a.Args) == 0 || !slices.Contains([]flow.Kind{flow.List, flow.Boxed, flow.Concat, flow.Symbol}, a.Kind):
				return flow.NoPaths
			}
			paths := flow.AllPaths
			for i := 0; i < len(a.Args) && paths != flow.NoPaths; i++ {
				paths = t.And(paths, t.Identical(a.Args[i], b.Args[i]))
			}
			return paths
		})
	})
}
