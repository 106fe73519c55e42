package ownership

import (
	"cmp"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Infer works out ownership. Tables that the catalog lacks take their columns from the statements.
// It fails if the config names a table or column that does not exist. Any argument may be nil.
func Infer(cat *catalog.Catalog, cfg *config.Config, statements []*syntax.Statement, learned []Learned) (*Schema, error) {
	cfg = cmp.Or(cfg, &config.Config{})
	s := &Schema{Catalog: cmp.Or(cat, &catalog.Catalog{}), byName: map[string]*Table{}}
	for _, def := range s.Catalog.Tables {
		s.add(declared(def))
	}
	for _, stmt := range statements {
		s.observe(stmt)
	}
	slices.SortFunc(s.Tables, func(a, b *Table) int { return cmp.Compare(a.Name, b.Name) })

	s.retireTables()
	index := newNounIndex(s)
	index.link()
	s.doubtNullability()
	s.globalizeCopies()
	if err := s.configure(cfg); err != nil {
		return nil, err
	}
	s.markCompared(learned)
	findOwners(s, index, cfg.OwnerColumns, slices.Concat(learned, s.learnFromPolicies()))
	s.markChecked(learned)
	s.markGated(learned)
	s.findParents()
	for _, t := range s.Tables {
		t.classify()
	}
	s.Blind = len(s.Catalog.Tables) == 0 && !s.HasOwners()
	return s, nil
}

// Stray returns a global table that the schema does not know. Its columns are judged by name.
func Stray(name string) *Table {
	return &Table{Name: name, Why: "it has no owner column and no owned parent", kinds: map[string]ownerKind{}, links: map[string]Link{}, compared: map[string]Comparand{}}
}

func declared(def *catalog.Table) *Table {
	t := Stray(def.Key)
	t.Definition, t.PrimaryKey = def, def.PrimaryKey()
	t.families = make(map[string]family, len(def.Columns))
	for _, c := range def.Columns {
		t.families[c.Name] = familyOf(c)
		t.Columns = append(t.Columns, c.Name)
	}
	for _, k := range def.Keys {
		if !k.Partial && len(k.Columns) > 0 && !slices.Contains(k.Columns, "") {
			t.Uniques = append(t.Uniques, k.Columns)
		}
	}
	return t
}

func (s *Schema) add(t *Table) *Table {
	s.byName[t.Name] = t
	s.Tables = append(s.Tables, t)
	return t
}
