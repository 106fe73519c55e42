package seed

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// pick adds the items of FROM to a scope, with rows that pass the joins and the condition.
func (s *solver) pick(from []syntax.Source, where syntax.Expr, inside *scope) bool {
	met := true
	for _, source := range from {
		met = s.source(source, where, inside) && met
	}
	return s.require(where, inside) && met
}

func (s *solver) require(condition syntax.Expr, inside *scope) bool {
	s.visit(inside, condition)
	return condition == nil || s.ghost || s.want(condition, true, inside)
}

func (s *solver) source(source syntax.Source, where syntax.Expr, inside *scope) bool {
	var r *relation
	switch item := source.(type) {
	case *syntax.Join:
		return s.join(item, where, inside)
	case *syntax.Table:
		r = labelled(s.named(item, inside), item.Label(), item.Columns)
	case *syntax.Derived:
		r = labelled(s.query(item.Select, inside), item.Alias, item.Columns)
	case *syntax.TableFunc:
		s.visit(inside, item.Calls...)
		r = &relation{label: item.Alias}
		lists, columns := lite.Unnested(item)
		for i, name := range columns {
			value := &class{computed: true}
			if i < len(lists) {
				value = s.element(s.term(lists[i], inside))
			}
			r.outputs = append(r.outputs, fixed(name, value))
		}
	}
	inside.relations = append(inside.relations, r)
	return !r.failed
}

func labelled(r *relation, label string, names []string) *relation {
	result := &relation{label: label, row: r.row, outputs: slices.Clone(r.outputs), failed: r.failed}
	for i, name := range names {
		if i < len(result.outputs) {
			result.outputs[i].name = name
		} else {
			result.outputs = append(result.outputs, fixed(name, &class{computed: true}))
		}
	}
	return result
}

// named returns a row of the CTE, view or table that has a name.
func (s *solver) named(t *syntax.Table, inside *scope) *relation {
	known := s.schema.Lookup(t.Schema, t.Name)
	for sc := inside; sc != nil && t.Schema == ""; sc = sc.outer {
		for _, c := range sc.ctes {
			switch {
			case c.Name != t.Name:
			case !c.active:
				return labelled(s.expand(c, s.ghost), "", c.Columns)
			case known == nil:
				return labelled(&relation{}, "", selfColumns(c.CTE))
			}
		}
	}
	if view := s.schema.Catalog.View(t.Schema, t.Name); view != nil && view.Select != nil && (known == nil || known.Definition == nil) {
		return s.view(view, inside)
	}
	return &relation{row: s.newRow(s.tableOf(t))}
}

// selfColumns names the columns that a recursive CTE sees of itself.
func selfColumns(c syntax.CTE) []string {
	names := c.Columns
	if q, ok := c.Body.(*syntax.Select); ok && names == nil && q.Left != nil {
		for _, t := range q.Left.Targets {
			names = append(names, t.OutputName())
		}
	}
	return names
}

func (s *solver) view(view *catalog.View, inside *scope) *relation {
	if !slices.Contains(s.views, view) {
		s.views = append(s.views, view)
	}
	// Read as a CTE, a view that names itself comes to an end.
	self := &cte{CTE: syntax.CTE{Name: view.Name, Body: view.Select}, scope: &scope{}}
	for sc := inside; sc != nil; sc = sc.outer {
		self.scope.ctes = append(self.scope.ctes, slices.DeleteFunc(slices.Clone(sc.ctes), func(c *cte) bool { return !c.active })...)
	}
	self.scope.ctes = append(self.scope.ctes, self)
	return labelled(s.expand(self, s.ghost), "", view.Columns)
}

func (s *solver) tableOf(t *syntax.Table) *lite.Table {
	if known := s.schema.Lookup(t.Schema, t.Name); known != nil {
		return s.table(known)
	}
	return s.table(&ownership.Table{Name: t.Name})
}

func (s *solver) join(j *syntax.Join, where syntax.Expr, inside *scope) bool {
	first := len(inside.relations)
	met := s.source(j.Left, where, inside)
	left := inside.relations[first:]
	optional := j.Kind == syntax.LeftJoin || j.Kind == syntax.FullJoin
	unmatched := optional && (s.isAntiJoin(j.Right, where) || !s.aimsAt(j.Right) && s.sometimes())
	return with(&s.ghost, s.ghost || unmatched, func() bool {
		joined := s.source(j.Right, where, inside)
		right := &scope{relations: inside.relations[first+len(left):]}
		for _, name := range j.Using {
			c := &syntax.Column{Name: name}
			joined = s.unify(s.column(c, &scope{relations: left}), s.column(c, right)) && joined
		}
		return s.require(j.On, inside) && joined || optional
	}) && met
}

// isAntiJoin reports whether the condition asks for a column of a table to be NULL that no row has NULL in.
func (s *solver) isAntiJoin(source syntax.Source, where syntax.Expr) bool {
	t, isTable := source.(*syntax.Table)
	op, isOp := where.(*syntax.Op)
	switch {
	case !isTable || !isOp:
		return false
	case op.Name == syntax.OpAnd:
		return slices.ContainsFunc(op.Args, func(e syntax.Expr) bool { return s.isAntiJoin(source, e) })
	case op.Name != syntax.OpIs:
		return false
	}
	c, isColumn := op.Args[0].(*syntax.Column)
	known := s.schema.Lookup(t.Schema, t.Name)
	return isColumn && c.Table == t.Label() && (known == nil || required(&lite.Table{Table: known}, c.Name))
}
