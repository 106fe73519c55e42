package seed

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/prove/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/schema"
	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

// relation is an item of FROM, reduced to the one row of it that matters.
type relation struct {
	label string
	// row is set for a table, and outputs for anything else.
	row     *row
	outputs []output
	// failed says that the conditions inside could not all be met.
	failed bool
}

// output is a column of a query. Its value is only worked out if something uses it.
type output struct {
	name  string
	value func() *class
}

type scope struct {
	outer     *scope
	relations []*relation
	ctes      []*cte
	// aliases are the names of the select list.
	aliases []string
}

type cte struct {
	sqltree.CTE
	scope        *scope
	real, shadow *relation
	active       bool
}

func (s *solver) outputsOf(r *relation) []output {
	if r.row == nil {
		return r.outputs
	}
	var outputs []output
	for _, column := range r.row.table.AllColumns() {
		outputs = append(outputs, output{column, func() *class { return s.cell(r.row, column) }})
	}
	return outputs
}

func (r *relation) has(column string) bool {
	if r.row != nil {
		return r.row.table.Has(column) || slices.Contains(r.row.table.Extra, column)
	}
	return slices.ContainsFunc(r.outputs, func(o output) bool { return o.name == column })
}

// resolve finds the relation of a column. One that no table is known to have is added to the likeliest.
func (s *solver) resolve(c *sqltree.Column, inside *scope) *relation {
	var likeliest *relation
	for sc := inside; sc != nil; sc = sc.outer {
		for _, r := range sc.relations {
			if c.Table != "" && c.Table != r.label {
				continue
			}
			if r.has(c.Name) {
				return r
			}
			if r.row != nil && (likeliest == nil || likeliest.row.table.Definition != nil && r.row.table.Definition == nil) {
				likeliest = r
			}
		}
		if c.Table == "" && slices.Contains(sc.aliases, c.Name) || c.Table != "" && likeliest != nil {
			break
		}
	}
	if likeliest == nil || c.Table == "" && slices.Contains(inside.aliases, c.Name) {
		return nil
	}
	declare(likeliest.row.table, c.Name)
	return likeliest
}

func (s *solver) column(c *sqltree.Column, inside *scope) *class {
	r := s.resolve(c, inside)
	switch {
	case r == nil:
		return &class{computed: true}
	case r.row != nil:
		return s.cell(r.row, c.Name)
	}
	return r.outputs[slices.IndexFunc(r.outputs, func(o output) bool { return o.name == c.Name })].value()
}

// visit builds the tables and columns that expressions name, and asks nothing of their values.
func (s *solver) visit(inside *scope, exprs ...sqltree.Expr) {
	for _, e := range exprs {
		sqltree.Walk(e, func(n sqltree.Node) bool {
			switch n := n.(type) {
			case *sqltree.Column:
				// What a read shows should not be NULL.
				if r := s.resolve(n, inside); r != nil && r.row != nil && s.Access == confine.Read && r.row.table.Reference(n.Name) == nil {
					s.cell(r.row, n.Name)
				}
			case *sqltree.Cast:
				if param, ok := n.Expr.(*sqltree.ParamRef); ok {
					s.suggest(s.params[param.Index], lite.KindOf(n.Type))
				}
			case *sqltree.Subquery:
				with(&s.ghost, true, func() *relation { return s.query(n.Select, inside) })
				return false
			}
			return s.spend()
		})
	}
}

// aimsAt reports whether a part of the statement names the table that has to be reached.
func (s *solver) aimsAt(part sqltree.Node) (aims bool) {
	sqltree.Walk(part, func(n sqltree.Node) bool {
		if t, ok := n.(*sqltree.Table); ok && s.schema.Lookup(t.Schema, t.Name) == s.Table {
			aims = true
		}
		return !aims
	})
	return aims
}

// enter opens the scope of a statement. The function that it returns runs the writes that nothing read from.
func (s *solver) enter(with *sqltree.With, outer *scope) (inside *scope, leave func()) {
	named := &scope{outer: outer}
	if with != nil {
		for _, c := range with.CTEs {
			named.ctes = append(named.ctes, &cte{CTE: c, scope: named})
		}
	}
	return &scope{outer: named}, func() {
		for _, c := range named.ctes {
			_, reads := c.Body.(*sqltree.Select)
			s.expand(c, s.ghost || reads)
		}
	}
}

