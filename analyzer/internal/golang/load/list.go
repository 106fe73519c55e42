package load

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/build"
	"go/token"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/parallel"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// listed is what the go command says of a package. Asking for more would make it do more: it
// would resolve go:embed patterns, for one, and fail on a web client that is not built yet.
type listed struct {
	ImportPath, Name, Dir, ForTest     string
	GoFiles, CgoFiles, CompiledGoFiles []string
	Imports, Match                     []string
	ImportMap                          map[string]string
	Module                             *struct {
		Main                    bool
		Dir, Version, GoVersion string
	}
	Error *struct{ Pos, Err string }
}

const listedFields = "ImportPath,Name,Dir,ForTest,GoFiles,CgoFiles,Imports,Match,ImportMap,Module,Error"

// Locate finds the workspace that the options point at. That is the one around Dir, unless the
// patterns lead to another.
func Locate(opts Options) (*workspace.Workspace, error) {
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	if len(opts.Patterns) > 0 && isFolderPattern(opts.Patterns[0]) {
		folder, _, _ := strings.Cut(opts.Patterns[0], "...")
		dir = workspace.Resolve(dir, folder)
	}
	return workspace.Find(dir)
}

func isFolderPattern(pattern string) bool {
	return build.IsLocalImport(filepath.ToSlash(pattern)) || filepath.IsAbs(pattern) || strings.HasSuffix(pattern, ".go")
}

// List finds and reads the project's packages.
func List(opts Options) (*Plan, error) {
	found, err := Locate(opts)
	if err != nil {
		return nil, err
	}
	p := &Plan{opts: opts, workspace: found, fset: token.NewFileSet(), byID: map[string]*node{}}
	asked, err := p.askedPatterns()
	if err != nil {
		return nil, err
	}
	args := []string{"-deps", "-json=" + listedFields, fmt.Sprintf("-test=%t", opts.Tests), "--"}
	for _, module := range found.Modules {
		args = append(args, p.folderPattern(filepath.Join(module, "...")))
	}
	packages, err := p.goList(append(args, asked...))
	if err != nil {
		return nil, err
	}
	for _, pkg := range packages {
		n := newNode(p, pkg)
		p.byID[pkg.ImportPath], p.nodes = n, append(p.nodes, n)
		if pkg.Module == nil && pkg.Dir != "" && p.toolchain == "" {
			p.toolchain = toolchainRelease(pkg.Dir, n.path())
		}
	}
	p.chooseTargets(asked)
	if !slices.ContainsFunc(p.targets, func(n *node) bool { return n.matched }) {
		return nil, p.nothingMatched()
	}
	p.translateCgo()
	parallel.Each(p.targets, (*node).read)
	return p, nil
}

func (p *Plan) goList(args []string) ([]*listed, error) {
	flags := []string{"list", "-e", "-buildvcs=false", "-pgo=off"}
	if p.opts.Tags != "" {
		flags = append(flags, "-tags="+p.opts.Tags)
	}
	var stderr bytes.Buffer
	command := exec.Command("go", append(flags, args...)...)
	command.Dir, command.Stderr = p.workspace.Root, &stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list the packages in %s: %s", command.Dir, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	var packages []*listed
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		pkg := new(listed)
		if err := decoder.Decode(pkg); err != nil {
			return nil, fmt.Errorf("cannot read the output of go list: %w", err)
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}

// translateCgo has cgo turn first-party files that call C into plain Go. Where it cannot, for want
// of a C header say, only the functions that mention C are lost.
func (p *Plan) translateCgo() {
	var paths []string
	for _, n := range p.targets {
		if len(n.CgoFiles) > 0 {
			paths = append(paths, n.path())
		}
	}
	if len(paths) == 0 {
		return
	}
	// Without -find, the go command would first compile the C of everything that they import. With
	// -trimpath in GOFLAGS, it would reuse a translation that names the files of another checkout.
	args := []string{"-find", "-compiled", "-trimpath=false", "-json=ImportPath,GoFiles,CompiledGoFiles,Error", "--"}
	packages, _ := p.goList(append(args, paths...))
	for _, pkg := range packages {
		translated := slices.DeleteFunc(pkg.CompiledGoFiles, func(name string) bool { return slices.Contains(pkg.GoFiles, name) })
		for _, n := range p.targets {
			// A package's test variant has the same cgo files, since a test file cannot import "C".
			if n.path() == pkg.ImportPath && pkg.Error == nil && len(n.CgoFiles) > 0 && len(translated) >= len(n.CgoFiles) {
				n.GoFiles, n.CgoFiles = slices.Concat(n.GoFiles, translated), nil
			}
		}
	}
}
