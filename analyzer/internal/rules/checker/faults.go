package checker

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// Findings that one edit would clear are one fault, and its cause is the place of that edit.

func loadedAt(r authz.Reach) finding.Step {
	return finding.Step{Place: r.Execution.Supplier.Place(), Note: fmt.Sprintf("the row of %s was loaded here, unconfined", r.Ref.Table.Name)}
}

// assignFaults gives a cause to each finding of an entry point. Where one value of the caller's reaches
// several statements that do not follow from each other, the handler's one missing check is their cause.
func (p *Pass) assignFaults(violations []*Violation) {
	violations = slices.DeleteFunc(violations, func(c *Violation) bool { return c.report == nil })
	for _, c := range violations {
		cause := p.causeOf(c)
		c.report.Cause, c.report.Fault = &cause, fmt.Sprint(cause.Place)
	}
	for i, first := range violations {
		sameValue := func(c *Violation) bool {
			return c.Cause.Chosen != nil && c.Cause.Chosen == first.Cause.Chosen && len(c.doubts) == 0 && len(first.doubts) == 0
		}
		if !slices.ContainsFunc(violations[i:], func(c *Violation) bool { return sameValue(c) && c.report.Fault != first.report.Fault }) {
			continue
		}
		at := first.report.Place
		for _, c := range violations[i:] {
			if sameValue(c) && c.report.File == at.File && c.report.Line < at.Line {
				at = c.report.Place
			}
		}
		cause := usedAt(at, first)
		if loaded := slices.IndexFunc(violations, func(c *Violation) bool { return sameValue(c) && c.loaded }); loaded >= 0 {
			cause = *violations[loaded].report.Cause
		}
		for _, c := range violations[i:] {
			if sameValue(c) {
				c.report.Cause, c.report.Fault, c.report.causeIfAlone = &cause, fmt.Sprint(cause.Place), nil
			}
		}
	}
}

func (p *Pass) causeOf(c *Violation) finding.Step {
	p.Prover.At = c.use.At
	if c.Execution.NoSignIn && p.Prover.SawPrincipal && p.Entry.Registration.Frame != nil && c.Cause.Chosen == nil {
		return finding.Step{Place: p.Entry.Registration.Place(), Note: "the route is registered here, with no sign-in"}
	}
	if loader, ok := p.Prover.FirstLoad(c.Cause); ok && loader.Execution != c.Execution {
		c.loaded = true
		return loadedAt(loader)
	}
	if first := c.Cause.Execution; first != nil && first != c.Execution {
		return loadedAt(c.Cause.Reach)
	}
	if c.Cause.Chosen != nil && (c.Store != nil || c.Cause.ChoosesOwner()) {
		// No edit of the statement would help.
		return usedAt(c.report.Place, c)
	}
	if c.Cause.Chosen != nil {
		own := usedAt(c.report.Place, c)
		c.report.causeIfAlone = &own
	}
	return finding.Step{Place: c.report.Statement, Note: "the statement that is not confined"}
}

func usedAt(at finding.Place, c *Violation) finding.Step {
	return finding.Step{Place: at, Note: c.Chosen() + " is used from here on with no check"}
}

// placeLoneFaults moves a fault from its statement to its handler, if no other handler shares it.
func placeLoneFaults(reports []*Report) {
	places, shared := map[string]finding.Place{}, map[string]bool{}
	for _, r := range reports {
		if at, seen := places[r.Fault]; seen && at != r.Place || r.causeIfAlone == nil {
			shared[r.Fault] = true
		}
		places[r.Fault] = r.Place
	}
	for _, r := range reports {
		if !shared[r.Fault] {
			r.Cause = r.causeIfAlone
		}
	}
}

// recordChecks keeps, for each statement, one place where an entry point checks its key.
func (p *Pass) recordChecks() {
	for s := range trace.Each[*trace.Statement](p.NewEvents()) {
		facts := p.Prover.FactsOf(s.Execution)
		i := slices.IndexFunc(facts, func(f *authz.Fact) bool {
			return f.Site.Frame != nil && f.Site != s.Supplier && (f.Kind == authz.FoundRow || f.Kind == authz.Equal || f.Kind == authz.Authorized)
		})
		if i >= 0 {
			if at := s.Supplier.Place(); p.checks[at].File == "" {
				p.checks[at] = facts[i].Site.Place()
			}
		}
	}
}

// nameSiblingCheck adds to the advice the check that other entry points make before the same statement.
func (c *Checker) nameSiblingCheck(r *Report) {
	if check := c.checks[r.Statement]; r.crosses && check.File != "" {
		r.Advice += fmt.Sprintf(" Other routes to this statement check first, in %s (%s:%d).", check.Function, check.File, check.Line)
	}
}
