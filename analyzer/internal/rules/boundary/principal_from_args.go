package boundary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/settings"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// PrincipalFromArgs reports that a value that the caller chooses is used as the caller's identity.
func PrincipalFromArgs() checker.Rule {
	return checker.Rule{
		Name: checker.PrincipalFromArgsName, Severity: finding.Error,
		Summary: "a value that the caller chooses is used as the caller's identity",
		Names: func(_ *checker.Pass, c *checker.Violation) *checker.Diagnosis {
			switch predicate := c.Cause.Predicate; {
			case c.Cause.Chosen == nil:
			case c.Connection:
				return &checker.Diagnosis{Message: fmt.Sprintf("%s picks the tenant's database for %s, unchecked", c.Chosen(), checker.Action(c.Ref)), Advice: checker.TakeFromPrincipal}
			case c.Store != nil && checker.IsPrimaryOwner(c.Ref, c.Store.Column):
				return &checker.Diagnosis{Message: fmt.Sprintf("%s is stored unchecked in %s.%s, which says whose row it is", c.Chosen(), c.Ref.Table.Name, c.Store.Column), Advice: checker.TakeFromPrincipal}
			case c.Cause.ChoosesOwner():
				return &checker.Diagnosis{Message: fmt.Sprintf("%s is bound unchecked to %s.%s, so the caller chooses whose rows are reached", c.Chosen(), predicate.Ref.Table.Name, predicate.Column), Advice: checker.TakeFromPrincipal}
			}
			return nil
		},
		Watch: func(p *checker.Pass) {
			if p.Entry != nil {
				claimsThatGrant(p)
				replacedPrincipals(p)
				ownersThatLeave(p)
				chosenSettings(p)
				selfPromotions(p)
			}
		},
	}
}

// claimsThatGrant finds a role or flag from the caller without which a statement is never reached.
// One that is also stored or searched for is data.
func claimsThatGrant(p *checker.Pass) {
	for branch := range trace.Each[*trace.Branch](p.NewEvents()) {
		condition := branch.Condition
		for condition.Kind == flow.Not {
			condition = condition.Args[0]
		}
		claim := claimIn(p, condition)
		if claim == nil || reachesSQL(p, claim) {
			continue
		}
		for s := range trace.Each[*trace.Statement](p.NewEvents()) {
			if p.At(s); p.Prover.Truth(condition) != flow.Yes || p.Prover.Checked(claim, authz.ToWrite) && condition.Kind != flow.Equal || p.Prover.MayBeOperator() {
				continue
			}
			if r, ok := checker.FirstOwned(s); ok && !testsPrincipalToo(p, branch, s) {
				if added := p.AddPath(branch.Site, "claim", "tests the caller's claim", checker.Diagnosis{
					Message: fmt.Sprintf("%s decides whether %s is allowed, and the caller sets it", claim.Description(), checker.Action(r.Ref)),
					Advice:  "Test the role or scope of the verified principal.",
				}); added != nil {
					p.Attach(added, r)
				}
				break
			}
		}
	}
}

func claimIn(p *checker.Pass, condition *flow.Value) *flow.Value {
	subject, against := flow.Operands(condition)
	for subject.Kind == flow.Converted && len(subject.Args) == 1 || subject.Name == flow.Pointee && subject.Parent() != nil {
		subject = subject.Args[0]
	}
	switch {
	case subject.Source != flow.FromCaller:
	case conventions.ClaimedFlag.Matches(subject.Name) && (against == nil || against.IsConstant()):
		return subject
	case conventions.ClaimedRole.Matches(subject.Name) && against != nil && against.IsConstant() && (conventions.HighRole.Matches(against.Name) || strings.Contains(against.Name, ":")):
		return subject
	}
	return nil
}

// testsPrincipalToo reports whether the principal is tested between a claim and a statement, as when
// a caller may ask for more if it is entitled to it.
func testsPrincipalToo(p *checker.Pass, claim *trace.Branch, s *trace.Statement) bool {
	events := p.NewEvents()
	between := events[slices.Index(events, trace.Event(claim))+1:]
	for _, event := range between[:max(0, slices.Index(between, trace.Event(s)))] {
		if b, ok := event.(*trace.Branch); ok && b.Condition.Has&(flow.FromPrincipal|flow.FromRow) != 0 {
			if subject, against := flow.Operands(b.Condition); slices.ContainsFunc(p.Prover.Names(subject), conventions.Permission.Matches) || against != nil && conventions.HighRole.Matches(against.Name) {
				return true
			}
		}
	}
	return false
}

