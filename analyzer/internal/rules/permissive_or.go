package rules

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

func permissiveOr() Rule {
	return Rule{
		Name: "permissive-or", Severity: finding.Error,
		Summary: "an owner test has a way round it",
		names: func(p *pass, c *violation) *diagnosis {
			if c.store != nil {
				return nil
			}
			if r, ok := p.leakyTest(c); ok {
				c.Reach, c.cause.Reach = r, r
				return &diagnosis{
					fmt.Sprintf("%s tests %s in one arm of an OR, and another arm matches other owners' rows", action(r.Ref), ownerOf(r.Ref.Table)),
					"Move the owner test out of the OR, or confine every arm.",
				}
			}
			if chosen := p.vanishingFilter(c.cause.Reach); chosen != nil {
				return &diagnosis{
					fmt.Sprintf("%s loses its test of %s when %s is empty", action(c.cause.Ref), ownerOf(c.cause.Ref.Table), authz.Describe(chosen)),
					"Refuse an empty value, or fall back to the principal's own.",
				}
			}
			if c.bypass != nil {
				subject, against := authz.Operands(c.bypass)
				for subject.Parent() != nil && (subject.Name == flow.AnyElement || subject.Name == flow.Pointee) {
					subject = subject.Parent()
				}
				return &diagnosis{
					fmt.Sprintf("a principal whose %s is %q gets past the owner test before %s", subject.Name, against.Name, action(c.Ref)),
					"Require the owner test of every caller but an administrator of the installation.",
				}
			}
			return nil
		},
	}
}

// leakyTest finds an OR that tests the owner in only some arms: in the statement at fault, or in
// one that was meant to check the caller's key.
func (p *pass) leakyTest(c *violation) (authz.Reach, bool) {
	if c.cause.Ref.Access != confine.Upsert && p.hasLeakyOr(c.cause.Reach) {
		return c.cause.Reach, true
	}
	for s := range trace.Each[*trace.Statement](p.Events) {
		for r := range authz.Reaches(s.Execution) {
			if c.cause.Chosen != nil && r.Ref.Access != confine.Upsert && r.Ref.Table == c.cause.Ref.Table && p.Prover.Truth(p.Prover.Load(&s.Ran)) == flow.Yes &&
				r.HasOr() && p.Prover.Holds(flow.NewList(r.Variant.Values...), func(v *flow.Value) bool { return v == c.cause.Chosen }) && p.hasLeakyOr(r) {
				return r, true
			}
		}
	}
	return authz.Reach{}, false
}

func (p *pass) hasLeakyOr(r authz.Reach) bool {
	satisfied := func(part *confine.RowFilter) bool { return p.Prover.Satisfied(r.Execution, r.Variant, part) }
	if satisfied(r.Ref.Filter) {
		return false
	}
	for part := range authz.Parts(r.Ref.Filter) {
		if part.Op == confine.Any && !satisfied(part) && slices.ContainsFunc(part.Parts, func(arm *confine.RowFilter) bool {
			return namesOwner(arm, false) && satisfied(arm)
		}) {
			return true
		}
	}
	return false
}

// vanishingFilter returns the caller's value that another form of the statement tests the owner by.
func (p *pass) vanishingFilter(r authz.Reach) (chosen *flow.Value) {
	if namesOwner(r.Ref.Filter, false) {
		return nil
	}
	for other := range authz.Reaches(r.Execution) {
		if other.Ref.Table != r.Ref.Table || other.Ref.Access != r.Ref.Access || other.Variant == r.Variant {
			continue
		}
		for predicate := range authz.Predicates(other.Ref.Filter) {
			if predicate.Role == confine.Owner && predicate.Param != confine.NoParam && p.Prover.Holds(other.Variant.Values[predicate.Param], func(v *flow.Value) bool {
				chosen = v
				return v.Source == flow.FromCaller
			}) {
				return chosen
			}
		}
	}
	return nil
}
