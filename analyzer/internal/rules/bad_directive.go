package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

func badDirective() Rule {
	return Rule{
		Name: "bad-directive", Severity: finding.Warning,
		Summary: "a directive is malformed, has no real reason, has expired or hides nothing",
		finish: func(c *Checker) {
			for _, d := range c.Directives.All {
				disabled := slices.ContainsFunc(d.Names, func(rule string) bool { return slices.Contains(c.Config.Disable, rule) })
				var added *report
				if d.Problem != "" {
					added = c.add(d.Place, d.Problem, diagnosis{d.Problem, "Write it as in //tenantvet:ignore RULE -- why this is safe. Until then it hides nothing."})
				} else if c.Whole && d.Idle() && !disabled {
					added = c.add(d.Place, "", diagnosis{fmt.Sprintf("ignore directive for %s hides nothing", strings.Join(d.Names, ", ")), "Remove it."})
				}
				if added != nil {
					added.directives = nil
				}
			}
		},
	}
}