func reachesSQL(p *checker.Pass, symbol *flow.Value) bool {
	for s := range trace.Each[*trace.Statement](p.NewEvents()) {
		p.At(s)
		for _, v := range s.Variants {
			if p.Prover.Holds(flow.NewList(v.Values...), func(v *flow.Value) bool { return v == symbol || v.Parent() == symbol }) {
				return true
			}
		}
	}
	return false
}

// replacedPrincipals finds an ID of the principal in the context that is overwritten with the
// caller's value. Where that value goes on to a statement, the statement is reported.
func replacedPrincipals(p *checker.Pass) {
	for set := range trace.Each[*trace.ContextValue](p.NewEvents()) {
		p.At(set)
		old, replacement := p.Prover.Snapshot(set.Old), p.Prover.Snapshot(set.New)
		for replacement.Kind == flow.Record && replacement.Args[1].Has&flow.FromCaller == 0 {
			replacement = replacement.Args[0]
		}
		if replacement.Kind == flow.Record {
			old, replacement = p.Prover.Part(old, replacement.Name), replacement.Args[1]
		}
		if old.Has&flow.FromPrincipal == 0 || old.Kind != flow.Symbol || !ownership.OwnerLikeName(old.Name) || p.End == nil {
			continue
		}
		cause := p.Prover.BlameValue(replacement, authz.ToWrite)
		if cause == nil || cause.Chosen == nil || reachesSQL(p, cause.Chosen) {
			continue
		}
		p.AddPath(set.Site, "context", "replaces the principal", checker.Diagnosis{
			Message: fmt.Sprintf("%s replaces the principal's %s in the context, unchecked", cause.Chosen.Description(), old.Name), Advice: checker.TakeFromPrincipal,
		})
	}
}

// ownersThatLeave finds a tool argument named like an owner that goes to code which cannot be seen.
func ownersThatLeave(p *checker.Pass) {
	if p.Entry.Tool == nil {
		return
	}
	for call := range trace.Each[*trace.Unfollowed](p.NewEvents()) {
		if !call.Unresolved || !call.Remote {
			continue
		}
		p.At(call)
		var owner *flow.Value
		if !p.Prover.Holds(flow.NewList(call.Args...), func(v *flow.Value) bool {
			owner = v
			return v.Source == flow.FromCaller && ownership.OwnerLikeName(v.Name) && !authz.HasFacts(v) && !p.Prover.Checked(v, authz.ToWrite)
		}) || reachesSQL(p, owner) {
			continue
		}
		if added := p.AddPath(call.Site, "leaves", "cannot be followed", checker.Diagnosis{
			Message: fmt.Sprintf("%s leaves unchecked through %s, which cannot be followed", owner.Description(), call.Name), Advice: checker.TakeFromPrincipal,
		}); added != nil {
			added.Severity = finding.Warning
		}
		return
	}
}

// chosenSettings finds a caller's value that becomes the identity which the policies go by.
func chosenSettings(p *checker.Pass) {
	for s := range trace.Each[*trace.Statement](p.NewEvents()) {
		for v, setting := range s.Settings {
			if setting.Param == confine.NoParam || !settings.IdentifiesTenant(p.Schema, setting.Name) || p.Exempt(s.Execution) {
				continue
			}
			value := v.Values[setting.Param]
			if p.At(s); value.Has&flow.FromCaller == 0 {
				continue
			}
			// The membership itself may have to be read under the setting.
			cause := p.Prover.BlameValue(value, authz.ToWrite)
			if cause == nil || cause.Chosen == nil || authz.HasFacts(cause.Chosen) {
				continue
			}
			if added := p.AddPath(s.Site, setting.Name, "runs the statement", checker.Diagnosis{
				Message: fmt.Sprintf("%s becomes the setting %s unchecked, so the caller chooses whose rows the policies show", cause.Chosen.Description(), setting.Name),
				Advice:  checker.TakeFromPrincipal,
			}); added != nil {
				added.SQL, added.Dialect = checker.Display(v.Text), string(v.Dialect)
			}
		}
	}
}
