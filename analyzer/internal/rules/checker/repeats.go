package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// One line of a handler can lead to one statement hundreds of times, in each of its forms. To explain a failed
// proof takes many more, and all but the first few would come to the same finding.

// approach is a statement as one line of a handler comes to it.
type approach struct {
	start, supplier *ir.Instr
	table           *ownership.Table
	// column is set if the claim is about what is stored there.
	column string
}

// maxErrorsOfApproach leaves room for several inputs that are each at fault. More show once those are mended.
const maxErrorsOfApproach = 2

func (p *Pass) approachTo(e *statement.Execution) approach {
	a := approach{start: Chain(e.Site, p.HandlerFrame(e.Site))[0].Instr, supplier: e.Supplier.Instr}
	for r := range statement.Reaches(e) {
		a.table = r.Ref.Table
	}
	return a
}

// addsNothing reports whether a claim about an approach is in error already, or needs only the answers that an earlier one does.
func (p *Pass) addsNothing(u approach, claim authz.Claim) bool {
	questioned := slices.DeleteFunc(slices.Clone(p.violated[u]), func(earlier *Violation) bool { return len(earlier.doubts) == 0 })
	return len(p.violated[u])-len(questioned) >= maxErrorsOfApproach || slices.ContainsFunc(questioned, func(earlier *Violation) bool {
		return !slices.ContainsFunc(allWays(earlier.doubts, earlier.otherwise), func(doubts []*authz.Doubt) bool { return !p.Prover.Settles(doubts, claim) })
	})
}

// remember keeps a violation, unless it is nil or its doubts are those of an earlier one, for addsNothing.
func (p *Pass) remember(u approach, c *Violation) *Violation {
	if c != nil && (len(c.doubts) == 0 || !slices.ContainsFunc(p.violated[u], func(earlier *Violation) bool { return slices.Equal(earlier.doubts, c.doubts) })) {
		p.violated[u] = append(p.violated[u], c)
	}
	return c
}
