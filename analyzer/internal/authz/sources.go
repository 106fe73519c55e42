package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// untrusted are the origins of the values that need a tie.
const untrusted = flow.FromCaller | flow.FromRow

// source is a value that facts are attached to, and the piece of it that is meant, if it was split.
// It is the caller's choice, a column, or what unknown code has made of those.
type source struct {
	*flow.Value
	piece *flow.Value
}

// eachSource visits the sources that v is a form of. With through set, it looks through computations
// that are not understood, such as a hash, and otherwise visits their results.
func (p *Prover) eachSource(v *flow.Value, through bool, visit func(source)) {
	p.eachSourceOf(nil, v, through, visit)
}

func (p *Prover) eachSourceOf(piece, v *flow.Value, through bool, visit func(source)) {
	p.Search(v, untrusted, func(v *flow.Value) bool {
		switch {
		case v.Kind == flow.Symbol && v.Source&untrusted != 0, !through && isComputed(v):
			visit(source{v, piece})
			return false
		case piece == nil && !through && v.IsPiece():
			p.eachSourceOf(v, v.Parent(), false, visit)
			return false
		case v.Kind == flow.Derived:
			return through
		case v.Kind == flow.Closure || v.Kind == flow.Native || v.Kind >= flow.Length && v.Kind <= flow.Member:
			return false
		}
		return true
	})
}

// isComputed reports whether unknown code has made a value, or what it is a part of, from untrusted data.
func isComputed(v *flow.Value) bool {
	root := v.Whole()
	return root.Kind == flow.Derived && root.Has&untrusted != 0 && root.Model != flow.Sentinel
}

func (p *Prover) sources(v *flow.Value, through bool) (found []*flow.Value) {
	p.eachSource(v, through, func(s source) { found = append(found, s.Value) })
	return found
}

// Holds reports whether a value is, or was computed from, one that matches.
func (p *Prover) Holds(v *flow.Value, match func(*flow.Value) bool) bool {
	return slices.ContainsFunc(p.sources(v, true), match)
}

// isForeignToPrincipal reports whether a source is the caller's choice, or a column of some row other
// than the principal's own.
func isForeignToPrincipal(v *flow.Value) bool { return v.Has&flow.FromPrincipal == 0 }

// record attaches a fact to the sources of the values. A check of what unknown code has made of a value
// may be a check of that value too.
func (p *Prover) record(f Fact, values ...*flow.Value) {
	var computed []*flow.Value
	for _, s := range p.attach(f, false, values) {
		if isComputed(s.Value) && !flow.IsPosition(s.Value.Whole().Name) {
			computed = append(computed, s.Value)
		}
	}
	if len(computed) > 0 && f.Site.Frame != nil {
		if f.Doubt == nil {
			f.Doubt = p.doubtAt(causes.UnclearTest, f.Site)
		}
		f.through = computed[0]
		p.attach(f, true, computed)
	}
}

// recordThrough attaches a fact to all that the values were computed from, and to the results.
func (p *Prover) recordThrough(f Fact, values ...*flow.Value) {
	for _, s := range p.attach(f, false, values) {
		if isComputed(s.Value) {
			p.attach(f, true, []*flow.Value{s.Value})
		}
	}
}

func (p *Prover) attach(f Fact, through bool, values []*flow.Value) (subjects []source) {
	for _, v := range values {
		p.eachSource(v, through, func(s source) {
			if !slices.Contains(subjects, s) {
				subjects = append(subjects, s)
				own := f
				own.piece = s.piece
				p.Attach(s.Value, &own)
				if p.At != nil && (s.StandsForMany() || slices.ContainsFunc(p.Alternatives(v.Unboxed()), (*flow.Value).StandsForMany)) && p.mayTie(&f) {
					p.Attach(p.elements, checkedElement{s.Value, p.At})
				}
			}
		})
	}
	return subjects
}

// here turns a condition that already holds into one that holds only on the present path.
func (p *Prover) here(condition *flow.Value) *flow.Value {
	if p.Truth(condition) == flow.Yes {
		return p.Flag()
	}
	return condition
}

// readers returns the statements that a value's columns come from.
func (p *Prover) readers(v *flow.Value, through bool) (readers []*statement.Execution) {
	for _, source := range p.sources(v, through) {
		if c := statement.ColumnOfValue(source); c != nil && !slices.Contains(readers, c.Execution) {
			readers = append(readers, c.Execution)
		}
	}
	return readers
}

// ColumnsIn returns the columns that a value is made from.
func (p *Prover) ColumnsIn(v *flow.Value) []*flow.Value {
	return slices.DeleteFunc(p.sources(v, true), func(v *flow.Value) bool { return statement.ColumnOfValue(v) == nil })
}

// argumentsOf returns the values that any form of a statement is given.
func argumentsOf(e *statement.Execution) *flow.Value {
	var values []*flow.Value
	for _, v := range e.Variants {
		values = append(values, v.Values...)
	}
	return flow.NewList(values...)
}
