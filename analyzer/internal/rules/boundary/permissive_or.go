package boundary

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// PermissiveOr reports that an owner test has a way round it.
func PermissiveOr() checker.Rule {
	return checker.Rule{
		Name: "permissive-or", Severity: finding.Error,
		Summary: "an owner test has a way round it",
		Names: func(p *checker.Pass, c *checker.Violation) *checker.Diagnosis {
			if c.Store != nil {
				return nil
			}
			if r, ok := leakyTest(p, c); ok {
				c.Reach, c.Cause.Reach = r, r
				return &checker.Diagnosis{
					Message: fmt.Sprintf("%s tests %s in one arm of an OR, and another arm matches other owners' rows", checker.Action(r.Ref), checker.OwnerOf(r.Ref.Table)),
					Advice:  "Move the owner test out of the OR, or confine every arm.",
				}
			}
			if c.Switch = vanishingFilter(p, c.Cause.Reach); c.Switch != nil {
				return &checker.Diagnosis{
					Message: fmt.Sprintf("%s loses its test of %s when %s is empty", checker.Action(c.Cause.Ref), checker.OwnerOf(c.Cause.Ref.Table), c.Switch.Description()),
					Advice:  "Refuse an empty value, or fall back to the principal's own.",
				}
			}
			if c.Bypass != nil {
				subject, against := flow.Operands(c.Bypass)
				for subject.Parent() != nil && (subject.Name == flow.AnyElement || subject.Name == flow.Pointee) {
					subject = subject.Parent()
				}
				return &checker.Diagnosis{
					Message: fmt.Sprintf("a principal whose %s is %q gets past the owner test before %s", subject.Name, against.Name, checker.Action(c.Ref)),
					Advice:  "Require the owner test of every caller but an administrator of the installation.",
				}
			}
			return nil
		},
		Watch: reportSplices,
	}
}

// leakyTest finds an OR that tests the owner in only some arms: in the statement at fault, or in
// one that was meant to check the caller's key.
func leakyTest(p *checker.Pass, c *checker.Violation) (statement.Reach, bool) {
	if c.Cause.Ref.Access != confine.Upsert && hasLeakyOr(p, c.Cause.Reach) {
		return c.Cause.Reach, true
	}
	for s := range trace.Each[*trace.Statement](p.Events) {
		for r := range statement.Reaches(s.Execution) {
			if c.Cause.Chosen != nil && r.Ref.Access != confine.Upsert && r.Ref.Table == c.Cause.Ref.Table && r.HasOr() &&
				p.Prover.Truth(p.Prover.Load(&s.Ran)) == flow.Yes && p.Prover.Holds(flow.NewList(r.Variant.Values...), func(v *flow.Value) bool { return v == c.Cause.Chosen }) && hasLeakyOr(p, r) {
				return r, true
			}
		}
	}
	return statement.Reach{}, false
}

func hasLeakyOr(p *checker.Pass, r statement.Reach) bool {
	satisfied := func(part *confine.RowFilter) bool { return p.Prover.Satisfied(r.Execution, r.Variant, part) }
	if satisfied(r.Ref.Filter) {
		return false
	}
	for part := range statement.Parts(r.Ref.Filter) {
		if part.Op == confine.Any && !satisfied(part) && slices.ContainsFunc(part.Parts, func(arm *confine.RowFilter) bool {
			return checker.NamesOwner(arm, false) && satisfied(arm)
		}) {
			return true
		}
	}
	return false
}

// vanishingFilter returns the caller's value that another form of the statement tests the owner by.
func vanishingFilter(p *checker.Pass, r statement.Reach) (chosen *flow.Value) {
	if checker.NamesOwner(r.Ref.Filter, false) {
		return nil
	}
	for other := range statement.Reaches(r.Execution) {
		if other.Ref.Table != r.Ref.Table || other.Ref.Access != r.Ref.Access || other.Variant == r.Variant || other.Variant.Index != r.Variant.Index {
			continue
		}
		for predicate := range statement.Predicates(other.Ref.Filter) {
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
