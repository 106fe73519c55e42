package rules

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

// mentions reports whether a value is, or was computed from, one of that origin that matches.
func (p *pass) mentions(v *flow.Value, origin flow.Origin, match func(*flow.Value) bool) (found bool) {
	p.Prover.Walk(v, origin, func(v *flow.Value) bool {
		found = found || match(v)
		return !found && p.isOutput(v)
	})
	return found
}

// mentionsValue reports whether a value is, or was computed from, another.
func (p *pass) mentionsValue(v, part *flow.Value) bool {
	return p.mentions(v, flow.FromUnknown, func(v *flow.Value) bool { return v == part })
}

// after returns the events that follow one.
func (p *pass) after(event trace.Event) []trace.Event {
	return p.Events[slices.Index(p.Events, event)+1:]
}

// elementary strips the negations from a condition.
func elementary(condition *flow.Value) *flow.Value {
	for condition.Kind == flow.Not {
		condition = condition.Args[0]
	}
	return condition
}

// binding is a value that a statement takes for its caller's identity.
type binding struct {
	authz.Reach
	// column is the owner column or the session's setting.
	column string
	value  *flow.Value
}

// identitiesBound lists what a statement binds to an owner column, stores in one, or tells the
// database session.
func (p *pass) identitiesBound(s *trace.Statement) (bound []binding) {
	for r := range authz.Reaches(s.Execution) {
		for predicate := range authz.Predicates(r.Ref.Filter) {
			if predicate.Param != confine.NoParam && (predicate.Role == confine.Owner || predicate.Role == confine.Login && predicate.Ref.Table.IsUsers()) {
				bound = append(bound, binding{r, predicate.Column, r.Variant.Values[predicate.Param]})
			}
		}
		for _, store := range r.Ref.Stores {
			if store.Param != confine.NoParam && isPrimaryOwner(r.Ref, store.Column) {
				bound = append(bound, binding{r, store.Column, r.Variant.Values[store.Param]})
			}
		}
	}
	for v, setting := range settingsOf(s.Execution) {
		if setting.Param != confine.NoParam && confine.IdentifiesTenant(p.Schema, setting.Name) {
			bound = append(bound, binding{authz.Reach{Execution: s.Execution, Variant: v}, setting.Name, v.Values[setting.Param]})
		}
	}
	return bound
}
