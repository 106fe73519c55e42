package trust

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/statement"
)

// anchoring is a quick search that ignores paths. It asks only whether the notes on a value lead to
// anything trusted at all. Where they do not, as when unchecked values key each other's statements,
// it spares a proof that would try every path before it failed.
type anchoring struct {
	*Ledger
	values     map[*flow.Value]bool
	executions map[*statement.Execution]bool
}

// mayBeTied reports whether some note on the symbol could tie it.
func (l *Ledger) mayBeTied(symbol *flow.Value) bool {
	may, known := l.anchored[symbol]
	if !known {
		a := anchoring{l, map[*flow.Value]bool{symbol: true}, map[*statement.Execution]bool{}}
		may = a.notes(symbol)
		l.anchored[symbol] = may
	}
	return may
}

func (a anchoring) notes(v *flow.Value) bool {
	return anyNote(v, func(n *note) bool {
		switch {
		case n.witness != nil:
			return a.execution(n.witness)
		case n.peer != nil:
			return a.value(n.peer)
		}
		return true
	})
}

func (a anchoring) value(v *flow.Value) bool {
	if v == nil || v.IsConstant() || a.values[v] {
		return false
	}
	a.values[v] = true
	switch {
	case v.Has&(untrusted|flow.FromHeap) == 0:
		return v.Has&flow.FromUnknown != 0
	case v.Kind == flow.Object || v.Kind == flow.Pointer:
		return a.value(a.Read(v))
	case v.Kind == flow.Derived || v.Kind == flow.Native:
		return true
	case v.Kind != flow.Symbol || v.Source == 0:
		return slices.ContainsFunc(v.Args, a.value)
	}
	c := statement.ColumnOfValue(v)
	for part := range v.Parts {
		if (c != nil || part.Name == flow.Pointee || part.Name == flow.AnyElement) && a.value(part) {
			return true
		}
	}
	return a.notes(v) || a.value(v.Parent()) || c != nil && a.execution(c.Execution)
}

func (a anchoring) execution(e *statement.Execution) bool {
	if settled := e.Settled || e.Count.HasNotes(); settled || a.executions[e] {
		return settled
	}
	a.executions[e] = true
	for _, v := range e.Variants {
		for _, ref := range v.Verdict().Refs {
			for part := range Parts(ref.Limit) {
				if part.Op == confine.Unknown || part.Op == confine.Pinned && a.pin(e, v, part.Pin) {
					return true
				}
			}
		}
	}
	return slices.ContainsFunc(e.Columns(), func(column *flow.Value) bool { return column.Touched() && a.value(column) })
}

func (a anchoring) pin(e *statement.Execution, v *statement.Variant, pin *confine.Pin) bool {
	return pin.Role == confine.Public || a.isFree(e, v, pin) || v.Values[pin.Param].Has&flow.FromUnknown == 0 || a.value(v.Values[pin.Param])
}
