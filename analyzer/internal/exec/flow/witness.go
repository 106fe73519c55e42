package flow

import "slices"

// witness is the last example that was shown to be possible. Many claims fail on one path, and to show that it is
// one costs as much as a claim does.
type witness struct {
	// witnesses counts them, and so is the number of the last.
	witnesses int32
	shownAt   *Point
	shownIn   int32
}

// Witness returns the number of the witness, if the example so far is a part of the same path. Otherwise it returns -1.
func (s *State) Witness() int32 {
	p := &s.proof
	if p.shownAt != s.At || p.shownIn != s.epoch {
		return -1
	}
	for _, j := range s.forced {
		s.exampleArm(j)
	}
	if len(p.conflicts) > 0 || slices.ContainsFunc(p.picked, func(j *Join) bool { return j.witness == p.witnesses && int(j.witnessArm) != j.choices.arm }) {
		return -1
	}
	return p.witnesses
}

// keepWitness adds the example's arms to the witness, or to a new one.
func (s *State) keepWitness(isNew bool) {
	p := &s.proof
	if isNew {
		p.witness = witness{p.witnesses + 1, s.At, s.epoch}
	}
	for _, j := range p.picked {
		j.witnessArm, j.witness = uint8(j.choices.arm), p.witnesses
	}
}
