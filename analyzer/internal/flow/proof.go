package flow

import (
	"cmp"
	"slices"
)

// proof is the state of a search for a path on which a claim fails.
type proof struct {
	// blocker is the first join whose arms gave different answers.
	blocker *Join
	// deadline is the count of steps at which the proof gives up.
	deadline int
}

// Always reports whether a claim holds on every path that leads here. The claim may hold for a
// different reason on each: where Every meets arms that disagree, the claim is tried on each arm
// by itself. A proof that takes more than the steps counts as holding, and sets exhausted.
func (s *State) Always(steps int, claim func() bool) (holds, exhausted bool) {
	outer := s.proof
	s.proof = proof{deadline: s.Steps + steps}
	holds = s.split(claim)
	exhausted = s.Steps > s.proof.deadline
	s.proof = outer
	return holds || exhausted, exhausted
}

func (s *State) split(claim func() bool) bool {
	s.proof.blocker = nil
	if claim() || !s.Spend() {
		return true
	}
	j := s.proof.blocker
	if j == nil {
		j = s.undecided()
	}
	if j == nil {
		return false
	}
	for arm := range s.Live(j).All {
		before := s.force(j, arm)
		holds := !s.consistent() || s.split(claim)
		s.release(j, before)
		if !holds {
			return false
		}
	}
	return true
}

// undecided returns a join that decides whether one of the forced arms was taken, or nil. Forced arms
// that are each possible may be impossible together, and a claim has only failed on a real path.
func (s *State) undecided() *Join {
	for _, j := range s.forced {
		if len(s.forced) < 2 || !j.Tested() {
			continue
		}
		fuel := proofLiveFuel
		if found := s.excluding(s.content(&j.narrowed, s.At), j.forced, &fuel); found != nil {
			return found
		}
	}
	return nil
}

// excluding returns the outermost open join in a mask under which some path lacks the arm.
func (s *State) excluding(mask *Value, arm Arms, fuel *int) *Join {
	for mask.Kind == within {
		mask = mask.Args[0]
	}
	if *fuel--; mask.Kind != Choice || *fuel < 0 {
		return nil
	}
	live := s.Live(mask.Join)
	for i := range live.All {
		inner := s.excluding(mask.Args[i], arm, fuel)
		if inner == nil && s.union(mask.Args[i], arm, fuel)&arm != 0 {
			continue
		}
		if live.single() {
			return inner
		}
		return mask.Join
	}
	return nil
}

// Spend counts one step of the current proof, and reports whether it may go on.
func (s *State) Spend() bool {
	s.Steps++
	return s.Steps <= s.proof.deadline
}

// Every reports whether each value that v can be satisfies the test. It is for use within Always.
func (s *State) Every(v *Value, test func(*Value) bool) bool {
	if !s.Spend() {
		return true
	}
	if v = s.Resolve(v); v.Kind != Choice {
		return test(v)
	}
	outer := s.proof.blocker
	s.proof.blocker = nil
	all, some := true, false
	s.Arms(v, func(_ int, alt *Value) bool {
		if s.Every(alt, test) {
			some = true
		} else if s.consistent() {
			all = false
		}
		return all || !some
	})
	inner := s.proof.blocker
	s.proof.blocker = outer
	if !all && (some || inner != nil) {
		if v.Join.forced == 0 {
			inner = v.Join
			// A later test of a stored result has ruled out different arms on each of its own.
			if mask := s.Resolve(s.content(&v.Join.narrowed, s.At)); mask.Kind == Choice && mask.Join.forced == 0 {
				inner = mask.Join
			}
		}
		s.proof.blocker = cmp.Or(outer, inner)
	}
	return all
}

// Is reports whether a value is certainly true, or certainly false. It is for use within Always.
func (s *State) Is(v *Value, holds bool) bool {
	// Most questions have one answer on all arms, and Truth finds that faster.
	if t := s.Truth(v); t != Maybe {
		return t != truthOf(!holds)
	}
	return s.Every(v, func(v *Value) bool {
		switch {
		case v.NonZero || v.Kind == ZeroKind:
			return v.NonZero == holds
		case v.Kind == Not:
			return s.Is(v.Args[0], !holds)
		case v.Kind == Length:
			return s.Is(v.Args[1], holds)
		case v.slots == nil || len(v.slots.known.writes) == 0:
			return false
		}
		return s.Is(s.content(&v.slots.known, s.At), holds)
	})
}

