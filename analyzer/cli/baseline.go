package cli

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/baseline"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

func defineBaseline(flags *flag.FlagSet) action {
	req := defineRequest(flags)
	prune := flags.Bool("prune", false, "remove the entries whose findings are gone, and add none")
	return func(s *session, patterns []string) (int, error) {
		out, err := s.analyse(req, patterns)
		if err != nil {
			return 0, err
		}
		if len(out.problems) > 0 {
			return 0, errors.New("the baseline is left as it was, since some of the project could not be loaded")
		}
		updated, change := out.recorded()
		if *prune {
			updated, change = out.pruned()
		}
		if err := updated.Save(out.root); err != nil {
			return 0, err
		}
		name := workspace.Relative(s.dir, filepath.Join(out.root, baseline.FileName))
		_, err = fmt.Fprintf(s.stdout, "%s. %s now accepts %s.\n", change, report.Harmless(name), naming.Count(len(updated), "finding"))
		return exitClean, err
	}
}

// recorded adds the new findings. It keeps entries that match none, which may be for other build tags.
func (o *outcome) recorded() (baseline.Baseline, string) {
	match := o.baseline.Match(o.findings, o.stats.Inventory)
	added := match.Lacking(o.wanted(match.New))
	return slices.Concat(match.Live, match.Fixed, added), "Added " + naming.Count(len(added), "finding")
}

func (o *outcome) pruned() (baseline.Baseline, string) {
	match := o.baseline.Match(o.findings, o.stats.Inventory)
	kept := slices.DeleteFunc(slices.Clone(match.Fixed), func(e baseline.Entry) bool {
		return o.selection.Covers(e.File) && (len(o.rules) == 0 || slices.Contains(o.rules, e.Rule))
	})
	return slices.Concat(match.Live, kept), "Removed " + naming.Count(len(match.Fixed)-len(kept), "fixed finding")
}
