package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// Checker applies the rules to the traces of one program.
type Checker struct {
	Rules      []Rule
	Program    *program.Program
	Config     *config.Config
	Schema     *ownership.Schema
	Directives *directive.Set
	Prover     *authz.Prover
	// IsHandler recognises the signature of an entry point.
	IsHandler func(*program.Func) bool
	// HasMain says that the module has a main, which could have registered every handler.
	HasMain bool
	// Whole says that the program is all there is, so that a directive can be known to hide nothing.
	Whole bool
	// Focused says that only one package is reported on, so that the schema's own faults are left out.
	Focused bool
	// Repairs, if it is not nil, makes findings say how to mend them.
	Repairs Repairs
	// OnAccesses, if set, is told what each entry point does to owned tables.
	OnAccesses func([]Access)

	current *Rule
	reports []*Report
	byKey   map[key]*Report
	// withdrawn holds the findings that some trace has shown to be wrong.
	withdrawn map[key]bool
	// weaknesses are those of the schema's row security, once a rule has asked.
	weaknesses []confine.Weakness
	// Structs lists the struct types that have a field, once a rule has asked.
	Structs map[string][]*program.Type
}

// key is the identity of a finding within one run.
type key struct {
	rule string
	at   finding.Place
	// detail tells apart the findings at one place.
	detail string
}

// Report is a finding that directives have not yet been applied to.
type Report struct {
	finding.Finding
	key key
	// Directives are those that cover some step of the finding, whichever rules they name.
	Directives []*directive.Directive
	// suspects are the guard directives that would each clear the finding.
	suspects []string
	// openTable names the table, if the finding is about a read of it by someone who has not signed in.
	openTable string
	// Holds, if set, decides after the last trace whether the finding stands.
	Holds func() bool
}

// Hidden reports whether a directive hides the finding.
func (r *Report) Hidden() bool {
	return slices.ContainsFunc(r.Directives, func(d *directive.Directive) bool { return d.Hides(r.Rule) })
}

// Pass is the checker at work on one trace.
type Pass struct {
	*Checker
	*trace.Trace
}

// Observe applies the rules to a trace.
func (c *Checker) Observe(t *trace.Trace) {
	defer c.Prover.Pause()()
	p := &Pass{c, t}
	defer p.review(len(c.reports))
	for s := range trace.Each[*trace.Statement](p.NewEvents()) {
		// A bad directive is reported even where there is nothing to hide.
		p.DirectivesIn(s.Execution)
	}
	c.each(func(r *Rule) {
		if r.Watch != nil {
			r.Watch(p)
		}
	})
	if t.Entry != nil {
		p.reportViolations()
	}
}

// review gathers what was asked for beyond findings, given how many there were before the trace.
func (p *Pass) review(earlier int) {
	if p.Repairs != nil {
		p.gatherRepairs(p.reports[earlier:])
	}
	if p.OnAccesses != nil && p.Entry != nil {
		p.OnAccesses(p.accesses(p.reports[earlier:]))
	}
}

func (c *Checker) each(do func(*Rule)) {
	if c.byKey == nil {
		c.byKey, c.withdrawn = map[key]*Report{}, map[key]bool{}
	}
	for i := range c.Rules {
		c.current = &c.Rules[i]
		do(c.current)
	}
}

// NewEvents returns the events that no earlier trace has shown.
func (p *Pass) NewEvents() []trace.Event { return p.Events[p.Fresh:] }

// At moves the prover to the moment of an event.
func (p *Pass) At(event trace.Event) { p.Prover.At = event.When().At }

func (c *Checker) keyOf(at finding.Place, detail string) key { return key{c.current.Name, at, detail} }

// Add reports a finding of the current rule. It returns nil if that was reported before.
func (c *Checker) Add(at finding.Place, detail string, d Diagnosis) *Report {
	k := c.keyOf(at, detail)
	if c.byKey[k] != nil {
		return nil
	}
	r := &Report{key: k, Directives: c.Directives.Covering(directive.Ignore, at)}
	r.Finding = finding.Finding{
		Rule: k.rule, Severity: c.current.Severity, Message: d.Message, Advice: d.Advice, Place: at, Path: []finding.Step{},
	}
	c.byKey[k], c.reports = r, append(c.reports, r)
	return r
}

// Findings returns what the rules have found and no directive hides.
func (c *Checker) Findings() []finding.Finding {
	var findings []finding.Finding
	// The last rule judges the directives by what they hid of the others.
	c.each(func(rule *Rule) {
		findings = append(findings, c.release()...)
		if rule.Finish != nil {
			rule.Finish(c)
		}
	})
	return append(findings, c.release()...)
}

func (c *Checker) release() []finding.Finding {
	var findings []finding.Finding
	soften(c.reports)
	group(c.reports)
	for _, r := range c.reports {
		if c.withdrawn[r.key] || r.Holds != nil && !r.Holds() {
			continue
		}
		hidden := false
		for i, d := range r.Directives {
			if d.Hides(r.Rule) && !slices.Contains(r.Directives[:i], d) {
				d.Hidden++
				hidden = true
			}
		}
		if r.Entry != "" && (!c.Prover.SawPrincipal || r.Unrouted && c.HasMain) {
			r.Severity = finding.Warning
		}
		if !hidden {
			c.repair(&r.Finding)
			findings = append(findings, r.Finding)
		}
	}
	c.reports = nil
	return findings
}

// Rule returns the name of the rule that is running.
func (c *Checker) Rule() string { return c.current.Name }

// Reported returns what a rule has reported at a place, or nil.
func (c *Checker) Reported(rule string, at finding.Place, detail string) *Report {
	return c.byKey[key{rule, at, detail}]
}

// Withdraw takes back a finding of the running rule, whether or not it has been made yet.
func (c *Checker) Withdraw(at finding.Place, detail string) { c.withdrawn[c.keyOf(at, detail)] = true }
