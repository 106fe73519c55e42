package confine

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax/routine"
)

func viewBypass(s *ownership.Schema, v *catalog.View) []Weakness {
	if v.SecurityInvoker || v.Select == nil || !openToRequests(s, v.Grants, false) {
		return nil
	}
	j := newJudge(s, syntax.Postgres)
	j.mode = mode{inView: true, viewRole: viewOwner(v), inDatabase: true}
	t := j.escapes(j.query(v.Select, nil))
	if t == nil {
		return nil
	}
	w := Weakness{
		Kind: Bypass, Object: v.Key, Table: t.Name, Origin: v.Origin, SQL: v.Text,
		Message: fmt.Sprintf("view %s reads %s with its owner's rights and no owner test", v.Key, t.Name),
		Advice:  "create the view WITH (security_invoker = true)",
	}
	if v.Materialized {
		w.Advice = "revoke the materialized view from request roles, and read it through a view that tests the owner"
	}
	return []Weakness{w}
}

func functionBypass(s *ownership.Schema, fn *catalog.Function) []Weakness {
	def := &fn.Definition
	if !def.SecurityDefiner || containsAny(def.Returns, "trigger") || !openToRequests(s, fn.Grants, true) || guardsItself(s, fn.Body) {
		return nil
	}
	arguments := make([]value, len(def.Inputs()))
	for i := range arguments {
		arguments[i] = valueOf(term{kind: paramTerm, param: i})
	}
	// A policy's helper must see past row security, and a yes or no shows no row.
	helper := def.Returns == "bool" || policiesCall(s, func(c *syntax.Call) bool { return c.Name == fn.Name })
	for _, stmt := range fn.Body.Statements() {
		if _, reads := stmt.Body.(*syntax.Select); reads && helper {
			continue
		}
		j := newJudge(s, syntax.Postgres)
		j.mode = mode{definer: true, definerRole: fn.Owner, inDatabase: true}
		if t := j.escapes(j.body(stmt.Body, functionScope(def, stmt, arguments))); t != nil {
			return []Weakness{{
				Kind: Bypass, Object: fn.Key, Table: t.Name, Origin: fn.Origin, SQL: fn.Text,
				Message: fmt.Sprintf("SECURITY DEFINER function %s reaches %s with no test of the caller", fn.Key, t.Name),
				Advice:  fmt.Sprintf("make it SECURITY INVOKER, or test %s against the session in its body", ownerOrParent(t)),
			}}
		}
	}
	return nil
}

// escapes returns a protected table whose foreign rows the statement shows or changes, or nil.
func (j *judge) escapes(result *relation) *ownership.Table {
	for _, ref := range j.verdict(result).Refs {
		if !isProtected(ref.Table) || ref.Access == Insert || ref.Access == Read && !ref.Exposed {
			continue
		}
		held := ref.Filter.Confines(func(l *RowFilter) bool {
			return heldLeaf(l, ref.Access == Read) || l.Op == Keyed && (l.Predicate.Role == Secret || l.Predicate.Role == Login && ref.Access == Read)
		})
		if !held {
			return ref.Table
		}
	}
	return nil
}

// guardsItself reports whether a PL/pgSQL body both branches and looks at who is calling. Its control
// flow is not known, so that is taken for a check.
func guardsItself(s *ownership.Schema, body routine.Body) bool {
	return len(body.Conditions()) > 0 && calls(s, bodyNodes(body), map[string]bool{}, func(c *syntax.Call) bool {
		_, session := sessionName(c, nil)
		return session || c.Name == "current_setting"
	})
}

// openToRequests reports whether a role that requests may run as can use an object. Where the
// schema grants nothing, privileges come from somewhere that cannot be seen.
func openToRequests(s *ownership.Schema, grants []catalog.Grant, publicByDefault bool) bool {
	holders := grantees(grants, publicByDefault)
	return len(grants) == 0 || slices.ContainsFunc(holders, func(role string) bool { return !isServiceRole(s, role) })
}

// grantees returns the roles that hold some privilege in the end.
func grantees(grants []catalog.Grant, publicByDefault bool) []string {
	var roles []string
	if publicByDefault {
		roles = []string{"public"}
	}
	for _, g := range grants {
		switch {
		case !g.Revoke:
			roles = append(roles, g.Role)
		case len(g.Privileges) == 0 || slices.Contains(g.Privileges, "select") || slices.Contains(g.Privileges, "execute"):
			roles = slices.DeleteFunc(roles, func(role string) bool { return role == g.Role })
		}
	}
	return roles
}

// policiesCall reports whether some policy makes a call that passes the test, itself or through functions.
func policiesCall(s *ownership.Schema, test func(*syntax.Call) bool) bool {
	var nodes []syntax.Node
	for _, t := range s.Catalog.Tables {
		for _, p := range t.Policies {
			nodes = append(nodes, p.Using, p.WithCheck)
		}
	}
	return calls(s, nodes, map[string]bool{}, test)
}

func calls(s *ownership.Schema, nodes []syntax.Node, seen map[string]bool, test func(*syntax.Call) bool) bool {
	found := false
	for _, node := range nodes {
		syntax.Walk(node, func(n syntax.Node) bool {
			if call, ok := n.(*syntax.Call); ok && !found {
				found = test(call)
				if fn := s.Catalog.Function(call.Schema, call.Name); fn != nil && !found && !seen[fn.Key] {
					seen[fn.Key] = true
					found = calls(s, bodyNodes(fn.Body), seen, test)
				}
			}
			return !found
		})
	}
	return found
}

func bodyNodes(body routine.Body) []syntax.Node {
	var nodes []syntax.Node
	for _, stmt := range slices.Concat(body.Statements(), body.Conditions()) {
		nodes = append(nodes, stmt.Body)
	}
	return nodes
}
