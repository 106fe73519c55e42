package cli

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/load"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/baseline"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules"
)

// outcome is an analysed project.
type outcome struct {
	root      string
	config    *config.Config
	baseline  baseline.Baseline
	selection load.Selection
	// findings holds those of the whole project, whatever the patterns, level and baseline.
	findings []finding.Finding
	stats    report.Stats
	// problems says what could not be loaded. They have been printed.
	problems []error
	// input and result may be unset, unless the request was detailed.
	input  engine.Input
	result *engine.Result

	minSeverity finding.Severity
}

// wanted keeps the findings that are severe enough, and whose path touches the packages named.
func (o *outcome) wanted(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool {
		touches := o.selection.Covers(f.File) ||
			slices.ContainsFunc(f.Path, func(step finding.Step) bool { return o.selection.Covers(step.File) })
		return !touches || !f.Severity.Reaches(o.minSeverity)
	})
}

// status is the exit status of a run that shows so many findings.
func (o *outcome) status(findings int) int {
	switch {
	case len(o.problems) > 0:
		return exitTrouble
	case findings > 0:
		return exitFindings
	}
	return exitClean
}

// report holds the findings that the user asked for and has not accepted.
func (s *session) report(out *outcome) *report.Report {
	match := out.baseline.Match(out.findings)
	r := &report.Report{
		Root: out.root, Dir: s.dir, Findings: out.wanted(match.New), Version: version(), Colour: wantsColour(s.stdout),
		Stats: out.stats,
	}
	r.Stats.Baselined = len(out.wanted(out.findings)) - len(r.Findings)
	// An entry's finding may only seem gone while part of the project is unread.
	if len(out.problems) == 0 {
		r.Stats.Fixed = len(match.Fixed)
	}
	for _, problem := range out.problems {
		r.Problems = append(r.Problems, s.describe(problem))
	}
	for _, rule := range rules.All() {
		r.Rules = append(r.Rules, report.Rule{Name: rule.Name, Summary: rule.Summary, Severity: rule.Severity})
	}
	return r
}
