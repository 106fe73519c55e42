package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/parallel"
	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

// inputs is everything on disk that a catalog depends on.
type inputs struct {
	root    string
	cfg     *config.Config
	files   []*file
	drivers []sqltree.Dialect
	errs    []error

	byPath map[string]*file
	// ranks counts the paths that a configuration has named.
	ranks int
}

// file is a SQL file, or a Go file that holds DDL.
type file struct {
	// path is relative to the root, with forward slashes.
	path string
	text string
	// scripts holds the SQL strings of a Go file.
	scripts []*script
	// rank orders the files that a configuration names as schema, from 1. It is 0 for the others.
	rank int
	// engine is the dialect that a sqlc configuration gives.
	engine sqltree.Dialect
	// queriesOnly marks a file that is not part of the schema.
	queriesOnly bool
	// hasDDL and createsTable come from a glance at the bytes.
	hasDDL, createsTable bool
	readErr              error

	// strict says that DDL which does not parse is an error.
	strict bool
	// silent says that nothing in the file is, for it is a sample or meant for another database.
	silent   bool
	dialects []sqltree.Dialect
	reading
}

func (f *file) isGo() bool { return strings.HasSuffix(f.path, ".go") }

func gather(root string, cfg *config.Config) *inputs {
	in := &inputs{cfg: cfg, byPath: map[string]*file{}}
	var err error
	if in.root, err = filepath.Abs(root); err != nil {
		in.errs = append(in.errs, err)
		return in
	}
	in.drivers = driversOf(in.root)
	configured := len(cfg.Schema) > 0
	in.scan(in.root, !configured)
	if configured {
		in.addConfigured()
	}
	in.read()
	if above := repositoryAbove(in.root); above != "" && !configured && !in.hasSchema() {
		in.scan(above, false)
		in.read()
	}
	in.dropSamples()
	return in
}

// scan adds the SQL files and sqlc configurations of the module or repository at top.
func (in *inputs) scan(top string, withGo bool) {
	in.walk(top, func(name string) {
		switch base := filepath.Base(name); {
		case base == "sqlc.yaml" || base == "sqlc.yml" || base == "sqlc.json":
			in.addSQLC(name)
		case isSQL(base) || withGo && isGoSource(base):
			in.add(name)
		}
	})
}

// walk visits the files below top, other than those of other modules and of folders that hold no schema.
func (in *inputs) walk(top string, visit func(name string)) {
	var descend func(dir string)
	descend = func(dir string) {
		entries, err := os.ReadDir(dir)
		// A database's own data folder, mounted into the checkout, is often closed to the user.
		if err != nil && (dir == top || !errors.Is(err, fs.ErrPermission)) {
			in.fail(dir, err)
		}
		if dir != top && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "go.mod" }) {
			return
		}
		for _, e := range entries {
			switch name := filepath.Join(dir, e.Name()); {
			case strings.HasPrefix(e.Name(), "."), e.Name() == "vendor", e.Name() == "node_modules", e.Name() == "testdata":
			case e.IsDir(), e.Type() == fs.ModeSymlink && in.linksOutside(name):
				descend(name)
			case e.Type().IsRegular() || isRegular(name):
				visit(name)
			}
		}
	}
	descend(top)
}

// linksOutside reports a link from the module to a shared folder of migrations. Links inside
// such a folder are not followed, so there can be no cycle.
func (in *inputs) linksOutside(link string) bool {
	if !schemaWord.MatchString(filepath.Base(link)) || isRegular(link) {
		return false
	}
	inside := func(name string) (bool, error) {
		root, rootErr := filepath.EvalSymlinks(in.root)
		name, err := filepath.EvalSymlinks(name)
		below, _ := filepath.Rel(root, name)
		above, _ := filepath.Rel(name, root)
		return filepath.IsLocal(below) || filepath.IsLocal(above), errors.Join(rootErr, err)
	}
	from, _ := inside(filepath.Dir(link))
	to, err := inside(link)
	return from && !to && err == nil
}

func isRegular(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

func isSQL(name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".tmpl"), ".tpl")
	return slices.Contains([]string{".sql", ".ddl", ".psql", ".pgsql", ".dump"}, filepath.Ext(name))
}

