package catalog

import (
	"cmp"
	"crypto/sha256"
	"fmt"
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
	c.Queries, c.Dialects, c.Digest = findQueries(in.files), likely, in.digest(in.files)
	c.SchemaDigest = in.digest(files, c.QueryFiles()...)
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

// Digest returns the Digest that Discover would give, without parsing any SQL.
func Digest(root string, cfg *config.Config) string {
	in := gather(root, cmp.Or(cfg, &config.Config{}))
	return in.digest(in.files)
}

func (in *inputs) digest(files []*file, otherPaths ...string) string {
	hash := sha256.New()
	record := fmt.Appendf(nil, "%q %q %q %q %q\n", in.cfg.Dialect, in.cfg.Exclude, in.drivers, in.errs, otherPaths)
	for _, f := range files {
		record = fmt.Appendf(record, "%q %q %d %t %t %v %d\n%s", f.path, f.engine, f.rank, f.queriesOnly, f.createsTable, f.hints, len(f.text), f.text)
		for _, s := range f.scripts {
			record = fmt.Appendf(record, "%v %t %d\n%s", s.lines, s.inexact, len(s.text), s.text)
		}
		hash.Write(record)
		record = record[:0]
	}
	hash.Write(record)
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}
