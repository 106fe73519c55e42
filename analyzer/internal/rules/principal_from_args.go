package rules

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

const principalFromArgsName = "principal-from-args"

const takeFromPrincipal = "Take the value from the verified principal, or first check that the principal is a member."

func principalFromArgs() Rule {
	return Rule{
		Name: principalFromArgsName, Severity: finding.Error,
		Summary: "a value that the caller chooses is used as the caller's identity",
		names: func(_ *pass, c *violation) *diagnosis {
			switch predicate := c.cause.Predicate; {
			case c.connection:
				return &diagnosis{fmt.Sprintf("%s picks the tenant's database for %s, unchecked", c.chosen(), action(c.Ref)), takeFromPrincipal}
			case c.store != nil && isPrimaryOwner(c.Ref, c.store.Column):
				return &diagnosis{fmt.Sprintf("%s is stored unchecked in %s.%s, which says whose row it is", c.chosen(), c.Ref.Table.Name, c.store.Column), takeFromPrincipal}
			case c.cause.ChoosesOwner():
				return &diagnosis{fmt.Sprintf("%s is bound unchecked to %s.%s, so the caller chooses whose rows are reached", c.chosen(), predicate.Ref.Table.Name, predicate.Column), takeFromPrincipal}
			}
			return nil
		},
		watch: func(p *pass) {
			if p.Entry != nil {
				p.claimsThatGrant()
				p.replacedPrincipals()
				p.ownersThatLeave()
				p.chosenSettings()
			}
		},
	}
}

var (
	claimFlag  = naming.New(`(?i)^(x-)?((user|caller|actor)[-_]?)?(is[-_]?|as[-_]?)?(admin(istrator)?|super[-_]?(user|admin)|staff|root|privileged)$`)
	claimField = naming.New(`(?i)^(x-)?((user|caller|actor|my)[-_]?)?(roles?|scopes?|permissions?)$`)
	claimValue = naming.New(`(?i)admin|super|owner|root|staff|manager|editor|:\w`)
)

// claimsThatGrant finds a role or flag from the caller without which a statement is never reached.
// One that is also stored or searched for is data.
func (p *pass) claimsThatGrant() {
	for branch := range trace.Each[*trace.Branch](p.fresh()) {
		condition := branch.Condition
		for condition.Kind == flow.Not {
			condition = condition.Args[0]
		}
		claim := p.claimIn(condition)
		if claim == nil || p.reachesSQL(claim) {
			continue
		}
		for s := range trace.Each[*trace.Statement](p.fresh()) {
			if p.at(s); p.Prover.Truth(condition) != flow.Yes || p.Prover.Checked(claim, authz.ToWrite) && condition.Kind != flow.Equal || p.Prover.Administrator() {
				continue
			}
			if r, ok := firstOwned(s); ok && !p.testsPrincipalToo(branch, s) {
				if added := p.addPath(branch.Site, "claim", "tests the caller's claim", diagnosis{
					fmt.Sprintf("%s decides whether %s is allowed, and the caller sets it", authz.Describe(claim), action(r.Ref)),
					"Test the role or scope of the verified principal.",
				}); added != nil {
					p.attach(added, r)
				}
				break
			}
		}
	}
}

func (p *pass) claimIn(condition *flow.Value) *flow.Value {
	subject, against := authz.Operands(condition)
	for subject.Kind == flow.Converted && len(subject.Args) == 1 || subject.Name == flow.Pointee && subject.Parent() != nil {
		subject = subject.Args[0]
	}
	switch {
	case subject.Source != flow.FromCaller:
	case claimFlag.MatchString(subject.Name) && (against == nil || against.IsConstant()):
		return subject
	case claimField.MatchString(subject.Name) && against != nil && against.IsConstant() && claimValue.MatchString(against.Name):
		return subject
	}
	return nil
}

// testsPrincipalToo reports whether the principal is tested between a claim and a statement, as when
// a caller may ask for more if it is entitled to it.
func (p *pass) testsPrincipalToo(claim *trace.Branch, s *trace.Statement) bool {
	events := p.fresh()
	between := events[slices.Index(events, trace.Event(claim))+1:]
	for _, event := range between[:max(0, slices.Index(between, trace.Event(s)))] {
		if b, ok := event.(*trace.Branch); ok && b.Condition.Has&(flow.FromPrincipal|flow.FromRow) != 0 {
			if subject, against := authz.Operands(b.Condition); slices.ContainsFunc(p.Prover.Names(subject), authz.NamesPermission) || against != nil && claimValue.MatchString(against.Name) {
				return true
			}
		}
	}
	return false
}

func firstOwned(s *trace.Statement) (authz.Reach, bool) {
	for r := range authz.Reaches(s.Execution) {
		if r.Ref.Table.Owned() {
			return r, true
		}
	}
	return authz.Reach{}, false
}

func (p *pass) reachesSQL(symbol *flow.Value) bool {
	for s := range trace.Each[*trace.Statement](p.fresh()) {
		p.at(s)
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
func (p *pass) replacedPrincipals() {
	for set := range trace.Each[*trace.ContextValue](p.fresh()) {
		p.at(set)
		old, replacement := p.Prover.Snapshot(set.Old), p.Prover.Snapshot(set.New)
		for replacement.Kind == flow.Record && replacement.Args[1].Has&flow.FromCaller == 0 {
			replacement = replacement.Args[0]
		}
		if replacement.Kind == flow.Record {
			old, replacement = flow.Part(old, replacement.Name), replacement.Args[1]
		}
		if old.Has&flow.FromPrincipal == 0 || old.Kind != flow.Symbol || !ownership.OwnerLikeName(old.Name) || p.End == nil {
			continue
		}
		cause := p.Prover.BlameValue(replacement, authz.ToWrite)
		if cause == nil || cause.Chosen == nil || p.reachesSQL(cause.Chosen) {
			continue
		}
		p.addPath(set.Site, "context", "replaces the principal", diagnosis{
			fmt.Sprintf("%s replaces the principal's %s in the context, unchecked", authz.Describe(cause.Chosen), old.Name), takeFromPrincipal,
		})
	}
}

// ownersThatLeave finds a tool argument named like an owner that goes to code which cannot be seen.
func (p *pass) ownersThatLeave() {
	if p.Entry.Tool == nil {
		return
	}
	for call := range trace.Each[*trace.Unfollowed](p.fresh()) {
		if !call.Unresolved || !call.Remote {
			continue
		}
		p.at(call)
		var owner *flow.Value
		if !p.Prover.Holds(flow.NewList(call.Args...), func(v *flow.Value) bool {
			owner = v
			return v.Source == flow.FromCaller && ownership.OwnerLikeName(v.Name) && !v.HasAttachments() && !p.Prover.Checked(v, authz.ToWrite)
		}) || p.reachesSQL(owner) {
			continue
		}
		if added := p.addPath(call.Site, "leaves", "cannot be followed", diagnosis{
			fmt.Sprintf("%s leaves unchecked through %s, which cannot be followed", authz.Describe(owner), call.Name), takeFromPrincipal,
		}); added != nil {
			added.Severity = finding.Warning
		}
		return
	}
}
