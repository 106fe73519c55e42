package interp

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

// visit is the furthest element of one of the caller's lists that a first iteration has taken.
type visit struct {
	list, element *flow.Value
	index         int64
	// known says that something was known of the element beforehand.
	known bool
	// next is the address of the element that the second iteration takes.
	next *flow.Value
}

// learnt reports whether all that is known of the element was found out in the first iteration.
func (m *Machine) learnt(v visit) bool { return !v.known && m.isKnown(v.element) }

// visit is told that the iteration takes an element of one of the caller's lists. It returns the address to use.
// What the first iteration has found out about its element must not count for the second's, which is another.
func (run *loopRun) visit(m *Machine, list *flow.Value, index int64, address *flow.Value) *flow.Value {
	i := slices.IndexFunc(run.visits, func(v visit) bool { return v.list == list })
	switch {
	case run == m.watched && (i < 0 || index > run.visits[i].index):
		if i < 0 {
			i, run.visits = len(run.visits), append(run.visits, visit{})
		}
		element := m.Read(address)
		run.visits[i] = visit{list: list, element: element, index: index, known: m.isKnown(element)}
	case run.again && i >= 0 && index > run.visits[i].index:
		v := &run.visits[i]
		if v.next == nil {
			element := v.element
			if m.learnt(*v) {
				element = m.another(element)
			}
			v.next = m.NewObject("", element)
		}
		return v.next
	}
	return address
}

// isKnown reports whether the host has facts about a value, a part of it or what it is a form of.
func (m *Machine) isKnown(v *flow.Value) bool {
	if v.Kind == flow.Record || v.Kind == flow.Converted {
		return slices.ContainsFunc(v.Args, m.isKnown)
	}
	for part := range v.Parts {
		if m.isKnown(part) {
			return true
		}
	}
	return m.Host.HasFacts(v)
}

// another returns a value like one that is made from an element of the caller's list, but made from another element.
func (m *Machine) another(v *flow.Value) *flow.Value {
	switch {
	case v.Has&flow.FromCaller == 0:
	case v.Kind == flow.Record && len(v.Args) == 2:
		return flow.With(m.another(v.Args[0]), v.Name, m.another(v.Args[1]))
	case v.Kind == flow.Converted && len(v.Args) == 1:
		return flow.New(flow.Converted, v.Name, m.another(v.Args[0]))
	case v.Parent() == nil:
	case v.Name == flow.AnyElement || flow.IsPosition(v.Name):
		return m.Once(v, "(another)", func() *flow.Value { return flow.Source(flow.FromCaller, v.Description()) })
	default:
		return m.Part(m.another(v.Parent()), v.Name)
	}
	return v
}
