package cli

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules"
)

func defineCheck(flags *flag.FlagSet) action {
	req := defineRequest(flags)
	format := defineChoice(flags, "format", "text", "output `format`", slices.Sorted(maps.Keys(report.Formats))...)
	all := flags.Bool("all", false, "list every warning, also when there are more than twenty")
	fix := flags.Bool("fix", false, "apply the fixes that are certain, and report what is left")
	diff := flags.Bool("diff", false, "print those fixes as a patch, and change nothing")
	return func(s *session, patterns []string) (int, error) {
		analyse := s.analyse
		if *diff {
			return s.diff(req, patterns)
		} else if *fix {
			analyse = s.fix
		}
		out, err := analyse(req, patterns)
		if err != nil {
			return 0, err
		}
		r := s.report(out)
		r.AllWarnings = *all
		return out.status(len(r.Findings)), report.Formats[*format](r, s.stdout)
	}
}

// defineChoice declares a flag that takes one of a few words.
func defineChoice(flags *flag.FlagSet, name, preset, usage string, choices ...string) *string {
	usage += ": " + strings.Join(choices, ", ")
	if preset != "" {
		usage += " (default " + preset + ")"
	}
	flags.Func(name, usage, func(value string) error {
		if !slices.Contains(choices, value) {
			return fmt.Errorf("want one of %s", strings.Join(choices, ", "))
		}
		preset = value
		return nil
	})
	return &preset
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
