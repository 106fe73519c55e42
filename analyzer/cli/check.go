package cli

import (
	"errors"
	"flag"
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
)

func defineCheck(flags *flag.FlagSet) action {
	req := defineRequest(flags)
	format := defineChoice(flags, "format", "text", "output `format`", slices.Sorted(maps.Keys(report.Formats))...)
	all := flags.Bool("all", false, "show every question, warning and route in full, however long the text gets")
	failOn := defineChoice(flags, "fail-on", "", "the lowest `level` that fails the run", string(finding.Warning), string(finding.Error))
	flags.BoolVar(&req.noBaseline, "no-baseline", false, "report what the baseline accepts too")
	flags.Func("new-from", "report only what this git `revision` lacks", func(revision string) error {
		if req.newFrom = revision; revision == "" {
			return errors.New("want a revision")
		}
		return nil
	})
	fix := flags.Bool("fix", false, "apply the fixes that are certain, and report what is left")
	diff := flags.Bool("diff", false, "print those fixes as a patch, and change nothing")
	return func(s *session, patterns []string) (int, error) {
		req.failOn = *failOn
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
		r.All = *all
		return out.status(out.failing(r.Findings)), report.Formats[*format](r, s.stdout)
	}
}
