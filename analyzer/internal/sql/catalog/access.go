package catalog

import (
	"cmp"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func (t *Table) policy(name string) *Policy {
	if i := slices.IndexFunc(t.Policies, func(p *Policy) bool { return p.Name == name }); i >= 0 {
		return t.Policies[i]
	}
	return nil
}

func (db *database) policy(p *syntax.Policy) {
	t := db.subject(p.Table)
	if t == nil {
		return
	}
	policy := t.policy(p.Name)
	switch {
	case policy == nil && p.Alter:
		return
	case policy == nil:
		policy = &Policy{}
		t.Policies = append(t.Policies, policy)
	}
	if !p.Alter {
		*policy = Policy{Name: p.Name, Command: p.Command, Restrictive: p.Restrictive}
	}
	if len(p.Roles) > 0 {
		policy.Roles = p.Roles
	}
	if !p.Alter || p.Using != nil || p.WithCheck != nil {
		policy.Origin, policy.Text = db.origin, db.Text
	}
	policy.Using, policy.WithCheck = cmp.Or(p.Using, policy.Using), cmp.Or(p.WithCheck, policy.WithCheck)
}

// mayRun records a statement that runs on tables that cannot be named, or whenever its function is
// called, if it makes a policy or enables row security.
func (db *database) mayRun(body syntax.Body) {
	switch b := body.(type) {
	case *syntax.AlterTable:
		enables := slices.ContainsFunc(b.Changes, func(c syntax.Change) bool { return c.Kind == syntax.SetRowSecurity && c.On })
		db.unknownRowSecurity = db.unknownRowSecurity || enables
	case *syntax.Policy:
		db.unknownRowSecurity, db.possiblePolicies = true, append(db.possiblePolicies, b)
	}
}

func (db *database) grant(g *syntax.Grant, object syntax.Name) {
	record := func(grants *[]Grant) {
		for _, role := range g.Roles {
			// Some histories grant on all tables in every migration. Of those for the same privileges, the last decides.
			*grants = append(slices.DeleteFunc(*grants, func(old Grant) bool {
				return old.Role == role && slices.Equal(old.Privileges, g.Privileges)
			}), Grant{Role: role, Revoke: g.Revoke, Privileges: g.Privileges})
		}
	}
	if g.Kind == syntax.FunctionObject {
		for _, f := range granted(db, db.functions, object) {
			record(&f.Grants)
		}
		return
	}
	for _, t := range granted(db, db.tables, object) {
		record(&t.Grants)
	}
	for _, v := range granted(db, db.views, object) {
		record(&v.Grants)
	}
}

// granted returns the named object, or all those of a schema.
func granted[T any](db *database, objects map[string]*T, name syntax.Name) []*T {
	var found []*T
	if name.Name != "" {
		if object := resolve(db, objects, name); object != nil {
			found = append(found, object)
		}
		return found
	}
	for key, object := range objects {
		if _, bare := splitKey(key); keyOf(name.Schema, bare) == key {
			found = append(found, object)
		}
	}
	return found
}

func (db *database) grantRoles(g *syntax.GrantRole) {
	db.memberships = slices.DeleteFunc(db.memberships, func(old syntax.GrantRole) bool {
		return slices.Contains(g.Roles, old.Roles[0]) && slices.Contains(g.Members, old.Members[0])
	})
	for i := 0; !g.Revoke && i < len(g.Roles); i++ {
		for _, member := range g.Members {
			db.memberships = append(db.memberships, syntax.GrantRole{Roles: g.Roles[i : i+1], Members: []string{member}, Inherit: g.Inherit})
		}
	}
}

// addMemberships adds to c the grants by which a member inherits.
func (db *database) addMemberships(c *Catalog) {
	for _, g := range db.memberships {
		member := g.Members[0]
		if inherits := db.roles[member] == nil || !db.roles[member].NoInherit; *cmp.Or(g.Inherit, &inherits) {
			if c.Memberships == nil {
				c.Memberships = map[string][]string{}
			}
			c.Memberships[member] = append(c.Memberships[member], g.Roles[0])
		}
	}
}
