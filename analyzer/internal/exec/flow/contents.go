package flow

import (
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
)

// A value can hold the same part by very many ways, through its choices. They are not tried one by one: a
// proof is told on which paths the part is missing, and finds a way that matters by itself.

// Contents is what a value holds at one point, through memory.
type Contents struct {
	// Whole is false if the search ran out of steps.
	Whole bool

	root *Value
	// holders lists, for each value, those that it is directly inside.
	holders map[*Value][]*Value
}

// ContentsOf is Search within a bound, and keeps how the values that it visits lie inside each other.
func (s *State) ContentsOf(bound budget.Bound, v *Value, origins Origin, visit func(*Value) bool) *Contents {
	w := walker{State: s, origins: origins | FromHeap, visit: visit, fuel: s.Budget.Of(bound), loose: true, holders: map[*Value][]*Value{}}
	w.walk(0, v)
	return &Contents{w.fuel >= 0, v, w.holders}
}

// Presence is the ways by which a value holds some of its parts.
type Presence struct {
	// Reached is the part that WayOnExample has last led to, or nil.
	Reached *Value

	root  *Value
	parts []*Value
	// inside lists, for each value on those ways, the next.
	inside map[*Value][]*Value
	// missing is valid for the proof of that number.
	missing map[*Value]Paths
	proof   int32
}

// PresenceOf returns the ways to any of the parts.
func (s *State) PresenceOf(c *Contents, parts ...*Value) *Presence {
	p := &Presence{root: c.root, parts: parts, inside: map[*Value][]*Value{}}
	for queue := slices.Clone(parts); len(queue) > 0; queue = queue[1:] {
		for _, holder := range c.holders[queue[0]] {
			if s.Steps++; p.inside[holder] == nil {
				queue = append(queue, holder)
			}
			p.inside[holder] = append(p.inside[holder], queue[0])
		}
	}
	return p
}

// Avoiding returns the ways that lead through no value which is blocked, or nil if none is.
func (p *Presence) Avoiding(blocked func(*Value) bool) *Presence {
	for v := range p.inside {
		if blocked(v) {
			rest := &Presence{root: p.root, parts: p.parts, inside: maps.Clone(p.inside)}
			maps.DeleteFunc(rest.inside, func(v *Value, _ []*Value) bool { return blocked(v) })
			return rest
		}
	}
	return nil
}

// IsNear reports whether some part is the value itself in another form, or a field of it or of its elements.
func (p *Presence) IsNear(v *Value) bool {
	type step struct {
		*Value
		inField bool
	}
	seen := map[step]bool{}
	var visit func(at step) bool
	visit = func(at step) bool {
		if seen[at] {
			return false
		}
		seen[at] = true
		return slices.Contains(p.parts, at.Value) || slices.ContainsFunc(p.inside[at.Value], func(inner *Value) bool {
			if at.Kind != Record || inner == at.base() {
				return visit(step{inner, at.inField})
			}
			return !at.inField && len(at.Args) == 2 && visit(step{inner, true})
		})
	}
	return visit(step{v, false})
}

// base returns what the fields of a record have been set on.
func (v *Value) base() *Value {
	for v.Kind == Record {
		v = v.Args[0]
	}
	return v
}

// Missing returns the paths on which the value holds none of the parts.
func (s *State) Missing(p *Presence) Paths { return s.Fitting(s.missingFrom(p, p.root)) }

func (s *State) missingFrom(p *Presence, v *Value) Paths {
	if p.proof != s.proof.number {
		p.proof, p.missing = s.proof.number, emptied(p.missing)
		for _, part := range p.parts {
			p.missing[part] = NoPaths
		}
	}
	paths, known := p.missing[v]
	if known {
		return paths
	}
	if paths = AllPaths; p.inside[v] == nil {
		return paths
	}
	// A way that leads back here adds nothing.
	p.missing[v] = paths
	if v.Kind == Choice {
		paths = s.byArm(v.Join, func(arm int) Paths { return s.missingFrom(p, v.Args[arm]) })
	} else {
		paths = Each(s, p.inside[v], func(inner *Value) Paths { return s.missingFrom(p, inner) })
	}
	p.missing[v] = paths
	return paths
}

// WayOnExample returns the arms by which the proof's example leads to one of the parts.
func (s *State) WayOnExample(p *Presence) (way Decisions) {
	var passed []*Value
	v := p.root
	for p.Reached = nil; !slices.Contains(p.parts, v); {
		passed = append(passed, v)
		next := p.inside[v]
		if v.Kind == Choice {
			arm := s.exampleArm(v.Join)
			way, next = append(way, Decision{v.Join, arm}), v.Args[arm:arm+1]
		}
		i := slices.IndexFunc(next, func(inner *Value) bool { return !s.fits(s.missingFrom(p, inner)) && !slices.Contains(passed, inner) })
		if i < 0 {
			return way
		}
		v = next[i]
	}
	p.Reached = v
	return way
}
