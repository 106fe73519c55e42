package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Violation is a way by which an entry point reaches another tenant's rows, or may.
type Violation struct {
	// Reach is where it happens: the write, or the read whose result is used.
	statement.Reach
	// Cause is the first step that went wrong.
	Cause *authz.Blame
	// Store is set if the rows are the caller's own, and the fault is in a value that is written.
	Store *confine.Store
	// Connection says that the caller chose the database.
	Connection bool
	// Sent says that the harm is a response, and not a write.
	Sent bool
	// Bypass is a test of the principal that lets some callers past a check that others pass.
	Bypass *flow.Value
	// Switch is the caller's value that takes a filter away, if the rule that names the violation finds one.
	Switch *flow.Value

	// apart says that what is sent goes to another service, with nothing of the request's.
	apart bool
	// handedOver says that the only use is a call of unknown code.
	handedOver bool
	// claim is what could not be proved. The choice of a connection has none.
	claim authz.Claim
	// doubts are what it hangs on, if it is undecided.
	doubts    []*authz.Doubt
	otherwise [][]*authz.Doubt
	// use is the moment at which the harm is done.
	use trace.Moment
	// report is the finding that it has given, if that is new.
	report *Report
	// loaded says that its cause is an earlier read, which would check the caller's value if it were confined.
	loaded bool
	// ignored is a check of the caller's value whose failure does not end the request, or nil.
	ignored *statement.Execution
	// origin is the statement that first reaches the foreign rows.
	origin statement.Reach
}

// Chosen describes the caller's value.
func (c *Violation) Chosen() string { return c.Cause.Chosen.Description() }

// mayBeError is false of a violation that stays a question, whatever the rest of the program shows.
func (c *Violation) mayBeError() bool {
	return len(c.doubts) == 0 || !slices.ContainsFunc(allWays(c.doubts, c.otherwise), func(doubts []*authz.Doubt) bool {
		return !slices.ContainsFunc(doubts, func(d *authz.Doubt) bool { return d.Cause.MayBeRefuted() })
	})
}

// reportViolations gives each violation of the entry point to the first rule that names it.
func (p *Pass) reportViolations() {
	violations := slices.DeleteFunc(slices.Concat(p.connectionViolations(), p.writeViolations(), p.readViolations()), p.leftToRowSecurity)
	// Of two that make the same finding, the one that is certain stands.
	slices.SortStableFunc(violations, func(a, b *Violation) int { return min(len(a.doubts), 1) - min(len(b.doubts), 1) })
	defer p.assignFaults(slices.Clone(violations))
	p.each(func(rule *Rule) {
		violations = slices.DeleteFunc(violations, func(c *Violation) (named bool) {
			if rule.Names == nil || c.Connection && rule.Name != PrincipalFromArgsName {
				return false
			}
			p.Prover.At = c.use.At
			p.asFailed(c.doubts, func() {
				if d := rule.Names(p, c); d != nil {
					named = true
					p.addViolation(c, *d)
				}
			})
			return named
		})
	})
}

// asFailed runs some work with the guesses under which a proof fails: all for a violated claim, and
// none for one that hangs on doubts.
func (p *Pass) asFailed(doubts []*authz.Doubt, work func()) {
	if len(doubts) == 0 {
		work()
	} else {
		p.Prover.Solidly(work)
	}
}

// explain completes a violation whose claim is not proved. It returns nil if the access is by design.
func (p *Pass) explain(c *Violation, j authz.Judgement, blame func() *authz.Blame) *Violation {
	p.asFailed(j.Doubts, func() {
		cutShort := p.Prover.Budget.Cuts(func() { c.Cause = blame() }, budget.Blame, budget.Walk, budget.Proof)
		if c.Cause != nil && c.Cause.Execution != nil && p.Exempt(c.Cause.Execution) {
			j.Verdict = authz.Proved
			return
		}
		j = p.Prover.Excuse(j, authz.Use{
			Reach: c.Reach, Cause: c.Cause, CutShort: cutShort, Store: c.Store, Start: Chain(c.Execution.Site, p.HandlerFrame(c.Execution.Site))[0],
			Route: p.EntryName(), Sent: c.Sent, Apart: c.apart, SignedIn: p.hasSignedIn,
			// A library is taken to be served behind a sign-in, and a route not to be among middleware's exemptions.
			MayBeGuarded: p.IsTool() || !p.HasMain || p.Entry.MaybeExempt,
		})
	})
	if j.Verdict == authz.Proved {
		return nil
	}
	if c.doubts, c.otherwise = j.Doubts, j.Otherwise; c.Cause == nil {
		c.Cause = &authz.Blame{Reach: c.Reach}
	}
	if c.Store == nil {
		p.asFailed(c.doubts, func() { c.Bypass = p.Prover.Bypass(c.Cause.Reach) })
	}
	return c
}

