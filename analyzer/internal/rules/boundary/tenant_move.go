package boundary

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// TenantMove reports that an UPDATE gives a row a new owner without checking both the row and that owner.
func TenantMove() checker.Rule {
	return checker.Rule{
		Name: "tenant-move", Severity: finding.Error,
		Summary: "an UPDATE gives a row a new owner without checking both the row and that owner",
		Names: func(p *checker.Pass, c *checker.Violation) *checker.Diagnosis {
			const advice = "Check that the principal may act both on the row and on its new owner."
			sets := func(s confine.Store) bool {
				return s.Param != confine.NoParam && checker.IsPrimaryOwner(c.Ref, s.Column) && !writesBack(p, c, s)
			}
			switch t := c.Ref.Table; {
			case c.Ref.Access != confine.Update || c.Cause.Chosen == nil:
			case c.Store != nil && sets(*c.Store):
				return &checker.Diagnosis{Message: fmt.Sprintf("%s becomes the %s of a row of %s, unchecked", c.Chosen(), t.Owners[0], t.Name), Advice: advice}
			case c.Store == nil && slices.ContainsFunc(c.Ref.Stores, sets):
				return &checker.Diagnosis{Message: fmt.Sprintf("%s names a row of %s whose %s is then set, with no check of its present owner", c.Chosen(), t.Name, t.Owners[0]), Advice: advice}
			}
			return nil
		},
	}
}

// writesBack reports whether the new owner is only the old one, as read from a row that is at fault itself.
func writesBack(p *checker.Pass, c *checker.Violation, s confine.Store) bool {
	return !p.Prover.Holds(c.Variant.Values[s.Param], func(v *flow.Value) bool {
		source, plain := statement.PlainSource(v)
		return !plain || source.Ref.Table != c.Ref.Table || source.Column != s.Column
	}) && c.Variant.Values[s.Param].Has&flow.FromRow != 0
}