func isGoSource(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
}

func (in *inputs) relative(name string) string {
	if rel, err := filepath.Rel(in.root, name); err == nil {
		name = rel
	}
	return filepath.ToSlash(name)
}

func (in *inputs) add(name string) *file {
	path := in.relative(name)
	if in.byPath[path] == nil {
		in.byPath[path] = &file{path: path, queriesOnly: len(in.cfg.Schema) > 0}
	}
	return in.byPath[path]
}

func (in *inputs) fail(name string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	in.errs = append(in.errs, fmt.Errorf("%s: %w", in.relative(name), err))
}

func (in *inputs) addConfigured() {
	dir := in.cfg.Dir
	if dir == "" {
		dir = in.root
	}
	for _, pattern := range in.cfg.Schema {
		files := in.expand(dir, pattern, func(name string) bool { return isSQL(name) || isGoSource(name) })
		if len(files) == 0 {
			in.errs = append(in.errs, in.cfg.Errorf(in.cfg.Line("schema", pattern), "schema %q matches no SQL or Go file", pattern))
		}
		in.ranks++
		for _, f := range files {
			f.rank, f.queriesOnly = in.ranks, false
		}
	}
}

// expand adds the file that pattern names, or the wanted files of a folder or glob.
func (in *inputs) expand(dir, pattern string, wanted func(name string) bool) []*file {
	if filepath.IsAbs(pattern) {
		dir = ""
	}
	// Only what follows the plain folders is a glob, whatever characters dir holds.
	top, glob := filepath.Join(dir, pattern), "**"
	if _, err := os.Stat(top); err != nil {
		slashed := filepath.ToSlash(pattern)
		special := strings.IndexAny(slashed, "*?[")
		if special < 0 {
			return nil
		}
		plain := strings.LastIndex(slashed[:special], "/") + 1
		top, glob = filepath.Join(dir, slashed[:plain]), slashed[plain:]
	}
	if isRegular(top) {
		return []*file{in.add(top)}
	}
	var files []*file
	if _, err := os.Stat(top); err == nil {
		in.walk(top, func(name string) {
			if below, _ := filepath.Rel(top, name); wanted(name) && config.Match(glob, filepath.ToSlash(below)) {
				files = append(files, in.add(name))
			}
		})
	}
	return files
}

// read loads the files added since it last ran, and keeps those that can matter.
func (in *inputs) read() {
	var fresh []*file
	for _, path := range slices.Sorted(maps.Keys(in.byPath)) {
		if f := in.byPath[path]; f.text == "" && f.readErr == nil {
			fresh = append(fresh, f)
		}
	}
	constants := &packageConstants{folders: map[string][]*sibling{}}
	parallel.Each(fresh, func(f *file) { f.load(filepath.Join(in.root, f.path), constants) })
	for _, f := range fresh {
		switch {
		case f.readErr != nil:
			in.fail(filepath.Join(in.root, f.path), f.readErr)
		case f.text == "":
			delete(in.byPath, f.path)
		default:
			in.files = append(in.files, f)
		}
	}
}

func (in *inputs) hasSchema() bool {
	return slices.ContainsFunc(in.files, func(f *file) bool { return f.createsTable && !f.isSample() })
}

// dropSamples leaves the DDL of tests and examples out, unless there is no other.
func (in *inputs) dropSamples() {
	if in.hasSchema() {
		in.files = slices.DeleteFunc(in.files, (*file).isSample)
	}
}

var sampleFolders = []string{"test", "tests", "testing", "testutil", "testutils", "e2e", "fixtures", "example", "examples", "_examples", "doc", "docs"}

func (f *file) isSample() bool {
	folders := strings.Split(strings.ToLower(f.path), "/")
	return f.rank == 0 && slices.ContainsFunc(folders, func(name string) bool { return slices.Contains(sampleFolders, name) })
}

// repositoryAbove returns the checkout that holds root as a subfolder, or "". Test data stands alone.
func repositoryAbove(root string) string {
	for dir := root; filepath.Base(dir) != "testdata" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			if dir == root {
				break
			}
			return dir
		}
	}
	return ""
}
