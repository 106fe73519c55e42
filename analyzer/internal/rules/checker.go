package rules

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

	rules   []Rule
	current *Rule
	reports []*report
	byKey   map[key]*report
	// withdrawn holds the findings that some trace has shown to be wrong.
	withdrawn map[key]bool
	// weaknesses are those of the schema's row security, once a rule has asked.
	weaknesses []confine.Weakness
	// structs lists the struct types that have a field, once a rule has asked.
	structs map[string][]*program.Type
}

// key is the identity of a finding within one run.
type key struct {
	rule string
	at   finding.Place
	// detail tells apart the findings at one place.
	detail string
}

// report is a finding that directives have not yet been applied to.
type report struct {
	finding.Finding
	key key
	// directives are those that cover some step of the finding, whichever rules they name.
	directives []*directive.Directive
	// suspects are the guard directives that would each clear the finding.
	suspects []string
	// openTable names the table, if the finding is about a read of it by someone who has not signed in.
	openTable string
	// holds, if set, decides after the last trace whether the finding stands.
	holds func() bool
}

// hidden reports whether a directive hides the finding.
func (r *report) hidden() bool {
	return slices.ContainsFunc(r.directives, func(d *directive.Directive) bool { return d.Hides(r.Rule) })
}

// pass is the checker at work on one trace.
type pass struct {
	*Checker
	*trace.Trace
}

// Observe applies the rules to a trace.
func (c *Checker) Observe(t *trace.Trace) {
	defer c.Prover.Pause()()
	p := &pass{c, t}
	defer p.review(len(c.reports))
	for s := range trace.Each[*trace.Statement](p.fresh()) {
		// A bad directive is reported even where there is nothing to hide.
		p.directivesIn(s.Execution)
	}
	c.each(func(r *Rule) {
		if r.watch != nil {
			r.watch(p)
		}
	})
	if t.Entry != nil {
		p.reportViolations()
	}
}

// review gathers what was asked for beyond findings, given how many there were before the trace.
func (p *pass) review(earlier int) {
	if p.Repairs != nil {
		p.gatherRepairs(p.reports[earlier:])
	}
	if p.OnAccesses != nil && p.Entry != nil {
		p.OnAccesses(p.accesses(p.reports[earlier:]))
	}
}

func (c *Checker) each(do func(*Rule)) {
	if c.rules == nil {
		c.rules, c.byKey, c.withdrawn = All(), map[key]*report{}, map[key]bool{}
	}
	for i := range c.rules {
		c.current = &c.rules[i]
		do(c.current)
	}
}

// fresh returns the events that no earlier trace has shown.
func (p *pass) fresh() []trace.Event { return p.Events[p.Fresh:] }

// at moves the prover to the moment of an event.
func (p *pass) at(event trace.Event) { p.Prover.At = event.When().At }

func (c *Checker) keyOf(at finding.Place, detail string) key { return key{c.current.Name, at, detail} }

// add reports a finding of the current rule. It returns nil if that was reported before.
func (c *Checker) add(at finding.Place, detail string, d diagnosis) *report {
	k := c.keyOf(at, detail)
	if c.byKey[k] != nil {
		return nil
	}
	r := &report{key: k, directives: c.Directives.Covering(directive.Ignore, at)}
	r.Finding = finding.Finding{
		Rule: k.rule, Severity: c.current.Severity, Message: d.message, Advice: d.advice, Place: at, Path: []finding.Step{},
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
		if rule.finish != nil {
			rule.finish(c)
		}
	})
	return append(findings, c.release()...)
}

func (c *Checker) release() []finding.Finding {
	var findings []finding.Finding
	soften(c.reports)
	group(c.reports)
	for _, r := range c.reports {
		if c.withdrawn[r.key] || r.holds != nil && !r.holds() {
			continue
		}
		hidden := false
		for i, d := range r.directives {
			if d.Hides(r.Rule) && !slices.Contains(r.directives[:i], d) {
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
