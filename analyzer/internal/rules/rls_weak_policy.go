package rules

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/finding"
)

func rlsWeakPolicy() Rule {
	return Rule{
		Name: weaknessRules[confine.WeakPolicy], Severity: finding.Error,
		Summary: "a policy on an owned table lets another owner's rows through",
		finish:  reportsWeaknesses(confine.WeakPolicy),
	}
}
