package flow_test

import (
	"math/rand/v2"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
)

const inputs, variables = 4, 3

// step sets a variable to a constant or to another variable, or else branches on an input.
type step struct {
	target, source  int
	constant        bool
	input           int
	then, otherwise []step
}

func randomSteps(r *rand.Rand, depth int) []step {
	steps := make([]step, 1+r.IntN(3))
	for i := range steps {
		steps[i] = step{target: r.IntN(variables), source: r.IntN(2*variables) - variables, constant: r.IntN(2) == 0, input: r.IntN(inputs)}
		if depth > 0 && r.IntN(3) > 0 {
			steps[i].then, steps[i].otherwise = randomSteps(r, depth-1), randomSteps(r, depth-1)
		}
	}
	return steps
}

func execute(steps []step, input uint, values *[variables]bool) {
	for _, s := range steps {
		switch {
		case s.then != nil && input>>s.input&1 == 1:
			execute(s.then, input, values)
		case s.then != nil:
			execute(s.otherwise, input, values)
		case s.source >= 0:
			values[s.target] = values[s.source]
		default:
			values[s.target] = s.constant
		}
	}
}

func interpret(state *flow.State, steps []step, input []*flow.Value, cells *[variables]flow.Cell) *flow.Value {
	for _, s := range steps {
		switch {
		case s.then != nil:
			state.If(input[s.input],
				func() *flow.Value { return interpret(state, s.then, input, cells) },
				func() *flow.Value { return interpret(state, s.otherwise, input, cells) })
		case s.source >= 0:
			state.Store(&cells[s.target], state.Load(&cells[s.source]))
		default:
			state.Store(&cells[s.target], flow.Bool(s.constant))
		}
	}
	return flow.Zero
}

// TestProofsAgreeWithExecution runs random programs on every input. "If the first variable is set, so is
// the second" has the shape of "if the check passed, the row is the caller's": it must never be proved
// where an input breaks it, and should nearly always be proved where none does.
func TestProofsAgreeWithExecution(t *testing.T) {
	var valid, proved int
	for seed := range uint64(3000) {
		steps := randomSteps(rand.New(rand.NewPCG(seed, 0)), 3)
		holds := true
		for input := range uint(1 << inputs) {
			var values [variables]bool
			execute(steps, input, &values)
			holds = holds && (!values[0] || values[1])
		}
		state := flow.NewState()
		var cells [variables]flow.Cell
		for i := range cells {
			state.Store(&cells[i], flow.Bool(false))
		}
		interpret(state, steps, []*flow.Value{flow.Unknown(), flow.Unknown(), flow.Unknown(), flow.Unknown()}, &cells)
		shown := !state.Assume(state.Load(&cells[0]), true)
		if !shown {
			shown, _ = state.Always(100_000, func() flow.Paths { return state.Is(state.Load(&cells[1]), true) })
		}
		if shown && !holds {
			t.Errorf("seed %d: proved a claim that an input breaks", seed)
		}
		if holds {
			if valid++; shown {
				proved++
			}
		}
	}
	if proved*100 < valid*90 {
		t.Errorf("proved only %d of %d true claims", proved, valid)
	}
}
