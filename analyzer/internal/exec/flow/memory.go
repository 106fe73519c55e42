package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
)

// Names of the parts of a value other than its fields.
const (
	// AnyElement stands for every element of a list or map.
	AnyElement = "[]"
	// Pointee is what a pointer to a scalar points to.
	Pointee = "*"
	// Present is the flag of a nullable wrapper, which is set exactly when the wrapper is not zero.
	Present = "?"
	// anyKey stands for every key of a map.
	anyKey = "key"
)

// Position returns the name of a list's element.
func Position(i int64) string { return "#" + strconv.FormatInt(i, 10) }

// IndexOf returns the index that a name made by Position holds, and whether it is such a name.
func IndexOf(name string) (int, bool) {
	if name == "" || name[0] != '#' {
		return 0, false
	}
	i, err := strconv.Atoi(name[1:])
	return i, err == nil && i >= 0
}

// LastElement is the name of the last element of a list whose length is not known.
const LastElement = "#last"

// IsPosition reports whether a name is that of one element of a list.
func IsPosition(name string) bool { return strings.HasPrefix(name, "#") }

// StandsForMany reports whether a value is a form of every element of one of the caller's lists.
func (v *Value) StandsForMany() bool {
	for ; v.Has&FromCaller != 0 && len(v.Args) == 1 && (v.Kind == Converted || v.Kind == Symbol); v = v.Args[0] {
		if v.Kind == Symbol && v.Name == AnyElement {
			return true
		}
	}
	return false
}

// IsPiece reports whether a value is one of the pieces that some text was split into.
func (v *Value) IsPiece() bool {
	_, indexed := IndexOf(v.Name)
	return indexed && v.Parent() != nil && v.Parent().Kind == Converted
}

// IsDigest reports whether a value is what a hash function has returned.
func (v *Value) IsDigest() bool { return v.Kind == Derived && strings.HasPrefix(v.Name, "Sum") }

// isFar reports whether an element lies past those that are kept apart, as in a generated table.
func isFar(name string) bool {
	i, ok := IndexOf(name)
	return ok && i >= maxElements
}

// NewObject returns the address of a new variable.
func (s *State) NewObject(name string, content *Value) *Value {
	object := New(Object, name)
	object.Int = s.clock
	object.extra().content.initial = unborn
	s.Store(&object.slots.content, content)
	return object
}

// NewGlobal returns the address of a variable that exists on every path.
func NewGlobal(name string, content *Value) *Value {
	object := New(Object, name)
	object.extra().content.initial = content
	return object
}

// NewMap returns a new, empty map.
func (s *State) NewMap() *Value { return s.NewObject("", emptyMap) }

// Predates reports whether the value is an object that was made before the point.
func (v *Value) Predates(p *Point) bool { return v.Kind == Object && v.Int < p.id }

// ChangedSince reports whether a variable that the request had made before a mark has been written after it.
func (s *State) ChangedSince(m Mark) bool {
	return slices.ContainsFunc(s.trail[m.writes:], func(c *Cell) bool {
		return c.initial == unborn && c.Written().After(s.Started) && !c.Written().After(m.at)
	})
}

// WrittenIn reports whether an object was written, on any path, after one point and by another.
func (v *Value) WrittenIn(after, by *Point) bool {
	return slices.ContainsFunc(v.slots.content.writes, func(w write) bool { return w.at.After(after) && !w.at.After(by) })
}

// Root returns the variable, list or unknown that an address leads into.
func (v *Value) Root() *Value {
	for v.Kind == Pointer {
		v = v.Args[0]
	}
	return v
}

// Tick starts a new point, which every object made so far predates.
func (s *State) Tick() *Point {
	s.At = s.extend(s.At)
	return s.At
}

// Address returns the address of a part of what p addresses.
func Address(p *Value, name string) *Value { return New(Pointer, name, p) }

// Part returns a field of a struct, or another named part of a value.
func (s *State) Part(v *Value, name string) *Value {
	for v.Kind == Record {
		if v.Name == name {
			return v.Args[1]
		}
		v = v.Args[0]
	}
	if v == emptyMap {
		return absent
	}
	if v.IsConstant() {
		return Zero
	}
	if known := v.Recall(name, nil); known != nil {
		return known
	}
	if v.Kind == Choice {
		values := make([]*Value, len(v.Args))
		for i, alt := range v.Args {
			if alt != nil {
				values[i] = s.Part(alt, name)
			}
		}
		return s.Remember(v, name, nil, v.Join.Choose(values...))
	}
	if name == Present {
		return IsSet(v)
	}
	child := New(Symbol, name, v)
	child.Has &^= FromHeap
	child.Source, child.Model = v.Source, v.Model
	if v.Kind != Symbol {
		child.Model = nil
	}
	child.NonZero = v.Source == FromPrincipal && LooksLikeID(name)
	return s.Remember(v, name, nil, child)
}

