package flow

import "slices"

// A proof goes by examples. It takes a path that nothing covers yet, and asks the claim why it holds
// there. The answer is a set of paths on which that same reason holds. It ends when the claim fails on
// an example, or the sets cover every possible path. So a false claim costs little more than one
// path, and a true one only the reasons that it needs.
//
// Every exported function that returns Paths returns a set with the example in it, or else NoPaths.
type proof struct {
	formulas
	search
	// number counts the proofs.
	number int32
	// deadline is the count of steps at which the proof gives up, or 0 outside one.
	deadline int
	// firstHere is the number of the first proof in a row that was made after this point's last narrowing, with these arms fixed.
	firstHere int32
	at        *Point
	forcing   uint64
	// example counts the paths that have been tried.
	example int32
	// picked are the joins that the example has decided, and conflicts those to which it leaves no arm.
	picked, conflicts []*Join
	// known remembers the answers about values, which share most of their parts.
	known map[question]Paths
	witness
	// spoiled says that the last proof ran out of steps, so that some of those mean nothing.
	spoiled bool
}

type question struct {
	*Value
	asks fact
}

type fact uint8

const (
	isFalse fact = iota
	isTrue
	isConstant
)

// Effort is what a proof is worth.
type Effort struct {
	// Steps are not charged to the program.
	Steps int
	// Hasty lets the claim fail on a path that tests of other values may rule out. To make sure is
	// costly, and needless where a failure accuses nobody.
	Hasty bool
}

// Always reports whether a claim holds on every path that leads here and takes the arms that are fixed. A proof that
// runs out of steps fails, and sets exhausted. Unless it is nil, failed is called while the example is a path on which the claim fails.
func (s *State) Always(effort Effort, claim func() Paths, failed func()) (holds, exhausted bool) {
	p, start, steps := &s.proof, s.Steps, effort.Steps
	s.beginProof()
	p.deadline = start + steps
	holds = s.cover(claim, effort.Hasty)
	if exhausted = s.Exhausted(); !holds && !exhausted && failed != nil {
		p.deadline += steps
		failed()
	}
	s.ProofSteps += s.Steps - start
	p.spoiled = s.Exhausted()
	p.deadline, s.Steps = 0, start
	return holds && !exhausted, exhausted
}

// maxStaleNodes is how many more nodes the earlier proofs' reasons may have than the masks that they share.
const maxStaleNodes = 5000

// beginProof keeps what the last proof has found out, as far as the same paths lead here.
func (s *State) beginProof() {
	p := &s.proof
	p.number, p.avoided, p.searched, p.solver.Steps = p.number+1, p.avoided[:0], cleared(p.searched), 0
	if s.At != nil && p.at != nil && p.at.narrowing == s.At.narrowing && p.forcing == s.forcing && len(p.nodes) < 2*len(p.exclusions)+maxStaleNodes {
		p.solver.Forget()
	} else {
		p.firstHere, p.at, p.forcing, p.exclusions = p.number, nil, s.forcing, emptied(p.exclusions)
		p.reset()
		p.solver.Reset()
	}
	if p.at == nil || p.at != s.At || p.spoiled {
		p.at, p.known = s.At, emptied(p.known)
	}
}

// cover collects reasons until they hold on every possible path, or the claim fails on one.
func (s *State) cover(claim func() Paths, hasty bool) bool {
	for p, kept := &s.proof, false; s.spend() && s.findExample(); {
		s.newExample()
		reason := claim()
		known := reason == NoPaths && s.Witness() >= 0
		if reason == NoPaths && !known {
			reason = Some(s.postponed, s.contradicts)
		}
		fails := reason == NoPaths && len(p.conflicts) == 0 && (hasty || known || s.isPossible())
		if fails && (known || !hasty) {
			s.keepWitness(!known)
		}
		if len(p.conflicts) == 0 && (fails || !kept) {
			s.keepExample()
			kept = true
		}
		switch {
		case fails || reason == AllPaths:
			return !fails
		case reason != NoPaths:
			s.avoid(reason)
		default:
			s.avoidConflicts()
		}
	}
	return true
}

// spend counts one step of the current proof, and reports whether it may go on.
func (s *State) spend() bool {
	// The solver looks at several clauses in the time of one step.
	const clausesPerStep = 8
	solver := &s.proof.solver
	s.Steps, solver.Steps = s.Steps+1+solver.Steps/clausesPerStep, solver.Steps%clausesPerStep
	return !s.Exhausted()
}

// Exhausted reports whether the current proof has run out of steps. Its sets then mean nothing.
func (s *State) Exhausted() bool { return s.Steps > s.proof.deadline }

// Across returns paths on which the arm that a choice takes passes the test, or has no value.
func (s *State) Across(choice *Value, test func(*Value) Paths) Paths {
	if taken := choice.Args[s.exampleArm(choice.Join)]; taken != nil && test(taken) == NoPaths {
		return NoPaths
	}
	return s.across(choice, test)
}

