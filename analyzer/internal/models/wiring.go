package models

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// Wiring is what a program has registered.
type Wiring struct {
	Routers   []*Router
	Listeners []*Listener
	// Families holds what each family keeps until the wiring has been served.
	Families States
}

// Listener is a route by which the program serves requests, with the state in which it does.
type Listener struct {
	Route *Route
	Site  interp.Site
	At    *flow.Point
	// Offered says that code outside the program serves it, and may do so under any pattern.
	Offered bool
	// goroutine is the go statement under which it runs, if any, and started is true on the paths through that.
	goroutine *ir.Instr
	started   flow.Cell
}

// listen records that the wiring, as it stands now, serves requests by the route.
func (e *Env) listen(site interp.Site, r *Route) {
	same := func(old *Listener) bool { return old.Route.Handler == r.Handler && old.Route.Sub == r.Sub }
	if e.Request != nil || slices.ContainsFunc(e.Wiring.Listeners, same) {
		return
	}
	l := &Listener{Route: r, Site: site, Offered: site.Frame == nil}
	for call := range site.Stack {
		if call.Instr.Mode == ir.Go {
			l.goroutine = call.Instr
			e.Store(&l.started, flow.True)
			break
		}
	}
	l.At = e.At
	e.Wiring.Listeners = append(e.Wiring.Listeners, l)
}

// Spawned is told that the wiring is past a go statement. A server that it has started is still
// running, even if the goroutine would end the program once the server stops.
func (e *Env) Spawned(statement *ir.Instr) {
	for _, l := range e.Wiring.Listeners {
		if l.goroutine == statement && e.Truth(e.Load(&l.started)) == flow.No {
			e.At = l.At
		}
	}
}

// Installed is told that the wiring has put a handler in place. Servers that are already running see it.
func (e *Env) Installed() {
	for _, l := range e.Wiring.Listeners {
		if e.Request == nil && l.goroutine != nil && e.Truth(e.Load(&l.started)) != flow.No {
			l.At = e.At
		}
	}
}
