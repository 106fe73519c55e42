package flow

import (
	"math/bits"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
)

// maxArms is the width of an Arms mask. Wider joins are nested.
const maxArms = 62

// Arms is a set of the arms of a join.
type Arms uint64

// All iterates over the arms.
func (a Arms) All(yield func(int) bool) {
	for ; a != 0; a &= a - 1 {
		if !yield(bits.TrailingZeros64(uint64(a))) {
			return
		}
	}
}

func (a Arms) single() bool { return a != 0 && a&(a-1) == 0 }

func (a Arms) first() int { return bits.TrailingZeros64(uint64(a)) }

// Join is a place where one of several things has happened.
type Join struct {
	id  int64
	all Arms
	// forced is the arm that a query has fixed, as a mask, or 0.
	forced Arms
	// selector is the condition that picks the arm, if Select made the join.
	selector *Value
	// tails are the last points of the paths that met. A Fork has none.
	tails []*Point
	// groups are the inner joins of one that is wider than maxArms.
	groups []*Join
	// narrowed holds the arms that a path has not ruled out.
	narrowed Cell
	phis     map[*Cell]*Value
	memo     liveMemo
	// lastUnion is about a choice of this join in the mask of an earlier one.
	lastUnion unionMemo
	choices   choices
	// possibleArm is the arm of the last example that was found possible, in the epoch possibleIn.
	possibleArm uint8
	possibleIn  int32
	// witnessArm is the arm that the witness of that number takes.
	witnessArm uint8
	// listed says that the join is among the state's outliving ones.
	listed  bool
	witness int32
}

// Predates reports whether the join was made before the point.
func (j *Join) Predates(p *Point) bool { return j.id < p.id }

// Fork returns a join for an outcome that the program does not decide, such as a query's.
func (s *State) Fork(arms int) *Join {
	s.clock++
	return &Join{id: s.clock, all: 1<<arms - 1}
}

// Merge makes the paths that end at the points into the current one. With one point, it returns nil.
func (s *State) Merge(tails []*Point) *Join {
	switch {
	case len(tails) == 0:
		s.At = nil
		return nil
	case len(tails) == 1:
		s.At = tails[0]
		return nil
	case len(tails) > maxArms:
		var groups []*Join
		var ends []*Point
		for group := range slices.Chunk(tails, maxArms) {
			groups = append(groups, s.Merge(group))
			ends = append(ends, s.At)
		}
		return &Join{groups: append(groups, s.Merge(ends))}
	}
	base := tails[0]
	for _, tail := range tails[1:] {
		base = commonAncestor(base, tail)
	}
	j := s.Fork(len(tails))
	j.tails = tails
	s.At = s.extend(base)
	s.At.join = j
	var narrowed int64
	for _, tail := range tails {
		narrowed = max(narrowed, tail.narrowedSince(base))
	}
	if narrowed != 0 {
		s.At.decide(narrowed)
	}
	return j
}

// Choose returns the value that is values[i] on arm i. It keeps the slice.
func (j *Join) Choose(values ...*Value) *Value {
	if j == nil {
		return values[0]
	}
	if j.groups != nil {
		var chosen []*Value
		for group := range slices.Chunk(values, maxArms) {
			chosen = append(chosen, j.groups[len(chosen)].Choose(group...))
		}
		return j.groups[len(chosen)].Choose(chosen...)
	}
	var only *Value
	for _, v := range values {
		if only == nil {
			only = v
		} else if v != nil && !same(v, only) {
			return j.choice(values)
		}
	}
	return only
}

func (j *Join) choice(values []*Value) *Value {
	c := &Value{Kind: Choice, Join: j, Args: values, NonZero: true, size: 1 << 20, Has: FromUnknown, Int: 1}
	for _, v := range values {
		if v != nil {
			c.Has |= v.Has
			c.NonZero = c.NonZero && v.NonZero
			c.size = min(c.size, v.size)
			if v.Kind == Choice {
				c.Int = min(c.Int+v.Int, 1<<20)
			}
		}
	}
	return c
}

// merged returns the content of a cell where the arms meet. It is worked out only when asked for,
// since most cells are never read again.
func (s *State) merged(j *Join, c *Cell) *Value {
	if v, ok := j.phis[c]; ok {
		return v
	}
	values := make([]*Value, len(j.tails))
	for i, tail := range j.tails {
		if values[i] = s.content(c, tail); values[i] != nil && values[i].Kind == Choice {
			// The arm may have decided the choice, which could not be seen from outside it.
			values[i] = s.resolveAt(tail, values[i])
		}
	}
	if j.phis == nil {
		j.phis = map[*Cell]*Value{}
	}
	v := j.Choose(values...)
	j.phis[c] = v
	s.memoised(memo{join: j, cell: c})
	return v
}

// Either returns a value that is any one of the values, of which there is at least one.
func (s *State) Either(values ...*Value) *Value {
	if len(values) > maxArms {
		values = append([]*Value{s.Either(values[maxArms-1:]...)}, values[:maxArms-1]...)
	}
	return s.Fork(len(values)).Choose(values...)
}

// Resolve strips the choices that the current path has decided.
func (s *State) Resolve(v *Value) *Value {
	for v.Kind == Choice {
		live := s.Live(v.Join)
		if live == 0 {
			return v
		}
		only := v.Args[live.first()]
		for arm := range (live & (live - 1)).All {
			if !same(v.Args[arm], only) {
				return v
			}
		}
		if only == nil {
			return v
		}
		v = only
	}
	return v
}