// expand returns the one row of a CTE, which all that read it share.
func (s *solver) expand(c *cte, ghost bool) *relation {
	memo := &c.real
	if ghost {
		memo = &c.shadow
	}
	if *memo == nil {
		c.active = true
		set(s, memo, with(&s.ghost, ghost, func() *relation { return s.body(c.Body, c.scope) }))
		c.active = false
	}
	return *memo
}

func (s *solver) query(q *sqltree.Select, outer *scope) *relation {
	if !s.spend() {
		return &relation{failed: true}
	}
	inside, leave := s.enter(q.With, outer)
	defer leave()
	s.bound(q.Limit, 100)
	s.bound(q.Offset, 0)
	result := &relation{}
	switch {
	case q.SetOp != "":
		return s.combined(q, inside)
	case q.Values != nil:
		for _, row := range q.Values {
			s.visit(inside, row...)
		}
		for _, e := range q.Values[0] {
			result.outputs = append(result.outputs, s.output("", e, inside))
		}
		return result
	}
	met := s.pick(q.From, q.Where, inside)
	result.outputs = s.project(q.Targets, inside)
	s.visit(inside, slices.Concat(q.GroupBy, q.DistinctOn, sortKeys(q.OrderBy))...)
	result.failed = !s.require(q.Having, inside) || !met
	return result
}

func sortKeys(orders []sqltree.Order) (exprs []sqltree.Expr) {
	for _, o := range orders {
		exprs = append(exprs, o.Expr)
	}
	return exprs
}

// bound gives the parameters of a LIMIT or OFFSET a value that cuts no row off.
func (s *solver) bound(e sqltree.Expr, n int) {
	sqltree.Walk(e, func(node sqltree.Node) bool {
		if param, ok := node.(*sqltree.ParamRef); ok {
			s.unify(s.params[param.Index], number(n))
		}
		return true
	})
}

// combined gives rows to the sides of a set operation that need them.
func (s *solver) combined(q *sqltree.Select, inside *scope) *relation {
	left := s.query(q.Left, inside)
	needed := q.SetOp == "intersect" || q.SetOp == "union" && (left.failed || s.aimsAt(q.Right) && !s.aimsAt(q.Left) || s.sometimes())
	right := with(&s.ghost, s.ghost || !needed, func() *relation { return s.query(q.Right, inside) })
	if needed && len(left.outputs) == len(right.outputs) {
		for i, o := range left.outputs {
			s.unify(o.value(), right.outputs[i].value())
		}
	}
	return &relation{outputs: left.outputs, failed: left.failed && (!needed || right.failed)}
}

func (s *solver) output(name string, e sqltree.Expr, inside *scope) output {
	var known *class
	ghost := s.ghost
	return output{name, func() *class {
		if known == nil {
			set(s, &known, with(&s.ghost, ghost, func() *class { return s.term(e, inside) }))
		}
		return known
	}}
}

func (s *solver) project(targets []sqltree.Target, inside *scope) (outputs []output) {
	for _, t := range targets {
		if star, ok := t.Expr.(*sqltree.Star); ok {
			for _, r := range inside.relations {
				if star.Table == "" || star.Table == r.label {
					outputs = append(outputs, s.outputsOf(r)...)
				}
			}
			continue
		}
		s.visit(inside, t.Expr)
		o := s.output(lite.OutputName(t), t.Expr, inside)
		if outputs = append(outputs, o); !s.ghost && s.Access == confine.Read {
			s.populate(t.Expr, inside)
		}
	}
	for _, t := range targets {
		inside.aliases = append(inside.aliases, t.Alias)
	}
	return outputs
}

// populate gives rows to the subqueries of a value that read the table which has to be reached.
func (s *solver) populate(e sqltree.Expr, inside *scope) {
	sqltree.Walk(e, func(n sqltree.Node) bool {
		sub, ok := n.(*sqltree.Subquery)
		if ok && s.aimsAt(sub) {
			s.query(sub.Select, inside)
		}
		return !ok
	})
}

// pick adds the items of FROM to a scope, with rows that pass the joins and the condition.
func (s *solver) pick(from []sqltree.Source, where sqltree.Expr, inside *scope) bool {
	met := true
	for _, source := range from {
		met = s.source(source, where, inside) && met
	}
	return s.require(where, inside) && met
}

