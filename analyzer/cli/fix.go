package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tenantvet/tenantvet/analyzer/internal/atomicfile"
	"github.com/tenantvet/tenantvet/analyzer/internal/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/fix"
	"github.com/tenantvet/tenantvet/analyzer/internal/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/workspace"
)

// planFixes returns the changes that mend the findings that a check would show.
func (s *session) planFixes(req *request, patterns []string) (*outcome, []fix.Change, error) {
	planning := *req
	planning.detailed, planning.repairs = true, true
	out, err := s.analyse(&planning, patterns)
	if err != nil {
		return nil, nil, err
	}
	if len(out.problems) > 0 {
		return nil, nil, errors.New("nothing is fixed, since some of the project could not be loaded")
	}
	changes, err := fix.NewPlanner(out.root).Changes(slices.DeleteFunc(s.report(out).Findings, func(f finding.Finding) bool {
		return !out.selection.Covers(f.Statement.File) || out.config.Excludes(f.Statement.File)
	}))
	return out, changes, err
}

// diff prints the fixes as a patch.
func (s *session) diff(req *request, patterns []string) (int, error) {
	out, changes, err := s.planFixes(req, patterns)
	if err != nil {
		return 0, err
	}
	for _, c := range changes {
		name := workspace.Relative(s.dir, workspace.Resolve(out.root, c.File))
		if _, err := io.WriteString(s.stdout, udiff.Unified("a/"+name, "b/"+name, string(c.Before), string(c.After))); err != nil {
			return 0, err
		}
	}
	return out.status(len(s.report(out).Findings)), nil
}

// fix applies the fixes and checks the project again. It takes them back if they broke it.
func (s *session) fix(req *request, patterns []string) (*outcome, error) {
	out, changes, err := s.planFixes(req, patterns)
	if err != nil {
		return nil, err
	}
	root, written, fixes := out.root, 0, 0
	for _, c := range changes {
		if err = atomicfile.Write(workspace.Resolve(root, c.File), c.After); err != nil {
			break
		}
		written, fixes = written+1, fixes+c.Fixes
	}
	if err == nil && written > 0 {
		if out, err = s.analyse(req, patterns); err == nil && len(out.problems) > 0 {
			err = errors.New("the fixed code does not compile")
		}
	}
	if err != nil {
		err = fmt.Errorf("the fixes are taken back: %w", err)
		for _, c := range changes[:written] {
			err = errors.Join(err, atomicfile.Write(workspace.Resolve(root, c.File), c.Before))
		}
		return nil, err
	}
	_, err = fmt.Fprintf(s.stderr, "Fixed %s in %s.\n", report.Count(fixes, "statement"), report.Count(written, "file"))
	return out, err
}
