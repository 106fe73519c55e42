package boundary

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

// UnscopedUpsert reports that an upsert on a key that the caller chooses overwrites whichever row has it.
func UnscopedUpsert() checker.Rule {
	return checker.Rule{
		Name: "unscoped-upsert", Severity: finding.Error,
		Summary: "an upsert on a key that the caller chooses overwrites whichever row has it",
		Names: func(_ *checker.Pass, c *checker.Violation) *checker.Diagnosis {
			// A conflict on an owner or a parent that the caller chose is the fault of storing it.
			if c.Store != nil || c.Ref.Access != confine.Upsert || c.Cause.Predicate == nil || c.Cause.Predicate.Role != confine.Key {
				return nil
			}
			return &checker.Diagnosis{
				Message: fmt.Sprintf("%s is the conflict key of an upsert into %s, which overwrites the row whoever owns it", c.Chosen(), c.Ref.Table.Name),
				Advice:  fmt.Sprintf("Put %s in the conflict key, or test it in the update arm.", checker.OwnerOf(c.Ref.Table)),
			}
		},
	}
}
