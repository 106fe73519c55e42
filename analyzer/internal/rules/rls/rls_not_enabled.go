package rls

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

// RLSNotEnabled reports that a table has policies, but its row security is never enabled.
func RLSNotEnabled() checker.Rule {
	return checker.Rule{
		Name: checker.WeaknessRules[confine.NotEnabled], Severity: finding.Error,
		Summary: "a table has policies, but its row security is never enabled",
		Finish:  reportsWeaknesses(confine.NotEnabled),
	}
}
