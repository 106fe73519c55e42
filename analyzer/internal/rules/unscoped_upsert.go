package rules

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

func unscopedUpsert() Rule {
	return Rule{
		Name: "unscoped-upsert", Severity: finding.Error,
		Summary: "an upsert on a key that the caller chooses overwrites whichever row has it",
		names: func(_ *pass, c *violation) *diagnosis {
			// A conflict on an owner or a parent that the caller chose is the fault of storing it.
			if c.store != nil || c.Ref.Access != confine.Upsert || c.cause.Predicate == nil || c.cause.Predicate.Role != confine.Key {
				return nil
			}
			return &diagnosis{
				fmt.Sprintf("%s is the conflict key of an upsert into %s, which overwrites the row whoever owns it", c.chosen(), c.Ref.Table.Name),
				fmt.Sprintf("Put %s in the conflict key, or test it in the update arm.", ownerOf(c.Ref.Table)),
			}
		},
	}
}
