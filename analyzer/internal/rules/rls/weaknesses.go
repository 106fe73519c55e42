package rls

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// reportsWeaknesses makes the last step of a rule that reports one kind of fault in the schema.
func reportsWeaknesses(kind confine.WeaknessKind) func(*checker.Checker) {
	return func(c *checker.Checker) {
		if c.Focused {
			return
		}
		for _, w := range slices.Concat(c.SchemaWeaknesses(), c.ServicePolicies()) {
			// Dynamic SQL may have enabled row security, or added a restrictive policy.
			unsure := c.Schema.Catalog.UnknownRowSecurity && kind != confine.Bypass
			if w.Kind != kind || unsure && kind == confine.NotEnabled {
				continue
			}
			at := finding.Place{File: w.File, Line: w.Line, Function: w.Object}
			advice := strings.ToUpper(w.Advice[:1]) + w.Advice[1:] + "."
			if added := c.Add(at, w.Object+" "+w.Policy, checker.Diagnosis{Message: w.Message, Advice: advice}); added != nil {
				added.Table, added.SQL, added.Dialect = w.Table, checker.Display(w.SQL), string(syntax.Postgres)
				added.Directives = append(added.Directives, c.Directives.InFile(w.Origin, w.Object)...)
				if w.Role != "" {
					added.Doubts = []*authz.Doubt{c.Prover.DoubtAboutRole(w.Role)}
				} else if unsure {
					added.Severity = finding.Warning
				}
			}
		}
	}
}
