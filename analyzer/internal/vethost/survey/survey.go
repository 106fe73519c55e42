// Package survey learns, by reading files, what a host that sees one package at a time cannot:
// where the project's import graph ends, and which inputs the host's cache knows nothing of.
package survey

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// Survey is the outline of a project. Packages are named by import path.
type Survey struct {
	HasMain bool
	// Roots are where paths are linked: commands, and packages that nothing imports. Anywhere else,
	// an importer could still add middleware. Commands come first, and then the larger.
	Roots []Root
	// Inner holds the other packages.
	Inner map[string]bool
	// Keeper names, for a package that several roots reach, the first of them.
	Keeper map[string]string
	// Tested holds the packages that have a test file of their own under any build tags.
	Tested map[string]bool
	// Unseen stands for the embedded files, and for which directives have expired.
	Unseen cache.Key
}

// Root is a package in which paths are linked.
type Root struct {
	Path string
	// Dir is absolute.
	Dir     string
	Command bool
}

// Take surveys a workspace. isRoot says which packages the config makes roots.
func Take(w *workspace.Workspace, isRoot func(path, dir string) bool, now time.Time) (*Survey, error) {
	found, err := scan(w)
	if err != nil {
		return nil, err
	}
	s := &Survey{Inner: map[string]bool{}, Keeper: map[string]string{}, Tested: map[string]bool{}, Unseen: found.unseen(now)}
	for _, pkg := range found.packages {
		for _, path := range pkg.imports {
			if imported := found.packages[path]; imported != nil && !imported.command && !isRoot(path, imported.dir) {
				s.Inner[path] = true
			}
		}
	}
	for path, pkg := range found.packages {
		if s.HasMain = s.HasMain || pkg.command; !s.Inner[path] {
			s.Roots = append(s.Roots, Root{Path: path, Dir: pkg.dir, Command: pkg.command})
		}
		// A root can still be imported, by another package's tests.
		if pkg.tested {
			s.Tested[path] = true
		}
	}
	s.rankRoots(found.packages)
	return s, nil
}

func (s *Survey) rankRoots(packages map[string]*scanned) {
	reach := map[string]map[string]bool{}
	for _, root := range s.Roots {
		reach[root.Path] = map[string]bool{}
		addClosure(reach[root.Path], root.Path, packages)
	}
	rank := func(root Root) int {
		if root.Command {
			return len(packages) + len(reach[root.Path])
		}
		return len(reach[root.Path])
	}
	slices.SortFunc(s.Roots, func(x, y Root) int { return cmp.Or(cmp.Compare(rank(y), rank(x)), cmp.Compare(x.Path, y.Path)) })
	first := map[string]string{}
	for _, root := range s.Roots {
		for path := range reach[root.Path] {
			if keeper, shared := first[path]; shared {
				s.Keeper[path] = keeper
			} else {
				first[path] = root.Path
			}
		}
	}
}

func addClosure(closure map[string]bool, path string, packages map[string]*scanned) {
	if pkg := packages[path]; pkg != nil && !closure[path] {
		closure[path] = true
		for _, imported := range pkg.imports {
			addClosure(closure, imported, packages)
		}
	}
}

// Digest changes when a package's findings could, though it and its imports have not. It is meant
// to stay the same over everyday edits, since a host starts afresh on each new one.
func (s *Survey) Digest() cache.Key {
	h := cache.NewHasher(strconv.FormatBool(s.HasMain))
	h.Keys(s.Unseen)
	var roots []string
	for _, root := range s.Roots {
		roots = append(roots, root.Path)
	}
	if len(roots) > 0 {
		slices.Sort(roots[1:])
	}
	h.Strings(roots...)
	for _, path := range slices.Sorted(maps.Keys(s.Keeper)) {
		h.Strings(path, s.Keeper[path])
	}
	return h.Key()
}
