package directives

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// BadDirective reports that a directive is malformed, has no real reason, has expired or hides nothing.
func BadDirective() checker.Rule {
	return checker.Rule{
		Name: "bad-directive", Severity: finding.Warning,
		Summary: "a directive is malformed, has no real reason, has expired or hides nothing",
		Finish: func(c *checker.Checker) {
			for _, d := range c.Directives.All {
				disabled := slices.ContainsFunc(d.Names, func(rule string) bool { return slices.Contains(c.Config.Disable, rule) })
				var added *checker.Report
				if d.Problem != "" {
					added = c.Add(d.Place, d.Problem, checker.Diagnosis{Message: d.Problem, Advice: "Write it as in //tenantvet:ignore RULE -- why this is safe. Until then it hides nothing."})
				} else if c.Whole && d.Idle() && d.Kind != directive.Ignore {
					added = c.Add(d.Place, "", checker.Diagnosis{
						Message: fmt.Sprintf("%s directive documents no declaration, and answers no question at its line", d.Kind), Advice: "Move it or remove it.",
					})
				} else if c.Whole && d.Idle() && !disabled {
					added = c.Add(d.Place, "", checker.Diagnosis{Message: fmt.Sprintf("ignore directive for %s hides nothing", strings.Join(d.Names, ", ")), Advice: "Remove it."})
				}
				if added != nil {
					added.Directives = nil
				}
			}
		},
	}
}
