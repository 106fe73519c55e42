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

// Clauses and suppositions come while decisions stand, as they do in a proof.
func TestAgreesWithTryingEveryAssignment(t *testing.T) {
	var s sat.Solver
	asked, refuted := 0, 0
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 0))
		s.Reset()
		first := s.NewVariables(variables)
		literal := func() sat.Literal { return first + sat.Literal(r.IntN(2*variables)) }
		var clauses [][]sat.Literal
		for range 4 {
			var suppositions [][]sat.Literal
			for range 5 + r.IntN(10) {
				if r.IntN(5) == 0 {
					suppositions = append(suppositions, []sat.Literal{literal()})
					s.Suppose(suppositions[len(suppositions)-1][0])
				} else {
					clauses = append(clauses, []sat.Literal{literal(), literal(), literal(), literal()}[:2+r.IntN(3)])
					s.Add(clauses[len(clauses)-1]...)
				}
				complete(&s, first, r.IntN(variables))
			}
			complete(&s, first, variables)
			all := slices.Concat(clauses, suppositions)
			if asked++; s.Refuted {
				refuted++
			} else if !satisfies(all, s.Holds) {
				t.Fatalf("seed %d: the assignment breaks a clause", seed)
			}
			for bits := 0; s.Refuted && bits < 1<<variables; bits++ {
				if satisfies(all, func(l sat.Literal) bool { return bits>>((l-first)/2)&1 == int(l&1) }) {
					t.Fatalf("seed %d: refuted, though %b satisfies it", seed, bits)
				}
			}
			s.Forget()
		}
	}
	if refuted < asked/10 || refuted > asked*9/10 {
		t.Errorf("%d of %d are refuted, so one outcome is hardly tested", refuted, asked)
	}
}
