// Package origins finds what a value is made from: the caller's choices, columns, and what unknown code has made of those.
package origins

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Tracer follows values back on the present path.
type Tracer struct{ *flow.State }

// Untrusted are the origins of the values that need a tie.
const Untrusted = flow.FromCaller | flow.FromRow

// Source is a value that facts are attached to, and the piece of it that is meant, if it was split.
// It is the caller's choice, a column, or what unknown code has made of those.
type Source struct {
	*flow.Value
	Piece *flow.Value
}

// EachSource visits the sources that v is a form of. With through set, it looks through computations
// that are not understood, such as a hash, and otherwise visits their results.
func (t Tracer) EachSource(v *flow.Value, through bool, visit func(Source)) {
	t.findSource(nil, v, through, func(s Source) bool {
		visit(s)
		return false
	})
}

// findSource stops at the first source that matches, since a value may hold thousands.
func (t Tracer) findSource(piece, v *flow.Value, through bool, match func(Source) bool) bool {
	return t.Find(v, Untrusted, func(v *flow.Value) flow.Turn {
		switch {
		case v.Kind == flow.Symbol && v.Source&Untrusted != 0, !through && IsComputed(v):
			return flow.FoundIf(match(Source{v, piece}))
		case piece == nil && !through && v.IsPiece():
			return flow.FoundIf(t.findSource(v, v.Parent(), false, match))
		case v.Kind == flow.Derived && !through, v.Kind == flow.Closure, v.Kind == flow.Native, v.Kind >= flow.Length && v.Kind <= flow.Member:
			return flow.PassOver
		}
		return flow.LookInside
	})
}

// IsComputed reports whether unknown code has made a value, or what it is a part of, from untrusted data.
func IsComputed(v *flow.Value) bool {
	root := v.Whole()
	return root.Kind == flow.Derived && root.Has&Untrusted != 0 && root.Model != flow.Sentinel
}

// Sources lists what EachSource visits.
func (t Tracer) Sources(v *flow.Value, through bool) (found []*flow.Value) {
	t.EachSource(v, through, func(s Source) { found = append(found, s.Value) })
	return found
}

// Holds reports whether a value is, or was computed from, one that matches.
func (t Tracer) Holds(v *flow.Value, match func(*flow.Value) bool) bool {
	return t.findSource(nil, v, true, func(s Source) bool { return match(s.Value) })
}

// HoldsOnly reports whether a value has sources, and all of them match.
func (t Tracer) HoldsOnly(v *flow.Value, match func(*flow.Value) bool) bool {
	some := false
	return !t.Holds(v, func(source *flow.Value) bool {
		some = true
		return !match(source)
	}) && some
}

// Readers returns the statements that a value's columns come from.
func (t Tracer) Readers(v *flow.Value, through bool) (readers []*statement.Execution) {
	for _, source := range t.Sources(v, through) {
		if c := statement.ColumnOfValue(source); c != nil && !slices.Contains(readers, c.Execution) {
			readers = append(readers, c.Execution)
		}
	}
	return readers
}

// ColumnsIn returns the columns that a value is made from.
func (t Tracer) ColumnsIn(v *flow.Value) []*flow.Value {
	return slices.DeleteFunc(t.Sources(v, true), func(v *flow.Value) bool { return statement.ColumnOfValue(v) == nil })
}

// ArgumentsOf returns the values that any form of a statement is given.
func ArgumentsOf(e *statement.Execution) *flow.Value {
	var values []*flow.Value
	for _, v := range e.Variants {
		values = append(values, v.Values...)
	}
	return flow.NewList(values...)
}
