package confine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func (j *judge) insert(in *syntax.Insert, outer *scope) *relation {
	outer = j.with(in.With, outer)
	target := j.table(in.Table, outer, Insert)
	source := &relation{always: true}
	if in.Select != nil {
		source = j.query(in.Select, outer)
	}
	if source.open {
		expose(source.existence())
	}
	proposed := &relation{label: "excluded", holds: source.holds}
	for i, f := range source.fields {
		switch {
		case i < len(in.Columns):
			proposed.fields = append(proposed.fields, field{in.Columns[i], f.value})
		case in.Columns == nil && i < len(target.fields) && !target.open:
			proposed.fields = append(proposed.fields, field{target.fields[i].name, f.value})
		default:
			expose(f.sources)
		}
	}
	j.insertRow(target, proposed.fields, source.holds)

	conflicts := in.Conflicts
	if in.Replace {
		conflicts = []syntax.Conflict{{}}
	}
	var overwritten []*Ref
	for _, c := range conflicts {
		if len(c.Set) > 0 || in.Replace {
			overwritten = append(overwritten, j.upsert(in, c, proposed, outer)...)
		}
	}
	sc := outer.with(target)
	sc.holds = and(source.holds, target.holds)
	result := j.returning(in.Returning, sc, len(j.rows))
	result.always = source.always && !slices.ContainsFunc(conflicts, func(c syntax.Conflict) bool {
		return c.Where != nil || len(c.Set) == 0 && !in.Replace
	})
	for _, ref := range overwritten {
		ref.Exposed = ref.Exposed || in.Returning != nil
	}
	// The new row must not vouch for the rows that it is made from, so only a later reader sees it.
	if !j.shadow {
		result.holds = source.holds
	}
	return result
}

// insertRow describes a new row by the values that it gets.
func (j *judge) insertRow(target *relation, written []field, holds *formula) {
	r := target.base
	if r == nil {
		return
	}
	r.context = append(r.context, holds)
	for _, f := range written {
		j.store(r, f.name, f.value, holds)
		nullable := slices.ContainsFunc(f.alts, func(a alt) bool { return a.kind == nullTerm || a.row != nil && a.row.optional })
		if r.table.Role(f.name) != ownership.None && !nullable {
			r.context = append(r.context, j.equal(columnValue(r, f.name), f.value))
		}
	}
}

// upsert reads the arm that overwrites an existing row, and returns its reference, if it has one.
func (j *judge) upsert(in *syntax.Insert, c syntax.Conflict, proposed *relation, outer *scope) []*Ref {
	start := len(j.rows)
	existing := j.table(in.Table, outer, Upsert)
	if existing.base == nil {
		return nil
	}
	sc := outer.with(proposed).with(existing)
	var collisions []*formula
	for _, key := range conflictKeys(c, existing.base.table, proposed) {
		var collision *formula
		for _, column := range key {
			if v, supplied := proposed.field(column); supplied {
				collision = and(collision, j.equal(existing.lookup(column), v))
			}
		}
		collisions = append(collisions, collision)
	}
	collides := or(collisions...)
	keysUnknown := len(collisions) == 0 && len(existing.base.table.Uniques) == 0
	if keysUnknown || len(proposed.fields) == 0 || slices.ContainsFunc(in.Columns, syntax.HasHole) {
		collides = unreadable
	}
	holds := and(existing.holds, proposed.holds, collides, j.filter(c.Where, sc))
	written := proposed.fields
	if !in.Replace {
		written = nil
		for _, a := range c.Set {
			written = append(written, field{a.Column, j.eval(a.Value, sc)})
		}
	}
	for _, f := range written {
		j.store(existing.base, f.name, f.value, holds)
	}
	j.constrain(start, holds)
	return []*Ref{existing.base.ref}
}

// conflictKeys returns the sets of columns on which the proposed row can collide with another.
func conflictKeys(c syntax.Conflict, table *ownership.Table, proposed *relation) [][]string {
	if c.Target != nil {
		return [][]string{targetColumns(c.Target)}
	}
	supplied := func(column string) bool {
		v, ok := proposed.field(column)
		return ok && v.sole().kind != nullTerm
	}
	if table.Definition == nil || len(table.Definition.Keys) == 0 {
		if supplied("id") && table.Role("id") == ownership.Key {
			return [][]string{{"id"}}
		}
		return nil
	}
	var keys [][]string
	for _, k := range table.Definition.Keys {
		if c.Constraint != "" && k.Name == c.Constraint {
			return [][]string{k.Columns}
		}
		// A key with a generated part is new each time.
		generated := func(column string) bool { return !supplied(column) && table.Role(column) == ownership.Key }
		if slices.ContainsFunc(k.Columns, supplied) && !slices.ContainsFunc(k.Columns, generated) {
			keys = append(keys, k.Columns)
		}
	}
	return keys
}

// targetColumns returns the columns of a conflict target, seen through casts, lower() and COALESCE.
func targetColumns(target []syntax.Expr) []string {
	var columns []string
	for _, e := range target {
		switch e := e.(type) {
		case *syntax.Column:
			columns = append(columns, e.Name)
		case *syntax.Cast:
			columns = append(columns, targetColumns([]syntax.Expr{e.Expr})...)
		case *syntax.Call:
			if len(e.Args) > 0 && (e.Name == "coalesce" || slices.Contains(conversions, e.Name)) {
				columns = append(columns, targetColumns(e.Args[:1])...)
			}
		}
	}
	return columns
}
