package interp

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// A goroutine runs where it is started. Until the request waits for something, a variable that it has set may
// still hold what it did before, so that a check there counts only once it is known to be over.

// goroutine is attached to the machine's list for each of the request's that could be taken for a check.
type goroutine struct {
	start, end *flow.Point
	// parent is the spawner of the goroutine that started it, or nil.
	parent *Frame
	// running is true on the paths that have not waited since.
	running flow.Cell
	// If it may end the process, the path also goes on as if it had not yet run. That is the first arm of overtaken.
	overtaken *flow.Join
}

func (*goroutine) IsModel() {}

// Go runs some work as a goroutine that the site starts.
func (m *Machine) Go(at Site, work func()) {
	start, mark, halts, outer := m.At, m.Mark(), m.Halts, m.spawner
	m.spawner = at.Frame
	work()
	if m.spawner = outer; m.At == nil {
		m.At = start
	} else if m.InRequests && (m.Halts > halts || m.ChangedSince(mark)) {
		g := &goroutine{start: start, end: m.At, parent: outer}
		if m.Halts > halts {
			g.overtaken = m.Merge([]*flow.Point{start, m.At})
		}
		m.Store(&g.running, flow.True)
		m.Attach(m.goroutines, g)
	}
}

// Await takes every goroutine that has been started to have finished.
func (m *Machine) Await() {
	for _, g := range m.unfinished() {
		if m.Store(&g.running, flow.Zero); g.overtaken != nil {
			m.Narrow(g.overtaken, 1<<1)
		}
	}
}

func (m *Machine) unfinished() (running []*goroutine) {
	for model := range m.goroutines.Attachments {
		if g := model.(*goroutine); m.Load(&g.running) != flow.Zero {
			running = append(running, g)
		}
	}
	return running
}

// racing returns what a read of an address yields, given that goroutines may not yet have written there.
// Only their parent is shown that: two that run in the other order would also write in the other order.
func (m *Machine) racing(address *flow.Value, read func() *flow.Value) *flow.Value {
	v := read()
	for model := range m.goroutines.Attachments {
		g, variable := model.(*goroutine), address.Root()
		if g.parent != m.spawner || !variable.Predates(g.start) || !variable.WrittenIn(g.start, g.end) || m.Load(&g.running) == flow.Zero {
			continue
		}
		now := m.At
		m.At = g.start
		stale := read()
		if m.At = now; stale != v {
			return m.Select(m.Load(&g.running), m.Either(v, stale), v)
		}
	}
	return v
}

// awaitOn is Await for a receive of a value of the type. A timer's is no sign of any goroutine.
func (m *Machine) awaitOn(element *program.Type) {
	if element.Name != "time.Time" {
		m.Await()
	}
}

// selectCase runs a select. Only the case that is chosen has waited.
func (m *Machine) selectCase(cases string, args []*flow.Value, result *program.Type) *flow.Value {
	if len(m.unfinished()) == 0 {
		return m.selected(flow.Unknown(), cases, args)
	}
	// The last stands for the default.
	return m.Cases(len(cases)+1, func(i int) *flow.Value {
		if i < len(cases) && cases[i] == 'r' {
			m.awaitOn(result.Members()[2+strings.Count(cases[:i], "r")])
		}
		return m.selected(flow.Int(int64(i)), cases, args)
	})
}
