package load

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// generator describes a tool whose output projects often leave out of version control.
type generator struct {
	name, command string
	// inputs match the names of the files that it reads.
	inputs []string
	// outputs returns a glob for each thing that an input makes. A glob that matches nothing is missing code.
	outputs func(p *Plan, input, text string) []string
}

var (
	sqlcOut         = regexp.MustCompile(`\b(?:out|path)"?\s*:\s*["']?([^\s"',}]+)`)
	gqlgenOut       = regexp.MustCompile(`(?m)^\s+filename:\s*["']?([^\s"']+\.go)`)
	protoPackage    = regexp.MustCompile(`(?m)^\s*option\s+go_package\s*=\s*"([^";]+)`)
	generateComment = regexp.MustCompile(`(?m)^//go:generate\s`)
)

var generators = []generator{
	{"sqlc", "sqlc generate", []string{"sqlc.yaml", "sqlc.yml", "sqlc.json"}, func(_ *Plan, input, text string) []string {
		return namedOutputs(sqlcOut, input, text, "*.sql*.go")
	}},
	{"gqlgen", "gqlgen generate", []string{"gqlgen.yml", "gqlgen.yaml"}, func(_ *Plan, input, text string) []string {
		return namedOutputs(gqlgenOut, input, text, "")
	}},
	{"templ", "templ generate", []string{"*.templ"}, func(_ *Plan, input, _ string) []string {
		return []string{strings.TrimSuffix(input, ".templ") + "_templ.go"}
	}},
	{"protobuf", "buf generate, or protoc", []string{"*.proto"}, func(p *Plan, input, text string) []string {
		dir := filepath.Dir(input)
		if m := protoPackage.FindStringSubmatch(text); m != nil {
			dir = cmp.Or(p.folderOf(m[1]), dir)
		}
		base := strings.TrimSuffix(filepath.Base(input), ".proto")
		return []string{filepath.Join(dir, base+"*.pb.go"), filepath.Join(dir, "*connect", base+".connect.go")}
	}},
	{"ent", "go generate ./...", []string{"*.go"}, func(_ *Plan, input, text string) []string {
		if dir := filepath.Dir(input); filepath.Base(dir) == "schema" && strings.Contains(text, `"entgo.io/ent"`) {
			return []string{filepath.Join(filepath.Dir(dir), "client.go")}
		}
		return nil
	}},
	{"Wire", "wire ./...", []string{"*.go"}, func(_ *Plan, input, text string) []string {
		if strings.Contains(text, "//go:build wireinject") {
			return []string{filepath.Join(filepath.Dir(input), "wire_gen.go")}
		}
		return nil
	}},
}

// namedOutputs returns the paths that a tool's config names, each with a glob below it.
func namedOutputs(path *regexp.Regexp, config, text, below string) []string {
	var outputs []string
	for _, m := range path.FindAllStringSubmatch(text, -1) {
		outputs = append(outputs, filepath.Join(filepath.Dir(config), m[1], below))
	}
	return outputs
}

// missingGeneratedCode says what to generate, where that is the likely cause of the packages' errors.
// The go command would advise `go get`.
func (p *Plan) missingGeneratedCode() []Problem {
	absent, incomplete := p.lackingFolders()
	if len(absent)+len(incomplete) == 0 {
		return nil
	}
	suspects := slices.Concat(absent, incomplete)
	advice := map[string]string{}
	p.eachFile(func(name string) {
		for _, g := range generators {
			if !slices.ContainsFunc(g.inputs, func(glob string) bool { return matches(glob, filepath.Base(name)) }) {
				continue
			}
			text, _ := os.ReadFile(name) // only a hint
			for _, output := range g.outputs(p, name, string(text)) {
				for _, dir := range suspects {
					if matches(filepath.Base(filepath.Dir(output)), filepath.Base(dir)) && filepath.Dir(filepath.Dir(output)) == filepath.Dir(dir) && !holds(dir, filepath.Base(output)) {
						advice[dir] = fmt.Sprintf("lacks the Go code that %s generates: generate it first (%s)", g.name, g.command)
					}
				}
			}
		}
	})
	var problems []Problem
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(suspects))) {
		switch {
		case advice[dir] != "":
		case awaitsGoGenerate(dir):
			advice[dir] = "has a //go:generate comment and no generated file: generate it first (go generate ./...)"
		case slices.Contains(absent, dir):
			advice[dir] = "is imported and has no Go files: if they are generated, generate them first"
		default:
			continue
		}
		problems = append(problems, Problem{Cause: fmt.Sprintf("folder %s %s", filepath.ToSlash(workspace.Relative(p.workspace.Root, dir)), advice[dir])})
	}
	return problems
}

// lackingFolders returns the project's folders that are imported and have no package, and those
// that may lack a name that something uses.
func (p *Plan) lackingFolders() (absent, incomplete []string) {
	for _, n := range p.targets {
		if len(n.problems) == 0 {
			continue
		}
		undefined := func(prefix string) bool {
			return slices.ContainsFunc(n.problems, func(problem Problem) bool { return strings.HasPrefix(problem.Cause, "undefined: "+prefix) })
		}
		if undefined("") {
			incomplete = append(incomplete, n.Dir)
		}
		for _, id := range n.Imports {
			switch imported := p.byID[id]; {
			case imported == nil || p.folderOf(imported.path()) == "":
			case imported.Error != nil && !holds(p.folderOf(imported.path()), "*.go"):
				absent = append(absent, p.folderOf(imported.path()))
			case imported.Dir != "" && undefined(imported.Name+"."):
				incomplete = append(incomplete, imported.Dir)
			}
		}
	}
	return absent, incomplete
}

// folderOf returns where a first-party package belongs, whether or not it is there, or "" for any other.
func (p *Plan) folderOf(importPath string) string {
	folder, longest := "", 0
	for _, dir := range p.workspace.Modules {
		goMod, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // the go command has read it
		module := modfile.ModulePath(goMod)
		if below, ok := strings.CutPrefix(importPath+"/", module+"/"); ok && len(module) > longest {
			folder, longest = filepath.Join(dir, below), len(module)
		}
	}
	return folder
}

func (p *Plan) eachFile(visit func(name string)) {
	_ = filepath.WalkDir(p.workspace.Root, func(name string, entry fs.DirEntry, err error) error { // what cannot be read gives no hint
		switch {
		case err != nil:
		case !entry.IsDir():
			visit(name)
		case slices.Contains([]string{".git", "vendor", "node_modules"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
}

func matches(glob, name string) bool {
	matched, _ := filepath.Match(glob, name) // a name that is no glob can still be equal
	return matched || glob == name
}

// holds reports whether a folder has a file that matches the glob.
func holds(dir, glob string) bool {
	entries, _ := os.ReadDir(dir) // a folder that is not there holds nothing
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return matches(glob, e.Name()) })
}

func awaitsGoGenerate(dir string) bool {
	entries, _ := os.ReadDir(dir) // a folder that is not there awaits nothing
	asks := false
	for _, e := range entries {
		if !strings.HasSuffix(e.Name(), ".go") {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(dir, e.Name())) // only a hint
		if strings.Contains(string(text), "// Code generated ") {
			return false
		}
		asks = asks || generateComment.Match(text)
	}
	return asks
}
