package catalog

import (
	"cmp"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/parallel"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Discover finds the DDL of the module at root and replays it. The catalog is never nil: beside
// any errors, it holds all that could be read. A nil cfg means no settings.
func Discover(root string, cfg *config.Config) (*Catalog, []error) {
	in := gather(root, cmp.Or(cfg, &config.Config{}))
	translate(in.files)
	sources := group(in.files)
	likely := rankDialects(sources, in)

	var files []*file
	for _, s := range sources {
		files = append(files, s.files...)
	}
	parallel.Each(files, (*file).parse)

	// Schemas for different dialects describe the same tables, and must not alter each other.
	databases := map[syntax.Dialect]*database{}
	errs := in.errs
	c := newCatalog()
	c.Queries, c.Dialects, c.Digest = findQueries(in.files), likely, in.digest("")
	c.SchemaDigest = in.schemaDigest(c)
	for _, s := range sources {
		d := s.dialect()
		if databases[d] == nil {
			databases[d] = newDatabase()
		}
		if databases[d].replay(s) {
			c.Sources = append(c.Sources, s.path)
		}
		for _, f := range s.files {
			if !in.cfg.Excludes(f.path) {
				errs = append(errs, f.errs...)
			}
		}
	}
	for _, d := range preferring(likely) {
		if db := databases[d]; db != nil {
			db.finish(c)
		}
	}
	c.Unread = unreadTables(c, files)
	return c, errs
}

func unreadTables(c *Catalog, files []*file) []string {
	var names []string
	for _, f := range files {
		for _, name := range f.unread {
			if c.Table(name.Schema, name.Name) == nil && !bookkeeping.MatchString(name.Name) {
				names = append(names, name.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func newCatalog() *Catalog {
	return &Catalog{Tables: map[string]*Table{}, Views: map[string]*View{}, Functions: map[string]*Function{}, Roles: map[string]*Role{}}
}