func (s *State) across(choice *Value, test func(*Value) Paths) Paths {
	return s.byArm(choice.Join, func(arm int) Paths {
		if choice.Args[arm] == nil {
			return AllPaths
		}
		return test(choice.Args[arm])
	})
}

// Where returns the paths on which a value passes a test, which is given no choices.
func (s *State) Where(v *Value, test func(*Value) Paths) Paths {
	if v.Kind != Choice {
		return test(v)
	}
	done := map[*Value]Paths{}
	var visit func(*Value) Paths
	visit = func(v *Value) Paths {
		paths, ok := done[v]
		if !ok && v.Kind == Choice {
			paths = s.Across(v, visit)
		} else if !ok {
			paths = test(v)
		}
		done[v] = paths
		return paths
	}
	return visit(v)
}

// Is returns the paths on which a value is certainly true, or certainly false.
// Most answers go into a reason that fails for another part, so the set is worked out only if the search meets it.
func (s *State) Is(v *Value, holds bool) Paths {
	depends := false
	switch {
	case !s.isOnExample(v, holds, &depends):
		return NoPaths
	case !depends:
		return AllPaths
	}
	return s.proof.add(node{decisive: AllPaths, unasked: question{v, factOf(holds)}, example: s.proof.example, fits: true})
}

// isOnExample is Is for the example alone. It sets depends if it has met a choice.
func (s *State) isOnExample(v *Value, holds bool, depends *bool) bool {
	for ; v != nil; s.Steps++ {
		switch {
		case v.NonZero || v.Kind == ZeroKind:
			return v.NonZero == holds
		case v.Kind == Not:
			v, holds = v.Args[0], !holds
		case v.Kind == Length:
			v = v.Args[1]
		case v.isTested() && s.isOnExample(s.content(&v.slots.known, s.At), holds, depends):
			return true
		case v.Kind != Choice:
			return false
		default:
			v, *depends = v.Args[s.exampleArm(v.Join)], true
		}
	}
	return true
}

func factOf(holds bool) fact {
	if holds {
		return isTrue
	}
	return isFalse
}

func (s *State) is(v *Value, holds bool) Paths {
	switch {
	case v.NonZero || v.Kind == ZeroKind:
		return PathsIf(v.NonZero == holds)
	case v.Kind == Not:
		return s.is(v.Args[0], !holds)
	case v.Kind == Length:
		return s.is(v.Args[1], holds)
	}
	paths := NoPaths
	if v.isTested() {
		paths = s.is(s.content(&v.slots.known, s.At), holds)
	}
	if v.Kind != Choice || paths == AllPaths {
		return paths
	}
	return s.Or(paths, s.ask(question{v, factOf(holds)}, func(v *Value) Paths { return s.is(v, holds) }))
}

// IsKnown returns the paths that have found a value, which is no choice, to be zero or another constant.
func (s *State) IsKnown(v *Value) Paths {
	if !v.isTested() {
		return NoPaths
	}
	return s.Fitting(s.showsConstant(s.content(&v.slots.known, s.At)))
}

func (s *State) showsConstant(known *Value) Paths {
	if known.Kind == Choice {
		return s.ask(question{known, isConstant}, s.showsConstant)
	}
	return PathsIf(known.Kind == ZeroKind || known.Kind == Equal)
}

func (s *State) ask(q question, test func(*Value) Paths) Paths {
	paths, ok := s.proof.known[q]
	if !ok {
		paths = s.across(q.Value, test)
		s.proof.known[q] = paths
	}
	return paths
}

// Took returns the paths on which a join takes the arm.
func (s *State) Took(j *Join, arm int) Paths {
	if s.exampleArm(j) != arm {
		return NoPaths
	}
	return s.taking(j, 1<<arm)
}

// Outside returns the paths that differ from the decisions in at least one.
func (s *State) Outside(w Decisions) Paths {
	if s.ExampleTakes(w) {
		return NoPaths
	}
	paths := NoPaths
	for _, d := range w {
		paths = s.Or(paths, s.taking(d.join, ^(1<<d.arm)))
	}
	return paths
}

// ExampleTakes reports whether the example agrees with all the decisions.
func (s *State) ExampleTakes(w Decisions) bool {
	return !slices.ContainsFunc(w, func(d Decision) bool { return s.exampleArm(d.join) != d.arm })
}

// cleared empties a list for reuse. One stale element would keep a whole request alive.
func cleared[T any](list []T) []T {
	clear(list)
	return list[:0]
}

// emptied clears a map, or replaces a large one, whose clearing would slow each later proof.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	if m == nil || len(m) > 256 {
		return map[K]V{}
	}
	clear(m)
	return m
}
