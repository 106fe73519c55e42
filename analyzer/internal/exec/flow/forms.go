package flow

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
)

// Decision fixes a join to one arm.
type Decision struct {
	join *Join
	arm  int
}

// Decisions is a set of decisions, under which some values have no choices left.
type Decisions []Decision

// On returns the decision that the join takes one arm.
func (j *Join) On(arm int) Decisions { return Decisions{{j, arm}} }

// Leaves returns the values that v can be on the paths where the condition can hold, and whether
// there were few enough to list.
func (s *State) Leaves(v, condition *Value) (leaves []*Value, complete bool) {
	fuel := 4 * s.Budget.Of(budget.Query)
	var visit func(int, *Value) bool
	visit = func(_ int, v *Value) bool {
		if fuel--; !s.consistent() || s.Truth(condition) == No {
			return fuel > 0
		}
		if v.Kind == Choice {
			return fuel > 0 && s.Arms(v, visit)
		}
		if !slices.ContainsFunc(leaves, func(leaf *Value) bool { return same(leaf, v) }) {
			leaves = append(leaves, v)
		}
		return true
	}
	complete = visit(0, v)
	return leaves, complete
}

// SameValues reports whether two lists of distinct values have the same members.
func SameValues(a, b []*Value) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(x *Value) bool {
		return !slices.ContainsFunc(b, func(y *Value) bool { return same(x, y) })
	})
}

type enumeration struct {
	taken Decisions
	// longest says to prefer the arm with the most text, and not the least.
	longest bool
	others  []Decisions
	tried   map[Decision]bool
}

// EachForm calls visit several times, and within each call Decide fixes the choices that it meets
// in another way: first for the shortest text, then taking each other arm alone, and last for the
// longest text. That grows with the number of choices, and not with their combinations.
func (s *State) EachForm(visit func() (keep func(Decisions))) {
	outer := s.enumeration
	defer func() { s.enumeration = outer }()
	tried := map[Decision]bool{}
	run := func(start Decisions, longest bool) []Decisions {
		s.enumeration = &enumeration{longest: longest, tried: tried}
		s.Within(start, func() bool {
			keep := visit()
			keep(slices.Concat(start, s.enumeration.taken))
			for _, d := range slices.Backward(s.enumeration.taken) {
				s.release(d.join, 0)
			}
			return true
		})
		return s.enumeration.others
	}
	queue := run(nil, false)
	several := len(queue) > 1
	for count := 1; len(queue) > 0 && count < s.Budget.Of(budget.Forms); count++ {
		queue = append(queue[1:], run(queue[0], false)...)
	}
	if len(queue) > 0 {
		s.Budget.Reach(budget.Forms)
	}
	if several {
		run(nil, true)
	}
}

// Within runs a test with the decisions in force. It holds if no path takes them all.
func (s *State) Within(w Decisions, test func() bool) bool {
	if len(w) == 0 {
		return test() || !s.consistent()
	}
	d := w[0]
	if s.Live(d.join)&(1<<d.arm) == 0 {
		return true
	}
	before := s.force(d.join, d.arm)
	defer s.release(d.join, before)
	return s.Within(w[1:], test)
}

// Decide fixes the choices at the top of a value. Within EachForm the decision stands for the rest
// of the visit. Elsewhere it takes the shortest arm and records nothing. It returns nil if the value
// does not exist under the present decisions.
func (s *State) Decide(v *Value) *Value {
	for v != nil {
		if v = s.Resolve(v); v.Kind != Choice {
			return v
		}
		if v.Join.forced != 0 {
			return nil
		}
		arms := s.possible(v)
		if arms == 0 {
			return nil
		}
		best := s.preferred(v, arms)
		if s.enumeration != nil {
			s.decide(v.Join, best, arms)
		}
		v = v.Args[best]
	}
	return nil
}

// possible returns the arms of a choice that agree with the decisions made so far.
func (s *State) possible(choice *Value) Arms {
	var arms Arms
	for arm := range s.Live(choice.Join).All {
		before := s.force(choice.Join, arm)
		if s.consistent() {
			arms |= 1 << arm
		}
		s.release(choice.Join, before)
	}
	return arms
}

func (s *State) preferred(choice *Value, arms Arms) int {
	size := func(arm int) int32 {
		switch v := choice.Args[arm]; {
		case v == nil && s.enumeration == nil:
			return 1 << 30
		case v == nil:
			return -1
		default:
			return v.size
		}
	}
	best := arms.first()
	for arm := range arms.All {
		if longest := s.enumeration != nil && s.enumeration.longest; longest && size(arm) > size(best) || !longest && size(arm) < size(best) {
			best = arm
		}
	}
	return best
}

func (s *State) decide(j *Join, arm int, arms Arms) {
	w := s.enumeration
	w.tried[Decision{j, arm}] = true
	for other := range arms.All {
		if d := (Decision{j, other}); !w.tried[d] {
			w.tried[d] = true
			var start Decisions
			for _, forced := range s.forced {
				start = append(start, Decision{forced, forced.forced.first()})
			}
			w.others = append(w.others, append(start, d))
		}
	}
	s.force(j, arm)
	w.taken = append(w.taken, Decision{j, arm})
}

// Spread returns the elements of a list with its choices decided, and whether that is all of them.
func (s *State) Spread(list *Value) (elements []*Value, exact bool) {
	if list = s.Decide(list); list == nil {
		return nil, true
	}
	if current := s.Read(list); current != list {
		if list = s.Decide(current); list == nil {
			return nil, true
		}
	}
	if list.Kind != Append {
		return s.Elements(list)
	}
	first, firstExact := s.Spread(list.Args[0])
	last, lastExact := s.Spread(list.Args[1])
	return slices.Concat(first, last), firstExact && lastExact
}

// DecidedEntries returns the entries of a map with its choices decided, oldest first, and whether
// that is all of them.
func (s *State) DecidedEntries(m *Value) (entries []Entry, exact bool) {
	if m = s.Decide(m); m == nil {
		return nil, true
	}
	named := map[string]bool{}
	v := s.Decide(s.Read(m))
	for ; v != nil && v.Kind == Record; v = s.Decide(v.Args[0]) {
		if len(v.Args) == 3 && (!named[v.Name] || v.Name == AnyElement) {
			named[v.Name] = true
			entries = append(entries, Entry{v.Args[2], v.Args[1]})
		}
	}
	slices.Reverse(entries)
	return entries, v == nil || v.IsConstant()
}
