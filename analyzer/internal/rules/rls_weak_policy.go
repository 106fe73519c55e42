package rules

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

func rlsWeakPolicy() Rule {
	return Rule{
		Name: weaknessRules[confine.WeakPolicy], Severity: finding.Error,
		Summary: "a policy on an owned table lets another owner's rows through",
		finish:  reportsWeaknesses(confine.WeakPolicy),
	}
}
