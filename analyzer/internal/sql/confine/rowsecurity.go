package confine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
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

// BypassesRowSecurity reports whether the schema says that policies do not apply to a role, or it
// is one that hosted PostgreSQL sets up so.
func BypassesRowSecurity(s *ownership.Schema, role string) bool {
	if r := s.Catalog.Roles[role]; r != nil {
		return r.BypassRLS || r.Superuser
	}
	return role == "service_role" || role == "postgres" || role == "supabase_admin"
}

func isServiceRole(s *ownership.Schema, role string) bool {
	return BypassesRowSecurity(s, role) ||
		containsAny(role, "service_role", "admin", "superuser", "migrat", "worker", "system", "backup", "maintenance", "cron", "bypass", "owner", "current_user")
}

// requestRoles returns the roles that policies name and requests may run as. "public" stands for
// every role that they do not name.
func requestRoles(s *ownership.Schema, t *catalog.Table) []string {
	var roles []string
	for _, p := range t.Policies {
		for _, role := range p.Roles {
			if !isServiceRole(s, role) && !slices.Contains(roles, role) {
				roles = append(roles, role)
			}
		}
	}
	// Where the table is granted to named roles alone, there is no other.
	granted := slices.DeleteFunc(grantees(t.Grants, false), func(role string) bool { return isServiceRole(s, role) })
	if len(granted) > 0 && !slices.ContainsFunc(granted, func(role string) bool { return role == "public" || !slices.Contains(roles, role) }) {
		roles = slices.DeleteFunc(roles, func(role string) bool { return role == "public" })
	}
	return roles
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
	if def == nil || !def.RowSecurity || j.definer || j.inView || j.active["policy "+r.table.Name] {
		return
	}
	g := gates[r.ref.Access]
	var ways []*formula
	for _, role := range requestRoles(j.schema, def) {
		var permits []*formula
		for _, p := range def.Policies {
			if e := g.expression(p, role); e != nil && !p.Restrictive {
				permits = append(permits, j.policy(e, r))
			}
		}
		ways = append(ways, and(or(permits...), j.restrictions(r, g, role)))
	}
	if passes := or(ways...); (passes != never || j.inDatabase) && heldToSession(r, passes, r.ref.Access == Read) {
		r.context = append(r.context, passes)
	}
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
