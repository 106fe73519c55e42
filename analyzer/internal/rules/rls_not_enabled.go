package rules

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

func rlsNotEnabled() Rule {
	return Rule{
		Name: weaknessRules[confine.NotEnabled], Severity: finding.Error,
		Summary: "a table has policies, but its row security is never enabled",
		finish:  reportsWeaknesses(confine.NotEnabled),
	}
}
