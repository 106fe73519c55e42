package seed

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// body gives a statement a row to return or write.
func (s *solver) body(body syntax.Body, outer *scope) *relation {
	switch b := body.(type) {
	case *syntax.Select:
		return s.query(b, outer)
	case *syntax.Insert:
		return s.insert(b, outer)
	case *syntax.Update:
		return s.update(b, outer)
	case *syntax.Delete:
		return s.delete(b, outer)
	case *syntax.Merge:
		s.mergeInto(b, outer)
	case *syntax.Truncate:
		for _, t := range b.Tables {
			s.delete(&syntax.Delete{Table: t}, outer)
		}
	}
	return &relation{}
}

// target adds the table that a statement writes to its scope.
func (s *solver) target(t *syntax.Table, inside *scope) *relation {
	r := &relation{label: t.Label(), row: s.newRow(s.tableOf(t))}
	inside.relations = append(inside.relations, r)
	return r
}

func (s *solver) delete(b *syntax.Delete, outer *scope) *relation {
	inside, leave := s.enter(b.With, outer)
	defer leave()
	if b.Table != nil {
		s.target(b.Table, inside).row.table.Deleted = true
	}
	met := s.pick(b.From, b.Where, inside)
	for _, r := range inside.relations {
		if r.row != nil && slices.Contains(b.Targets, r.label) {
			r.row.table.Deleted = true
		}
	}
	s.bound(b.Limit, 100)
	s.visit(inside, sortKeys(b.OrderBy)...)
	return &relation{outputs: s.project(b.Returning, inside), failed: !met}
}

func (s *solver) update(b *syntax.Update, outer *scope) *relation {
	inside, leave := s.enter(b.With, outer)
	defer leave()
	if b.Table != nil {
		s.target(b.Table, inside)
	}
	met := s.pick(b.From, b.Where, inside)
	s.bound(b.Limit, 100)
	s.visit(inside, sortKeys(b.OrderBy)...)
	after := &scope{outer: inside.outer}
	for i, r := range inside.relations {
		set := slices.DeleteFunc(slices.Clone(b.Set), func(a syntax.Assignment) bool {
			if b.Table != nil {
				return i > 0
			}
			return s.resolve(&syntax.Column{Table: a.Table, Name: a.Column}, inside) != r
		})
		if len(set) > 0 && r.row != nil {
			r = &relation{label: r.label, row: s.rewrite(r.row, set, inside)}
		}
		after.relations = append(after.relations, r)
	}
	return &relation{outputs: s.project(b.Returning, after), failed: !met}
}

// rewrite returns the version of a row that assignments make.
func (s *solver) rewrite(old *row, assignments []syntax.Assignment, inside *scope) *row {
	r := s.newRow(old.table)
	r.pending, r.base = true, old
	for _, a := range assignments {
		s.visit(inside, a.Value)
		s.store(r, a.Column, s.term(a.Value, inside))
	}
	return r
}

func (s *solver) store(r *row, column string, value *class) {
	cell := s.newCell(r, column)
	if r.ghost {
		return
	}
	if !s.unify(cell, value) {
		cell = value
	}
	set(s, &r.cells, append(r.cells, member{column, cell}))
}

func (s *solver) insert(b *syntax.Insert, outer *scope) *relation {
	inside, leave := s.enter(b.With, outer)
	defer leave()
	source := &relation{}
	if b.Select != nil {
		source = s.query(b.Select, inside)
	}
	proposed := s.target(b.Table, inside).row
	proposed.pending = true
	columns := b.Columns
	if columns == nil {
		columns = proposed.table.Columns
	}
	for i, o := range source.outputs[:min(len(columns), len(source.outputs))] {
		s.store(proposed, columns[i], o.value())
	}
	for _, name := range proposed.table.Columns {
		t, def := proposed.table, proposed.table.Column(name)
		if def.NotNull && def.Default == nil && def.Generated == nil && !def.Auto && !slices.Contains(columns, name) && !slices.Contains(t.Omitted, name) {
			t.Omitted = append(t.Omitted, name)
		}
	}
	s.moreRows(b, proposed.table, columns, inside.outer)
	conflicts := b.Conflicts
	if b.Replace {
		conflicts = []syntax.Conflict{{}}
	}
	for _, c := range conflicts {
		collides := s.Access == confine.Upsert && proposed.table.Table == s.Table && (b.Replace || c.Set != nil)
		with(&s.ghost, s.ghost || !collides, func() bool { return s.conflict(b.Table, c, proposed, inside.outer) })
	}
	return &relation{outputs: s.project(b.Returning, inside), failed: source.failed}
}

// moreRows fits the rows of VALUES after the first.
func (s *solver) moreRows(b *syntax.Insert, t *lite.Table, columns []string, inside *scope) {
	if b.Select == nil || b.Select.Values == nil {
		return
	}
	for _, values := range b.Select.Values[1:] {
		r := s.newRow(t)
		r.pending = true
		for i, value := range values[:min(len(columns), len(values))] {
			s.store(r, columns[i], s.term(value, inside))
		}
	}
}

// conflict seeds the row that an upsert runs into.
func (s *solver) conflict(into *syntax.Table, c syntax.Conflict, proposed *row, outer *scope) bool {
	t := proposed.table
	inside := &scope{outer: outer}
	existing := s.target(into, inside).row
	target := lite.ConflictTarget(t.Table, c)
	s.visit(inside, target...)
	inside.relations = append(inside.relations, &relation{label: "excluded", row: proposed})
	key := columnsOf(target...)
	if key == nil {
		for _, unique := range varied(s, keys(t)) {
			if key == nil && !slices.ContainsFunc(unique, func(column string) bool { return proposed.find(column) == nil }) {
				key = unique
			}
		}
	} else if !hasIndex(t, target) {
		t.Targets = append(t.Targets, target)
	}
	for _, column := range key {
		if !s.ghost && proposed.find(column) != nil {
			s.unify(s.cell(existing, column), proposed.find(column))
		}
	}
	met := s.require(c.Where, inside)
	s.rewrite(existing, c.Set, inside)
	return met
}

func hasIndex(t *lite.Table, target []syntax.Expr) bool {
	plain := !slices.ContainsFunc(target, func(e syntax.Expr) bool {
		_, column := e.(*syntax.Column)
		return !column
	})
	return slices.ContainsFunc(t.Targets, func(known []syntax.Expr) bool { return slices.Equal(known, target) }) ||
		plain && slices.ContainsFunc(t.Uniques, func(unique []string) bool { return lite.SameColumns(unique, columnsOf(target...)) })
}

// mergeInto gives a row to one arm of a MERGE that does what has to be shown. The other arms only
// decide what their parameters hold.
func (s *solver) mergeInto(b *syntax.Merge, outer *scope) {
	inside, leave := s.enter(b.With, outer)
	defer leave()
	arms := varied(s, lite.Unmerged(b, s.schema.Lookup(b.Table.Schema, b.Table.Name)))
	chosen := max(0, slices.IndexFunc(arms, func(arm syntax.Body) bool {
		_, inserts := arm.(*syntax.Insert)
		return inserts == (s.Access == confine.Insert)
	}))
	for i, arm := range arms {
		_, inserts := arm.(*syntax.Insert)
		with(&s.ghost, s.ghost || i != chosen && !inserts, func() *relation { return s.body(arm, inside) })
	}
}