// hasSignedIn reports whether all paths that lead here have verified a credential, or tested the principal.
func (p *Pass) hasSignedIn() bool {
	if p.Prover.SurelySignedIn() {
		return true
	}
	for branch := range trace.Each[*trace.Branch](p.Events) {
		test := flow.Elementary(branch.Condition)
		if test.Has&(flow.FromPrincipal|flow.FromHeap) != 0 && p.Prover.Truth(test) == flow.Yes && p.Prover.Snapshot(test).Has&flow.FromPrincipal != 0 {
			return true
		}
	}
	return false
}

func (p *Pass) addViolation(c *Violation, d Diagnosis) {
	added := p.AddPathTo(c.Execution.Site, c.Execution.Supplier.Place(), c.Ref.Table.Name+" "+d.Message, "runs the statement", d)
	if added == nil {
		return
	}
	p.Attach(added, c.Reach)
	added.Doubts, added.otherwise, added.crosses, added.Writes = c.doubts, c.otherwise, true, c.Variant.Writes()
	if p.Prover.Server != nil && !p.IsTool() {
		added.server = []*authz.Doubt{p.Prover.Server}
	}
	if c.mayBeError() {
		added.Claim = p.pathClaim(c)
	}
	if c.Store == nil && (c.Cause.Predicate == nil || c.Cause.Predicate.Role != confine.Owner) {
		Correct(added, c.Reach)
	}
	if first := c.Cause.Execution; first != nil && first != c.Execution {
		added.Path = append(added.Path, loadedAt(c.Cause.Reach))
		for _, site := range Chain(first.Site, p.HandlerFrame(first.Site)) {
			added.Directives = append(added.Directives, p.Directives.Covering(directive.Ignore, site.Place())...)
		}
	}
	c.report = added
	p.startAtInput(added, c)
	if use := c.use.Site; use.Frame != nil && use != c.Execution.Site {
		if chain := Chain(use, p.HandlerFrame(use)); c.handedOver {
			p.AddSteps(added, chain, "the result is given to this call")
		} else {
			p.AddSteps(added, chain[:1], "the result is used here")
		}
	}
}

// connectionViolations finds a tenant's own database that a signed-in caller picks, unchecked.
func (p *Pass) connectionViolations() (found []*Violation) {
	asked := map[*flow.Value]bool{}
	for s := range trace.Each[*trace.Statement](p.NewEvents()) {
		if s.Anonymous || !authz.PerTenant(s.Conn) || len(s.Variants) == 0 || len(s.Variants[0].Verdict().Refs) == 0 || p.Privilege(s.Site) != "" {
			continue
		}
		p.At(s)
		r := statement.Reach{Execution: s.Execution, Variant: s.Variants[0], Ref: s.Variants[0].Verdict().Refs[0]}
		if p.Prover.Holds(s.Connection(), func(v *flow.Value) bool {
			if asked[v] {
				return false
			}
			asked[v] = true
			j := p.Prover.Judge(p.Prover.ValueClaim(v, authz.ToWrite))
			var cause *authz.Blame
			if j.Verdict != authz.Proved {
				p.asFailed(j.Doubts, func() { cause = p.Prover.BlameValue(v, authz.ToWrite) })
			}
			if cause == nil || cause.Chosen == nil || !cause.ChoosesOwner() && !ownership.OwnerLikeName(cause.Chosen.Name) {
				return false
			}
			owner := &confine.KeyPredicate{Ref: r.Ref, Role: confine.Owner, Param: confine.NoParam}
			found = append(found, &Violation{Reach: r, Cause: &authz.Blame{Reach: r, Predicate: owner, Chosen: cause.Chosen}, use: s.Moment, Connection: true, doubts: j.Doubts})
			return j.Verdict == authz.Violated
		}) {
			break
		}
	}
	return found
}
