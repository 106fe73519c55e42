package flow

import "github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"

// Truth is the set of answers that the question "is this value other than zero?" can have.
type Truth uint8

// The answers. A value that exists on no path has none.
const (
	No Truth = 1 << iota
	Yes
	Maybe = No | Yes
)

func truthOf(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

// Truth says whether a value is true, or not nil, empty or zero, on the current path.
func (s *State) Truth(v *Value) Truth {
	fuel := s.Budget.Of(budget.Truth)
	return s.truth(v, &fuel)
}

func (s *State) truth(v *Value, fuel *int) Truth {
	if *fuel--; *fuel < 0 {
		return Maybe
	}
	switch {
	case v.NonZero:
		return Yes
	case v.Kind == ZeroKind:
		return No
	case v.Kind == Not:
		t := s.truth(v.Args[0], fuel)
		return t&No<<1 | t&Yes>>1
	case v.Kind == Length:
		return s.truth(v.Args[1], fuel)
	case v.Kind == Choice:
		if v.isTested() {
			if t := s.truth(s.content(&v.slots.known, s.At), fuel); t == Yes || t == No {
				return t
			}
		}
		var t Truth
		s.Arms(v, func(_ int, alt *Value) bool {
			t |= s.truth(alt, fuel)
			return t != Maybe
		})
		return t
	case !v.isTested():
		return Maybe
	}
	return s.truth(s.content(&v.slots.known, s.At), fuel)
}

// Assume takes a value to be true or false from here on, and reports whether it can be.
func (s *State) Assume(v *Value, holds bool) bool {
	fuel := s.Budget.Of(budget.Query)
	possible := s.assume(v, holds, &fuel)
	if possible && fuel < 0 {
		s.postpone(v, holds)
	}
	return possible
}

func (s *State) assume(v *Value, holds bool, fuel *int) bool {
	if *fuel--; v == open || *fuel < 0 {
		return true
	}
	switch {
	case v.NonZero || v.Kind == ZeroKind:
		return v.NonZero == holds
	case v.Kind == Not:
		return s.assume(v.Args[0], !holds, fuel)
	case v.Kind == Length:
		return s.assume(v.Args[1], holds, fuel)
	case v.Kind == Choice:
		return s.assumeChoice(v, holds, fuel)
	}
	known := &v.extra().known
	before := s.content(known, s.At)
	if t := s.Truth(before); t != Maybe {
		return t != truthOf(!holds)
	}
	if before.Kind == Choice {
		agrees := func(earlier *Value) bool { return earlier == open || earlier.NonZero == holds }
		if s.prune(before, agrees); v.Has&(FromCaller|FromRow) != 0 && !s.only(before, agrees) {
			// The paths that had the other outcome before could not all be ruled out.
			s.postpone(before, holds)
		}
	}
	if v.Kind == Equal && holds && !s.equate(v.Args[0], v.Args[1], fuel) {
		return false
	}
	s.Store(known, Bool(holds))
	if s.OnAssume != nil {
		s.OnAssume(v, holds)
	}
	return true
}

// equate records what follows for two values from their being equal, and reports whether they can be.
func (s *State) equate(a, b *Value, fuel *int) bool {
	switch {
	case b.IsConstant():
		known := &a.extra().known
		s.prune(s.content(known, s.At), func(earlier *Value) bool {
			return earlier.Kind != ZeroKind && (earlier.Kind != Equal || same(earlier.Args[0], b))
		})
		s.Store(known, New(Equal, "", b).nonZero())
		if a.Kind == Converted && len(a.Args) == 1 && a.Has&FromRow != 0 && b.Kind == String {
			// A column that is some word in another case or with less space is not empty.
			return s.assume(a.Args[0], true, fuel)
		}
	case b.NonZero:
		return s.assume(a, true, fuel)
	case a.NonZero:
		return s.assume(b, true, fuel)
	}
	return true
}

func (v *Value) nonZero() *Value {
	v.NonZero = true
	return v
}

// armsWhere returns the arms on which a choice surely has the given truth, and those on which it may.
func (s *State) armsWhere(choice *Value, holds bool) (sure, possible Arms) {
	for arm := range s.Live(choice.Join).All {
		if choice.Args[arm] == nil {
			sure |= 1 << arm
		}
	}
	s.Arms(choice, func(arm int, alt *Value) bool {
		switch s.Truth(alt) {
		case truthOf(holds):
			sure |= 1 << arm
		case Maybe:
			possible |= 1 << arm
		}
		return true
	})
	return sure, possible
}

func (s *State) assumeChoice(v *Value, holds bool, fuel *int) bool {
	sure, possible := s.armsWhere(v, holds)
	if !s.Narrow(v.Join, sure|possible) {
		return false
	}
	if resolved := s.Resolve(v); resolved != v {
		return s.assume(resolved, holds, fuel)
	}
	if v.isTested() {
		if t := s.Truth(v); t != Maybe {
			return t != truthOf(!holds)
		}
	}
	if possible == 0 {
		return true
	}
	if s.isTangled(v) {
		s.Store(&v.extra().known, Bool(holds))
		return true
	}
	// What is learnt differs from arm to arm, so each that has something to learn gets a path of its own.
	start := s.At
	var tails []*Point
	if sure != 0 && s.Narrow(v.Join, sure) {
		tails = append(tails, s.At)
	}
	for arm := range possible.All {
		s.At = start
		if s.Narrow(v.Join, 1<<arm) && s.assume(v.Args[arm], holds, fuel) {
			tails = append(tails, s.At)
		}
	}
	if s.Merge(tails); s.At == nil {
		s.At = start
	}
	return len(tails) > 0
}

func (v *Value) isTested() bool { return v.slots != nil && len(v.slots.known.writes) > 0 }

// maxSettingChoices is no bound of the budget's, since no verdict is lost past it.
const maxSettingChoices = 4

// isTangled reports whether a choice is a setting that the server's start has reached by many tests. It is
// then tested as a whole. What it would show of those tests is costly, and says nothing of any request.
func (s *State) isTangled(v *Value) bool {
	return v.Kind == Choice && v.Has&^(FromUnknown|FromHeap) == 0 && v.Int > maxSettingChoices &&
		s.Started != nil && v.Join.Predates(s.Started)
}

// Known returns the constant that the path has found a value to equal, or else the value.
func (s *State) Known(v *Value) *Value {
	if v = s.Resolve(v); !v.isTested() || v.Kind == Choice {
		return v
	}
	switch known := s.Load(&v.slots.known); known.Kind {
	case ZeroKind:
		return Zero
	case Equal:
		return known.Args[0]
	}
	return v
}

// Negate returns the condition that a value is false, nil, empty or zero.
func Negate(v *Value) *Value {
	if v.NonZero || v.Kind == ZeroKind {
		return Bool(!v.NonZero)
	}
	return New(Not, "", v)
}

// IsSet returns the condition that a value is not zero.
func IsSet(v *Value) *Value { return Negate(Negate(v)) }

// Equal returns the condition that two values are equal.
func (s *State) Equal(a, b *Value) *Value {
	a, b = s.Resolve(a), s.Resolve(b)
	if a.Kind == ZeroKind {
		return Negate(b)
	}
	if b.Kind == ZeroKind {
		return Negate(a)
	}
	equal := s.compare(a, b, Equal, s.equalLeaves)
	if isRowCount(a) || isRowCount(b) {
		// Finding as many rows as were asked for shows that there are some, unless none were.
		return s.If(a, func() *Value { return s.Select(b, equal, Zero) }, func() *Value { return Negate(b) })
	}
	return equal
}

func isRowCount(v *Value) bool { return v.Kind == Length && v.Int > 0 && v.Has&(FromRow|FromHeap) != 0 }

// compare distributes a comparison over the choices in its operands.
func (s *State) compare(a, b *Value, kind Kind, leaves func(a, b *Value) *Value) *Value {
	if a.Kind != Choice && b.Kind != Choice {
		return leaves(a, b)
	}
	if s.isTangled(a) || s.isTangled(b) {
		return s.condition(kind, a, b)
	}
	// Telling the paths apart is the more exact. Where they are too many, the values may still be few.
	for _, each := range [...]func(*Value, func(*Value) *Value) *Value{s.Map, s.mapDistinct} {
		pairs := s.Budget.Of(budget.Pairs)
		result := each(a, func(x *Value) *Value {
			row := each(b, func(y *Value) *Value {
				if pairs--; pairs < 0 {
					return Zero
				}
				return leaves(x, y)
			})
			if row == nil {
				pairs = -1
			}
			return row
		})
		if result != nil && pairs >= 0 {
			return result
		}
	}
	return s.condition(kind, a, b)
}

func (s *State) equalLeaves(a, b *Value) *Value {
	if a.Kind == Boxed && b.Kind == Boxed {
		return s.Equal(a.Args[0], b.Args[0])
	}
	a, b = s.Known(a), s.Known(b)
	if a.IsConstant() {
		a, b = b, a
	}
	switch {
	case same(a, b):
		return True
	case b.Kind == ZeroKind:
		return Negate(a)
	case b.Kind == Number && b.Int < 0 && a.Kind == Symbol && a.Has&FromPrincipal != 0 && (a.NonZero || LooksLikeID(a.Name)):
		// A program puts such a number where a user is missing, since nobody has it.
		return Zero
	case a.IsConstant(), a.Kind == Object && b.Kind == Object, a.Model == Sentinel && b.Model == Sentinel:
		return Zero
	}
	return s.condition(Equal, a, b)
}

type sentinel struct{}

func (sentinel) IsModel() {}

// Sentinel is the Model of a value that is equal to no other sentinel, such as a named error.
var Sentinel Model = sentinel{}

// Less returns the condition that a is less than b. IDs and counts are taken not to be negative.
func (s *State) Less(a, b *Value) *Value {
	return s.compare(s.Resolve(a), s.Resolve(b), Less, func(a, b *Value) *Value {
		switch {
		case a.IsConstant() && b.IsConstant():
			return Bool(a.Int < b.Int || a.Kind == String && a.Name < b.Name)
		case a.Kind == ZeroKind:
			return IsSet(b)
		case b.Kind == Number && b.Int == 1:
			return Negate(a)
		}
		return s.condition(Less, a, b)
	})
}

// Contains returns the condition that x is an element of the list.
func (s *State) Contains(list, x *Value) *Value {
	elements, exact := s.Elements(list)
	if x = s.Known(x); exact && x.IsConstant() && list.Has&FromUnknown == 0 {
		for _, e := range elements {
			if same(e, x) {
				return True
			}
		}
		return Zero
	}
	if exact && len(elements) == 0 {
		return Zero
	}
	if exact && isRoleAmong(x, elements) {
		return s.pickAmong(x, elements, elements).Args[1]
	}
	return s.condition(Member, list, x)
}

// condition returns the one value that stands for a comparison, so that a second test of it agrees
// with the first.
func (s *State) condition(kind Kind, a, b *Value) *Value {
	name := string(rune(kind))
	if c := a.Recall(name, b); c != nil {
		return c
	}
	if c := b.Recall("'"+name, a); c != nil {
		return c
	}
	c := New(kind, "", a, b)
	if s.OnCondition != nil {
		s.OnCondition(c)
	}
	// The shorter-lived operand keeps it, so that it is released with its request.
	if a.IsConstant() || !b.IsConstant() && b.Has&(FromCaller|FromRow) != 0 {
		return s.Remember(b, "'"+name, a, c)
	}
	return s.Remember(a, name, b, c)
}

// Add returns the sum of two numbers.
func Add(a, b *Value) *Value {
	if a.IsConstant() && b.IsConstant() {
		return Int(a.Int + b.Int)
	}
	return New(Sum, "", a, b)
}

// Flag returns a condition that is true on the current path from here on, and unknown elsewhere.
func (s *State) Flag() *Value {
	flag := Unknown()
	s.Store(&flag.extra().known, True)
	return flag
}
