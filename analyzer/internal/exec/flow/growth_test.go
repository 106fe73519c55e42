package flow_test

import (
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

// addConflicts narrows each of some joins in three optional steps, of which no path can take all. No two
// steps clash, so only a proof finds that out. The steps of different joins are interleaved.
func addConflicts(state *flow.State, count int) {
	joins := make([]*flow.Join, count)
	for i := range joins {
		joins[i] = state.Fork(3)
	}
	for _, arms := range []flow.Arms{0b011, 0b110, 0b101} {
		for _, j := range joins {
			state.If(flow.Unknown(),
				func() *flow.Value { return flow.Bool(state.Narrow(j, arms)) },
				func() *flow.Value { return flow.Zero })
		}
	}
}

// TestUnrelatedConflictsAddUp gives a false claim steps in proportion to the conflicts around it. Their
// product is far more.
func TestUnrelatedConflictsAddUp(t *testing.T) {
	for _, count := range []int{10, 100, 1000} {
		state := flow.NewState()
		addConflicts(state, count)
		if holds, exhausted := state.Always(flow.Effort{Steps: 100 * count}, func() flow.Paths { return flow.NoPaths }, nil); holds || exhausted {
			t.Errorf("%d conflicts: holds is %t and exhausted is %t", count, holds, exhausted)
		}
	}
}

// TestReasonsAddUp has a claim that holds for another reason on each of many pairs of arms. The joins of
// a pair lie far apart, so that a decision diagram of the reasons would double with each.
func TestReasonsAddUp(t *testing.T) {
	const pairs = 200
	state := flow.NewState()
	joins := make([]*flow.Join, 2*pairs)
	for i := range joins {
		joins[i] = state.Fork(2)
	}
	holds, exhausted := state.Always(flow.Effort{Steps: 20 * pairs * pairs}, func() flow.Paths {
		reason := flow.NoPaths
		for i := range pairs {
			reason = state.Or(reason, state.And(state.Took(joins[i], 0), state.Took(joins[pairs+i], 0)))
		}
		return reason
	}, nil)
	if holds || exhausted {
		t.Errorf("holds is %t and exhausted is %t", holds, exhausted)
	}
}
