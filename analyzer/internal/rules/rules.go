// Package rules lists the rules. Each is one file, in the package of its family.
package rules

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/boundary"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/caches"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/directives"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/identity"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/questions"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/rls"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/tools"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/writes"
)

// All returns the rules. Of those that name a violation, the first to do so reports it, so the
// general ones come last.
func All() []checker.Rule {
	return []checker.Rule{
		writes.IDOnlyWrite(),
		writes.IgnoredZeroRows(),
		tools.ReadonlyToolWrites(),
		tools.MissingScopeCheck(),
		tools.AnnotationAsPermission(),
		boundary.PrivilegedPath(),
		boundary.PrivateColumn(),
		tools.ExistenceLeak(),
		caches.SharedCacheKey(),
		caches.StalePermissionCache(),
		identity.FailOpenIdentity(),
		identity.WeakTokenCheck(),
		rls.RLSNotEnabled(),
		rls.RLSWeakPolicy(),
		rls.RLSBypass(),
		rls.RLSSessionSetting(),
		boundary.PermissiveOr(),
		boundary.TenantMove(),
		boundary.UnscopedUpsert(),
		boundary.ForeignReference(),
		boundary.PrincipalFromArgs(),
		boundary.UncheckedID(),
		boundary.UnscopedQuery(),
		questions.Undecided(),
		directives.BadDirective(),
	}
}

// Names returns the names of the rules.
func Names() []string {
	var names []string
	for _, r := range All() {
		names = append(names, r.Name)
	}
	return names
}
