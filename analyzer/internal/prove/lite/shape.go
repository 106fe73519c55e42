package lite

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/schema"
	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

// Tables returns the tables that are items of FROM or sides of its joins.
func Tables(from []sqltree.Source) (tables []*sqltree.Table) {
	for _, source := range from {
		switch s := source.(type) {
		case *sqltree.Table:
			tables = append(tables, s)
		case *sqltree.Join:
			tables = append(tables, Tables([]sqltree.Source{s.Left, s.Right})...)
		}
	}
	return tables
}

// Assigned returns the table that an assignment of a multi-table UPDATE writes, or nil.
func Assigned(a sqltree.Assignment, tables []*sqltree.Table, s *schema.Schema) *sqltree.Table {
	for _, t := range tables {
		if known := s.Lookup(t.Schema, t.Name); a.Table == t.Label() || a.Table == "" && known != nil && known.Has(a.Column) {
			return t
		}
	}
	return nil
}

// ConflictTarget returns the key of a conflict clause, also where that is named by its constraint.
// It is nil if any unique key can conflict.
func ConflictTarget(t *schema.Table, c sqltree.Conflict) (target []sqltree.Expr) {
	if c.Constraint == "" || t == nil || t.Definition == nil {
		return c.Target
	}
	for _, key := range t.Definition.Keys {
		if key.Name == c.Constraint {
			for _, column := range key.Columns {
				target = append(target, &sqltree.Column{Name: column})
			}
		}
	}
	return target
}

// Unmerged returns one write for each arm of a MERGE that acts. They pick disjoint rows.
func Unmerged(m *sqltree.Merge, table *schema.Table) (arms []sqltree.Body) {
	lacks := func(source sqltree.Source) sqltree.Expr {
		return not(&sqltree.Subquery{Kind: sqltree.Exists, Select: &sqltree.Select{From: []sqltree.Source{source}, Where: m.On}})
	}
	conditions := map[sqltree.MergeMatch][]sqltree.Expr{
		sqltree.Matched: {m.On}, sqltree.NotMatched: {lacks(m.Table)}, sqltree.NotMatchedBySource: {lacks(m.Source)},
	}
	for _, arm := range m.Arms {
		where := &sqltree.Op{Name: sqltree.OpAnd, Args: slices.Clone(conditions[arm.Match])}
		if arm.Condition != nil {
			where.Args = append(where.Args, arm.Condition)
			conditions[arm.Match] = append(conditions[arm.Match], not(&sqltree.Call{
				Name: "coalesce", Args: []sqltree.Expr{arm.Condition, &sqltree.Literal{Kind: sqltree.Bool, Value: "false"}},
			}))
		}
		var from []sqltree.Source
		if arm.Match != sqltree.NotMatchedBySource {
			from = []sqltree.Source{m.Source}
		}
		switch arm.Action {
		case "update":
			arms = append(arms, &sqltree.Update{Table: m.Table, Set: arm.Set, From: from, Where: where})
		case "delete":
			arms = append(arms, &sqltree.Delete{Table: m.Table, From: from, Where: where})
		case "insert":
			arms = append(arms, mergedInsert(m.Table, table, arm.Set, &sqltree.Select{From: from, Where: where}))
		}
	}
	return arms
}

func mergedInsert(into *sqltree.Table, table *schema.Table, set []sqltree.Assignment, rows *sqltree.Select) *sqltree.Insert {
	insert := &sqltree.Insert{Table: into, Select: rows}
	for i, a := range set {
		if a.Column == "" && table != nil && i < len(table.Columns) {
			a.Column = table.Columns[i]
		}
		if literal, ok := a.Value.(*sqltree.Literal); !ok || literal.Kind != sqltree.Default {
			insert.Columns, rows.Targets = append(insert.Columns, a.Column), append(rows.Targets, sqltree.Target{Expr: a.Value})
		}
	}
	return insert
}

func not(e sqltree.Expr) sqltree.Expr {
	return &sqltree.Op{Name: sqltree.OpNot, Args: []sqltree.Expr{e}}
}

// maxInlining is how deep the schema's functions may call each other.
const maxInlining = 3

// Inlined returns the subquery that does what a call of one of the schema's functions does, or nil.
// The function must be one SELECT that knows its arguments by name.
func Inlined(call *sqltree.Call, s *schema.Schema) sqltree.Expr {
	body := functionBody(call, s, maxInlining)
	if body == nil || IsSession(call) {
		return nil
	}
	result := &sqltree.Subquery{Kind: sqltree.Scalar, Select: body}
	if len(call.Args) == 0 {
		return result
	}
	args := &sqltree.Select{}
	for i, name := range s.Catalog.Function(call.Schema, call.Name).Definition.Args {
		args.Targets = append(args.Targets, sqltree.Target{Expr: call.Args[i], Alias: name})
	}
	return &sqltree.Subquery{Kind: sqltree.Scalar, Select: &sqltree.Select{
		Targets: []sqltree.Target{{Expr: result}}, From: []sqltree.Source{&sqltree.Derived{Select: args, Alias: call.Name}},
	}}
}

func functionBody(call *sqltree.Call, s *schema.Schema, depth int) *sqltree.Select {
	fn := s.Catalog.Function(call.Schema, call.Name)
	if fn == nil || depth == 0 {
		return nil
	}
	def := fn.Definition
	if def.Language != "sql" || def.Opaque || len(def.Body) != 1 || len(def.Body[0].Params) > 0 || len(def.Args) != len(call.Args) {
		return nil
	}
	body, fits := def.Body[0].Body.(*sqltree.Select)
	sqltree.Walk(def.Body[0].Body, func(n sqltree.Node) bool {
		if inner, ok := n.(*sqltree.Call); ok && !IsSession(inner) && s.Catalog.Function(inner.Schema, inner.Name) != nil {
			fits = fits && functionBody(inner, s, depth-1) != nil
		}
		return fits
	})
	if !fits {
		return nil
	}
	return body
}

// IsSystemColumn reports whether a database gives every table a column of that name.
func IsSystemColumn(name string) bool { return name == "rowid" || name == "ctid" || name == "xmax" }
