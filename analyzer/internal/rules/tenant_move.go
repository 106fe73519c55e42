package rules

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

func tenantMove() Rule {
	return Rule{
		Name: "tenant-move", Severity: finding.Error,
		Summary: "an UPDATE gives a row a new owner without checking both the row and that owner",
		names: func(_ *pass, c *violation) *diagnosis {
			const advice = "Check that the principal may act both on the row and on its new owner."
			sets := func(s confine.Store) bool { return s.Param != confine.NoParam && isPrimaryOwner(c.Ref, s.Column) }
			switch t := c.Ref.Table; {
			case c.Ref.Access != confine.Update || c.cause.Chosen == nil:
			case c.store != nil && sets(*c.store):
				return &diagnosis{fmt.Sprintf("%s becomes the %s of a row of %s, unchecked", c.chosen(), t.Owners[0], t.Name), advice}
			case c.store == nil && slices.ContainsFunc(c.Ref.Stores, sets):
				return &diagnosis{fmt.Sprintf("%s names a row of %s whose %s is then set, with no check of its present owner", c.chosen(), t.Name, t.Owners[0]), advice}
			}
			return nil
		},
	}
}
