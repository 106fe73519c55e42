package boundary

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// ForeignReference reports that a key that the caller chooses is stored as a reference to a row that may be
// another tenant's.
func ForeignReference() checker.Rule {
	return checker.Rule{
		Name: "foreign-reference", Severity: finding.Error,
		Summary: "a key that the caller chooses is stored as a reference to a row that may be another tenant's",
		Names: func(_ *checker.Pass, c *checker.Violation) *checker.Diagnosis {
			if c.Store == nil || c.Cause.Chosen == nil || !checker.RefersToOwned(c.Ref.Table, c.Store.Column) || c.Cause.ChoosesOwner() {
				return nil
			}
			target := c.Ref.Table.Reference(c.Store.Column)
			return &checker.Diagnosis{
				Message: fmt.Sprintf("%s is stored in %s.%s with no check of whose row of %s it names", c.Chosen(), c.Ref.Table.Name, c.Store.Column, target.Name),
				Advice:  fmt.Sprintf("First read the row of %s under the principal's %s, or add the owner to the foreign key.", target.Name, checker.OwnerOf(target)),
			}
		},
	}
}
