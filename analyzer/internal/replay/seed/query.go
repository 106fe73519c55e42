package seed

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// aimsAt reports whether a part of the statement names the table that has to be reached.
func (s *solver) aimsAt(part syntax.Node) (aims bool) {
	syntax.Walk(part, func(n syntax.Node) bool {
		if t, ok := n.(*syntax.Table); ok && s.schema.Lookup(t.Schema, t.Name) == s.Table {
			aims = true
		}
		return !aims
	})
	return aims
}

// enter opens the scope of a statement. The function that it returns runs the writes that nothing read from.
func (s *solver) enter(with *syntax.With, outer *scope) (inside *scope, leave func()) {
	named := &scope{outer: outer}
	if with != nil {
		for _, c := range with.CTEs {
			named.ctes = append(named.ctes, &cte{CTE: c, scope: named})
		}
	}
	return &scope{outer: named}, func() {
		for _, c := range named.ctes {
			_, reads := c.Body.(*syntax.Select)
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

func (s *solver) query(q *syntax.Select, outer *scope) *relation {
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

func sortKeys(orders []syntax.Order) (exprs []syntax.Expr) {
	for _, o := range orders {
		exprs = append(exprs, o.Expr)
	}
	return exprs
}

// bound gives the parameters of a LIMIT or OFFSET a value that cuts no row off.
func (s *solver) bound(e syntax.Expr, n int) {
	syntax.Walk(e, func(node syntax.Node) bool {
		if param, ok := node.(*syntax.ParamRef); ok {
			s.unify(s.params[param.Index], number(n))
		}
		return true
	})
}

// combined gives rows to the sides of a set operation that need them.
func (s *solver) combined(q *syntax.Select, inside *scope) *relation {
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

func (s *solver) output(name string, e syntax.Expr, inside *scope) output {
	var known *class
	ghost := s.ghost
	return output{name, func() *class {
		if known == nil {
			set(s, &known, with(&s.ghost, ghost, func() *class { return s.term(e, inside) }))
		}
		return known
	}, func(truth bool) bool { return ghost || s.want(e, truth, inside) }}
}

func (s *solver) project(targets []syntax.Target, inside *scope) (outputs []output) {
	for _, t := range targets {
		if star, ok := t.Expr.(*syntax.Star); ok {
			for _, r := range inside.relations {
				if star.Table == "" || star.Table == r.label {
					outputs = append(outputs, s.outputsOf(r)...)
				}
			}
			continue
		}
		s.visit(inside, t.Expr)
		o := s.output(t.OutputName(), t.Expr, inside)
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
func (s *solver) populate(e syntax.Expr, inside *scope) {
	if isTest(e) && s.aimsAt(e) && s.Attempt%2 == 1 && s.want(e, true, inside) {
		return
	}
	syntax.Walk(e, func(n syntax.Node) bool {
		sub, ok := n.(*syntax.Subquery)
		if ok && s.aimsAt(sub) {
			s.query(sub.Select, inside)
		}
		return !ok
	})
}
