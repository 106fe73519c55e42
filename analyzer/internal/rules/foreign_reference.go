package rules

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

func foreignReference() Rule {
	return Rule{
		Name: "foreign-reference", Severity: finding.Error,
		Summary: "a key that the caller chooses is stored as a reference to a row that may be another tenant's",
		names: func(_ *pass, c *violation) *diagnosis {
			if c.store == nil || !refersToOwned(c.Ref.Table, c.store.Column) || c.cause.ChoosesOwner() {
				return nil
			}
			target := c.Ref.Table.Reference(c.store.Column)
			return &diagnosis{
				fmt.Sprintf("%s is stored in %s.%s with no check of whose row of %s it names", c.chosen(), c.Ref.Table.Name, c.store.Column, target.Name),
				fmt.Sprintf("First read the row of %s under the principal's %s, or add the owner to the foreign key.", target.Name, ownerOf(target)),
			}
		},
	}
}

// refersToOwned reports whether a column can point at another tenant's row. People are not data.
func refersToOwned(t *ownership.Table, column string) bool {
	target := t.Reference(column)
	return target != nil && target.Owned() && !target.Shared() && !target.IsTenants() && !slices.Contains(t.Owners, column) && !t.ReferenceIncludesOwner(column)
}
