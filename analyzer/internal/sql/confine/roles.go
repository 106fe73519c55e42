package confine

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// BypassesRowSecurity reports whether the schema says that policies do not apply to a role, or it
// is one that hosted PostgreSQL sets up so.
func BypassesRowSecurity(s *ownership.Schema, role string) bool {
	if r := s.Catalog.Roles[role]; r != nil {
		return r.BypassRLS || r.Superuser
	}
	return role == "service_role" || role == "postgres" || role == "supabase_admin"
}

// isServiceRole reports whether requests are taken not to run as a role. Policies bind such a role like
// any other, unless it bypasses them: ServicePolicies has what follows if a request does run as it.
func isServiceRole(s *ownership.Schema, role string) bool {
	if BypassesRowSecurity(s, role) || role == "current_user" || role == "service_role" {
		return true
	}
	words := strings.FieldsFunc(role, func(r rune) bool { return r < 'a' || r > 'z' })
	for i, word := range words {
		// The admin or owner of one tenant is an ordinary user.
		ranks := strings.HasSuffix(word, "admin") || word == "administrator" || word == "owner"
		if ranks && (i == 0 || !ownership.OwnerLikeName(words[i-1]+"_id")) || !ranks && slices.Contains(serviceWords, word) {
			return true
		}
	}
	return false
}

var serviceWords = strings.Fields("superuser migrate migrator migration migrations worker workers system backup backups maintenance cron bypass bypassrls")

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

// binds reports whether a table's policies are known to apply to the owner of a view or function. A role
// that the schema does not create may be a superuser, as the one that runs the migrations often is.
func binds(s *ownership.Schema, t *catalog.Table, owner string) bool {
	return s.Catalog.Roles[owner] != nil && !BypassesRowSecurity(s, owner) && (t.ForceRowSecurity || t.Owner != owner)
}

// ServicePolicies returns the policies that let foreign rows through for a role that the policies
// bind, and that only its name shows to be a service's. Each is a fault if a request runs as its Role.
func ServicePolicies(s *ownership.Schema) []Weakness {
	var found []Weakness
	for _, t := range s.Tables {
		if !isProtected(t) {
			continue
		}
		for _, p := range t.Definition.Policies {
			for _, role := range p.Roles {
				if !isServiceRole(s, role) || BypassesRowSecurity(s, role) {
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
