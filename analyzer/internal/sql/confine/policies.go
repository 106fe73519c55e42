package confine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/roles"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// WeaknessKind is the way in which row security fails.
type WeaknessKind uint8

// The kinds of weakness.
const (
	// NotEnabled is a table whose policies have no effect.
	NotEnabled WeaknessKind = iota
	// WeakPolicy is a policy that lets foreign rows through.
	WeakPolicy
	// Bypass is a view or function that reaches a protected table with its owner's rights.
	Bypass
)

// Weakness is a fault in a schema's row security.
type Weakness struct {
	Kind WeaknessKind
	// Object is the table, view or function concerned, and Table the table whose rows are at risk.
	Object, Table string
	// Policy names the policy at fault, if any.
	Policy string
	// Role, if set, is one that requests must run as, or inherit from, for this to be a fault.
	Role string
	catalog.Origin
	// SQL is the statement at Origin.
	SQL             string
	Message, Advice string
}

// Policies returns the weaknesses of a schema's row security, in the order of its files.
func Policies(s *ownership.Schema) []Weakness {
	var found []Weakness
	for _, t := range s.Tables {
		switch def := t.Definition; {
		case def == nil || len(def.Policies) == 0:
		case !def.RowSecurity:
			found = append(found, Weakness{
				Kind: NotEnabled, Object: t.Name, Table: t.Name, Origin: def.Policies[0].Origin, SQL: def.Policies[0].Text,
				Message: fmt.Sprintf("%s has policies, but its row security is never enabled", t.Name),
				Advice:  fmt.Sprintf("add ALTER TABLE %s ENABLE ROW LEVEL SECURITY", t.Name),
			})
		case t.Owned():
			found = append(found, weakPolicies(s, t)...)
		}
	}
	if slices.ContainsFunc(s.Tables, isProtected) {
		for _, key := range slices.Sorted(maps.Keys(s.Catalog.Views)) {
			found = append(found, viewBypass(s, s.Catalog.Views[key])...)
		}
		for _, key := range slices.Sorted(maps.Keys(s.Catalog.Functions)) {
			found = append(found, functionBypass(s, s.Catalog.Functions[key])...)
		}
	}
	slices.SortStableFunc(found, func(a, b Weakness) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return found
}

// Unforced returns the tables with row security whose owning role bypasses it, for want of FORCE.
func Unforced(s *ownership.Schema) []*ownership.Table {
	return slices.DeleteFunc(slices.Clone(s.Tables), func(t *ownership.Table) bool {
		return t.Definition == nil || !t.Definition.RowSecurity || t.Definition.ForceRowSecurity
	})
}

// ChecksNewRows reports whether row security refuses the write of a row for another owner.
func ChecksNewRows(s *ownership.Schema, ref *Ref) bool {
	t, g := ref.Table, gate{gates[ref.Access].command, true}
	if !isProtected(t) {
		return false
	}
	applies := false
	for _, p := range t.Definition.Policies {
		if p.Restrictive {
			continue
		}
		if leak(s, t, p, g, roles.OfRequests(s, t.Definition)) != nil {
			return false
		}
		applies = applies || slices.ContainsFunc(roles.OfRequests(s, t.Definition), func(role string) bool { return g.expression(p, role) != nil })
	}
	return applies
}

func isProtected(t *ownership.Table) bool {
	return t.Owned() && t.Definition != nil && t.Definition.RowSecurity
}

// breaches says what passing each gate with a foreign row comes to.
var breaches = []struct {
	gate
	effect string
}{
	{gate{"select", false}, "read another owner's rows"},
	{gate{"update", false}, "update another owner's rows"},
	{gate{"delete", false}, "delete another owner's rows"},
	{gate{"insert", true}, "insert rows for another owner"},
	{gate{"update", true}, "move rows to another owner"},
}

func weakPolicies(s *ownership.Schema, t *ownership.Table) []Weakness {
	var found []Weakness
	for _, p := range t.Definition.Policies {
		if w, weak := weakPolicy(s, t, p, roles.OfRequests(s, t.Definition)); weak {
			found = append(found, w)
		}
	}
	return found
}

// weakPolicy reports whether a policy lets foreign rows through for any of the roles.
func weakPolicy(s *ownership.Schema, t *ownership.Table, p *catalog.Policy, acting []string) (Weakness, bool) {
	for _, breach := range breaches {
		// A new tenant is nobody's yet.
		founding := breach.command == "insert" && t.IsTenants() && !t.IsUsers() && len(t.Owners) == 1
		if p.Restrictive || founding {
			continue
		}
		if e := leak(s, t, p, breach.gate, acting); e != nil {
			return describeLeak(t, p, e, breach.effect), true
		}
	}
	return Weakness{}, false
}

// leak returns the policy's expression at a gate if it lets a foreign row through for some role.
func leak(s *ownership.Schema, t *ownership.Table, p *catalog.Policy, g gate, acting []string) syntax.Expr {
	for _, role := range acting {
		e := g.expression(p, role)
		if e == nil {
			continue
		}
		j, r := newJudge(s, syntax.Postgres), &row{table: t, ref: &Ref{Table: t}}
		if !heldToSession(r, and(j.policy(e, r), j.restrictions(r, g, role)), g.command == "select") {
			return e
		}
	}
	return nil
}

func describeLeak(t *ownership.Table, p *catalog.Policy, e syntax.Expr, effect string) Weakness {
	w := Weakness{
		Kind: WeakPolicy, Object: t.Name, Table: t.Name, Policy: p.Name, Origin: p.Origin, SQL: p.Text,
		Message: fmt.Sprintf("policy %s on %s lets a caller %s", p.Name, t.Name, effect),
		Advice:  fmt.Sprintf("test %s against the session in USING", ownerOrParent(t)),
	}
	editable := false
	syntax.Walk(e, func(n syntax.Node) bool {
		l, ok := n.(*syntax.Literal)
		editable = editable || ok && isUserEditable(l.Value)
		return true
	})
	switch {
	case editable:
		w.Message = fmt.Sprintf("policy %s on %s trusts a value that users can edit", p.Name, t.Name)
		w.Advice = "take the owner from a claim that only the server sets, such as app_metadata, or from a membership table"
	case e == p.WithCheck:
		w.Advice = fmt.Sprintf("test %s against the session in WITH CHECK", ownerOrParent(t))
	case len(t.Definition.Policies) > 1:
		w.Advice += ", or create the policy AS RESTRICTIVE: permissive policies are joined by OR"
	}
	return w
}

func ownerOrParent(t *ownership.Table) string {
	if len(t.Owners) > 0 {
		return t.Owners[0]
	}
	return "the owner of " + t.Parents[0].Column
}

// BypassesRowSecurity reports whether policies do not apply to a role.
func BypassesRowSecurity(s *ownership.Schema, role string) bool { return roles.Bypasses(s, role) }

// ServicePolicies returns the policies that let foreign rows through for a role that the policies
// bind, and that only its name shows to be a service's, and the tables whose owning role has members.
// Each is a fault if a request runs as its Role, or as a member of that.
func ServicePolicies(s *ownership.Schema) []Weakness {
	var found []Weakness
	for _, t := range s.Tables {
		if !isProtected(t) {
			continue
		}
		if def := t.Definition; !def.ForceRowSecurity && roles.Heir(s, def.Owner) != "" {
			found = append(found, Weakness{
				Kind: Bypass, Object: t.Name, Table: t.Name, Role: def.Owner, Origin: def.Origin,
				Message: fmt.Sprintf("role %s is a member of %s, which owns %s and so bypasses its row security", roles.Heir(s, def.Owner), def.Owner, t.Name),
				Advice:  fmt.Sprintf("add ALTER TABLE %s FORCE ROW LEVEL SECURITY", t.Name),
			})
		}
		for _, p := range t.Definition.Policies {
			for _, role := range p.Roles {
				// A member has a role's policies, though not its BYPASSRLS.
				if !roles.IsService(s, role) || BypassesRowSecurity(s, role) && roles.Heir(s, role) == "" {
					continue
				}
				if w, weak := weakPolicy(s, t, p, []string{role}); weak {
					w.Role = role
					found = append(found, w)
				}
			}
		}
	}
	return found
}
