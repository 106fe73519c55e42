package seed

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// maxRows bounds the rows of one tenant.
const maxRows = 500

// row is one row of a table. A column with no cell gets its default.
type row struct {
	table *lite.Table
	cells []member
	// ghost marks a row that is not to exist, and pending one that the statement writes.
	ghost, pending bool
	// base is the row that a pending one is a new version of, or that this one turned out to be.
	base *row
	// single marks a row whose key is constant, so that only the victim gets it.
	single bool
}

func (r *row) seeded() bool { return !r.ghost && !r.pending && r.base == nil }

func (r *row) find(column string) *class {
	for _, cell := range r.cells {
		if cell.key == column {
			return cell.value
		}
	}
	if r.base != nil {
		return r.base.find(column)
	}
	return nil
}

// table returns the table to build for one of the schema.
func (s *solver) table(t *ownership.Table) *lite.Table {
	for _, known := range s.tables {
		if known.Name == t.Name {
			return known
		}
	}
	s.tables = append(s.tables, &lite.Table{Table: t})
	return s.tables[len(s.tables)-1]
}

func (s *solver) newRow(t *lite.Table) *row {
	r := &row{table: t, ghost: s.ghost}
	if !r.ghost {
		set(s, &s.rows, append(s.rows, r))
	}
	return r
}

// declare makes sure that a table is built with a column.
func declare(t *lite.Table, column string) {
	if !t.Has(column) && !slices.Contains(t.Extra, column) && !lite.IsSystemColumn(column) {
		t.Extra = append(t.Extra, column)
	}
}

func (s *solver) cell(r *row, column string) *class {
	if c := r.find(column); c != nil {
		return c
	}
	if r.base != nil {
		return s.cell(r.base, column)
	}
	c := s.newCell(r, column)
	if literal, ok := r.table.Column(column).Default.(*syntax.Literal); ok && r.pending {
		c = constant(*literal)
	} else if r.pending && !required(r.table, column) {
		c = null()
	}
	set(s, &r.cells, append(r.cells, member{column, c}))
	return c
}

// newCell returns a value that fits a column.
func (s *solver) newCell(r *row, column string) *class {
	t, def := r.table, r.table.Column(column)
	declare(t, column)
	c := &class{name: column, kind: lite.KindOf(def.Type), enum: def.Enum}
	if r.ghost {
		return c
	}
	if column == "id" {
		c.name = t.Name[strings.LastIndexByte(t.Name, '.')+1:] + "-id"
	}
	c.nonNull = def.NotNull || slices.Contains(t.PrimaryKey, column)
	role := t.Role(column)
	c.apart = role == ownership.Owner || role == ownership.Key || role == ownership.Parent && t.Reference(column) == nil
	if len(t.Owners) > 0 && t.Owners[0] == column {
		owner := s.tenant
		if t.NamesPerson(column) {
			owner = s.person
		}
		s.unify(owner, c)
	}
	return c
}

// required reports whether a seeded row needs a value in a column.
func required(t *lite.Table, column string) bool {
	def := t.Column(column)
	return def.NotNull && def.Generated == nil || t.Definition == nil || slices.Contains(t.PrimaryKey, column) || slices.Contains(t.Owners[:min(len(t.Owners), 1)], column) ||
		len(t.Owners) == 0 && len(t.Parents) > 0 && t.Parents[0].Column == column
}

// keys returns each set of columns that the built table keeps unique.
func keys(t *lite.Table) [][]string {
	all := slices.DeleteFunc(slices.Clone(t.Uniques), func(key []string) bool { return slices.Contains(key, "") })
	for _, target := range t.Targets {
		all = append(all, columnsOf(target...))
	}
	return all
}

func columnsOf(exprs ...syntax.Expr) (columns []string) {
	for _, e := range exprs {
		syntax.Walk(e, func(n syntax.Node) bool {
			if c, ok := n.(*syntax.Column); ok && !slices.Contains(columns, c.Name) {
				columns = append(columns, c.Name)
			}
			return true
		})
	}
	return columns
}

// complete makes the rows that the statement needs satisfy their tables' constraints.
func (s *solver) complete() {
	s.merge()
	for _, r := range s.rows {
		if r.pending && r.base != nil {
			for _, cell := range r.cells {
				s.makeChange(r.base, cell.key, cell.value)
			}
		}
	}
	s.oneArm = true
	for i := 0; i < len(s.rows) && i <= maxRows; i++ {
		if r := s.rows[i]; r.seeded() || r.pending {
			s.fill(r)
			s.satisfyChecks(r)
			s.addParents(r)
		}
	}
	s.merge()
	for _, r := range s.rows {
		if r.seeded() {
			s.keepApart(r)
		}
	}
}

// makeChange gives a column another value than the one that is written, so that the write shows.
func (s *solver) makeChange(r *row, column string, value *class) {
	old, target := s.cell(r, column), r.table.Reference(column)
	if target != nil && !old.root().tested && !value.isNull() && !required(r.table, column) && !s.sometimes() && s.unify(old, null()) {
		return
	}
	// Each tenant has one row of its own in the tables of tenants and of users.
	if target == nil || !target.IsTenants() || value.isNull() {
		s.try(func() bool { return s.separate(old, value) })
	}
}

