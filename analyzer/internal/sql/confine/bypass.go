package confine

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/roles"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax/routine"
)

func viewBypass(s *ownership.Schema, v *catalog.View) []Weakness {
	role, open := roles.OpenToRequests(s, v.Grants, false)
	if v.SecurityInvoker || v.Select == nil || !open {
		return nil
	}
	j := newJudge(s, syntax.Postgres)
	j.mode = mode{inView: true, viewRole: viewOwner(v), inDatabase: true}
	t := j.escapes(j.query(v.Select, nil))
	if t == nil {
		return nil
	}
	w := Weakness{
		Kind: Bypass, Object: v.Key, Table: t.Name, Role: role, Origin: v.Origin, SQL: v.Text,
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
	role, open := roles.OpenToRequests(s, fn.Grants, true)
	if !def.SecurityDefiner || containsAny(def.Returns, "trigger") || !open || guardsItself(s, fn.Body) {
		return nil
	}
	arguments := make([]value, len(def.Inputs()))
	for i := range arguments {
		arguments[i] = valueOf(term{kind: paramTerm, param: i})
	}
	// A policy's helper must see past row security, and a yes or no shows no row.
	helper := def.Returns == "bool" || s.Catalog.PoliciesCall(func(c *syntax.Call) bool { return c.Name == fn.Name })
	for _, stmt := range fn.Body.Statements() {
		if _, reads := stmt.Body.(*syntax.Select); reads && helper {
			continue
		}
		j := newJudge(s, syntax.Postgres)
		j.mode = mode{definer: true, definerRole: fn.Owner, inDatabase: true}
		if t := j.escapes(j.body(stmt.Body, functionScope(def, stmt, arguments))); t != nil {
			return []Weakness{{
				Kind: Bypass, Object: fn.Key, Table: t.Name, Role: role, Origin: fn.Origin, SQL: fn.Text,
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
	return len(body.Conditions()) > 0 && s.Catalog.StepsCall(body.Steps, func(c *syntax.Call) bool {
		_, session := sessionName(c, nil)
		return session || c.Name == "current_setting"
	})
}
