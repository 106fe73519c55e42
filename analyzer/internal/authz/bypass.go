package authz

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// A bypass is a test that lets some paths past a check which the others pass.

// Branch is told of each test that the program makes, before either outcome is assumed.
func (p *Prover) Branch(at interp.Site, condition *flow.Value, start *flow.Point) {
	p.branch = at
	if test := flow.Elementary(condition); test.Kind == flow.Choice && test.Join.Predates(start) {
		p.recordSetting(condition)
		p.recordSetting(flow.Negate(condition))
	}
}

// isSetting reports whether a condition tests something of the server's that has a name. One with no
// name is a failure, which a caller may be able to cause.
func isSetting(condition *flow.Value) bool {
	subject := condition
	if condition.Kind == flow.Equal {
		subject = condition.Args[0]
	}
	return condition.Has&^flow.FromHeap == flow.FromUnknown && subject.Name != "" && subject.Model != flow.Sentinel && !strings.HasPrefix(subject.Name, "is ")
}

func (p *Prover) recordSetting(condition *flow.Value) {
	// A failure is no setting, though all that it depends on may be.
	if at := p.branch; at.Frame != nil && (at.Instr.Op != ir.Binary || !at.Frame.Type(at.Instr.Of).IsError()) {
		p.Attach(p.settings, &Fact{Kind: Operator, Site: p.branch, condition: condition})
	}
}

// maxBypasses bounds the settings that are tried for one claim, the earliest first.
const maxBypasses = 12

// openSettings returns the settings that differ between the paths that lead here.
func (p *Prover) openSettings() (open []*Fact) {
	type outcome struct {
		test    *flow.Value
		negated bool
	}
	tested := map[outcome]bool{}
	for f := range factsOf(p.settings) {
		if o := (outcome{flow.Elementary(f.condition), f.condition.Kind == flow.Not}); !tested[o] {
			if tested[o] = true; p.Truth(f.condition) == flow.Maybe {
				open = append(open, f)
			}
		}
	}
	return open
}

// onExample returns those of the settings that the proof's example depends on.
func (p *Prover) onExample(settings []*Fact) (on []*Fact) {
	for _, f := range settings {
		if len(on) < maxBypasses && p.Is(f.condition, true) != flow.NoPaths {
			on = append(on, f)
		}
	}
	return on
}

// watchSettings returns a claim that keeps the settings of the path on which it last failed. One that is off on
// any such path cannot be the cause.
func (p *Prover) watchSettings(c Claim) (Claim, *[]*Fact) {
	settings := new([]*Fact)
	if failed := c.failed; c.excusable {
		c.failed = func() {
			if *settings = p.onExample(p.openSettings()); failed != nil {
				failed()
			}
		}
	}
	return c, settings
}

// tryBypasses proves a claim again with each of the settings assumed off. The rest of the paths must
// pass a check: a setting that merely switches a feature on opens nothing.
func (p *Prover) tryBypasses(c Claim, settings []*Fact) outcome {
	assuming := func(settings ...*Fact) outcome {
		unless := c
		unless.holds = func() flow.Paths {
			return p.first(func() flow.Paths {
				return some(p, settings, func(f *Fact) flow.Paths { return p.use(f, p.Is(f.condition, true)) })
			}, c.holds)
		}
		return p.try(budget.Proof, unless)
	}
	var search func(settings []*Fact) outcome
	search = func(settings []*Fact) outcome {
		if len(settings) == 1 {
			assumed := *settings[0]
			assumed.Doubt = p.doubtAt(causes.ServerSetting, assumed.Site)
			if o := assuming(&assumed); o.holds && slices.ContainsFunc(o.facts, func(f *Fact) bool { return f != &assumed && p.isCheck(f) }) {
				p.lastBypass = settings[0]
				return o
			}
		} else if assuming(settings...).holds {
			if o := search(settings[:len(settings)/2]); o.holds {
				return o
			}
			return search(settings[len(settings)/2:])
		}
		return outcome{}
	}
	// One setting tends to open all that a route does.
	if i := slices.Index(settings, p.lastBypass); i >= 0 {
		if o := search(settings[i : i+1]); o.holds {
			return o
		}
	}
	return search(settings)
}

// isCheck is false of a server's secret that is asked of a caller who has signed in anyway. That closes
// the service for a time, as for maintenance, and ties nothing.
func (p *Prover) isCheck(f *Fact) bool {
	return f.Kind != Assumed && (f.Kind != Operator || f.peer != nil || f.Doubt != nil || f.basis == Declared || !p.SurelySignedIn())
}

// Bypass returns a test of the principal that lets some path here past a check that the other paths
// pass, as in "member || other". It returns nil if there is none.
func (p *Prover) Bypass(r statement.Reach) *flow.Value {
	var tests []*flow.Value
	for f := range factsOf(p.attributes) {
		if p.Truth(f.condition) == flow.Maybe && !slices.Contains(tests, f.condition) {
			tests = append(tests, f.condition)
		}
	}
	passed := func(test *flow.Value) flow.Paths { return p.Is(test, true) }
	explain := func(tests ...*flow.Value) bool {
		return p.MayHold(Claim{excusable: true, holds: func() flow.Paths {
			return p.first(func() flow.Paths { return flow.Some(tests, passed) }, func() flow.Paths { return p.rowOwned(r) })
		}})
	}
	if r.Execution == nil || len(tests) == 0 {
		return nil
	}
	// The test is one that the path on which the claim fails has passed.
	candidates := tests
	p.MayHold(Claim{excusable: true, holds: func() flow.Paths { return p.rowOwned(r) }, failed: func() {
		candidates = slices.DeleteFunc(slices.Clone(tests), func(test *flow.Value) bool { return passed(test) == flow.NoPaths })
	}})
	if tests = candidates; len(tests) == 0 || !explain(tests...) {
		return nil
	}
	for _, test := range tests {
		if !p.MayHold(Claim{excusable: true, holds: func() flow.Paths { return passed(test) }}) && explain(test) {
			return test
		}
	}
	return nil
}
