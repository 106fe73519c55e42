package interp

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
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
	if !ok {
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
func (m *Machine) selected(channels []*flow.Value, result *program.Type) *flow.Value {
	const first = 2
	onlyReceives := len(result.Members()) == first+len(channels)
	return Each(result, func(i int, _ *program.Type) *flow.Value {
		if i < first || !onlyReceives {
			return flow.Unknown()
		}
		return m.receive(channels[i-first])
	})
}
