package checker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/wording"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
)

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
			if q.Cause == causes.Unrouted || q.Cause == causes.SignInStep {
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
