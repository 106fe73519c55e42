package flow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// Counterparts are two values that are equal, as the wholes that they are parts of are.
type Counterparts struct {
	A, B *Value
	// Muddled says that they are texts of several parts, which cannot be matched one by one.
	Muddled bool
}

// Counterparts takes two equal values apart: structs by field, arrays by element, and texts by what stands
// between their constants. What it cannot take apart is its own one pair. Pairs with a constant are left out.
func (s *State) Counterparts(a, b *Value) (pairs []Counterparts) {
	const maxVisits = 64
	visits := 0
	var match func(a, b *Value)
	match = func(a, b *Value) {
		x, y := s.Resolve(a).Unboxed(), s.Resolve(b).Unboxed()
		if x.IsConstant() || y.IsConstant() {
			return
		}
		xs, ys, muddled := s.align(x, y)
		if visits++; xs == nil || visits > maxVisits {
			pairs = append(pairs, Counterparts{a, b, muddled || xs != nil})
			return
		}
		for i := range xs {
			match(xs[i], ys[i])
		}
	}
	match(a, b)
	return pairs
}

// align returns the parts of two values in the same order, or nil.
func (s *State) align(a, b *Value) (as, bs []*Value, muddled bool) {
	if a.Kind == List && b.Kind == List && len(a.Args) == len(b.Args) {
		return a.Args, b.Args, false
	}
	if a.Kind == Record || b.Kind == Record {
		aNames, aBase := fieldsOf(a)
		bNames, bBase := fieldsOf(b)
		names := slices.Compact(slices.Sorted(slices.Values(append(aNames, bNames...))))
		if slices.Contains(names, AnyElement) {
			return nil, nil, false
		}
		for _, name := range names {
			as, bs = append(as, s.Part(a, name)), append(bs, s.Part(b, name))
		}
		return append(as, aBase), append(bs, bBase), false
	}
	x, y := templateOf(a), templateOf(b)
	if len(x.slots) > 1 && x.text == y.text && !strings.Contains(x.text, HoleStart+HoleStart) {
		return x.slots, y.slots, false
	}
	return nil, nil, isMadeOfSeveral(a) && isMadeOfSeveral(b)
}

// fieldsOf returns the names of the parts that have been set in a value, and what they were set in.
func fieldsOf(v *Value) (names []string, base *Value) {
	for ; v.Kind == Record; v = v.Args[0] {
		names = append(names, v.Name)
	}
	return names, v
}

// template is a text with a HoleStart for each part that is not constant.
type template struct {
	text  string
	slots []*Value
}

var plainVerb = regexp.MustCompile(`%[dsvqx]`)

func templateOf(v *Value) (t template) {
	const maxSlots = 16
	var add func(v *Value)
	add = func(v *Value) {
		switch v = v.Unboxed(); {
		case v.Kind == String:
			t.text += v.Name
			return
		case len(t.slots) >= maxSlots || len(t.text) > maxSlots*maxSlots:
		case v.Kind == Concat:
			add(v.Args[0])
			add(v.Args[1])
			return
		case v.Kind == Converted && v.Name == "Sprint" && !slices.ContainsFunc(v.Args, mayBeText):
			for i, operand := range v.Args {
				if i > 0 {
					t.text += " "
				}
				add(operand)
			}
			return
		case v.Kind == Converted && v.Name == "Sprintf" && v.Args[0].Kind == String:
			if between := plainVerb.Split(v.Args[0].Name, -1); len(between) == len(v.Args) && strings.Count(v.Args[0].Name, "%") == len(v.Args)-1 {
				for i, text := range between {
					if t.text += text; i+1 < len(v.Args) {
						add(v.Args[i+1])
					}
				}
				return
			}
		}
		t.text, t.slots = t.text+HoleStart, append(t.slots, v)
	}
	add(v)
	return t
}

// mayBeText reports whether an operand may be one beside which Sprint puts no space.
func mayBeText(v *Value) bool { return v.Kind != Boxed || v.Type.Kind == ir.String }

// isMadeOfSeveral reports whether a text has more than one part that is not constant.
func isMadeOfSeveral(v *Value) bool {
	const maxDepth = 8
	for range maxDepth {
		if v = v.Unboxed(); v.Kind != Concat && v.Kind != Converted && v.Kind != List && v.Kind != Record {
			return false
		}
		parts := slices.DeleteFunc(slices.Clone(Inside(v)), func(part *Value) bool { return part.Has&FromUnknown == 0 })
		if len(parts) != 1 {
			return len(parts) > 1
		}
		v = parts[0]
	}
	return false
}