// LooksLikeID reports whether a field, key or parameter is named like an identifier.
func LooksLikeID(name string) bool {
	for _, suffix := range [...]string{"ID", "Id", "_id", "-id", "_uuid", "_uid", "Subject"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return name == "id" || name == "sub"
}

// maxIndexed bounds the stores that are remembered of a list whose elements are not kept apart.
const maxIndexed = 8

// With returns base with one part replaced.
func With(base *Value, name string, v *Value) *Value {
	if base.Kind == Record && base.Name == name && name != AnyElement {
		base = base.Args[0]
	}
	_, indexed := IndexOf(name)
	if indexed = base.Kind == Record && (indexed || name == AnyElement); indexed && base.Int >= maxIndexed {
		base = base.Args[0]
	}
	if base.Kind != List {
		record := New(Record, name, base, v)
		if indexed {
			record.Int = base.Int + 1
		}
		return record
	}
	elements := slices.Clone(base.Args)
	if i, ok := IndexOf(name); ok && i < len(elements) {
		elements[i] = v
	} else {
		elements = append(elements, v)
	}
	list := New(List, "", elements...)
	list.Model = base.Model
	return list
}

// Read returns what an address holds. A slice, map or symbol is its own address, so for those it
// returns the value with the changes that were made to its parts.
func (s *State) Read(p *Value) *Value {
	switch p = s.Resolve(p); p.Kind {
	case Pointer:
		whole := s.Read(p.Args[0])
		if _, ok := IndexOf(p.Name); ok || p.Name == AnyElement {
			return s.element(whole, p.Name)
		}
		return s.Resolve(s.Part(whole, p.Name))
	case Choice:
		content := s.Map(p, func(p *Value) *Value {
			if p.Kind == ZeroKind {
				return nil
			}
			return s.Read(p)
		})
		if content != nil {
			return content
		}
	}
	if p.slots == nil {
		return p
	}
	return s.Load(&p.slots.content)
}

// Current is Read for slices and maps, whose nil is a value like any other.
func (s *State) Current(v *Value) *Value {
	if v = s.Resolve(v); v.Kind != Choice {
		return s.Read(v)
	}
	if fuel := s.Budget.Of(budget.Query); !v.mayHaveContent(&fuel) {
		return v
	}
	changed := false
	current := s.Map(v, func(alt *Value) *Value {
		content := s.Read(alt)
		changed = changed || content != alt
		return content
	})
	if current == nil || !changed {
		return v
	}
	return current
}

// mayHaveContent is false if Read would return each alternative as it is. It minds no path, and so is cheap.
func (v *Value) mayHaveContent(fuel *int) bool {
	if *fuel--; v == nil || *fuel < 0 {
		return v != nil
	}
	if v.Kind == Choice {
		return slices.ContainsFunc(v.Args, func(alt *Value) bool { return alt.mayHaveContent(fuel) })
	}
	return v.Kind == Object || v.Kind == Pointer || v.slots != nil && len(v.slots.content.writes) > 0
}

// Write stores a value at an address.
func (s *State) Write(p, v *Value) {
	s.Update(p, func(*Value) *Value { return v })
}

// Update replaces what an address holds with a function of it.
func (s *State) Update(p *Value, change func(*Value) *Value) {
	switch p = s.Resolve(p); {
	case p.IsConstant():
	case p.Kind == Pointer && isFar(p.Name):
	case p.Kind == Pointer:
		s.Update(p.Args[0], func(whole *Value) *Value {
			if _, ok := IndexOf(p.Name); ok || p.Name == AnyElement {
				return With(whole, p.Name, change(s.element(whole, p.Name)))
			}
			old := s.Resolve(s.Part(whole, p.Name))
			return s.replaced(whole, p.Name, old, change(old))
		})
	case p.Kind == Choice:
		s.updateEach(p, change)
	default:
		s.changed(p)
		cell := &p.extra().content
		content := change(s.Load(cell))
		if s.Store(cell, content); content.Has&FromRow != 0 && p.Source&FromCaller == 0 {
			s.holdInWhole(p, content)
		}
	}
}

// storedPart is where an unknown keeps what has been stored through a pointer inside it.
const storedPart = "(stored)"

// holdInWhole lets the unknown that a pointer is a part of show what it now points to, since nothing else leads there.
func (s *State) holdInWhole(p, content *Value) {
	for whole := p.Parent(); whole != nil; whole = whole.Parent() {
		cell := &whole.extra().content
		s.Store(cell, With(s.Load(cell), storedPart+p.Name, content))
	}
}

// updateEach changes each place that p can address, on the arms where it does.
func (s *State) updateEach(p *Value, change func(*Value) *Value) {
	targets := slices.DeleteFunc(s.Alternatives(p), (*Value).IsConstant)
	if len(targets) == 1 {
		s.Update(targets[0], change)
		return
	}
	for _, target := range targets[:min(len(targets), s.Budget.Of(budget.Stores))] {
		s.Update(target, func(old *Value) *Value {
			changed := change(old)
			chosen := s.Map(p, func(alt *Value) *Value {
				if alt == target {
					return changed
				}
				return old
			})
			if chosen == nil {
				return changed
			}
			return chosen
		})
	}
}

// Snapshot returns what a value holds now, seen through interfaces and addresses.
func (s *State) Snapshot(v *Value) *Value {
	for range 3 {
		v = s.Resolve(v).Unboxed()
		content := s.Current(v)
		if content == v {
			break
		}
		v = content
	}
	return v
}
