package modular

import (
	"encoding/json"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/tenantvet/tenantvet/analyzer/internal/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/check"
	"github.com/tenantvet/tenantvet/analyzer/internal/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/fix"
	"github.com/tenantvet/tenantvet/analyzer/internal/load"
)

// fixes holds the fix for each finding of a project that has one.
type fixes map[mark]*fix.Fix

// planFixes checks the whole project. No single package could say what the principal is at a
// statement, since that depends on all who call it.
func (p *Project) planFixes() (fixes, error) {
	tables, err := p.catalog()
	if err != nil {
		return nil, err
	}
	whole, err := load.Project(load.Options{Dir: p.Root, Cache: cache.Open()})
	if err != nil || len(whole.Problems) > 0 {
		return nil, err
	}
	result, err := check.Run(check.Input{
		Root: p.Root, Packages: whole.Packages, Config: p.config, Catalog: tables, HasMain: whole.HasMain(), Repairs: true, Now: time.Now(),
	})
	if err != nil {
		return nil, err
	}
	planned, planner := fixes{}, fix.NewPlanner(p.Root)
	for _, f := range result.Findings {
		if found := planner.For(f); found != nil && !p.config.Excludes(found.File) {
			planned[markOf(f)] = found
		}
	}
	return planned, nil
}

// digestFixes stands for the fixes, which a host would otherwise replay after a caller has changed.
func (p *Project) digestFixes(h cache.Hasher) error {
	planned, err := p.fixes()
	byName := map[string]*fix.Fix{}
	for m, found := range planned {
		name, _ := json.Marshal(m)
		byName[string(name)] = found
	}
	if len(byName) > 0 {
		// Plain data cannot fail to encode, and maps are encoded in order.
		text, _ := json.Marshal(byName)
		h.Strings(string(text))
	}
	return err
}

// suggestedFixes returns the fix for a finding. Unless the host is fixing, that is only one which
// the package can decide on by itself.
func (p *placer) suggestedFixes(f finding.Finding, shownAt finding.Place) ([]analysis.SuggestedFix, error) {
	var found *fix.Fix
	if p.host.Fixing && f.Statement.File != "" {
		planned, err := p.project.fixes()
		if err != nil {
			return nil, err
		}
		found = planned[markOf(f)]
	} else if f.Repair != nil && p.files[f.Statement.File].pkg == p.own.Path && (f.Repair.Predicate == nil || p.own.Name == "main") {
		found = p.planner.For(f)
	}
	// A host that filters applies only the edits in the diagnostic's own file.
	if found == nil || p.host.Filters && found.File != shownAt.File {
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
