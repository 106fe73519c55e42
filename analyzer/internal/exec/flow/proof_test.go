package flow_test

import (
	"math/rand/v2"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

const inputs, variables = 4, 4

// operand is an input, a variable, or one of the two constants, in that order.
type operand int

const operands = inputs + variables + 2

// step copies its operand to a variable, branches on it, or stops the program unless it is as wanted.
type step struct {
	operand
	target          int
	stops, wanted   bool
	then, otherwise []step
}

func randomSteps(r *rand.Rand, depth int) []step {
	steps := make([]step, 1+r.IntN(2+depth))
	for i := range steps {
		steps[i] = step{operand: operand(r.IntN(operands)), target: r.IntN(variables), stops: r.IntN(8) == 0, wanted: r.IntN(2) == 0}
		if depth > 0 && r.IntN(3) > 0 {
			steps[i].then, steps[i].otherwise = randomSteps(r, depth-1), randomSteps(r, depth-1)
		}
	}
	return steps
}

// execute reports whether the program comes to its end.
func execute(steps []step, values *[operands]bool) bool {
	for _, s := range steps {
		switch v := values[s.operand]; {
		case s.then != nil:
			if !execute(map[bool][]step{true: s.then, false: s.otherwise}[v], values) {
				return false
			}
		case !s.stops:
			values[inputs+s.target] = v
		case v != s.wanted:
			return false
		}
	}
	return true
}

func interpret(state *flow.State, steps []step, cells *[operands]flow.Cell) *flow.Value {
	for i := 0; i < len(steps) && state.At != nil; i++ {
		switch s, v := steps[i], state.Load(&cells[steps[i].operand]); {
		case s.then != nil:
			state.If(v,
				func() *flow.Value { return interpret(state, s.then, cells) },
				func() *flow.Value { return interpret(state, s.otherwise, cells) })
		case !s.stops:
			state.Store(&cells[inputs+s.target], v)
		case !state.Assume(v, s.wanted):
			state.At = nil
		}
	}
	return flow.Zero
}

// breaks reports whether some input leaves the first variable set and another not.
func breaks(steps []step, other int) bool {
	for input := range 1 << inputs {
		values := [operands]bool{operands - 1: true}
		for i := range inputs {
			values[i] = input>>i&1 == 1
		}
		if execute(steps, &values) && values[inputs] && !values[other] {
			return true
		}
	}
	return false
}

// TestProofsAgreeWithExecution runs random programs on every input. "If the first variable is set, so is
// another" has the shape of "if the check passed, the row is the caller's": it must never be proved
// where an input breaks it, and should nearly always be proved where none does. The proofs at one point share what they learn.
func TestProofsAgreeWithExecution(t *testing.T) {
	var valid, proved int
	for seed := range uint64(5000) {
		steps := randomSteps(rand.New(rand.NewPCG(seed, 0)), 3)
		state := flow.NewState()
		var cells [operands]flow.Cell
		for i := range inputs {
			state.Store(&cells[i], flow.Unknown())
		}
		state.Store(&cells[operands-1], flow.True)
		interpret(state, steps, &cells)
		impossible := state.At == nil || !state.Assume(state.Load(&cells[inputs]), true)
		for other := range inputs + variables {
			shown := impossible
			if !shown {
				shown, _ = state.Always(flow.Effort{Steps: 10_000}, func() flow.Paths { return state.Is(state.Load(&cells[other]), true) }, nil)
			}
			if !breaks(steps, other) {
				if valid++; shown {
					proved++
				}
			} else if shown {
				t.Errorf("seed %d: proved a claim that an input breaks", seed)
			}
		}
	}
	if t.Logf("proved %d of %d true claims", proved, valid); proved*100 < valid*95 {
		t.Error("that is too few")
	}
}
