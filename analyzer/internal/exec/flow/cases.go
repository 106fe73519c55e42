package flow

import "slices"

// Cases runs each function on a path of its own, and merges the paths and their values. A path that
// ends is left out; if all do, the result is Zero.
func (s *State) Cases(n int, run func(i int) *Value) *Value {
	start := s.At
	var tails []*Point
	var values []*Value
	for i := range n {
		s.At = start
		if v := run(i); s.At != nil {
			tails, values = append(tails, s.At), append(values, v)
		}
	}
	return s.Gather(tails, values)
}

// Gather merges paths that each have a value. Tuples are merged member by member.
func (s *State) Gather(tails []*Point, values []*Value) *Value {
	j := s.Merge(tails)
	if len(values) == 0 {
		return Zero
	}
	if j == nil || slices.ContainsFunc(values, func(v *Value) bool { return v.Kind != Tuple || len(v.Args) != len(values[0].Args) }) {
		return j.Choose(values...)
	}
	return New(Tuple, "", j.ChooseMembers(values)...)
}

// ChooseMembers is Choose for each member of some tuples of one length.
func (j *Join) ChooseMembers(tuples []*Value) []*Value {
	members := make([]*Value, len(tuples[0].Args))
	for m := range members {
		column := make([]*Value, len(tuples))
		for i, tuple := range tuples {
			column[i] = tuple.Args[m]
		}
		members[m] = j.Choose(column...)
	}
	return members
}

// If runs then where the condition holds, otherwise where it does not, and merges the two.
func (s *State) If(condition *Value, then, otherwise func() *Value) *Value {
	return s.Cases(2, func(i int) *Value {
		if !s.Assume(condition, i == 0) {
			s.At = nil
			return nil
		}
		if i == 0 {
			return then()
		}
		return otherwise()
	})
}

// Select returns a if the condition holds, and b if not.
func (s *State) Select(condition, a, b *Value) *Value {
	start := s.At
	v := s.If(condition, func() *Value { return a }, func() *Value { return b })
	if s.At == nil {
		// The path is impossible, but those who ask for a value do not expect it to end.
		s.At = start
		return b
	}
	if v.Kind == Choice && v != a && v != b && v.Join.selector == nil {
		v.Join.selector = condition
	}
	return v
}

// Grounds returns a condition, and the conditions by which Select has picked its operands. An entry of a
// map of constants shows nothing of the key that found it, but its grounds do.
func Grounds(condition *Value) []*Value {
	grounds, fuel := []*Value{condition}, 32
	var visit func(v *Value)
	visit = func(v *Value) {
		if fuel--; v == nil || fuel < 0 || v.Kind != Choice && (v.Kind < Not || v.Kind > Less) {
			return
		}
		if v.Kind == Choice && v.Join.selector != nil {
			grounds = append(grounds, v.Join.selector)
		}
		for _, arg := range v.Args {
			visit(arg)
		}
	}
	visit(condition)
	return grounds
}
