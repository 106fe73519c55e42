package load

import (
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// askedPatterns respells the user's patterns for a go command that runs in the root.
func (p *Plan) askedPatterns() ([]string, error) {
	dir, err := filepath.Abs(p.opts.Dir)
	if err != nil {
		return nil, err
	}
	patterns := slices.Clone(p.opts.Patterns)
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	var asked []string
	for _, pattern := range patterns {
		if !isFolderPattern(pattern) {
			asked = append(asked, pattern)
			continue
		}
		path := workspace.Resolve(dir, pattern)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			path = filepath.Dir(path)
		}
		asked = append(asked, p.withinModules(path)...)
	}
	return asked, nil
}

// withinModules spells a folder pattern. The go command refuses "dir/..." where dir is in no
// module, as the root of a workspace often is, so that becomes the modules below dir.
func (p *Plan) withinModules(path string) (patterns []string) {
	if dir := filepath.Dir(path); filepath.Base(path) == "..." {
		for _, module := range p.workspace.Modules {
			if filepath.IsLocal(workspace.Relative(module, dir)) {
				return []string{p.folderPattern(path)}
			}
			if filepath.IsLocal(workspace.Relative(dir, module)) {
				patterns = append(patterns, p.folderPattern(filepath.Join(module, "...")))
			}
		}
	}
	if patterns == nil {
		return []string{p.folderPattern(path)}
	}
	return patterns
}

func (p *Plan) folderPattern(path string) string {
	relative := workspace.Relative(p.workspace.Root, path)
	if build.IsLocalImport(relative) || filepath.IsAbs(relative) {
		return relative
	}
	return "./" + relative
}

func (p *Plan) chooseTargets(asked []string) {
	answered := map[string]bool{}
	for _, n := range p.nodes {
		pkg := n.listed
		n.breakCycles()
		own := p.owns(pkg)
		for _, pattern := range pkg.Match {
			if slices.Contains(asked, pattern) && (own || pkg.Error != nil) {
				answered[pattern], n.matched = true, true
			}
		}
		hasCode := len(pkg.GoFiles)+len(pkg.CgoFiles) > 0
		switch {
		case own && hasCode && p.standsForItsPath(n):
			p.targets = append(p.targets, n)
		case pkg.Error != nil && !hasCode && len(pkg.Match) > 0:
			p.problems = append(p.problems, n.listProblem())
		}
	}
	for _, n := range p.targets {
		if tested := p.byID[n.ForTest]; tested != nil {
			n.matched = tested.matched
		}
	}
	p.selectWholePrograms()
	slices.SortFunc(p.targets, func(x, y *node) int { return strings.Compare(x.path(), y.path()) })
	for _, pattern := range asked {
		if !answered[pattern] {
			p.problems = append(p.problems, Problem{Cause: fmt.Sprintf("%s matches no package of the project in %s", pattern, p.workspace.Root)})
		}
	}
}

// selectWholePrograms lets a main package stand for all that it imports. Its own file may hold
// nothing but wiring, and a clean result for that alone would mislead.
func (p *Plan) selectWholePrograms() {
	pending := slices.DeleteFunc(slices.Clone(p.targets), func(n *node) bool { return !n.matched || n.Name != "main" })
	byPath, seen := map[string]*node{}, map[*node]bool{}
	for _, n := range p.targets {
		byPath[n.path()] = n
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, id := range pending[0].Imports {
			path, _, _ := strings.Cut(id, " [")
			if n := byPath[path]; n != nil && !seen[n] {
				seen[n], n.matched, pending = true, true, append(pending, n)
			}
		}
	}
}

func (p *Plan) nothingMatched() error {
	if len(p.problems) == 0 {
		return errors.New("the packages named have no Go files to check")
	}
	causes := make([]error, len(p.problems))
	for i, problem := range p.problems {
		causes[i] = problem
	}
	return errors.Join(causes...)
}

func (p *Plan) owns(pkg *listed) bool {
	if pkg.Module == nil { // the standard library, which is a project too when it is the root
		return pkg.ImportPath != "unsafe" && pkg.Dir != "" && filepath.IsLocal(workspace.Relative(p.workspace.Root, pkg.Dir)) &&
			len(pkg.Match)+len(pkg.ForTest) > 0
	}
	return pkg.Module.Main
}

// standsForItsPath picks one of the variants that tests make of a package: that with its own tests.
func (p *Plan) standsForItsPath(n *node) bool {
	if n.ForTest != "" {
		return strings.TrimSuffix(n.path(), "_test") == n.ForTest || n.path() == n.ForTest
	}
	testMain := p.opts.Tests && n.Name == "main" && strings.HasSuffix(n.ImportPath, ".test")
	return !testMain && p.byID[fmt.Sprintf("%s [%[1]s.test]", n.ImportPath)] == nil
}
