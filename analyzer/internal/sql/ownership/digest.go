package ownership

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
)

// Digests stands for the parts of a schema by keys, which tell the schemas of one catalog apart.
type Digests struct {
	schema *Schema
	tables cache.Graph[*Table]
}

// Digests returns the keys of the schema's parts.
func (s *Schema) Digests() *Digests {
	return &Digests{schema: s, tables: cache.Graph[*Table]{Describe: describeTable}}
}

// Table covers the table of that name, or its absence, and all the tables that it refers to.
func (d *Digests) Table(name string) cache.Key {
	h := cache.NewHasher()
	if t := d.schema.byName[name]; t != nil {
		h.Keys(d.tables.Key(t))
	}
	return h.Key()
}

// Whole covers what can be asked of the schema without naming a table.
func (d *Digests) Whole() cache.Key {
	s := d.schema
	h := cache.NewHasher(fmt.Sprint(s.Blind, s.HasTenants(), s.HasOwners()))
	h.Strings(slices.Sorted(maps.Keys(s.Catalog.Tables))...)
	for _, t := range s.Tables {
		if t == s.users || t.IsMembership() {
			h.Strings(t.Name, fmt.Sprint(t == s.users))
			h.Keys(d.tables.Key(t))
		}
	}
	return h.Key()
}

func describeTable(t *Table, h cache.Hasher, follow func(*Table)) {
	plain := *t
	plain.Definition, plain.Parents, plain.links, plain.Why, plain.used = nil, nil, nil, "", false
	plain.compared = nil
	h.Strings(fmt.Sprint(plain, len(t.Parents), t.Definition != nil))
	if t.Definition != nil {
		// A struct of the program may be what defines it.
		for _, c := range t.Definition.Columns {
			h.Strings(fmt.Sprint(c.Name, " ", c.Type, " ", c.NotNull))
		}
	}
	links := slices.Clone(t.Parents)
	for _, column := range slices.Sorted(maps.Keys(t.links)) {
		links = append(links, t.links[column])
	}
	for _, link := range links {
		target := link.Table
		link.Table = nil
		if h.Strings(fmt.Sprint(link)); target != nil {
			h.Strings(target.Name)
			follow(target)
		}
	}
}
