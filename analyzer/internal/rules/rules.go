// Package rules turns traces into findings. Each rule is one file.
package rules

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// Rule is one kind of fault.
type Rule struct {
	Name     string
	Severity finding.Severity
	// Summary says in one line what the rule reports.
	Summary string

	// watch looks at each trace.
	watch func(p *pass)
	// names describes a way across the boundary, if it is of this rule's kind.
	names func(p *pass, c *violation) *diagnosis
	// finish runs once, after the last trace.
	finish func(c *Checker)
}

// diagnosis is what a rule says about a fault.
type diagnosis struct{ message, advice string }

// All returns the rules. Of those that name a violation, the first to do so reports it, so the
// general ones come last.
func All() []Rule {
	return []Rule{
		idOnlyWrite(),
		ignoredZeroRows(),
		readonlyToolWrites(),
		missingScopeCheck(),
		annotationAsPermission(),
		privilegedPath(),
		privateColumn(),
		existenceLeak(),
		sharedCacheKey(),
		stalePermissionCache(),
		failOpenIdentity(),
		weakTokenCheck(),
		rlsNotEnabled(),
		rlsWeakPolicy(),
		rlsBypass(),
		rlsSessionSetting(),
		permissiveOr(),
		tenantMove(),
		unscopedUpsert(),
		foreignReference(),
		principalFromArgs(),
		uncheckedID(),
		unscopedQuery(),
		badDirective(),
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
