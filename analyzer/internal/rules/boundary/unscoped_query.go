package boundary

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// UnscopedQuery is the most general rule: it names each violation that no other has.
func UnscopedQuery() checker.Rule {
	return checker.Rule{
		Name: "unscoped-query", Severity: finding.Error,
		Summary: "an entry point reads or writes the rows of every tenant",
		Names: func(_ *checker.Pass, c *checker.Violation) *checker.Diagnosis {
			if c.Cause.Execution != nil {
				c.Reach, c.Store = c.Cause.Reach, nil
			}
			if c.Store != nil {
				return &checker.Diagnosis{
					Message: fmt.Sprintf("%s stores the key of something else in %s, where it may name another owner's row", checker.Action(c.Ref), c.Store.Column),
					Advice:  fmt.Sprintf("Store a value that has been checked as a %s.", c.Store.Column),
				}
			}
			owner := checker.OwnerOf(c.Ref.Table)
			return &checker.Diagnosis{
				Message: fmt.Sprintf("%s reaches the rows of every owner, with no test of %s", checker.Action(c.Ref), owner),
				Advice:  fmt.Sprintf("Add %s to the WHERE clause and bind the principal's value.", owner),
			}
		},
	}
}
