package checker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/wording"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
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
	for _, r := range c.reports {
		if c.withdrawn[r.key] || len(r.Provisos) > 0 && !c.ruleNamed(r.Rule).Holds(c, r) {
			continue
		}
		if r.verdict = c.decide(r); r.verdict == authz.Proved {
			continue
		}
		r.accepted = slices.Contains(c.Config.Disable, r.Rule) || c.Config.Excludes(r.File)
		if r.verdict == authz.Undecided {
			c.hang(r)
		} else if r.accepted = countHidden(r.Directives, r.Rule) || r.accepted; !r.accepted {
			c.repair(&r.Finding)
			c.nameSiblingCheck(r)
			findings = append(findings, r.Finding)
		}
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

// decide weighs a report's doubts, and leaves it with those that are still open.
func (c *Checker) decide(r *Report) authz.Verdict {
	doubted := len(r.Doubts) > 0
	r.Doubts = slices.DeleteFunc(slices.Clone(r.Doubts), func(d *authz.Doubt) bool { return c.Prover.Weigh(d) == authz.Proved })
	if doubted && len(r.Doubts) == 0 {
		return authz.Proved
	}
	if slices.ContainsFunc(r.Doubts, func(d *authz.Doubt) bool { return c.Prover.Weigh(d) == authz.Violated }) {
		if r.Doubts = nil; r.otherwise != nil {
			r.Doubts, r.otherwise = []*authz.Doubt{r.otherwise}, nil
			return c.decide(r)
		}
	}
	switch d := c.doubtAboutEntry(r); {
	case d != nil && r.crosses:
		r.Doubts = []*authz.Doubt{d}
	case d != nil:
		r.Severity = finding.Warning
	}
	if len(r.Doubts) > 0 {
		return authz.Undecided
	}
	return authz.Violated
}

// doubtAboutEntry returns the doubt that hangs over all that an entry point does, or nil.
func (c *Checker) doubtAboutEntry(r *Report) *authz.Doubt {
	switch {
	case r.Entry == "":
	case !c.Prover.SawPrincipal && c.Directives.On(directive.NoCheck, authz.Authentication) == nil:
		return c.Prover.DoubtAboutProgram(authz.NoPrincipal)
	case r.Unrouted && c.HasMain:
		return c.Prover.DoubtAboutProgram(authz.Unrouted)
	}
	return nil
}

// question is a doubt with the reports that hang on it.
type question struct {
	*authz.Doubt
	reports []*Report
}

// hang puts a report under each of its doubts, unless it is accepted: under its own rule or as a question.
func (c *Checker) hang(r *Report) {
	accepted := 0
	for _, d := range r.Doubts {
		if r.accepted || countHidden(slices.Concat(r.Directives, c.Directives.Covering(directive.Ignore, d.Place)), r.Rule, UndecidedName) {
			accepted++
			continue
		}
		i := slices.IndexFunc(c.questions, func(q question) bool { return q.Doubt == d })
		if i < 0 {
			i, c.questions = len(c.questions), append(c.questions, question{Doubt: d})
		}
		c.questions[i].reports = append(c.questions[i].reports, r)
	}
	r.accepted = accepted == len(r.Doubts)
}

// askQuestions returns, for each question, one finding for each route that hangs on it.
func (c *Checker) askQuestions() (findings []finding.Finding) {
	for _, q := range c.questions {
		var routes []*Report
		accesses := map[[3]string]bool{}
		for _, r := range q.reports {
			accesses[[3]string{r.Entry, fmt.Sprint(r.Statement), r.Table}] = true
			if !slices.ContainsFunc(routes, func(other *Report) bool { return other.Entry == r.Entry }) {
				routes = append(routes, r)
			}
		}
		words := wording.Of(q.Doubt)
		message := words.Text
		maps.DeleteFunc(accesses, func(access [3]string, _ bool) bool { return access[0] == "" })
		if n := len(slices.DeleteFunc(slices.Clone(routes), func(r *Report) bool { return r.Entry == "" })); n > 0 {
			message += fmt.Sprintf(" (%s, %s)", naming.Count(n, "route"), naming.Count(len(accesses), "access"))
		}
		for _, r := range routes {
			at := cmp.Or(q.Place, r.Statement, r.Place)
			if q.Cause == authz.Unrouted || q.Cause == authz.SignInStep {
				at = r.Handler
			}
			findings = append(findings, finding.Finding{
				Rule: UndecidedName, Severity: finding.Warning, Message: message, Place: at, Answers: &finding.Answers{Yes: words.Yes, No: words.No},
				Advice: "If yes, " + words.Yes + ". If no, " + words.No + ".", Fault: q.ID(), Cause: &finding.Step{Place: at, Note: words.Text},
				Entry: r.Entry, Table: r.Table, SQL: r.SQL, Query: r.Query, Path: r.Path, Handler: r.Handler, Unrouted: r.Unrouted,
			})
		}
	}
	return findings
}
