package boundary

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

func UncheckedID() checker.Rule {
	return checker.Rule{
		Name: "unchecked-id", Severity: finding.Error,
		Summary: "a key that the caller chooses selects rows, and nothing ties it to the principal",
		Names: func(_ *checker.Pass, c *checker.Violation) *checker.Diagnosis {
			if c.Store != nil || c.Cause.Chosen == nil {
				return nil
			}
			owner := checker.OwnerOf(c.Cause.Ref.Table)
			advice := fmt.Sprintf("Test %s in the statement, or load the row and compare %s with the principal first.", owner, owner)
			if c.Ref.Access == confine.Read {
				return &checker.Diagnosis{Message: fmt.Sprintf("%s selects rows of %s that are used with no check of whose they are", c.Chosen(), c.Ref.Table.Name), Advice: advice}
			}
			return &checker.Diagnosis{Message: fmt.Sprintf("%s reaches %s with no check of whose row it names", c.Chosen(), checker.Action(c.Ref)), Advice: advice}
		},
	}
}