func (s *solver) require(condition sqltree.Expr, inside *scope) bool {
	s.visit(inside, condition)
	return condition == nil || s.ghost || s.want(condition, true, inside)
}

func (s *solver) source(source sqltree.Source, where sqltree.Expr, inside *scope) bool {
	var r *relation
	switch item := source.(type) {
	case *sqltree.Join:
		return s.join(item, where, inside)
	case *sqltree.Table:
		r = labelled(s.named(item, inside), item.Label(), item.Columns)
	case *sqltree.Derived:
		r = labelled(s.query(item.Select, inside), item.Alias, item.Columns)
	case *sqltree.TableFunc:
		s.visit(inside, item.Calls...)
		r = &relation{label: item.Alias}
		lists, columns := lite.Unnested(item)
		for i, name := range columns {
			value := &class{computed: true}
			if i < len(lists) {
				value = s.element(s.term(lists[i], inside))
			}
			r.outputs = append(r.outputs, output{name, func() *class { return value }})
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
			result.outputs = append(result.outputs, output{name, func() *class { return &class{computed: true} }})
		}
	}
	return result
}

// named returns a row of the CTE, view or table that has a name.
func (s *solver) named(t *sqltree.Table, inside *scope) *relation {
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
func selfColumns(c sqltree.CTE) []string {
	names := c.Columns
	if q, ok := c.Body.(*sqltree.Select); ok && names == nil && q.Left != nil {
		for _, t := range q.Left.Targets {
			names = append(names, lite.OutputName(t))
		}
	}
	return names
}

func (s *solver) view(view *catalog.View, inside *scope) *relation {
	if !slices.Contains(s.views, view) {
		s.views = append(s.views, view)
	}
	// Read as a CTE, a view that names itself comes to an end.
	self := &cte{CTE: sqltree.CTE{Name: view.Name, Body: view.Select}, scope: &scope{}}
	for sc := inside; sc != nil; sc = sc.outer {
		self.scope.ctes = append(self.scope.ctes, slices.DeleteFunc(slices.Clone(sc.ctes), func(c *cte) bool { return !c.active })...)
	}
	self.scope.ctes = append(self.scope.ctes, self)
	return labelled(s.expand(self, s.ghost), "", view.Columns)
}

func (s *solver) tableOf(t *sqltree.Table) *lite.Table {
	if known := s.schema.Lookup(t.Schema, t.Name); known != nil {
		return s.table(known)
	}
	return s.table(&schema.Table{Name: t.Name})
}

func (s *solver) join(j *sqltree.Join, where sqltree.Expr, inside *scope) bool {
	first := len(inside.relations)
	met := s.source(j.Left, where, inside)
	left := inside.relations[first:]
	optional := j.Kind == sqltree.LeftJoin || j.Kind == sqltree.FullJoin
	unmatched := optional && (s.isAntiJoin(j.Right, where) || !s.aimsAt(j.Right) && s.sometimes())
	return with(&s.ghost, s.ghost || unmatched, func() bool {
		joined := s.source(j.Right, where, inside)
		right := &scope{relations: inside.relations[first+len(left):]}
		for _, name := range j.Using {
			c := &sqltree.Column{Name: name}
			joined = s.unify(s.column(c, &scope{relations: left}), s.column(c, right)) && joined
		}
		return s.require(j.On, inside) && joined || optional
	}) && met
}

// isAntiJoin reports whether the condition asks for a column of a table to be NULL that no row has NULL in.
func (s *solver) isAntiJoin(source sqltree.Source, where sqltree.Expr) bool {
	t, isTable := source.(*sqltree.Table)
	op, isOp := where.(*sqltree.Op)
	switch {
	case !isTable || !isOp:
		return false
	case op.Name == sqltree.OpAnd:
		return slices.ContainsFunc(op.Args, func(e sqltree.Expr) bool { return s.isAntiJoin(source, e) })
	case op.Name != sqltree.OpIs:
		return false
	}
	c, isColumn := op.Args[0].(*sqltree.Column)
	known := s.schema.Lookup(t.Schema, t.Name)
	return isColumn && c.Table == t.Label() && (known == nil || required(&lite.Table{Table: known}, c.Name))
}
