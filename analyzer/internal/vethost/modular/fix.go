package modular

import (
	"encoding/json"
	"go/ast"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/load"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/fix"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/baseline"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
	"github.com/tenantvet/tenantvet/analyzer/internal/vethost/survey"
)

// plannedFix is a finding of the whole project that has a fix.
type plannedFix struct {
	Finding mark
	fix.Fix
}

// planFixes checks the whole project. No single package could say what the principal is at a
// statement, since that depends on all who call it. The cache shares the answer between processes.
func (p *Project) planFixes() (planned []plannedFix, err error) {
	store := cache.Open()
	plan, err := load.List(load.Options{Dir: p.Root, Cache: store})
	if err != nil {
		return nil, err
	}
	h := cache.NewHasher("fixes", p.schemaDigest())
	h.Strings(survey.Days(time.Now())...)
	h.File(p.config.Path)
	h.File(workspace.Resolve(p.Root, baseline.FileName))
	h.Keys(plan.Digest())
	if data, ok := store.Get(h.Key()); ok && json.Unmarshal(data, &planned) == nil {
		return planned, nil
	}
	whole := plan.Load()
	if len(whole.Problems) > 0 {
		// A caller in code that was not read may pass anything.
		return nil, nil
	}
	if planned, err = p.fixesIn(whole); err == nil {
		store.Put(h.Key(), encode(planned))
	}
	return planned, err
}

func (p *Project) fixesIn(whole *load.Result) (planned []plannedFix, err error) {
	input := engine.Input{Root: p.Root, Packages: whole.Packages, Config: p.config, HasMain: whole.HasMain(), Now: time.Now()}
	if input.Catalog, err = p.catalog(); err != nil {
		return nil, err
	}
	result, err := engine.Run(input)
	if err != nil {
		return nil, err
	}
	planner := fix.NewPlanner(p.Root)
	for _, f := range p.baseline.Match(result.Findings, result.Inventory).New {
		if found := planner.For(f); found != nil && !p.config.Excludes(found.File) && f.Severity.Reaches(finding.Severity(p.config.MinSeverity)) {
			planned = append(planned, plannedFix{markOf(f), *found})
		}
	}
	return planned, nil
}

func encode(planned []plannedFix) []byte {
	data, _ := json.Marshal(planned) // plain data cannot fail
	return data
}

// digestFixes adds the fixes to a host's cache key, since a change to a caller can change them.
func (p *Project) digestFixes(h cache.Hasher) error {
	planned, err := p.fixes()
	if len(planned) > 0 {
		h.Strings(string(encode(planned)))
	}
	return err
}

// onlyFixes returns the fixes of the package's own files, for a host that prints no diagnostics
// while it fixes, and that would let two packages' edits of one file overwrite each other.
func (l *linker) onlyFixes() (diagnostics Diagnostics, err error) {
	if !slices.ContainsFunc(l.Files, mayHaveFix) {
		return nil, nil
	}
	planned, err := l.project.fixes()
	if err != nil {
		return nil, err
	}
	p := newPlacer(l)
	for _, found := range planned {
		if p.tokens[found.File] == nil {
			continue
		}
		suggested, err := p.suggest(&found.Fix)
		if err != nil {
			return nil, err
		}
		diagnostics = append(diagnostics, analysis.Diagnostic{
			Pos: suggested[0].TextEdits[0].Pos, Category: found.Finding.Rule, Message: found.Message, SuggestedFixes: suggested,
		})
	}
	return diagnostics, nil
}

// mayHaveFix spares most packages the plan. A fix edits SQL in a literal, or a call that yields a
// count of rows.
func mayHaveFix(file *ast.File) bool {
	for n := range ast.Preorder(file) {
		if literal, ok := n.(*ast.BasicLit); ok && sqlWord.MatchString(literal.Value) {
			return true
		}
		if selector, ok := n.(*ast.SelectorExpr); ok && strings.Contains(strings.ToLower(selector.Sel.Name), "exec") {
			return true
		}
	}
	return false
}

// suggestedFixes returns the fix for a finding. Unless the host is fixing, that is only one which
// the package can decide on by itself.
func (p *placer) suggestedFixes(f finding.Finding, shownAt finding.Place) ([]analysis.SuggestedFix, error) {
	// Some hosts apply only the edits in the diagnostic's own file.
	if f.Statement.File != shownAt.File {
		return nil, nil
	}
	if p.host.Fixing {
		planned, err := p.project.fixes()
		if i := slices.IndexFunc(planned, func(found plannedFix) bool { return found.Finding == markOf(f) }); i >= 0 {
			return p.suggest(&planned[i].Fix)
		}
		return nil, err
	}
	if f.Repair == nil || p.files[f.File].pkg != p.own.Path || f.Repair.Predicate != nil && p.own.Name != "main" {
		return nil, nil
	}
	return p.suggest(p.planner.For(f))
}

func (p *placer) suggest(found *fix.Fix) ([]analysis.SuggestedFix, error) {
	if found == nil {
		return nil, nil
	}
	start, err := p.pos(finding.Place{File: found.File})
	if err != nil {
		return nil, err
	}
	tokens := p.Fset.File(start)
	suggested := analysis.SuggestedFix{Message: found.Message}
	for _, e := range found.Edits {
		suggested.TextEdits = append(suggested.TextEdits, analysis.TextEdit{Pos: tokens.Pos(e.Start), End: tokens.Pos(e.End), NewText: []byte(e.Text)})
	}
	return []analysis.SuggestedFix{suggested}, nil
}
