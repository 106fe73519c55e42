package rules

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

func unscopedQuery() Rule {
	return Rule{
		Name: "unscoped-query", Severity: finding.Error,
		Summary: "an entry point reads or writes the rows of every tenant",
		names: func(p *pass, c *crossing) *diagnosis {
			if c.store != nil || c.cause.Chosen != nil || c.cause.Ref.Access == confine.Upsert || p.isHousekeeping(c) {
				return nil
			}
			c.Reach = c.cause.Reach
			owner := ownerOf(c.Ref.Table)
			return &diagnosis{
				fmt.Sprintf("%s reaches the rows of every owner, with no test of %s", action(c.Ref), owner),
				fmt.Sprintf("Add %s to the WHERE clause and bind the principal's value.", owner),
			}
		},
	}
}

// isHousekeeping reports whether a write only sweeps rows by age, as a request may do in passing.
func (p *pass) isHousekeeping(c *crossing) bool {
	return c.cause.Ref.Access != confine.Read && expires.MatchString(c.cause.Variant.Text) && !p.hasCallerValue(c)
}

func (p *pass) hasCallerValue(c *crossing) bool {
	return slices.ContainsFunc(c.cause.Variant.Values, func(v *flow.Value) bool { return v.Has&flow.FromCaller != 0 })
}

var expires = naming.New(`(?is)\bwhere\b.*(expir\w*|deadline|valid_until|lease\w*)\s*<`)
