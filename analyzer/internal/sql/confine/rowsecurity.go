package confine

import (
	"cmp"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/roles"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// gate is one of the tests that row security makes.
type gate struct {
	command string
	// check says that the test is of the row as it is written.
	check bool
}

var gates = map[Access]gate{
	Read: {"select", false}, Insert: {"insert", true}, Update: {"update", false}, Upsert: {"update", false}, Delete: {"delete", false},
}

// expression returns the policy's test at this gate for a role, or nil. USING stands in for a
// missing WITH CHECK.
func (g gate) expression(p *catalog.Policy, role string) syntax.Expr {
	applies := slices.Contains(p.Roles, "public") || slices.Contains(p.Roles, role)
	switch {
	case !applies || p.Command != "all" && p.Command != g.command:
		return nil
	case g.check && p.WithCheck != nil:
		return p.WithCheck
	}
	return p.Using
}

// policy returns what holds of a row that passes a policy's expression.
func (j *judge) policy(e syntax.Expr, r *row) *formula {
	// Policies that read each other's tables multiply at each step.
	const maxNesting = 4
	if len(j.active) > maxNesting {
		return unreadable
	}
	leave, ok := j.enter("policy " + r.table.Name)
	if !ok {
		return unreadable
	}
	defer leave()
	defer j.switchTo(mode{shadow: true, inDatabase: true})()
	var top *scope
	return j.filter(e, top.with(tableRelation(r, r.table.Definition.Name)))
}

// restrictions returns what the restrictive policies demand of a row.
func (j *judge) restrictions(r *row, g gate, role string) *formula {
	var all *formula
	for _, p := range r.table.Definition.Policies {
		if e := g.expression(p, role); e != nil && p.Restrictive {
			all = and(all, j.policy(e, r))
		}
	}
	return all
}

// secure adds what row security demands of a row, if that confines it. A table that no policy
// opens is closed to other policies, but the program's own role must be one that bypasses that.
func (j *judge) secure(r *row) {
	def := r.table.Definition
	if def == nil || j.active["policy "+r.table.Name] {
		return
	}
	acting, owner := roles.OfRequests(j.schema, def), j.definerRole
	if j.inView {
		owner = j.viewRole
	}
	if j.definer || j.inView {
		if !roles.Binds(j.schema, def, owner) {
			return
		}
		acting = []string{owner}
	}
	if j.mayBeSecured(r) {
		r.context = append(r.context, unreadable)
	}
	if !def.RowSecurity {
		return
	}
	g := gates[r.ref.Access]
	var ways []*formula
	for _, role := range acting {
		var permits []*formula
		for _, p := range def.Policies {
			if e := g.expression(p, role); e != nil && !p.Restrictive {
				permits = append(permits, j.policy(e, r))
			}
		}
		ways = append(ways, and(or(permits...), j.restrictions(r, g, role)))
	}
	if passes := or(ways...); (passes != never || j.inDatabase || owner != "") && heldToSession(r, passes, r.ref.Access == Read) {
		r.context = append(r.context, passes)
	}
}

// mayBeSecured reports whether DDL that is made at run time may have given a table a policy that holds its
// rows to the session, or enabled those that it has.
func (j *judge) mayBeSecured(r *row) bool {
	def, c := r.table.Definition, j.schema.Catalog
	if !c.UnknownRowSecurity || !r.table.Owned() || def.RowSecurity && len(def.Policies) > 0 {
		return false
	}
	var tests []syntax.Expr
	for _, p := range def.Policies {
		tests = append(tests, cmp.Or(p.Using, p.WithCheck))
	}
	for _, p := range c.PossiblePolicies {
		if syntax.HasHole(p.Table.Name) || p.Table.Name == def.Name {
			tests = append(tests, cmp.Or(p.Using, p.WithCheck))
		}
	}
	return slices.ContainsFunc(tests, func(e syntax.Expr) bool {
		return e != nil && fits(e, r.table) && heldToSession(r, j.policy(e, r), false)
	})
}

// fits reports whether a table has each column that a policy names outside its subqueries.
func fits(policy syntax.Expr, t *ownership.Table) bool {
	has := true
	syntax.Walk(policy, func(n syntax.Node) bool {
		if c, ok := n.(*syntax.Column); ok {
			has = has && t.Has(c.Name)
		}
		_, nested := n.(*syntax.Subquery)
		return !nested
	})
	return has
}

// heldToSession reports whether a row of which f holds is the session's, or may be so.
func heldToSession(r *row, f *formula, reading bool) bool {
	var none *facts
	filter, _ := filterOf(none.assume(present(r), f), r)
	return filter.Confines(func(l *RowFilter) bool { return heldLeaf(l, reading) })
}

func heldLeaf(l *RowFilter, reading bool) bool {
	return l.Op == Unknown || l.Op == Keyed && (l.Predicate.Role == Session || l.Predicate.Role == Public && reading)
}
