package lite

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Tables returns the tables that are items of FROM or sides of its joins.
func Tables(from []syntax.Source) (tables []*syntax.Table) {
	for _, source := range from {
		switch s := source.(type) {
		case *syntax.Table:
			tables = append(tables, s)
		case *syntax.Join:
			tables = append(tables, Tables([]syntax.Source{s.Left, s.Right})...)
		}
	}
	return tables
}

// Assigned returns the table that an assignment of a multi-table UPDATE writes, or nil.
func Assigned(a syntax.Assignment, tables []*syntax.Table, s *ownership.Schema) *syntax.Table {
	for _, t := range tables {
		if known := s.Lookup(t.Schema, t.Name); a.Table == t.Label() || a.Table == "" && known != nil && known.Has(a.Column) {
			return t
		}
	}
	return nil
}

// ConflictTarget returns the key of a conflict clause, also where that is named by its constraint.
// It is nil if any unique key can conflict.
func ConflictTarget(t *ownership.Table, c syntax.Conflict) (target []syntax.Expr) {
	if c.Constraint == "" || t == nil || t.Definition == nil {
		return c.Target
	}
	for _, key := range t.Definition.Keys {
		if key.Name == c.Constraint {
			for _, column := range key.Columns {
				target = append(target, &syntax.Column{Name: column})
			}
		}
	}
	return target
}

// Unmerged returns one write for each arm of a MERGE that acts. They pick disjoint rows.
func Unmerged(m *syntax.Merge, table *ownership.Table) (arms []syntax.Body) {
	lacks := func(source syntax.Source) syntax.Expr {
		return not(&syntax.Subquery{Kind: syntax.Exists, Select: &syntax.Select{From: []syntax.Source{source}, Where: m.On}})
	}
	conditions := map[syntax.MergeMatch][]syntax.Expr{
		syntax.Matched: {m.On}, syntax.NotMatched: {lacks(m.Table)}, syntax.NotMatchedBySource: {lacks(m.Source)},
	}
	for _, arm := range m.Arms {
		where := &syntax.Op{Name: syntax.OpAnd, Args: slices.Clone(conditions[arm.Match])}
		if arm.Condition != nil {
			where.Args = append(where.Args, arm.Condition)
			conditions[arm.Match] = append(conditions[arm.Match], not(&syntax.Call{
				Name: "coalesce", Args: []syntax.Expr{arm.Condition, &syntax.Literal{Kind: syntax.Bool, Value: "false"}},
			}))
		}
		var from []syntax.Source
		if arm.Match != syntax.NotMatchedBySource {
			from = []syntax.Source{m.Source}
		}
		switch arm.Action {
		case "update":
			arms = append(arms, &syntax.Update{Table: m.Table, Set: arm.Set, From: from, Where: where})
		case "delete":
			arms = append(arms, &syntax.Delete{Table: m.Table, From: from, Where: where})
		case "insert":
			arms = append(arms, mergedInsert(m.Table, table, arm.Set, &syntax.Select{From: from, Where: where}))
		}
	}
	return arms
}

func mergedInsert(into *syntax.Table, table *ownership.Table, set []syntax.Assignment, rows *syntax.Select) *syntax.Insert {
	insert := &syntax.Insert{Table: into, Select: rows}
	for i, a := range set {
		if a.Column == "" && table != nil && i < len(table.Columns) {
			a.Column = table.Columns[i]
		}
		if literal, ok := a.Value.(*syntax.Literal); !ok || literal.Kind != syntax.Default {
			insert.Columns, rows.Targets = append(insert.Columns, a.Column), append(rows.Targets, syntax.Target{Expr: a.Value})
		}
	}
	return insert
}

func not(e syntax.Expr) syntax.Expr {
	return &syntax.Op{Name: syntax.OpNot, Args: []syntax.Expr{e}}
}

// maxInlining is how deep the schema's functions may call each other.
const maxInlining = 3

// Inlined returns the subquery that does what a call of one of the schema's functions does, or nil.
// The function must be one SELECT that knows its arguments by name.
func Inlined(call *syntax.Call, s *ownership.Schema) syntax.Expr {
	body := functionBody(call, s, maxInlining)
	if body == nil || IsSession(call) {
		return nil
	}
	result := &syntax.Subquery{Kind: syntax.Scalar, Select: body}
	if len(call.Args) == 0 {
		return result
	}
	args := &syntax.Select{}
	for i, arg := range s.Catalog.Function(call.Schema, call.Name).Definition.Inputs() {
		args.Targets = append(args.Targets, syntax.Target{Expr: call.Args[i], Alias: arg.Name})
	}
	return &syntax.Subquery{Kind: syntax.Scalar, Select: &syntax.Select{
		Targets: []syntax.Target{{Expr: result}}, From: []syntax.Source{&syntax.Derived{Select: args, Alias: call.Name}},
	}}
}

func functionBody(call *syntax.Call, s *ownership.Schema, depth int) *syntax.Select {
	fn := s.Catalog.Function(call.Schema, call.Name)
	if fn == nil || depth == 0 {
		return nil
	}
	def, query := fn.Definition, fn.Body.Query()
	if def.Language != "sql" || query == nil || len(query.Params) > 0 || len(def.Inputs()) != len(call.Args) || call.ArgNames != nil {
		return nil
	}
	body, fits := query.Body.(*syntax.Select)
	syntax.Walk(query.Body, func(n syntax.Node) bool {
		if inner, ok := n.(*syntax.Call); ok && !IsSession(inner) && s.Catalog.Function(inner.Schema, inner.Name) != nil {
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
