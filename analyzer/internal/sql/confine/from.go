package confine

import (
	"cmp"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// from joins the items of a FROM list to left, which may be nil.
func (j *judge) from(left *relation, sources []syntax.Source, outer *scope) *relation {
	for _, source := range sources {
		left = cross(left, j.source(source, outer, left))
	}
	if left == nil {
		return &relation{always: true}
	}
	return left
}

func cross(left, right *relation) *relation {
	if left == nil {
		return right
	}
	return &relation{
		fields:  slices.Concat(left.fields, right.fields),
		open:    left.open || right.open,
		holds:   and(left.holds, right.holds),
		always:  left.always && right.always,
		drivers: slices.Concat(left.drivers, right.drivers),
		members: slices.Concat(left.visible(), right.visible()),
	}
}

// source reads one item. Only a lateral one sees those before it.
func (j *judge) source(source syntax.Source, outer *scope, before *relation) *relation {
	switch s := source.(type) {
	case *syntax.Table:
		return j.table(s, outer, Read)
	case *syntax.Derived:
		if s.Lateral {
			outer = outer.with(before)
		}
		return j.query(s.Select, outer).as(s.Alias, s.Columns)
	case *syntax.TableFunc:
		return j.tableFunc(s, outer.with(before))
	case *syntax.Join:
		joined := j.join(s, outer, before)
		if s.Alias != "" {
			return joined.as(s.Alias, nil)
		}
		return joined
	}
	return &relation{open: true}
}

func (j *judge) table(t *syntax.Table, outer *scope, access Access) *relation {
	if c := outer.findCTE(t); c != nil && access == Read {
		return j.instance(c).as(t.Label(), t.Columns)
	}
	if view := j.schema.Catalog.View(t.Schema, t.Name); view != nil && j.schema.Catalog.Tables[t.Name] == nil {
		rel := j.view(view)
		if access != Read && len(rel.drivers) > 0 {
			rel.base = rel.drivers[0]
			rel.base.ref.Access = access
		}
		return rel.as(t.Label(), t.Columns)
	}
	r := j.newRow(t, access)
	j.secure(r)
	if t.Hole {
		// What stands here may be a join that confines.
		r.context = append(r.context, unreadable)
	}
	return tableRelation(r, t.Label()).as(t.Label(), t.Columns)
}

func (j *judge) join(join *syntax.Join, outer *scope, before *relation) *relation {
	start := len(j.rows)
	left := j.source(join.Left, outer, before)
	middle := len(j.rows)
	right := j.source(join.Right, outer, cross(before, left))
	end := len(j.rows)

	joined := cross(left, right)
	shared := sharedColumns(join, left, right)
	on := j.filter(join.On, outer.with(joined))
	for _, name := range shared {
		on = and(on, j.equal(left.lookup(name), right.lookup(name)))
	}
	matched := and(joined.holds, on)
	j.constrain(end, matched)
	switch join.Kind {
	case syntax.LeftJoin:
		constrain(j.rows[middle:end], matched)
		right = right.nullable(matched)
		matched = left.holds
	case syntax.RightJoin:
		constrain(j.rows[start:middle], matched)
		left = left.nullable(matched)
		matched = right.holds
	case syntax.FullJoin:
		constrain(j.rows[start:middle], left.holds)
		constrain(j.rows[middle:end], right.holds)
		left, right = left.nullable(left.holds), right.nullable(right.holds)
		matched = nil
	}
	joined = cross(left, right)
	joined.holds = matched
	joined.always = join.Kind == syntax.LeftJoin && left.always || joined.always && join.Kind == syntax.CrossJoin
	if len(shared) > 0 {
		joined.fields = j.mergeShared(join.Kind, shared, left, right)
	}
	return joined
}

// nullable returns the side of an outer join, whose fields have a value only where matched holds.
func (r *relation) nullable(matched *formula) *relation {
	for _, d := range r.drivers {
		d.optional = true
	}
	side := *r
	side.fields = slices.Clone(r.fields)
	for i, f := range side.fields {
		// A column needs no such note: its row brings its own context.
		if len(f.alts) != 1 || f.alts[0].kind != columnTerm {
			side.fields[i].value = f.given(matched)
		}
	}
	side.members = slices.Clone(r.members)
	for i, member := range side.members {
		side.members[i] = member.nullable(matched)
	}
	return &side
}

func sharedColumns(join *syntax.Join, left, right *relation) []string {
	shared := join.Using
	for _, f := range left.fields {
		if _, both := right.field(f.name); join.Natural && both {
			shared = append(shared, f.name)
		}
	}
	return shared
}

// mergeShared lists the columns of a join with USING, which has each shared column once.
func (j *judge) mergeShared(kind syntax.JoinKind, shared []string, left, right *relation) []field {
	merged := func(name string) field {
		switch kind {
		case syntax.RightJoin:
			return field{name, right.lookup(name)}
		case syntax.FullJoin:
			return field{name, coalesce([]value{left.lookup(name), right.lookup(name)})}
		}
		return field{name, left.lookup(name)}
	}
	var fields []field
	for _, name := range shared {
		if _, known := left.field(name); !known || j.dialect != syntax.SQLite {
			fields = append(fields, merged(name))
		}
	}
	for i, f := range slices.Concat(left.fields, right.fields) {
		if !slices.Contains(shared, f.name) {
			fields = append(fields, f)
		} else if j.dialect == syntax.SQLite && i < len(left.fields) {
			fields = append(fields, merged(f.name))
		}
	}
	return fields
}

// tableFunc reads a function in FROM. Its columns are elements of its arguments, as with unnest.
func (j *judge) tableFunc(f *syntax.TableFunc, sc *scope) *relation {
	rel := &relation{label: f.Alias}
	for _, e := range f.Calls {
		call, ok := e.(*syntax.Call)
		if !ok {
			rel.fields = append(rel.fields, field{f.Alias, j.eval(e, sc)})
			continue
		}
		rel.label = cmp.Or(rel.label, call.Name)
		if rows := j.routineRows(call, rel.label, sc); rows != nil {
			rel.fields, rel.drivers, rel.open = append(rel.fields, rows.fields...), append(rel.drivers, rows.drivers...), rel.open || rows.open
			if len(f.Calls) == 1 {
				rel.holds, rel.always = rows.holds, rows.always
			}
			continue
		}
		if call.Name != "unnest" {
			rel.fields = append(rel.fields, j.functionFields(call, rel.label, len(f.Columns), sc)...)
			continue
		}
		for _, arg := range call.Args {
			rel.fields = append(rel.fields, field{rel.label, j.elements(j.eval(arg, sc))})
		}
	}
	return rel.as(rel.label, f.Columns)
}

// routineRows runs a routine of the schema in FROM, or returns nil. A lone column with no name takes the label.
func (j *judge) routineRows(call *syntax.Call, label string, sc *scope) *relation {
	if j.inDatabase || !j.isCallable(call) {
		return nil
	}
	result := j.invoke(call, j.evalAll(call.Args, sc), sc)
	if len(result.rows.fields) == 1 && !result.named {
		return result.relation().as("", []string{label})
	}
	return result.relation()
}

func (j *judge) functionFields(call *syntax.Call, label string, columns int, sc *scope) []field {
	if fn := j.schema.Catalog.Function(call.Schema, call.Name); fn != nil {
		arguments := j.evalAll(call.Args, sc)
		if result := j.inline(fn, arguments); result != nil && len(result.fields) > 0 {
			fields := result.nullable(result.holds).fields
			if len(fields) == 1 {
				fields = append(fields, field{label, fields[0].value})
			}
			return fields
		}
		return []field{{label, j.unknown()}}
	}
	result := j.eval(call, sc)
	fields := []field{{label, j.elements(result)}, {"value", j.elements(result)}}
	for len(fields) < columns {
		fields = append(fields, field{"", j.elements(result)})
	}
	return fields
}
