package rls

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

// RLSWeakPolicy reports that a policy on an owned table lets another owner's rows through.
func RLSWeakPolicy() checker.Rule {
	return checker.Rule{
		Name: checker.WeaknessRules[confine.WeakPolicy], Severity: finding.Error,
		Summary: "a policy on an owned table lets another owner's rows through",
		Finish:  reportsWeaknesses(confine.WeakPolicy),
	}
}
