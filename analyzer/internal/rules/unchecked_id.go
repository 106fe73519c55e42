package rules

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

func uncheckedID() Rule {
	return Rule{
		Name: "unchecked-id", Severity: finding.Error,
		Summary: "a key that the caller chooses selects rows, and nothing ties it to the principal",
		names: func(_ *pass, c *violation) *diagnosis {
			if c.store != nil || c.cause.Chosen == nil {
				return nil
			}
			owner := ownerOf(c.cause.Ref.Table)
			advice := fmt.Sprintf("Test %s in the statement, or load the row and compare %s with the principal first.", owner, owner)
			if c.Ref.Access == confine.Read {
				return &diagnosis{fmt.Sprintf("%s selects rows of %s that are used with no check of whose they are", c.chosen(), c.Ref.Table.Name), advice}
			}
			return &diagnosis{fmt.Sprintf("%s reaches %s with no check of whose row it names", c.chosen(), action(c.Ref)), advice}
		},
	}
}
