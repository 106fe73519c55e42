package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/atomicfile"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/parallel"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
	"github.com/tenantvet/tenantvet/analyzer/internal/replay"
)

// proven is a finding and its proof.
type proven struct {
	finding.Finding
	Proof replay.Proof `json:"proof"`
}

func defineProve(flags *flag.FlagSet) action {
	req := defineRequest(flags)
	req.detailed = true
	format := defineChoice(flags, "format", "text", "output `format`", "json", "text")
	folder := flags.String("out", "", "write each proof into this `folder`, as a script for the sqlite3 shell")
	return func(s *session, patterns []string) (int, error) {
		out, err := s.analyse(req, patterns)
		if err != nil {
			return 0, err
		}
		r := s.report(out)
		findings := r.Relocated()
		results := make([]proven, len(findings))
		parallel.Times(len(findings), func(i int) { results[i] = proven{findings[i], replay.Finding(findings[i], out.result.Schema)} })
		slices.SortStableFunc(results, func(a, b proven) int { return replay.Compare(a.Proof, b.Proof) })
		// The findings are printed even if their scripts cannot be written.
		if *folder != "" {
			err = s.writeScripts(*folder, results)
		}
		write := writeProofs
		if *format == "json" {
			write = writeProofsJSON
		}
		return out.status(out.failing(r.Findings)), errors.Join(err, write(s.stdout, r, results))
	}
}

func (s *session) writeScripts(folder string, results []proven) error {
	dir := workspace.Resolve(s.dir, folder)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("making the folder for -out: %w", err)
	}
	for i := range results {
		if p := &results[i]; p.Proof.Script != "" {
			name := p.Rule + "-" + p.Fingerprint + ".sql"
			if err := atomicfile.Write(filepath.Join(dir, name), []byte(p.Proof.Script)); err != nil {
				return fmt.Errorf("writing a proof: %w", err)
			}
			p.Proof.File = filepath.ToSlash(filepath.Join(folder, name))
		}
	}
	return nil
}

func writeProofsJSON(w io.Writer, r *report.Report, results []proven) error {
	stats := r.Stats
	stats.OwnerColumns = append([]string{}, stats.OwnerColumns...)
	return report.WriteJSON(w, struct {
		Findings []proven       `json:"findings"`
		Summary  replay.Summary `json:"summary"`
		Scope    string         `json:"scope"`
		Stats    report.Stats   `json:"stats"`
		Problems []string       `json:"problems,omitempty"`
	}{results, summarize(results), replay.Scope, stats, r.Problems})
}

func writeProofs(w io.Writer, r *report.Report, results []proven) error {
	var text strings.Builder
	for _, p := range results {
		heading := fmt.Sprintf("%s:%d: %s: %s [%s]", p.File, p.Line, p.Severity, p.Message, p.Rule)
		fmt.Fprintf(&text, "%s\n%s\n", report.Harmless(heading), p.Proof.Text())
	}
	summary := summarize(results)
	text.WriteString(summary.Text())
	if summary.Unsupported < len(results) {
		text.WriteString(replay.Scope + "\n")
	}
	text.WriteString(report.Harmless(r.Stats.Coverage()) + "\n")
	_, err := io.WriteString(w, text.String())
	return err
}

func summarize(results []proven) replay.Summary {
	summary := replay.NewSummary()
	for _, p := range results {
		summary.Add(p.Proof)
	}
	return summary
}
