package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

// isForeignToPrincipal reports whether a source is the caller's choice, or a column of some row other
// than the principal's own.
func isForeignToPrincipal(v *flow.Value) bool { return v.Has&flow.FromPrincipal == 0 }

// record attaches a fact to the sources of the values. A check of what unknown code has made of a value
// may be a check of that value too.
func (p *Prover) record(f Fact, values ...*flow.Value) {
	var computed []*flow.Value
	for _, s := range p.attach(f, false, values) {
		if origins.IsComputed(s.Value) && !flow.IsPosition(s.Value.Whole().Name) {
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
		if origins.IsComputed(s.Value) {
			p.attach(f, true, []*flow.Value{s.Value})
		}
	}
}

func (p *Prover) attach(f Fact, through bool, values []*flow.Value) (subjects []origins.Source) {
	for _, v := range values {
		p.EachSource(v, through, func(s origins.Source) {
			if !slices.Contains(subjects, s) {
				subjects = append(subjects, s)
				own := f
				own.piece = s.Piece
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
