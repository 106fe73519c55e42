package load

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// node is a package in the import graph.
type node struct {
	*listed
	plan    *Plan
	matched bool
	// cyclic holds the imports that lead back here.
	cyclic           []string
	visiting, walked bool

	// sources is kept only for a package that will be summarised.
	sources  []source
	problems []Problem
	summary  *ir.Package
	packed   []byte
	// uses lists the names that the sources take from other packages, and key finds the summary in the cache.
	uses []use
	key  cache.Key
	// content and closure are digests, made on first use.
	content, closure func() cache.Key

	// index and slice are what importers see. Both are made on first use.
	index func() *index
	slice func() *types.Package
	// demanded says that some importer uses a name of the package.
	demanded atomic.Bool
	// holders counts the importers that may still need the types, and the package itself until it is summarised.
	holders atomic.Int32
}

type source struct {
	name string
	text []byte
}

func newNode(plan *Plan, pkg *listed) *node {
	n := &node{listed: pkg, plan: plan}
	n.index = sync.OnceValue(n.buildIndex)
	n.slice = sync.OnceValue(n.checkSlice)
	n.content = sync.OnceValue(n.hashContent)
	n.closure = sync.OnceValue(n.hashClosure)
	return n
}

// path is the import path, without the suffix that marks a variant for tests.
func (n *node) path() string {
	path, _, _ := strings.Cut(n.ImportPath, " [")
	return path
}

func (n *node) size() (total int) {
	for _, file := range n.sources {
		total += len(file.text)
	}
	return total
}

func (n *node) read() { n.sources, n.problems = n.readFiles() }

// files returns the source. An unreadable file of a dependency shows as a name that its importer cannot find.
func (n *node) files() []source {
	if n.sources != nil {
		return n.sources
	}
	sources, _ := n.readFiles()
	return sources
}

func (n *node) readFiles() (sources []source, problems []Problem) {
	for _, name := range slices.Concat(n.GoFiles, n.CgoFiles) {
		name = workspace.Resolve(n.Dir, name)
		if text, err := os.ReadFile(name); err != nil {
			problems = append(problems, Problem{Cause: err.Error()})
		} else {
			sources = append(sources, source{name, text})
		}
	}
	return sources, problems
}

func (n *node) breakCycles() {
	if n.walked {
		return
	}
	n.walked, n.visiting = true, true
	for _, id := range n.Imports {
		if imported := n.plan.byID[id]; imported != nil && imported.visiting {
			n.cyclic = append(n.cyclic, id)
		} else if imported != nil {
			imported.breakCycles()
		}
	}
	n.visiting = false
}

// resolve finds the package that an import path stands for in this one.
func (n *node) resolve(path string) (*node, error) {
	if id, ok := n.ImportMap[path]; ok {
		path = id
	}
	imported := n.plan.byID[path]
	switch {
	case imported == nil:
		return nil, fmt.Errorf("the go command did not find %s", path)
	case slices.Contains(n.cyclic, path):
		return nil, errors.New("import cycle")
	case imported.Error != nil && (imported.Name == "" || len(imported.GoFiles)+len(imported.CgoFiles) == 0):
		return nil, errors.New(strings.Join(strings.Fields(imported.Error.Err), " "))
	}
	return imported, nil
}

// Import makes a node the importer of its own files.
func (n *node) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	imported, err := n.resolve(path)
	if err != nil {
		return nil, err
	}
	return imported.slice(), nil
}

func (n *node) listProblem() Problem {
	problem := Problem{Position: token.Position{Filename: n.Dir}, Cause: strings.TrimSpace(n.Error.Err)}
	if n.Error.Pos != "" {
		problem.Position.Filename = workspace.Resolve(n.plan.workspace.Root, n.Error.Pos)
	}
	return problem
}

// hold keeps the types of a package, and of all that it imports, until letGo is called as often.
func (n *node) hold() {
	if n.holders.Add(1) == 1 {
		n.eachImport((*node).hold)
	}
}

func (n *node) letGo() {
	if n.holders.Add(-1) == 0 {
		n.index, n.slice, n.uses = nil, nil, nil
		n.eachImport((*node).letGo)
	}
}

func (n *node) eachImport(do func(*node)) {
	for _, id := range n.Imports {
		if imported := n.plan.byID[id]; imported != nil && !slices.Contains(n.cyclic, id) {
			do(imported)
		}
	}
}
