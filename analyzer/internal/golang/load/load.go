// Package load turns a project's source into summaries, without compiling anything.
//
// Each first-party package is checked and summarised by itself, against slices of its imports that
// hold only the declarations that somebody uses. So packages do not wait for each other, and none
// outlives its summary.
package load

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"sync/atomic"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/parallel"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// Options say what to load.
type Options struct {
	// Dir is the folder that Patterns are relative to. It defaults to the working directory.
	Dir string
	// Patterns are as for the go command, and default to "./...". A Go file stands for its package.
	Patterns []string
	// Tags is a comma-separated list of build tags.
	Tags string
	// Tests adds test files.
	Tests bool
	// Cache keeps summaries between runs. It may be nil.
	Cache *cache.Cache
	// Progress, if set, is called from any goroutine as packages are summarised.
	Progress func(done, total int)
}

// Result is a loaded project.
type Result struct {
	Root string
	Selection
	// Packages holds every first-party package in order of path, whatever the patterns were.
	Packages []*ir.Package
	// Problems says what could not be loaded. The rest is in Packages all the same.
	Problems []Problem
}

// HasMain reports whether any package is a command.
func (r *Result) HasMain() bool {
	return slices.ContainsFunc(r.Packages, func(p *ir.Package) bool { return p.Name == "main" })
}

// Problem is a reason why some code was not checked.
type Problem struct {
	// Position has an absolute file name, or none.
	Position token.Position
	Cause    string
}

func (p Problem) Error() string {
	if p.Position.Filename == "" {
		return p.Cause
	}
	return fmt.Sprintf("%s: %s", p.Position, p.Cause)
}

// Project loads the module or workspace that the options point at.
func Project(opts Options) (*Result, error) {
	plan, err := List(opts)
	if err != nil {
		return nil, err
	}
	return plan.Load(), nil
}

// Plan is a project whose packages have been found and read, but not yet checked.
type Plan struct {
	opts      Options
	workspace *workspace.Workspace
	fset      *token.FileSet
	// toolchain is the release of Go, or empty for a build from source.
	toolchain string
	nodes     []*node
	byID      map[string]*node
	// targets are the packages to summarise.
	targets  []*node
	problems []Problem
}

// Problems says what is wrong with the patterns. Load's result starts with the same.
func (p *Plan) Problems() []Problem { return slices.Clone(p.problems) }

// Load summarises the packages. It lets go of their types, so it can be called only once.
func (p *Plan) Load() *Result {
	parallel.Each(p.targets, (*node).collectUses)
	if p.opts.Cache != nil {
		p.setKeys()
		parallel.Each(p.targets, (*node).recall)
	}
	pending := slices.DeleteFunc(slices.Clone(p.targets), func(n *node) bool { return n.summary != nil })
	// With the largest first, no core is left to finish one alone.
	slices.SortStableFunc(pending, func(x, y *node) int { return cmp.Compare(y.size(), x.size()) })
	parallel.Each(pending, (*node).demandUses)
	for _, n := range pending {
		n.hold()
	}
	var done atomic.Int64
	parallel.Each(pending, func(n *node) {
		n.summarise()
		n.pack()
		n.letGo()
		if p.opts.Progress != nil {
			p.opts.Progress(int(done.Add(1)), len(pending))
		}
	})
	parallel.Each(pending, (*node).unpack)

	result := &Result{Root: p.workspace.Root, Selection: p.Selection(), Problems: append(p.Problems(), p.missingGeneratedCode()...)}
	for _, n := range p.targets {
		result.Problems = append(result.Problems, n.problems...)
		if n.summary != nil {
			result.Packages = append(result.Packages, n.summary)
		}
	}
	return result
}

func (n *node) recall() {
	if data, ok := n.plan.opts.Cache.Get(n.key); ok && len(n.problems) == 0 {
		n.summary, _ = ir.Decode(data)
	}
}

// pack holds a summary as bytes, which the collector need not look into while other packages are checked.
func (n *node) pack() {
	if n.summary == nil {
		return
	}
	n.packed, n.summary = ir.Encode(n.summary), nil
	if store := n.plan.opts.Cache; store != nil && len(n.problems) == 0 {
		store.Put(n.key, n.packed)
	}
}

func (n *node) unpack() {
	if n.packed != nil {
		// What has just been encoded is not damaged.
		n.summary, _ = ir.Decode(n.packed)
		n.packed = nil
	}
}
