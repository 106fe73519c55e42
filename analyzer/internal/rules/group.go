package rules

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/trace"
)

// minGroup is how many errors one function must explain before it is offered as a guard.
const minGroup = 3

// unrecognisedChecks returns a guard directive for each function that looks like a check, was given
// the value at fault and has succeeded, though nothing in it was seen to tie that value.
func (p *pass) unrecognisedChecks(c *crossing) []string {
	var guards []string
	atFault := func(v *flow.Value) bool {
		column := statement.ColumnOfValue(v)
		return v == c.cause.Chosen || column != nil && column.Execution == c.cause.Execution
	}
	for test := range trace.Each[*trace.Test](p.Events) {
		if p.at(test); !p.Ledger.Holds(flow.NewList(test.Args...), atFault) {
			continue
		}
		p.Ledger.At = c.use.At
		at := test.Func.Place(test.Func.Pos)
		guard := fmt.Sprintf("//tenantvet:guard above %s (%s:%d)", at.Function, at.File, at.Line)
		if p.Ledger.Truth(test.Success) == flow.Yes && !slices.Contains(guards, guard) {
			guards = append(guards, guard)
		}
	}
	return guards
}

// group marks the errors that one guard would clear together.
func group(reports []*report) {
	counts := map[string]int{}
	for _, r := range reports {
		for _, guard := range r.suspects {
			counts[guard]++
		}
	}
	for _, r := range reports {
		for _, guard := range r.suspects {
			// Of two that explain as many, the outer one comes later, and is the one that users know.
			if counts[guard] >= max(minGroup, counts[r.Group]) {
				r.Group = guard
			}
		}
	}
}