// fill gives a cell to each column that cannot do without.
func (s *solver) fill(r *row) {
	t := r.table
	for _, column := range t.AllColumns() {
		_, constantDefault := t.Column(column).Default.(*syntax.Literal)
		inKey := slices.ContainsFunc(keys(t), func(key []string) bool { return slices.Contains(key, column) })
		if !r.pending && required(t, column) && (!constantDefault || inKey || t.Role(column) != ownership.None || t.Reference(column) != nil) {
			s.cell(r, column)
		}
	}
}

func (s *solver) satisfyChecks(r *row) {
	inside := &scope{relations: []*relation{{label: r.table.Name, row: r}}}
	for _, check := range r.table.Checks() {
		columns := columnsOf(check.Expr)
		// A column's own default passes its own check.
		if len(columns) == 1 && r.find(columns[0]) == nil || slices.ContainsFunc(columns, func(c string) bool { return !r.table.Has(c) }) {
			continue
		}
		s.try(func() bool { return s.want(check.Expr, true, inside) })
	}
}

// merge joins the rows that have turned out to share a unique key.
func (s *solver) merge() {
	for changed := true; changed; {
		changed = false
		for i, a := range s.rows {
			for _, b := range s.rows[i+1:] {
				if a.table != b.table || !a.seeded() || !b.seeded() || !shareKey(a, b) {
					continue
				}
				for _, cell := range b.cells {
					s.unify(s.cell(a, cell.key), cell.value)
				}
				b.base, changed = a, true
			}
		}
	}
}

func shareKey(a, b *row) bool {
	return slices.ContainsFunc(keys(a.table), func(key []string) bool {
		return !slices.ContainsFunc(key, func(column string) bool {
			x, y := a.find(column), b.find(column)
			return x == nil || y == nil || x.isNull() || !same(x, y)
		})
	})
}

// references returns the foreign keys of a table, declared or inferred.
func (s *solver) references(t *lite.Table) (found []catalog.ForeignKey) {
	if t.Definition != nil {
		found = slices.Clone(t.Definition.ForeignKeys)
	}
	for _, column := range t.AllColumns() {
		declared := slices.ContainsFunc(found, func(key catalog.ForeignKey) bool { return slices.Contains(key.Columns, column) })
		if target := t.Reference(column); target != nil && !declared && t.ReferenceKey(column) != "" {
			found = append(found, catalog.ForeignKey{Columns: []string{column}, Table: target.Name, RefColumns: []string{t.ReferenceKey(column)}})
		}
	}
	return found
}

func (s *solver) addParents(r *row) {
	for _, key := range s.references(r.table) {
		parent := s.schema.Table(key.Table)
		cells := make([]*class, len(key.Columns))
		for i, column := range key.Columns {
			cells[i] = r.find(column)
		}
		if parent != nil && len(key.RefColumns) == len(cells) && !slices.ContainsFunc(cells, func(c *class) bool { return c == nil || c.isNull() }) {
			s.addParent(r, s.table(parent), key, cells)
		}
	}
}

// addParent finds a row whose key the cells hold: one that is known to, one that can, or a new one.
func (s *solver) addParent(child *row, t *lite.Table, reference catalog.ForeignKey, cells []*class) {
	key := reference.RefColumns
	matches := func(parent *row, equal func(a, b *class) bool) bool {
		return parent.table == t && (parent.seeded() || parent.pending && parent.base == nil && parent.find(key[0]) != nil) && s.try(func() bool {
			for i, column := range key {
				if !equal(s.cell(parent, column), cells[i]) {
					return false
				}
			}
			return true
		})
	}
	// In a tree only a root adopts, since a recursive query would never leave a cycle.
	mayAdopt := func(parent *row) bool {
		return parent.seeded() && (child.table != t || !slices.ContainsFunc(reference.Columns, func(column string) bool {
			return !required(t, column) && (parent == child.base || parent.find(column) != nil && !parent.find(column).isNull())
		}))
	}
	if slices.ContainsFunc(s.rows, func(parent *row) bool { return matches(parent, same) }) ||
		cells[0].root().constant == nil && slices.ContainsFunc(s.rows, func(parent *row) bool { return mayAdopt(parent) && matches(parent, s.unify) }) {
		return
	}
	matches(s.newRow(t), s.unify)
}

// keepApart makes each unique key of a row differ between the tenants.
func (s *solver) keepApart(r *row) {
	for _, key := range keys(r.table) {
		var free []*class
		settled := false
		for _, column := range key {
			switch c := r.find(column); {
			case c == nil || c.isNull():
				settled = true
			case c.root().constant == nil:
				free = append(free, c.root())
				settled = settled || c.root().apart
			}
		}
		// A flag or an enum has few values to spare.
		free = slices.DeleteFunc(free, func(c *class) bool { return len(free) > 1 && (c.kind == lite.Bool || c.enum != nil) })
		r.single = r.single || !settled && len(free) == 0
		for i, c := range free {
			if s.Distinct || !settled && i == 0 {
				c.apart = true
				for _, m := range c.members {
					m.value.root().apart = true
				}
			}
		}
	}
}
