package flow

import (
	"cmp"
	"math/bits"
)

// choices is what a proof has decided about a join.
type choices struct {
	// live is valid for the proof of that number, and arm for that example.
	proof, example int32
	live           Arms
	mask           *Value
	arm            int
}

// choicesOf returns the arms of a join that the proof tells apart, with the mask that narrows them.
func (s *State) choicesOf(j *Join) *choices {
	if j.choices.proof != s.proof.number {
		j.choices = choices{proof: s.proof.number, live: cmp.Or(s.Live(j), j.forced, j.all), mask: s.content(&j.narrowed, s.At)}
	}
	return &j.choices
}

// pickOutside starts an example that is not in the set. It reports false if that meets a conflict. The
// arms of other joins are picked as they are asked for.
func (s *State) pickOutside(p Paths) bool {
	s.proof.example, s.proof.conflict = s.proof.example+1, nil
	for p > AllPaths {
		j := s.proof.nodes[p].join
		var open Arms
		for arm := range s.allowed(j).All {
			if s.child(p, arm) != AllPaths {
				open |= 1 << arm
			}
		}
		if s.pick(j, open); open == 0 {
			s.proof.conflict = j
			return false
		}
		p = s.child(p, open.first())
	}
	return true
}

func (s *State) pick(j *Join, arms Arms) {
	c := s.choicesOf(j)
	c.example, c.arm = s.proof.example, cmp.Or(arms, c.live).first()
}

// exampleArm returns the arm that the example takes.
func (s *State) exampleArm(j *Join) int {
	if s.choicesOf(j).example != s.proof.example {
		arms := s.allowed(j)
		if s.pick(j, arms); arms == 0 && s.proof.conflict == nil {
			s.proof.conflict = j
		}
	}
	return j.choices.arm
}

// allowed returns the arms of a join that the example's later arms leave.
func (s *State) allowed(j *Join) Arms {
	arms, mask := s.choicesOf(j).live, j.choices.mask
	for ; mask != nil && mask.Kind > Number; s.Steps++ {
		if mask.Kind == within {
			arms, mask = arms&Arms(mask.Int), mask.Args[0]
		} else {
			mask = mask.Args[s.exampleArm(mask.Join)]
		}
	}
	if mask != nil && mask != Zero {
		arms &= Arms(mask.Int)
	}
	return arms
}

// isPossible reports whether the example leaves an arm to each join that could be left with none. A
// claim has only failed on a real path.
func (s *State) isPossible() bool {
	for _, joins := range [...][]*Join{s.forced, s.retested} {
		for i := 0; i < len(joins) && s.proof.conflict == nil; i++ {
			s.exampleArm(joins[i])
		}
	}
	return s.proof.conflict == nil
}

// child returns what is left of a set once its top join takes the arm.
func (s *State) child(p Paths, arm int) Paths {
	s.Steps++
	before := s.proof.nodes[p].join.choices.live & (1<<arm - 1)
	return s.proof.childrenOf(p)[bits.OnesCount64(uint64(before))]
}

// Fitting returns the set if the example is in it, and otherwise NoPaths.
func (s *State) Fitting(p Paths) Paths {
	rest := p
	for rest > AllPaths {
		rest = s.child(rest, s.exampleArm(s.proof.nodes[rest].join))
	}
	if rest == NoPaths {
		return NoPaths
	}
	return p
}

// ruledOut returns the combinations of arms that the program's tests of a join have made impossible.
func (s *State) ruledOut(j *Join) Paths { return s.excluded(j, s.choicesOf(j).mask) }

func (s *State) excluded(j *Join, mask *Value) Paths {
	switch {
	case mask == nil || mask == Zero:
		return s.taking(j, 0)
	case mask.Kind == Number:
		return s.taking(j, ^Arms(mask.Int))
	}
	paths, ok := s.proof.exclusions[exclusion{j, mask}]
	if ok {
		return paths
	}
	if mask.Kind == within {
		paths = s.Or(s.taking(j, ^Arms(mask.Int)), s.excluded(j, mask.Args[0]))
	} else {
		paths = s.byArm(mask.Join, func(arm int) Paths { return s.excluded(j, mask.Args[arm]) })
	}
	s.proof.exclusions[exclusion{j, mask}] = paths
	return paths
}
