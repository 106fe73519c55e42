package interp

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

// A slice of a list is a list of its own, so data that is put in one is copied to the others of the same array.

// view is attached to a list for each other that shares its array.
type view struct {
	other *flow.Value
	// offset is where the list starts in the other. It is negative in the one that starts earlier.
	offset int64
}

func (view) IsModel() {}

// unnamedArrays are those that the compiler makes for one slice.
var unnamedArrays = []string{"varargs", "slicelit", "makeslice"}

// share records that one list is a slice of another that the request has made, from a bound that may be nil.
func (m *Machine) share(whole, part, low *flow.Value) *flow.Value {
	made := whole.Kind == flow.List || whole.Kind == flow.Append || whole.Kind == flow.Object && !slices.Contains(unnamedArrays, whole.Name)
	if m.InRequests && made && part != whole && !part.IsConstant() {
		var offset int64
		if low != nil && low.IsConstant() {
			offset = low.Int
		}
		m.Attach(part, view{whole, offset})
		m.Attach(whole, view{part, -offset})
	}
	return part
}

// stored is told of a store at an address, which may lie in an element.
func (m *Machine) stored(address *flow.Value) {
	for ; address.Kind == flow.Pointer; address = address.Args[0] {
		if list := address.Args[0]; list.HasAttachments() && (flow.IsPosition(address.Name) || address.Name == flow.AnyElement) {
			// An index that is not known is taken for the first.
			index, _ := flow.IndexOf(address.Name)
			m.mirror(list, int64(index), m.Read(address))
		}
	}
}

// putIn is told of elements that are put in a list from an index on. Those that are appended land in any longer one.
func (m *Machine) putIn(list *flow.Value, from int, added *flow.Value) {
	if list.Kind == flow.List && list.HasAttachments() {
		elements, _ := m.Elements(added)
		for i, element := range elements {
			m.mirror(list, int64(from+i), element)
		}
	}
}

// mirror sets an element in each list that shares its array with one.
func (m *Machine) mirror(list *flow.Value, index int64, element *flow.Value) {
	if element.Has&(data|flow.FromHeap) == 0 {
		return
	}
	for queue, i := []view{{list, index}}, 0; i < len(queue); i++ {
		at := queue[i]
		if elements, _ := m.Elements(at.other); i > 0 && at.offset >= 0 && at.offset < int64(len(elements)) {
			m.Write(flow.Address(at.other, flow.Position(at.offset)), element)
		}
		for model := range at.other.Attachments {
			if v, ok := model.(view); ok && !slices.ContainsFunc(queue, func(met view) bool { return met.other == v.other }) {
				queue = append(queue, view{v.other, at.offset + v.offset})
			}
		}
	}
}
