package ownership

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// observer gives the tables that have no DDL the columns that one statement names.
type observer struct {
	schema *Schema
	ctes   map[string]bool
}

// visible is one query level: its tables by label, with nil for a source that is no table.
type visible struct {
	tables map[string]*Table
	// aliases are output names, which look like columns in ORDER BY.
	aliases []string
	outer   *visible
}

func (s *Schema) observe(stmt *syntax.Statement) {
	if stmt != nil && stmt.Body != nil {
		(&observer{s, map[string]bool{}}).level(stmt.Body, nil)
	}
}

func (o *observer) level(body syntax.Body, outer *visible) {
	v := &visible{tables: map[string]*Table{}, outer: outer}
	o.declare(body, v)
	syntax.Walk(body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Column:
			v.addColumns(n.Table, n.Name)
		case *syntax.Op:
			v.addComparison(n)
		case *syntax.Join:
			for _, t := range v.tables {
				if len(v.tables) == 2 {
					t.addColumns(n.Using...)
				}
			}
		case syntax.Body:
			if n != body {
				o.level(n, v)
				return false
			}
		}
		return true
	})
}

// declare enters the sources of one level, and notes the columns that it writes.
func (o *observer) declare(body syntax.Body, v *visible) {
	switch b := body.(type) {
	case *syntax.Select:
		o.with(b.With)
		o.sources(v, b.From...)
		for _, target := range b.Targets {
			if c, plain := target.Expr.(*syntax.Column); !plain || c.Name != target.Alias {
				v.aliases = append(v.aliases, target.Alias)
			}
		}
	case *syntax.Insert:
		o.with(b.With)
		o.table(v, b.Table).addColumns(b.Columns...)
	case *syntax.Update:
		o.with(b.With)
		t := o.table(v, b.Table)
		o.sources(v, b.From...)
		for _, a := range b.Set {
			if t.addColumns(a.Column); t == nil {
				v.addColumns(a.Table, a.Column)
			}
		}
	case *syntax.Delete:
		o.with(b.With)
		o.table(v, b.Table)
		o.sources(v, b.From...)
	case *syntax.Merge:
		o.with(b.With)
		t := o.table(v, b.Table)
		o.sources(v, b.Source)
		for _, arm := range b.Arms {
			for _, a := range arm.Set {
				t.addColumns(a.Column)
			}
		}
	}
}

func (o *observer) with(with *syntax.With) {
	if with != nil {
		for _, cte := range with.CTEs {
			o.ctes[cte.Name] = true
		}
	}
}

func (o *observer) sources(v *visible, list ...syntax.Source) {
	for _, source := range list {
		switch s := source.(type) {
		case *syntax.Table:
			o.table(v, s)
		case *syntax.Join:
			o.sources(v, s.Left, s.Right)
		case *syntax.Derived:
			v.tables[s.Alias] = nil
		case *syntax.TableFunc:
			v.tables[s.Alias] = nil
		}
	}
}

func (o *observer) table(v *visible, ref *syntax.Table) *Table {
	if ref == nil {
		return nil
	}
	var t *Table
	if !ref.Hole && !syntax.HasHole(ref.Name) && !o.ctes[ref.Name] && !isSystem(ref) && o.schema.Catalog.View(ref.Schema, ref.Name) == nil {
		if t = o.schema.Lookup(ref.Schema, ref.Name); t == nil {
			t = o.schema.add(Stray(ref.Name))
		}
		t.used = true
	}
	v.tables[ref.Label()] = t
	return t
}

// Referred returns the table that a statement means. One that the schema does not know is a stray.
func (s *Schema) Referred(ref *syntax.Table) *Table {
	if t := s.Lookup(ref.Schema, ref.Name); t != nil && (ref.Schema == "" || !isSystem(ref)) {
		return t
	}
	t := Stray(syntax.Elide(ref.Name))
	if t.global = isSystem(ref); t.global && ref.Schema != "" {
		t.Name = ref.Schema + "." + t.Name
	}
	return t
}

// isSystem reports whether a table is one in which the database describes itself.
func isSystem(ref *syntax.Table) bool {
	return slices.Contains([]string{"information_schema", "pg_catalog", "performance_schema", "mysql"}, ref.Schema) ||
		strings.HasPrefix(ref.Name, "pg_") || strings.HasPrefix(ref.Name, "sqlite_") || ref.Name == "dual"
}

// addComparison marks a column that is tested against a value. A join only fetches more about a row.
func (v *visible) addComparison(op *syntax.Op) {
	if op.Name != syntax.OpEq || len(op.Args) != 2 {
		return
	}
	for i, arg := range op.Args {
		c, isColumn := arg.(*syntax.Column)
		if _, joins := op.Args[1-i].(*syntax.Column); !isColumn || joins {
			continue
		}
		for label, t := range v.tables {
			if c.Table == "" || c.Table == label {
				t.compare(c.Name, AnyValue)
			}
		}
	}
}

// addColumns gives a column to its table, where only one can be meant.
func (v *visible) addColumns(label, column string) {
	if label == "" {
		if len(v.tables) == 1 && !slices.Contains(v.aliases, column) {
			for _, t := range v.tables {
				t.addColumns(column)
			}
		}
		return
	}
	for ; v != nil; v = v.outer {
		if t, ok := v.tables[label]; ok {
			t.addColumns(column)
			return
		}
	}
}

func (t *Table) addColumns(columns ...string) {
	if t == nil || t.Definition != nil {
		return
	}
	for _, c := range columns {
		if at, known := slices.BinarySearch(t.Columns, c); !known && c != "" && !syntax.HasHole(c) {
			t.Columns = slices.Insert(t.Columns, at, c)
		}
	}
}