// force fixes a join to one arm until release is called with the result.
func (s *State) force(j *Join, arm int) Arms {
	s.Steps++
	before := j.forced
	j.forced = 1 << arm
	s.forcing += j.weight(j.forced) - j.weight(before)
	s.forced = append(s.forced, j)
	return before
}

func (s *State) release(j *Join, before Arms) {
	s.forcing += j.weight(before) - j.weight(j.forced)
	j.forced = before
	last := len(s.forced) - 1
	s.forced[last], s.forced = nil, s.forced[:last]
}

// weight is what a forced arm adds to the hash of all that are forced.
func (j *Join) weight(arm Arms) uint64 {
	if arm == 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(j.id)<<6|uint64(arm.first()), 0x9e3779b97f4a7c15)
	high, low = bits.Mul64(high^low, 0xd6e8feb86659fd93)
	return high ^ low
}

// resolveAt is Resolve at an earlier point, where no arm is fixed.
func (s *State) resolveAt(p *Point, v *Value) *Value {
	at, forced, forcing := s.At, s.forced, s.forcing
	arms := make([]Arms, len(forced))
	for i, f := range slices.Backward(forced) {
		arms[i], f.forced = f.forced, 0
	}
	s.At, s.forced, s.forcing = p, nil, 0
	v = s.Resolve(v)
	for i, f := range forced {
		f.forced |= arms[i]
	}
	s.At, s.forced, s.forcing = at, forced, forcing
	return v
}

// consistent reports whether some path takes all the forced arms.
func (s *State) consistent() bool {
	for _, j := range s.forced {
		if len(j.narrowed.writes) > 0 && s.Live(j) == 0 {
			return false
		}
	}
	return true
}

// Arms calls visit with each value that a Choice can be, while its join is fixed to that arm. It
// stops when visit returns false, and reports whether it came to the end.
func (s *State) Arms(choice *Value, visit func(arm int, v *Value) bool) bool {
	for arm := range s.Live(choice.Join).All {
		if choice.Args[arm] == nil {
			continue
		}
		before := s.force(choice.Join, arm)
		more := visit(arm, choice.Args[arm])
		s.release(choice.Join, before)
		if !more {
			return false
		}
	}
	return true
}

// Map applies f to each value that v can be. If those are too many, it returns nil. Where f
// returns nil, the result does not exist; if it exists nowhere, Map returns nil too.
func (s *State) Map(v *Value, f func(*Value) *Value) *Value {
	fuel := s.Budget.Of(budget.Query)
	mapped := s.mapLeaves(v, f, &fuel)
	if fuel < 0 {
		return nil
	}
	return mapped
}

func (s *State) mapLeaves(v *Value, f func(*Value) *Value, fuel *int) *Value {
	if v = s.Resolve(v); v.Kind != Choice {
		return f(v)
	}
	values := make([]*Value, len(v.Args))
	s.Arms(v, func(arm int, alt *Value) bool {
		values[arm] = s.mapLeaves(alt, f, fuel)
		*fuel--
		return *fuel >= 0
	})
	return v.Join.Choose(values...)
}

// mapDistinct is Map for a function that minds no path, and so is given each value once.
func (s *State) mapDistinct(v *Value, f func(*Value) *Value) *Value {
	mapped, most := map[*Value]*Value{}, s.Budget.Of(budget.Walk)
	var constants []*Value
	var visit func(v *Value) *Value
	visit = func(v *Value) *Value {
		if v.IsConstant() {
			if i := slices.IndexFunc(constants, func(c *Value) bool { return same(c, v) }); i >= 0 {
				v = constants[i]
			} else {
				constants = append(constants, v)
			}
		}
		result, known := mapped[v]
		if s.Steps++; known || len(mapped) > most {
			return result
		}
		if v.Kind != Choice {
			result = f(v)
		} else {
			values := make([]*Value, len(v.Args))
			for arm := range s.Live(v.Join).All {
				if v.Args[arm] != nil {
					values[arm] = visit(v.Args[arm])
				}
			}
			result = v.Join.Choose(values...)
		}
		mapped[v] = result
		return result
	}
	if result := visit(v); len(mapped) <= most {
		return result
	}
	return nil
}

// Alternatives returns the distinct values that v can be.
func (s *State) Alternatives(v *Value) []*Value {
	if v = s.Resolve(v); v.Kind != Choice {
		return []*Value{v}
	}
	var found []*Value
	seen := map[*Value]bool{}
	var visit func(int, *Value) bool
	visit = func(_ int, v *Value) bool {
		if seen[v] {
			return true
		}
		if seen[v] = true; v.Kind == Choice {
			return s.Arms(v, visit)
		}
		found = append(found, v)
		return true
	}
	visit(0, v)
	return found
}

// NewAlternatives returns the values that v can be and that are not marked as seen, and marks them. It fixes no join,
// so it is cheaper than Alternatives and may return a value that no one path has.
func (s *State) NewAlternatives(v *Value, seen map[*Value]bool) (found []*Value) {
	var visit func(v *Value)
	visit = func(v *Value) {
		if v == nil || seen[v] {
			return
		}
		if seen[v] = true; v.Kind != Choice {
			found = append(found, v)
			return
		}
		s.Steps++
		for arm := range s.Live(v.Join).All {
			visit(v.Args[arm])
		}
	}
	visit(v)
	return found
}

// Restrict narrows the current path to where v is the given one of its Alternatives.
func (s *State) Restrict(v, alternative *Value) bool {
	is := s.Map(v, func(leaf *Value) *Value { return Bool(leaf == alternative) })
	return is == nil || s.Assume(is, true)
}
