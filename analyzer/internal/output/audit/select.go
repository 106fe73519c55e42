package audit

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/suggest"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// spellings are the ways to name an entry point, from the most exact.
var spellings = []func(e Entry, name string) bool{
	func(e Entry, name string) bool { return e.Name == name },
	func(e Entry, name string) bool { return strings.EqualFold(e.Name, name) },
	// A path without its method, or a tool's bare name.
	func(e Entry, name string) bool { return strings.HasSuffix(e.Name, " "+name) },
	func(e Entry, name string) bool { return serves(e.Name, name) },
	func(e Entry, name string) bool { return strings.HasSuffix("."+e.Handler.Function, "."+name) },
}

// serves reports whether a route's pattern matches a request, whose method may be left out.
func serves(pattern, request string) bool {
	method, route := splitRoute(pattern)
	asked, path := splitRoute(request)
	if method != "" && asked != "" && !strings.EqualFold(method, asked) || !strings.HasPrefix(path, "/") {
		return false
	}
	segments := func(path string) []string { return strings.Split(strings.TrimSuffix(path, "/"), "/") }
	return slices.EqualFunc(segments(route), segments(path), func(want, got string) bool {
		return want == got || strings.HasPrefix(want, "{") || strings.HasPrefix(want, ":")
	})
}

func splitRoute(text string) (method, path string) {
	if method, path, found := strings.Cut(text, " "); found {
		return method, path
	}
	return "", text
}

// WhyEntry explains the routes or tools that a name stands for.
func WhyEntry(result *engine.Result, name string) (*Why, error) {
	all := entries(result)
	for _, spells := range spellings {
		if found := slices.DeleteFunc(slices.Clone(all), func(e Entry) bool { return !spells(e, name) }); len(found) > 0 {
			return &Why{Subject: name, Entries: found}, nil
		}
	}
	var names []string
	for _, e := range all {
		_, path := splitRoute(e.Name)
		names = append(names, e.Name, path)
	}
	if hint := suggest.Hint(name, names); hint != "" {
		return nil, fmt.Errorf("no route or tool is named %q%s", name, hint)
	}
	return nil, fmt.Errorf("no route or tool is named %q; tenantvet audit -all lists them", name)
}

// WhyLine explains the accesses that a line takes part in: as the statement, a call on the way, a fact, or
// the registration. Failing any, it widens the line to the Go statement and the function around it.
func WhyLine(root string, result *engine.Result, at finding.Place) (*Why, error) {
	all := entries(result)
	for _, lines := range spansAround(workspace.Resolve(root, at.File), at.Line) {
		within := func(p finding.Place) bool { return p.File == at.File && lines[0] <= p.Line && p.Line <= lines[1] }
		var found []Entry
		for _, e := range all {
			if within(e.Handler) || within(e.Registration) {
				found = append(found, e)
			} else if e.Accesses = slices.DeleteFunc(slices.Clone(e.Accesses), func(a Access) bool { return !a.touches(within) }); len(e.Accesses) > 0 {
				found = append(found, e)
			}
		}
		if len(found) > 0 {
			return &Why{Subject: place(at), Entries: found}, nil
		}
	}
	return nil, fmt.Errorf("no route or tool reaches an owned table by way of %s or the function around it; the statements of middleware are no accesses", place(at))
}

func (a Access) touches(within func(finding.Place) bool) bool {
	return within(a.Statement) || slices.ContainsFunc(a.calls, within) || a.Cause != nil && within(a.Cause.Place) ||
		slices.ContainsFunc(a.Facts, func(f checker.Fact) bool { return within(f.Place) })
}

// spansAround returns the first and last line of a line, and of each statement and function around it.
func spansAround(file string, line int) [][2]int {
	var spans [][2]int
	fset := token.NewFileSet()
	if syntax, err := parser.ParseFile(fset, file, nil, parser.SkipObjectResolution); err == nil {
		for node := range ast.Preorder(syntax) {
			switch node.(type) {
			case ast.Stmt, *ast.FuncDecl:
				span := [2]int{fset.PositionFor(node.Pos(), false).Line, fset.PositionFor(node.End(), false).Line}
				if span[0] <= line && line <= span[1] {
					spans = append(spans, span)
				}
			}
		}
	}
	spans = append(spans, [2]int{line, line})
	slices.Reverse(spans)
	return slices.Compact(spans)
}
