package survey

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/modfile"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/load/embedded"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/parallel"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

type scanned struct {
	dir             string
	command, tested bool
	imports         []string
}

// file is what the survey needs of one Go or SQL file.
type file struct {
	path, pkg string
	// built says that the file is in its package when no tags are given, and tests that it is a
	// test in its package whatever the tags.
	built, tests, command     bool
	imports, embeds, expiries []string
}

type tree struct {
	files    []*file
	packages map[string]*scanned
}

func scan(w *workspace.Workspace) (*tree, error) {
	t := &tree{packages: map[string]*scanned{}}
	for _, module := range w.Modules {
		if err := t.walk(module); err != nil {
			return nil, err
		}
	}
	parallel.Each(t.files, (*file).read)
	for _, f := range t.files {
		if !f.built {
			continue
		}
		if t.packages[f.pkg] == nil {
			t.packages[f.pkg] = &scanned{dir: filepath.Dir(f.path), command: f.command}
		}
		t.packages[f.pkg].imports = append(t.packages[f.pkg].imports, f.imports...)
	}
	for _, f := range t.files {
		if pkg := t.packages[f.pkg]; pkg != nil && f.tests {
			pkg.tested = true
		}
	}
	return t, nil
}

func (t *tree) walk(module string) error {
	goMod, err := os.ReadFile(filepath.Join(module, "go.mod"))
	if err != nil {
		return err
	}
	modulePath := modfile.ModulePath(goMod)
	// The host reports a package that cannot be read, and one that the survey misses is a root.
	return fs.WalkDir(os.DirFS(module), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && outsideModule(filepath.Join(module, name)):
			return fs.SkipDir
		case path.Ext(name) == ".go" || strings.EqualFold(path.Ext(name), ".sql"):
			t.files = append(t.files, &file{path: filepath.Join(module, name), pkg: path.Join(modulePath, path.Dir(name))})
		}
		return nil
	})
}

func outsideModule(dir string) bool {
	name := filepath.Base(dir)
	if name[0] == '.' || name[0] == '_' || slices.Contains([]string{"testdata", "vendor", "node_modules"}, name) {
		return true
	}
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil
}

var expiry = regexp.MustCompile(`tenantvet:.*?until=(\d{4}-\d\d-\d\d)`)

func (f *file) read() {
	src, err := os.ReadFile(f.path)
	if err != nil {
		return
	}
	isTest := strings.HasSuffix(f.path, "_test.go")
	if !isTest {
		for _, match := range expiry.FindAllSubmatch(src, -1) {
			f.expiries = append(f.expiries, string(match[1]))
		}
	}
	if filepath.Ext(f.path) != ".go" {
		return
	}
	syntax, _ := parser.ParseFile(token.NewFileSet(), f.path, src, parser.ImportsOnly|parser.SkipObjectResolution)
	if !syntax.Package.IsValid() {
		return
	}
	if isTest {
		unconstrained := !bytes.Contains(src[:syntax.Package-1], []byte("build "))
		f.tests = unconstrained && !strings.HasSuffix(syntax.Name.Name, "_test") && f.matches(src)
		return
	}
	f.built, f.command = f.matches(src), syntax.Name.Name == "main"
	f.imports, f.embeds = importPaths(syntax), embedded.Patterns(src)
}

func (f *file) matches(src []byte) bool {
	context := build.Default
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(src)), nil }
	matches, _ := context.MatchFile(filepath.Split(f.path))
	return matches
}

func importPaths(syntax *ast.File) (paths []string) {
	for _, spec := range syntax.Imports {
		if path, err := strconv.Unquote(spec.Path.Value); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

func (t *tree) unseen(now time.Time) cache.Key {
	h := cache.NewHasher()
	for _, f := range t.files {
		if len(f.embeds) > 0 {
			h.Keys(embedded.Digest(filepath.Dir(f.path), f.embeds))
		}
		for _, date := range f.expiries {
			for _, today := range Days(now) {
				if order := strings.Compare(date, today); order <= 0 {
					h.Strings(date, strconv.Itoa(order))
				}
			}
		}
	}
	return h.Key()
}

// Days returns the date here and in UTC. No directive expires while both stay the same.
func Days(now time.Time) []string {
	return []string{now.Format(time.DateOnly), now.UTC().Format(time.DateOnly)}
}