// Took reports whether a join has certainly taken the arm. It is for use within Always. Unlike Is, it
// splits the proof by the tests that the program made, and not by outcomes that it never looked at.
func (s *State) Took(j *Join, arm int) bool {
	if live := s.Live(j); live&^(1<<arm) == 0 || live&(1<<arm) == 0 || !j.Tested() {
		return live&^(1<<arm) == 0
	}
	return s.Every(s.content(&j.narrowed, s.At), func(mask *Value) bool { return mask != Zero && Arms(mask.Int)&j.all&^(1<<arm) == 0 })
}

// Walk calls visit with v and each value inside it, through memory, and looks inside a value only
// if visit returns true. While it is inside an arm of a choice, the join is fixed to that arm.
// Values that have none of the origins are passed over.
func (s *State) Walk(v *Value, origins Origin, visit func(*Value) bool) {
	w := walker{State: s, origins: origins | FromHeap, visit: visit, fuel: walkFuel}
	w.walk(0, v)
}

// WalkPaths is Walk, except that it visits a value again for each way that leads to it.
func (s *State) WalkPaths(v *Value, origins Origin, visit func(*Value) bool) {
	w := walker{State: s, origins: origins | FromHeap, visit: visit, fuel: walkFuel, again: true}
	w.walk(0, v)
}

// walkFuel bounds the values that one Walk visits, since a pointer can lead to the whole server.
const walkFuel = 4000

type walker struct {
	*State
	origins Origin
	visit   func(*Value) bool
	seen    map[*Value]bool
	again   bool
	fuel    int
}

func (w *walker) walk(_ int, v *Value) bool {
	changed := v.slots != nil && len(v.slots.content.writes) > 0
	if v.Has&w.origins == 0 && !changed || w.seen[v] {
		return true
	}
	if w.fuel--; w.fuel < 0 {
		return false
	}
	if w.seen == nil {
		w.seen = map[*Value]bool{}
	}
	w.seen[v] = !w.again || changed
	w.Steps++
	if v.Kind == Choice {
		return w.Arms(v, w.walk)
	}
	if !w.visit(v) {
		return true
	}
	if v.Kind == Object || v.Kind == Pointer || changed {
		// A hash that has been written to still holds its key.
		if content := w.Read(v); content != v && (!w.walk(0, content) || v.Kind != Derived) {
			return w.fuel >= 0
		}
	}
	for _, arg := range Inside(v) {
		if !w.walk(0, arg) {
			return false
		}
	}
	return true
}

// Inside returns the values that v is made of. A record's overwritten fields are not among them.
func Inside(v *Value) []*Value {
	if v.Kind != Record {
		return v.Args
	}
	var values []*Value
	seen := map[string]bool{}
	for ; v.Kind == Record; v = v.Args[0] {
		if !seen[v.Name] || v.Name == AnyElement {
			seen[v.Name] = true
			values = append(values, v.Args[1:]...)
		}
	}
	return append(values, v)
}

// earlier runs a proof in the state that an arm of a join ended in. What held there still holds on
// every path that took the arm.
func (s *State) earlier(j *Join, arm int, prove func() bool) bool {
	return j.tails != nil && s.unfixedAt(j.tails[arm], prove)
}

// Unfixed runs a proof as if no arm were fixed.
func (s *State) Unfixed(prove func() bool) bool { return s.unfixedAt(s.At, prove) }

func (s *State) unfixedAt(p *Point, prove func() bool) bool {
	at, forced, forcing := s.At, s.forced, s.forcing
	arms := make([]Arms, len(forced))
	for i, f := range slices.Backward(forced) {
		arms[i], f.forced = f.forced, 0
	}
	s.At, s.forced, s.forcing = p, nil, 0
	holds := prove()
	for i, f := range forced {
		f.forced |= arms[i]
	}
	s.At, s.forced, s.forcing = at, forced, forcing
	return holds
}

// OnTheWay reports whether a proof succeeds at the end of some arm that is fixed at the moment.
func (s *State) OnTheWay(prove func() bool) bool {
	return slices.ContainsFunc(s.forced, func(j *Join) bool { return s.earlier(j, j.forced.first(), prove) })
}

// EachArm reports whether every live arm of a choice had its value proved by the time it ended. The
// answers never change, so they are remembered under the name.
func (s *State) EachArm(choice *Value, name string, prove func(*Value) bool) bool {
	memo := choice.Recall(name, nil)
	if memo == nil {
		memo = choice.Remember(name, nil, &Value{Args: make([]*Value, len(choice.Args))})
	}
	for arm := range s.Live(choice.Join).All {
		if v := choice.Args[arm]; v != nil && memo.Args[arm] == nil {
			memo.Args[arm] = Zero
			memo.Args[arm] = Bool(s.earlier(choice.Join, arm, func() bool { return prove(v) }))
		}
		if memo.Args[arm] == Zero {
			return false
		}
	}
	return true
}
