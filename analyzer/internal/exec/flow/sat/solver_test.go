package sat_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow/sat"
)

const variables = 10

// complete decides the variables in order, until some number of them have a value.
func complete(s *sat.Solver, first sat.Literal, count int) {
	for i := 0; i < count && !s.Refuted; i++ {
		if l := first.Plus(i); !s.Fails(l) && !s.Decide(l) {
			i = -1
		}
	}
}

func satisfies(clauses [][]sat.Literal, holds func(sat.Literal) bool) bool {
	return !slices.ContainsFunc(clauses, func(c []sat.Literal) bool { return !slices.ContainsFunc(c, holds) })
}

// Clauses come while decisions stand, as they do in a proof.
func TestAgreesWithTryingEveryAssignment(t *testing.T) {
	var s sat.Solver
	refuted := 0
	const formulas = 3000
	for seed := range uint64(formulas) {
		r := rand.New(rand.NewPCG(seed, 0))
		s.Reset()
		first := s.NewVariables(variables)
		clauses := make([][]sat.Literal, 20+r.IntN(30))
		for i := range clauses {
			for range 2 + r.IntN(3) {
				clauses[i] = append(clauses[i], first+sat.Literal(r.IntN(2*variables)))
			}
			s.Add(clauses[i]...)
			complete(&s, first, r.IntN(variables))
		}
		complete(&s, first, variables)
		if !s.Refuted {
			if !satisfies(clauses, s.Holds) {
				t.Fatalf("seed %d: the assignment breaks a clause", seed)
			}
			continue
		}
		refuted++
		for bits := range 1 << variables {
			if satisfies(clauses, func(l sat.Literal) bool { return bits>>((l-first)/2)&1 == int(l&1) }) {
				t.Fatalf("seed %d: refuted, though %b satisfies it", seed, bits)
			}
		}
	}
	if refuted < formulas/10 || refuted > formulas*9/10 {
		t.Errorf("%d of %d formulas are refuted, so one outcome is hardly tested", refuted, formulas)
	}
}
