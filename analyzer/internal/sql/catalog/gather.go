package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/parallel"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog/declared"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// inputs is everything on disk that a catalog depends on.
type inputs struct {
	root    string
	cfg     *config.Config
	files   []*file
	drivers []syntax.Dialect
	errs    []error

	// modules maps the folder of each module of the workspace to whether it has been searched.
	modules map[string]bool
	byPath  map[string]*file
	// ranks counts the paths that a configuration has named.
	ranks int
}

// file is a SQL file, a schema in Atlas HCL or Prisma, or a Go file that holds DDL.
type file struct {
	// path is relative to the root, with forward slashes.
	path string
	// text is empty for a Go file, so that an edit beside its DDL does not change the catalog's digest.
	text string
	// scripts holds the DDL strings of a Go file, and hints what the whole of it shows of their dialect.
	scripts []*script
	hints   hints
	// declarations holds the DDL that a schema in another language stands for.
	declarations []declared.Statement
	// rank orders the files that a configuration names as schema, from 1. It is 0 for the others.
	rank int
	// engine is the dialect that a sqlc configuration gives.
	engine syntax.Dialect
	// queriesOnly marks a file that is not part of the schema.
	queriesOnly bool
	// hasDDL and createsTable come from a glance at the bytes.
	hasDDL, createsTable bool
	readErr              error

	// strict says that DDL which does not parse is an error.
	strict bool
	// silent says that nothing in the file is, for it is a sample or meant for another database.
	silent   bool
	dialects []syntax.Dialect
	reading
}

func (f *file) isGo() bool { return strings.HasSuffix(f.path, ".go") }

func (f *file) isEmpty() bool { return f.text == "" && !f.hasDDL }

func gather(root string, cfg *config.Config) *inputs {
	in := &inputs{cfg: cfg, modules: map[string]bool{}, byPath: map[string]*file{}}
	var err error
	if in.root, err = filepath.Abs(root); err != nil {
		in.errs = append(in.errs, err)
		return in
	}
	modules := modulesOf(in.root)
	for _, dir := range modules {
		in.modules[dir] = false
	}
	in.drivers = driversOf(modules)
	configured := len(cfg.Schema) > 0
	for _, dir := range modules {
		if !in.modules[dir] {
			in.scan(dir, !configured)
		}
	}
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

// modulesOf returns root, and then the modules of the go.work in it, which may lie outside it.
func modulesOf(root string) []string {
	if found, err := workspace.Find(root); err == nil && found.Root == root {
		return union([]string{root}, slices.Sorted(slices.Values(found.Modules)))
	}
	return []string{root}
}

// scan adds the SQL files and sqlc configurations of the module or repository at top.
func (in *inputs) scan(top string, withGo bool) {
	in.walk(top, func(name string) {
		switch base := filepath.Base(name); {
		case base == "sqlc.yaml" || base == "sqlc.yml" || base == "sqlc.json":
			if !isStray(in.relative(name)) {
				in.addSQLC(name)
			}
		case isSQL(base) || isDeclared(base) || withGo && isGoSource(base) && !isHidden(in.relative(name)):
			in.add(name)
		}
	})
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
		files := in.expand(dir, pattern, func(name string) bool { return isSQL(name) || isDeclared(name) || isGoSource(name) })
		if len(files) == 0 {
			in.errs = append(in.errs, in.cfg.Errorf(in.cfg.Line("schema", pattern), "schema %q matches no SQL or Go file", pattern))
		}
		in.ranks++
		for _, f := range files {
			f.rank, f.queriesOnly = in.ranks, false
		}
	}
}

// read loads the files added since it last ran, and keeps those that can matter.
func (in *inputs) read() {
	var fresh []*file
	for _, path := range slices.Sorted(maps.Keys(in.byPath)) {
		if f := in.byPath[path]; f.isEmpty() && f.readErr == nil {
			fresh = append(fresh, f)
		}
	}
	constants := &packageConstants{folders: map[string][]*sibling{}}
	parallel.Each(fresh, func(f *file) { f.load(filepath.Join(in.root, f.path), constants) })
	for _, f := range fresh {
		switch {
		case f.readErr != nil && !f.isStray():
			in.fail(filepath.Join(in.root, f.path), f.readErr)
		case f.isEmpty():
			delete(in.byPath, f.path)
		default:
			in.files = append(in.files, f)
		}
	}
}

func (in *inputs) hasSchema() bool {
	return slices.ContainsFunc(in.files, func(f *file) bool { return f.createsTable && !f.isSample() && !f.isStray() })
}

// dropSamples leaves out the DDL of tests and examples, and then that of hidden folders, unless there is no other.
func (in *inputs) dropSamples() {
	if slices.ContainsFunc(in.files, func(f *file) bool { return f.createsTable && !f.isSample() }) {
		in.files = slices.DeleteFunc(in.files, (*file).isSample)
	}
	if in.hasSchema() {
		in.files = slices.DeleteFunc(in.files, (*file).isStray)
	}
}

func (f *file) isStray() bool { return f.rank == 0 && isStray(f.path) }

// isStray reports a path in a hidden folder that nothing shows to hold the schema. It may be a tool's, or a backup.
func isStray(name string) bool { return isHidden(name) && !schemaFolder.MatchString(name) }

func isHidden(name string) bool { return hiddenFolder.MatchString(name) }

var (
	hiddenFolder = regexp.MustCompile(`(^|/)\.+[^./]`)
	// schemaFolder matches where the first hidden folder, or one just below it, is named for the schema.
	schemaFolder = regexp.MustCompile(`(?i)^(\.\./|[^./][^/]*/)*(\.(db|database|sqlc?|schemas?|migrations?|prisma|atlas|supabase)|\.[^./][^/]*/migrations?)/`)
)

var sampleFolders = []string{"test", "tests", "testing", "testutil", "testutils", "e2e", "fixtures", "example", "examples", "_examples", "doc", "docs"}

func (f *file) isSample() bool {
	folders := strings.Split(strings.ToLower(f.path), "/")
	return f.rank == 0 && slices.ContainsFunc(folders, func(name string) bool { return slices.Contains(sampleFolders, name) })
}
