package interp

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

// channel is the Model of a channel. A goroutine runs where it is started, so a receive sees what the
// goroutines started before it have sent.
type channel struct {
	// sent is Zero, or a box that holds any of the values sent so far.
	sent flow.Cell
}

func (*channel) IsModel() {}

func (m *Machine) send(to, v *flow.Value) {
	if ch, ok := to.Model.(*channel); ok {
		v = m.Select(m.Load(&ch.sent), m.Either(m.receive(to), v), v)
		m.Store(&ch.sent, flow.Box(v, untyped))
	}
}

// receive returns what has been sent. A constant says little of what else may be sent later.
func (m *Machine) receive(from *flow.Value) *flow.Value {
	ch, ok := from.Model.(*channel)
	if !ok && from.Kind == flow.Derived && from.Has&(flow.FromCaller|flow.FromRow) != 0 {
		// A library's channel carries what the library was given.
		return m.Part(from, flow.AnyElement)
	} else if !ok {
		return flow.Unknown()
	}
	received := m.Map(m.Load(&ch.sent), func(box *flow.Value) *flow.Value {
		if box.Kind != flow.Boxed {
			return flow.Unknown()
		}
		return box.Args[0]
	})
	if received == nil || received.IsConstant() {
		return flow.Unknown()
	}
	return received
}

// selected returns the result of a select: the chosen case, a flag, and a value for each receive.
func (m *Machine) selected(chosen *flow.Value, cases string, args []*flow.Value) *flow.Value {
	members, sent := []*flow.Value{chosen, flow.Unknown()}, args[len(cases):]
	for i, direction := range cases {
		if direction == 'r' {
			members = append(members, m.receive(args[i]))
		} else {
			m.send(args[i], sent[0])
			sent = sent[1:]
		}
	}
	return flow.New(flow.Tuple, "", members...)
}

// IsChannel reports whether a value is a channel that the program was seen to make.
func IsChannel(v *flow.Value) bool {
	_, ok := v.Model.(*channel)
	return ok
}
