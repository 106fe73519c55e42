// Package roles says which database roles requests may run as, and which of them row security binds.
package roles

import (
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// Bypasses reports whether the schema says that policies do not apply to a role, or it
// is one that hosted PostgreSQL sets up so.
func Bypasses(s *ownership.Schema, role string) bool {
	if r := s.Catalog.Roles[role]; r != nil {
		return r.BypassRLS || r.Superuser
	}
	return role == "service_role" || role == "postgres" || role == "supabase_admin"
}

// IsService reports whether requests are taken not to run as a role. Policies bind such a role like
// any other, unless it bypasses them: confine.ServicePolicies has what follows if a request does run as it.
func IsService(s *ownership.Schema, role string) bool {
	if Bypasses(s, role) || role == "current_user" || role == "service_role" {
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

// OfRequests returns the roles that policies name and requests may run as. "public" stands for
// every role that they do not name.
func OfRequests(s *ownership.Schema, t *catalog.Table) []string {
	var roles []string
	for _, p := range t.Policies {
		for _, role := range p.Roles {
			if !IsService(s, role) && !slices.Contains(roles, role) {
				roles = append(roles, role)
			}
		}
	}
	// Where the table is granted to named roles alone, there is no other.
	granted := slices.DeleteFunc(grantees(t.Grants, false), func(role string) bool { return IsService(s, role) })
	if len(granted) > 0 && !slices.ContainsFunc(granted, func(role string) bool { return role == "public" || !slices.Contains(roles, role) }) {
		roles = slices.DeleteFunc(roles, func(role string) bool { return role == "public" })
	}
	return roles
}

// Binds reports whether a table's policies are known to apply to the owner of a view or function. A role
// that the schema does not create may be a superuser, as the one that runs the migrations often is.
func Binds(s *ownership.Schema, t *catalog.Table, owner string) bool {
	return s.Catalog.Roles[owner] != nil && !Bypasses(s, owner) && (t.ForceRowSecurity || t.Owner != owner)
}

// BindsRequests reports whether the schema shows that a table's policies apply to the program: they are
// forced on the owner, or there is a role for requests that is not the owner.
func BindsRequests(s *ownership.Schema, t *catalog.Table) bool {
	// Hosted PostgreSQL has the last two for its own gateway, and a program connects as another.
	isSeparate := func(role string) bool {
		return role != t.Owner && !IsService(s, role) && !slices.Contains([]string{"public", "anon", "authenticated"}, role)
	}
	return t.ForceRowSecurity || slices.ContainsFunc(slices.Concat(OfRequests(s, t), grantees(t.Grants, false), slices.Collect(maps.Keys(s.Catalog.Roles))), isSeparate)
}

// OpenToRequests reports whether a role that requests may run as can use an object. Where the
// schema grants nothing, privileges come from somewhere that cannot be seen. If it can only as a member of
// a service's role, that role is returned.
func OpenToRequests(s *ownership.Schema, grants []catalog.Grant, publicByDefault bool) (through string, open bool) {
	holders := grantees(grants, publicByDefault)
	if len(grants) == 0 || slices.ContainsFunc(holders, func(role string) bool { return !IsService(s, role) }) {
		return "", true
	}
	if i := slices.IndexFunc(holders, func(role string) bool { return Heir(s, role) != "" }); i >= 0 {
		return holders[i], true
	}
	return "", false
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
