package cli

import (
	"flag"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/audit"
)

func defineAudit(flags *flag.FlagSet) action {
	req := defineRequest(flags)
	req.detailed, req.audit = true, true
	format := defineChoice(flags, "format", "text", "output `format`", slices.Sorted(maps.Keys(audit.Formats))...)
	return func(s *session, patterns []string) (int, error) {
		out, err := s.analyse(req, patterns)
		if err != nil {
			return 0, err
		}
		a, checked := audit.New(out.root, out.result, out.selection.Covers), s.report(out)
		a.Project, a.Stats, a.Problems = filepath.Base(out.root), checked.Stats, checked.Problems
		return out.status(0), audit.Formats[*format](a, s.stdout)
	}
}
