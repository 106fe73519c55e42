package audit

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// Nolint is a comment by which golangci-lint hides findings, with or without a reason.
type Nolint struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Comment string `json:"comment"`
	// Rules has the rule of each finding that it hides.
	Rules []string `json:"rules"`

	from, to int
}

// nolints looks at each fault where golangci-lint shows it.
func nolints(root string, reported []finding.Finding) []Nolint {
	var findings []finding.Finding
	for _, fault := range finding.Faults(reported) {
		findings = append(findings, finding.Finding{Rule: fault[0].Rule, Place: fault[0].EditAt()})
	}
	slices.SortStableFunc(findings, func(x, y finding.Finding) int { return comparePlaces(x.Place, y.Place) })
	all := []Nolint{}
	start := 0
	for i, f := range findings {
		if i == 0 || f.File != findings[i-1].File {
			start = len(all)
			all = append(all, nolintsIn(root, f.File)...)
		}
		for j := start; j < len(all); j++ {
			if all[j].from <= f.Line && f.Line <= all[j].to {
				all[j].Rules = append(all[j].Rules, f.Rule)
			}
		}
	}
	return slices.DeleteFunc(all, func(n Nolint) bool { return len(n.Rules) == 0 })
}

// nolintsIn follows golangci-lint: a comment covers the lines of its group, and any node that starts
// just below the group and in the same column.
func nolintsIn(root, file string) (found []Nolint) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, workspace.Resolve(root, file), nil, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil // a SQL file, where golangci-lint reads no comment
	}
	for _, group := range syntax.Comments {
		for _, comment := range group.List {
			if !silencesUs(comment.Text) {
				continue
			}
			start, last := fset.Position(group.Pos()), fset.Position(group.End()).Line
			n := Nolint{File: file, Line: fset.Position(comment.Pos()).Line, Comment: strings.TrimSpace(comment.Text), from: start.Line, to: last}
			for node := range ast.Preorder(syntax) {
				if at := fset.Position(node.Pos()); at.Line == last+1 && at.Column == start.Column {
					n.to = max(n.to, fset.Position(node.End()).Line)
				}
			}
			found = append(found, n)
		}
	}
	return found
}

var nolintComment = regexp.MustCompile(`^[/ ]*nolint(?:$|\s|:(.*))`)

func silencesUs(comment string) bool {
	match := nolintComment.FindStringSubmatch(comment)
	if match == nil {
		return false
	}
	linters, _, _ := strings.Cut(match[1], "//")
	return match[1] == "" || slices.ContainsFunc(strings.Split(linters, ","), func(name string) bool {
		name = strings.ToLower(strings.TrimSpace(name))
		return name == "all" || name == "tenantvet"
	})
}
