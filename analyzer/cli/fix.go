package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/fix"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/atomicfile"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// fixPlan holds the changes that mend the findings that a check would show.
type fixPlan struct {
	changes []fix.Change
	// refusals has a line for each place that is left as it is, or that gets only half of a fix.
	refusals []string
}

func (s *session) planFixes(req *request, patterns []string) (*outcome, fixPlan, error) {
	planning := *req
	planning.detailed = true
	out, err := s.analyse(&planning, patterns)
	if err != nil {
		return nil, fixPlan{}, err
	}
	if len(out.problems) > 0 {
		return nil, fixPlan{}, errors.New("nothing is fixed, since some of the project could not be loaded")
	}
	var plan fixPlan
	var editable []finding.Finding
	planner := fix.NewPlanner(out.root)
	for _, f := range s.report(out).Findings {
		found, refusal := planner.Plan(f)
		if found != nil && (!out.selection.Covers(found.File) || out.config.Excludes(found.File)) {
			found, refusal = nil, "the file is excluded, or is not in the packages named"
		}
		left := "no fix"
		if found != nil {
			editable, left = append(editable, f), "no test of the row count"
		}
		at := cmp.Or(f.Statement, f.Place)
		line := fmt.Sprintf("%s:%d: %s: %s", workspace.Relative(s.dir, workspace.Resolve(out.root, at.File)), at.Line, left, refusal)
		if refusal != "" && !slices.Contains(plan.refusals, line) {
			plan.refusals = append(plan.refusals, line)
		}
	}
	plan.changes, err = planner.Changes(editable)
	return out, plan, err
}

// diff prints the fixes as a patch, and to standard error why there are no more.
func (s *session) diff(req *request, patterns []string) (int, error) {
	out, plan, err := s.planFixes(req, patterns)
	if err != nil {
		return 0, err
	}
	for _, c := range plan.changes {
		name := workspace.Relative(s.dir, workspace.Resolve(out.root, c.File))
		if _, err := io.WriteString(s.stdout, udiff.Unified("a/"+name, "b/"+name, string(c.Before), string(c.After))); err != nil {
			return 0, err
		}
	}
	for _, line := range plan.refusals {
		if _, err := fmt.Fprintln(s.stderr, report.Harmless(line)); err != nil {
			return 0, err
		}
	}
	return out.status(out.failing(s.report(out).Findings)), nil
}

// fix applies the fixes and checks the project again.
func (s *session) fix(req *request, patterns []string) (*outcome, error) {
	out, plan, err := s.planFixes(req, patterns)
	changes := plan.changes
	if err == nil && len(changes) > 0 {
		out, err = s.apply(req, patterns, out.root, changes)
	}
	if err != nil {
		return nil, err
	}
	fixes := 0
	for _, c := range changes {
		fixes += c.Fixes
	}
	summary := fmt.Sprintf("Fixed %s in %s.", naming.Count(fixes, "statement"), naming.Count(len(changes), "file"))
	if len(plan.refusals) > 0 {
		summary += " tenantvet -diff says why the rest is left."
	}
	_, err = fmt.Fprintln(s.stderr, summary)
	return out, err
}

// apply makes all the changes and analyses the result, or else leaves every file as it was.
func (s *session) apply(req *request, patterns []string, root string, changes []fix.Change) (*outcome, error) {
	takeBack := func(made []fix.Change, cause error) error {
		err := fmt.Errorf("the fixes are taken back: %w", cause)
		for _, c := range made {
			err = errors.Join(err, replace(workspace.Resolve(root, c.File), c.After, c.Before))
		}
		return err
	}
	for i, c := range changes {
		if err := replace(workspace.Resolve(root, c.File), c.Before, c.After); err != nil {
			return nil, takeBack(changes[:i], err)
		}
	}
	out, err := s.analyse(req, patterns)
	if err == nil && len(out.problems) > 0 {
		err = errors.New("the fixed code does not compile")
	}
	if err != nil {
		return nil, takeBack(changes, err)
	}
	return out, nil
}

// replace writes a file unless it has changed, so that what an editor saved meanwhile is not lost.
func replace(path string, old, text []byte) error {
	current, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !bytes.Equal(current, old) {
		return fmt.Errorf("%s changed during the run, and is left as it is", path)
	}
	return atomicfile.Write(path, text)
}
