package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// maxEarlier bounds how many earlier runs of a statement are compared with a new one.
const maxEarlier = 4

// findRepeat makes a read agree with an earlier one of the request that has the same text and values,
// unless one of its tables has been written since.
func (p *Prover) findRepeat(e *statement.Execution) {
	var earlier []*statement.Execution
	if len(e.Variants) > 0 && !e.Variants[0].Writes() {
		for f := range factsOf(p.statements) {
			if slices.EqualFunc(f.lookup.Variants, e.Variants, func(a, b *statement.Variant) bool { return a.Parsed == b.Parsed }) {
				earlier = append(earlier, f.lookup)
			} else if len(earlier) > 0 && statement.ChangesWhatIsRead(f.lookup, e) {
				earlier = nil
			}
		}
	}
	p.Attach(p.statements, &Fact{Kind: FoundRow, lookup: e})
	for _, first := range earlier[max(0, len(earlier)-maxEarlier):] {
		// After a sure miss the program expects another outcome, as when it retries.
		if p.Live(first.Outcome)&(1<<statement.Found) != 0 && p.Truth(p.Load(&first.Ran)) != flow.No && p.sameArguments(first, e) {
			e.Repeat(first)
			return
		}
	}
}

func (p *Prover) sameArguments(first, second *statement.Execution) bool {
	a, b := origins.ArgumentsOf(first), origins.ArgumentsOf(second)
	// A mapper that leaves out a zero key has two forms, and the key decides between them.
	byKey := len(first.Variants) == 2 && len(a.Args) == 1
	if len(first.Variants) > 1 && !byKey || len(first.Gaps) > 0 || first.Connection() != second.Connection() && PerTenant(first.Conn) {
		return false
	}
	return p.try(budget.Lemma, Claim{holds: func() flow.Paths { return p.Or(p.skipped(first), p.Identical(a, b)) }}).holds
}
