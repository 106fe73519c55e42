package cli

import (
	"flag"
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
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
