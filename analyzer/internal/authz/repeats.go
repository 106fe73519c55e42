package authz

import (
	"slices"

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
	a, b := argumentsOf(first), argumentsOf(second)
	// A mapper that leaves out a zero key has two forms, and the key decides between them.
	byKey := len(first.Variants) == 2 && len(a.Args) == 1
	if len(first.Variants) > 1 && !byKey || len(first.Gaps) > 0 || first.Connection() != second.Connection() && PerTenant(first.Conn) {
		return false
	}
	return p.try(budget.Lemma, Claim{holds: func() flow.Paths { return p.Or(p.skipped(first), p.identical(a, b)) }}).holds
}

// identical is the claim that two values are made in the same way from the same things.
func (p *Prover) identical(a, b *flow.Value) flow.Paths {
	return p.Where(a, func(a *flow.Value) flow.Paths {
		return p.Where(b, func(b *flow.Value) flow.Paths {
			x, y := statement.ColumnOfValue(a), statement.ColumnOfValue(b)
			switch p.Steps++; {
			case a == b:
				return flow.AllPaths
			case a.Kind != b.Kind || a.Name != b.Name || len(a.Args) != len(b.Args) || p.Exhausted():
				return flow.NoPaths
			case a.IsConstant():
				return flow.PathsIf(a.Int == b.Int)
			case x != nil && y != nil && a.Parent() == nil:
				return flow.PathsIf(x.Outcome == y.Outcome && x.Index == y.Index && x.Name == y.Name)
			case len(a.Args) == 0 || !slices.Contains([]flow.Kind{flow.List, flow.Boxed, flow.Concat, flow.Symbol}, a.Kind):
				return flow.NoPaths
			}
			paths := flow.AllPaths
			for i := range a.Args {
				paths = p.both(paths, func() flow.Paths { return p.identical(a.Args[i], b.Args[i]) })
			}
			return paths
		})
	})
}
