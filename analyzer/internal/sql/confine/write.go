package confine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// pendingStore is a value written to a column. Its filter waits until every context is complete.
type pendingStore struct {
	row    *row
	column string
	alt    alt
	// holds is true whenever the value is written.
	holds *formula
}

func (j *judge) store(r *row, column string, v value, holds *formula) {
	if j.shadow || r == nil {
		return
	}
	for _, s := range v.sources {
		s.Ref.Exposed = s.Ref.Exposed || s.Ref != r.ref
	}
	for _, a := range v.options() {
		if kept := a.kind == columnTerm && a.row == r && a.name == column; !kept {
			j.stores = append(j.stores, pendingStore{r, column, a, holds})
		}
	}
}

func (j *judge) finishStores() {
	var none *facts
	known := map[*formula]*facts{}
	for _, p := range j.stores {
		s := Store{Column: p.column, Param: NoParam}
		switch p.alt.kind {
		case paramTerm:
			s.Param = p.alt.param
		case columnTerm:
			s.From = p.alt.row.ref
		}
		if role := p.row.table.Role(p.column); role == ownership.Owner || role == ownership.Parent {
			if known[p.holds] == nil {
				known[p.holds] = none.assume(p.holds)
			}
			written := &row{table: p.row.table, ref: p.row.ref}
			f := known[p.holds].assume(p.alt.when, j.equalTerms(term{kind: columnTerm, row: written, name: p.column}, p.alt.term))
			s.Filter, _ = solver{start: origin{written, p.column}, effort: &effort{}}.solve(f)
			// The value is not stored at all unless the parameters that choose it say so.
			parts := append([]*RowFilter{s.Filter}, none.assume(p.alt.when).switches(func(l *RowFilter) bool { return l.Param != s.Param })...)
			s.Trigger = guardingTrigger(p.row.ref, p.column)
			if s.Filter = all(parts); p.row.inexact {
				s.Filter = unreadable.filter
			}
		}
		p.row.ref.Stores = append(p.row.ref.Stores, s)
	}
}

// selected reads the tables and the condition of an UPDATE or DELETE.
func (j *judge) selected(t *syntax.Table, access Access, from []syntax.Source, where syntax.Expr, outer *scope) (*relation, *scope) {
	var target *relation
	if t != nil {
		target = j.table(t, outer, access)
	}
	sc := outer.with(j.from(target, from, outer))
	sc.holds = and(sc.from.holds, j.filter(where, sc))
	return target, sc
}

func (j *judge) update(u *syntax.Update, outer *scope) *relation {
	outer = j.with(u.With, outer)
	start := len(j.rows)
	target, sc := j.selected(u.Table, Update, u.From, u.Where, outer)
	values := make([]value, len(u.Set))
	for i, a := range u.Set {
		values[i] = j.eval(a.Value, sc)
	}
	for i, a := range u.Set {
		r := assigned(a, target, sc)
		if r != nil {
			r.ref.Access = Update
			j.store(r, a.Column, values[i], and(present(r), sc.holds))
		}
	}
	if target != nil && u.Returning != nil {
		// RETURNING shows the new values, which say nothing of the row as it was.
		changed := *target
		changed.fields = slices.Clone(target.fields)
		for i, f := range changed.fields {
			if k := slices.IndexFunc(u.Set, func(a syntax.Assignment) bool { return a.Column == f.name }); k >= 0 {
				changed.fields[i].value = value{sources: f.sources, plain: true}
			}
		}
		from := &changed
		for _, other := range sc.from.visible()[1:] {
			from = cross(from, other)
		}
		sc = &scope{outer: outer, from: from, holds: sc.holds}
	}
	return j.returning(u.Returning, sc, start)
}

// assigned returns the row that an assignment writes to.
func assigned(a syntax.Assignment, target *relation, sc *scope) *row {
	if target != nil {
		return target.base
	}
	if r := sc.column(&syntax.Column{Table: a.Table, Name: a.Column}).sole().row; r != nil || len(sc.from.drivers) == 0 {
		return r
	}
	// With no DDL to say whose column it is, the first table is the likeliest.
	return sc.from.drivers[0]
}

func (j *judge) delete(d *syntax.Delete, outer *scope) *relation {
	outer = j.with(d.With, outer)
	start := len(j.rows)
	_, sc := j.selected(d.Table, Delete, d.From, d.Where, outer)
	for _, label := range d.Targets {
		if r := sc.relation(label); r != nil && r.base != nil {
			r.base.ref.Access = Delete
		}
	}
	return j.returning(d.Returning, sc, start)
}

// returning finishes a write whose rows start at the given index.
func (j *judge) returning(targets []syntax.Target, sc *scope, start int) *relation {
	result := j.targets(targets, sc)
	if result.holds = sc.holds; targets == nil {
		result.drivers = nil
	}
	j.constrain(start, sc.holds)
	return result
}

func (j *judge) merge(m *syntax.Merge, outer *scope) *relation {
	outer = j.with(m.With, outer)
	start := len(j.rows)
	source := j.source(m.Source, outer, nil)
	sourceRows := slices.Clone(j.rows[start:])
	inserts := slices.ContainsFunc(m.Arms, func(a syntax.MergeArm) bool { return a.Action == "insert" })
	result := &relation{}
	var cases []*formula
	for _, arm := range m.Arms {
		if arm.Action == "nothing" {
			continue
		}
		access := map[string]Access{"insert": Insert, "update": Update, "delete": Delete}[arm.Action]
		if access == Update && inserts && arm.Match == syntax.Matched {
			access = Upsert
		}
		result = j.mergeArm(m, arm, access, source, outer)
		cases = append(cases, result.holds)
	}
	if result.holds = or(cases...); len(cases) == 1 {
		constrain(sourceRows, result.holds)
	}
	constrain(sourceRows, source.holds)
	return result
}

func (j *judge) mergeArm(m *syntax.Merge, arm syntax.MergeArm, access Access, source *relation, outer *scope) *relation {
	start := len(j.rows)
	target := j.table(m.Table, outer, access)
	sc := outer.with(cross(source, target))
	switch arm.Match {
	case syntax.Matched:
		sc.holds = and(sc.from.holds, j.filter(m.On, sc), j.filter(arm.Condition, sc))
	case syntax.NotMatched:
		sc.holds = and(source.holds, j.filter(arm.Condition, outer.with(source)))
	default:
		sc.holds = and(target.holds, j.filter(arm.Condition, outer.with(target)))
	}
	var written []field
	for i, a := range arm.Set {
		if a.Column == "" && i < len(target.fields) {
			a.Column = target.fields[i].name
		}
		written = append(written, field{a.Column, j.eval(a.Value, sc)})
	}
	if access == Insert {
		j.insertRow(target, written, sc.holds)
	} else {
		for _, f := range written {
			j.store(target.base, f.name, f.value, sc.holds)
		}
	}
	return j.returning(m.Returning, sc, start)
}
