package flow

import (
	"cmp"
	"sort"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow/sat"
)

// choices is what a proof has decided about a join.
type choices struct {
	// live is valid for the proof of that number, and arm for that example.
	proof, example int32
	live           Arms
	mask           *Value
	arm            int
	// The rest is the search's: a variable for each live arm, what the mask rules out, and when the arm was picked.
	taken    sat.Literal
	ruledOut Paths
	since    sat.Moment
}

// choicesOf returns the arms of a join that the proof tells apart, with the mask that narrows them.
func (s *State) choicesOf(j *Join) *choices {
	c := &j.choices
	if c.proof < s.proof.firstHere {
		s.touch(j)
		*c = choices{live: cmp.Or(s.Live(j), j.forced, j.all), mask: s.content(&j.narrowed, s.At)}
	}
	if c.proof != s.proof.number {
		c.proof, c.arm, c.since = s.proof.number, 0, sat.Moment{}
		if j.possibleIn == s.epoch {
			c.arm = int(j.possibleArm)
		}
	}
	return c
}

// prefer makes the arm one of those given, and keeps the last if it can.
func (c *choices) prefer(arms Arms) {
	if arms&(1<<c.arm) == 0 {
		c.arm = arms.first()
	}
}

// newExample starts a path from the arms that the search has picked. Others are picked as they are asked for.
func (s *State) newExample() {
	p := &s.proof
	p.example, p.picked, p.conflicts = p.example+1, cleared(p.picked), cleared(p.conflicts)
	for _, j := range p.searched {
		if p.solver.Stands(j.choices.since) {
			j.choices.example, p.picked = p.example, append(p.picked, j)
		}
	}
}

// exampleArm returns the arm that the example takes.
func (s *State) exampleArm(j *Join) int {
	c, p := s.choicesOf(j), &s.proof
	if c.example != p.example {
		arms := s.allowed(c)
		if arms == 0 {
			p.conflicts = append(p.conflicts, j)
		}
		c.prefer(cmp.Or(arms, c.live))
		c.example, p.picked = p.example, append(p.picked, j)
	}
	return c.arm
}

// allowed returns the arms of a join that the example's later arms leave.
func (s *State) allowed(c *choices) Arms {
	arms, mask := c.live, c.mask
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

// Fitting returns the set if the example is in it, and otherwise NoPaths.
func (s *State) Fitting(p Paths) Paths {
	if s.fits(p) {
		return p
	}
	return NoPaths
}

func (s *State) fits(set Paths) bool {
	if set <= AllPaths {
		return set == AllPaths
	}
	p := &s.proof
	n := &p.nodes[set]
	if n.example != p.example {
		if s.Steps++; n.unasked.Value != nil {
			n.fits = s.isOnExample(n.unasked.Value, n.unasked.asks == isTrue, new(bool))
		} else if n.join != nil {
			n.fits = s.fits(p.child(set, s.exampleArm(n.join)))
		} else if n.fits = s.fits(p.childrenOf(set)[0]); PathsIf(n.fits) != n.decisive {
			n.fits = s.fits(p.childrenOf(set)[1])
		}
		n.example = p.example
	}
	return n.fits
}

// retest is a join that was narrowed again, and the time of that.
type retest struct {
	*Join
	clock int64
}

// isPossible reports whether the example leaves an arm to each join that could be left with none. A
// claim has only failed on a real path.
func (s *State) isPossible() bool {
	for _, j := range s.forced {
		s.exampleArm(j)
	}
	// The server has started, so its own tests leave some path. They count only if the claim asks about them.
	first := sort.Search(len(s.retested), func(i int) bool { return s.Started == nil || s.retested[i].clock >= s.Started.id })
	for _, r := range s.retested[first:] {
		s.exampleArm(r.Join)
	}
	return len(s.proof.conflicts) == 0
}

// keepExample has later proofs start from this one. They would meet the same conflicts on the way to it.
func (s *State) keepExample() {
	for _, j := range s.proof.picked {
		j.possibleArm, j.possibleIn = uint8(j.choices.arm), s.epoch
	}
}
