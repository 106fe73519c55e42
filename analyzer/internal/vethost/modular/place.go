package modular

import (
	"fmt"
	"go/token"
	"path"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/fix"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// placer turns findings into diagnostics, at places where the host will show them.
type placer struct {
	*linker
	// reported holds what the imports have reported, and taken the lines that have a diagnostic.
	reported map[mark]bool
	taken    map[line]bool
	// tokens finds a file by its path from the root.
	tokens  map[string]*token.File
	planner *fix.Planner
}

type line struct {
	file   string
	number int
}

func newPlacer(l *linker) *placer {
	p := &placer{linker: l, reported: map[mark]bool{}, taken: map[line]bool{}, tokens: map[string]*token.File{}}
	p.planner = fix.NewPlanner(l.project.Root)
	for _, u := range l.imports {
		for _, m := range u.Reported {
			p.reported[m], p.taken[line{m.File, m.Line}] = true, true
		}
	}
	for _, file := range l.Files {
		tokens := l.Fset.File(file.Package)
		p.tokens[workspace.Relative(l.project.Root, tokens.Name())] = tokens
	}
	return p
}

// hidesFile reports whether the host would drop a diagnostic in the file.
func (l *linker) hidesFile(name string) bool {
	if path.Ext(name) != ".go" {
		return !l.host.ShowsAnyFile
	}
	return l.host.Filters && l.files[name].generated
}

func (p *placer) diagnostic(fault []finding.Finding) (analysis.Diagnostic, error) {
	f := fault[0]
	place := p.visiblePlace(f)
	p.taken[line{place.File, place.Line}] = true
	pos, err := p.pos(place)
	if err != nil {
		return analysis.Diagnostic{}, err
	}
	diagnostic := analysis.Diagnostic{
		Pos:      pos,
		Category: f.Rule,
		Message:  message(fault, place != f.EditAt()),
		URL:      "https://github.com/tenantvet/tenantvet/blob/main/docs/rules/" + f.Rule + ".md",
	}
	if diagnostic.SuggestedFixes, err = p.suggestedFixes(f, place); err != nil || p.host.Filters {
		return diagnostic, err
	}
	for _, step := range f.Path {
		if pos, err = p.pos(step.Place); err != nil {
			return analysis.Diagnostic{}, err
		}
		diagnostic.Related = append(diagnostic.Related, analysis.RelatedInformation{Pos: pos, Message: report.Harmless(report.StepText(step))})
	}
	return diagnostic, nil
}

// shownRoutes is how many of a fault's routes its one line names.
const shownRoutes = 3

func message(fault []finding.Finding, moved bool) string {
	f := fault[0]
	text := fmt.Sprintf("%s (%s): ", f.Rule, f.Severity)
	if moved {
		text += fmt.Sprintf("at %s:%d: ", f.EditAt().File, f.EditAt().Line)
	}
	text += strings.TrimSuffix(f.Message, ".")
	if others := len(finding.OtherStatements(fault)); others > 0 {
		text += ", with " + naming.Count(others, "more statement")
	}
	if routes := finding.Entries(fault); len(routes) > 1 || len(routes) == 1 && !strings.Contains(f.Message, routes[0]) {
		text += ", reached from " + strings.Join(report.Few(routes, shownRoutes, "route"), ", ")
	}
	if f.Query != nil {
		text += fmt.Sprintf(" (query at %s:%d)", f.Query.File, f.Query.Line)
	}
	return report.Harmless(strings.TrimSpace(text + ". " + f.Advice))
}

// visiblePlace moves a fault that the host would drop at its cause: to its entry point if it can, and else to
// the first free line from this package's clause on.
func (p *placer) visiblePlace(f finding.Finding) finding.Place {
	for _, at := range []finding.Place{f.EditAt(), f.Place} {
		if !p.hidesFile(at.File) && (f.Severity != finding.Error || !p.crowded(at)) {
			return at
		}
	}
	if f.Handler.Line > 0 && !p.hidesFile(f.Handler.File) && !p.crowded(f.Handler) {
		return f.Handler
	}
	for _, file := range p.Files {
		tokens := p.Fset.File(file.Package)
		place := finding.Place{File: workspace.Relative(p.project.Root, tokens.Name()), Column: 1}
		if _, linked := p.files[place.File]; !linked || p.hidesFile(place.File) {
			continue
		}
		for place.Line = tokens.PositionFor(file.Package, false).Line; place.Line <= tokens.LineCount(); place.Line++ {
			if !p.crowded(place) {
				return place
			}
		}
	}
	return f.Place
}

func (p *placer) crowded(place finding.Place) bool {
	return p.host.Filters && p.taken[line{place.File, place.Line}]
}

// pos finds a place in the pass's file set. The host has no file of another package there, or only
// a stub of it, so that is read again.
func (p *placer) pos(place finding.Place) (token.Pos, error) {
	tokens := p.tokens[place.File]
	if tokens == nil {
		name := workspace.Resolve(p.project.Root, place.File)
		text, err := report.Source(name)
		if err != nil {
			return token.NoPos, fmt.Errorf("cannot place a finding: %w", err)
		}
		tokens = p.Fset.AddFile(name, -1, len(text))
		tokens.SetLinesForContent([]byte(text))
		p.tokens[place.File] = tokens
	}
	number := max(place.Line, 1)
	if number > tokens.LineCount() {
		return token.NoPos, fmt.Errorf("cannot place a finding: %s has no line %d; did it change during the run?", place.File, number)
	}
	return tokens.Pos(tokens.Offset(tokens.LineStart(number)) + max(place.Column-1, 0)), nil
}
