package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
)

// UndecidedName is the rule under which questions are asked.
const UndecidedName = "undecided"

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
	return slices.Concat(findings, c.release(), c.askQuestions())
}

// release decides the reports so far. It returns those that are findings, and keeps those that hang on a question.
func (c *Checker) release() (findings []finding.Finding) {
	c.placeFaults(c.reports)
	var undecided []*Report
	for _, r := range c.reports {
		if c.withdrawn[r.key] || len(r.Provisos) > 0 && !c.ruleNamed(r.Rule).Holds(c, r) {
			continue
		}
		if r.verdict = c.decide(r); r.verdict == authz.Proved {
			continue
		}
		r.accepted = slices.Contains(c.Config.Disable, r.Rule) || c.Config.Excludes(r.File)
		if r.verdict == authz.Undecided {
			undecided = append(undecided, r)
		} else if r.accepted = countHidden(r.Directives, r.Rule) || r.accepted; !r.accepted {
			c.repair(&r.Finding)
			c.nameSiblingCheck(r)
			findings = append(findings, r.Finding)
		}
	}
	c.chooseQuestions(undecided)
	for _, r := range undecided {
		c.hang(r)
	}
	c.reports = nil
	return findings
}

func (c *Checker) ruleNamed(name string) *Rule {
	return &c.Rules[slices.IndexFunc(c.Rules, func(r Rule) bool { return r.Name == name })]
}

// countHidden reports whether some of the directives hide one of the rules, and counts those that do.
func countHidden(directives []*directive.Directive, rules ...string) (hidden bool) {
	for i, d := range directives {
		if slices.ContainsFunc(rules, d.Hides) && !slices.Contains(directives[:i], d) {
			d.Hidden++
			hidden = true
		}
	}
	return hidden
}

// decide weighs a report's doubts, and leaves it with the sets of them that are still open.
func (c *Checker) decide(r *Report) authz.Verdict {
	var open [][]*authz.Doubt
	if len(r.Doubts) > 0 {
		for _, doubts := range allWays(r.Doubts, r.otherwise) {
			doubts = slices.DeleteFunc(slices.Clone(doubts), func(d *authz.Doubt) bool { return c.Prover.Weigh(d) == authz.Proved })
			if len(doubts) == 0 {
				return authz.Proved
			}
			if !slices.ContainsFunc(doubts, func(d *authz.Doubt) bool { return c.Prover.Weigh(d) == authz.Violated }) {
				open = append(open, doubts)
			}
		}
	}
	switch d := c.doubtAboutEntry(r); {
	case d != nil && d.Cause == causes.InnerServer && c.Prover.Weigh(d) == authz.Proved:
		return authz.Proved
	case d != nil && r.crosses:
		open = [][]*authz.Doubt{{d}}
	case d != nil:
		r.Severity = finding.Warning
	}
	if r.Doubts, r.otherwise = nil, nil; len(open) == 0 {
		return authz.Violated
	}
	r.Doubts, r.otherwise = open[0], open[1:]
	return authz.Undecided
}

// doubtAboutEntry returns the doubt that hangs over all that an entry point does, or nil.
func (c *Checker) doubtAboutEntry(r *Report) *authz.Doubt {
	switch {
	case r.Entry == "":
	case !c.Prover.SawPrincipal && c.Directives.On(directive.NoCheck, authz.Authentication) == nil:
		return c.Prover.DoubtAboutProgram(causes.NoPrincipal)
	case r.Unrouted && c.HasMain:
		return c.Prover.DoubtAboutProgram(causes.Unrouted)
	case len(r.server) > 0 && c.Prover.Weigh(r.server[0]) != authz.Violated:
		return r.server[0]
	}
	return nil
}
