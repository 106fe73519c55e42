package models

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// Observer is told of the progress of requests.
type Observer interface {
	// Begin is called before each piece of middleware and each handler.
	Begin()
	// Finish is called when an entry point has run.
	Finish(t *trace.Trace)
}

// routing is the part of Env that knows the program's entry points.
type routing struct {
	routers    []*router
	served     []*route
	servedAt   []*flow.Point
	defaultMux *flow.Value
	// toolServer is the last server of mark3labs/mcp-go that was made.
	toolServer *flow.Value
	request    *request
	arrivals   []arrival
	observer   Observer
	// identityHeaders are those that some middleware overwrites with the principal.
	identityHeaders []string
	// sawWayIn says that some request has been followed from where the program listens.
	sawWayIn bool
	// shown is how many of the Events an observer has already seen.
	shown int
	// visited holds each route with the middleware before it, so that none is run twice.
	visited map[visit]bool
	// InMain says that the wiring being served is that of a main function.
	InMain bool
	// deployed holds the routes that a main serves. Other wiring of those, such as a test harness
	// with less middleware, is not what runs.
	deployed map[visit]bool
}

type visit struct {
	way   string
	instr *ir.Instr
}

// way describes how a request got somewhere.
type way struct {
	prefix string
	// through names the middleware so far.
	through string
}

// past returns the way after the named functions.
func (w way) past(names []string) way {
	if len(names) > 0 {
		w.through += fmt.Sprint(names)
	}
	return w
}

// InRequest reports whether a request is being served.
func (e *Env) InRequest() bool { return e.request != nil }

// RouteCount returns how many routes have been registered and not yet served.
func (e *Env) RouteCount() (n int) {
	for _, r := range e.routers {
		n += len(r.routes)
	}
	return n
}

// ForgetRoutes drops what has been registered.
func (e *Env) ForgetRoutes() {
	e.routers, e.served, e.servedAt, e.defaultMux, e.toolServer = nil, nil, nil, nil, nil
}

// listen notes that the wiring, as it stands now, serves requests by the route.
func (e *Env) listen(r *route) {
	if e.request == nil && !slices.ContainsFunc(e.served, func(old *route) bool { return old.handler == r.handler && old.sub == r.sub }) {
		e.served, e.servedAt = append(e.served, r), append(e.servedAt, e.At)
	}
}

// Serve runs every entry point that the wiring has registered. A router that was not seen to be
// served is taken to stand behind authentication.
func (e *Env) Serve(observer Observer) {
	e.observer = observer
	for i, r := range e.served {
		e.start(e.servedAt[i], served, r)
	}
	for _, nested := range []bool{false, true} {
		for i := 0; i < len(e.routers); i++ {
			if r := e.routers[i]; !r.reached && r.nested == nested && len(r.routes) > 0 {
				e.start(r.at, assumed, &route{sub: r})
			}
		}
	}
	e.ForgetRoutes()
}

func (e *Env) start(at *flow.Point, root rootContext, r *route) {
	mark := e.Mark()
	e.At, e.Events, e.shown = at, nil, 0
	e.request = e.newRequest()
	e.Store(&e.request.values, flow.Modelled(root))
	e.sawWayIn = e.sawWayIn || root == served
	if root == assumed {
		e.Prover.Admit()
		for _, name := range e.identityHeaders {
			e.Put(e.request.header, flow.Text(name), flow.Source(flow.FromPrincipal, name))
		}
	}
	e.follow(r, exchange{context: flow.Modelled(root)}, way{})
	e.request, e.Events = nil, nil
	e.Rewind(mark)
}

// dispatch sends a request through a router's middleware, and then down each of its routes.
func (e *Env) dispatch(r *router, x exchange, w way) {
	if r.serving {
		return
	}
	r.reached, r.serving = true, true
	defer func() { r.serving = false }()
	w.prefix = joinPath(w.prefix, r.prefix)
	for _, l := range r.layers {
		next, before := &router{}, e.At
		e.arrivals = nil
		e.observer.Begin()
		l.run(e, l, x, next)
		w = w.past(e.functionNames(l.value))
		if passed, ok := e.gather(e.arrivals, next); ok {
			x = passed
		} else {
			// No middleware refuses every request, so this one was not understood.
			e.At = before
		}
	}
	for _, route := range r.routes {
		e.apart(func() { e.follow(route, x, w) })
	}
}

// apart sends the request one way, and then takes back all that happened.
func (e *Env) apart(run func()) {
	mark, events, tests := e.Mark(), len(e.Events), len(e.request.pathTests)
	run()
	e.request.pathTests = e.request.pathTests[:tests]
	e.Rewind(mark)
	e.Events, e.shown = e.Events[:events], min(e.shown, events)
}

func (e *Env) follow(r *route, x exchange, w way) {
	if r.sub != nil {
		e.dispatch(r.sub, x, w)
		return
	}
	if handlers := e.Alternatives(cmp.Or(r.handler, flow.Zero)); len(handlers) > interp.MaxTargets {
		// This is a table of routes that are not told apart, so each goes by its handler's name.
		for _, handler := range handlers {
			one := *r
			one.handler, one.method, one.pattern = handler, rpc, ""
			e.apart(func() { e.follow(&one, x, w) })
		}
		return
	}
	entry := &trace.Entry{Label: r.label(w.prefix), Handlers: e.functionsIn(r.handler), Tool: r.tool, Own: len(e.Events), Registration: r.site}
	entry.Unregistered = r.site.Frame == nil && r.method == unregistered
	w = w.past(e.functionNames(r.handler))
	if r.site.Frame != nil && len(entry.Handlers) > 0 && e.repeats(r, entry.Label, w) && !e.leadsToRouter(r.handler) {
		return
	}
	e.arrivals = nil
	e.observer.Begin()
	e.assumeRoute(r, w.prefix)
	entry.MaybeExempt = e.hasOpenPathTest()
	result := r.serve(e, r, x)
	e.request.route = ""
	if result != nil && e.At != nil {
		e.respond(interp.Site{}, result)
	}
	if arrivals := e.arrivals; len(arrivals) > 0 {
		e.passOn(arrivals, r, w)
		return
	}
	if len(entry.Handlers) > 0 {
		entry.Handlers = implementations(entry.Handlers, e.Events[entry.Own:])
		e.observer.Finish(&trace.Trace{Entry: entry, Events: e.Events, Fresh: e.shown, Result: result, End: e.At, Start: e.request.start})
		e.shown = len(e.Events)
	}
}

// repeats notes a visit to a route, and reports whether an earlier one makes it needless.
func (e *Env) repeats(r *route, label string, w way) bool {
	if e.visited == nil {
		e.visited, e.deployed = map[visit]bool{}, map[visit]bool{}
	}
	byThisWay := visit{w.through + label, r.site.Instr}
	byAnyWay := visit{fmt.Sprint(r.method, r.pattern, e.functionNames(r.handler)), r.site.Instr}
	seen := e.visited[byThisWay] || !e.InMain && e.deployed[byAnyWay]
	e.visited[byThisWay] = true
	if e.InMain {
		e.deployed[byAnyWay] = true
	}
	return seen
}

// passOn runs the routers that a handler has handed the request to.
func (e *Env) passOn(arrivals []arrival, from *route, w way) {
	if from.method == mounted {
		w.prefix = joinPath(w.prefix, from.pattern)
	}
	for i, a := range arrivals {
		if slices.ContainsFunc(arrivals[:i], func(earlier arrival) bool { return earlier.target == a.target }) {
			continue
		}
		e.apart(func() {
			x, _ := e.gather(arrivals, a.target)
			e.dispatch(a.target, x, w)
		})
	}
}

// Values of route.method that are no HTTP method.
const (
	// mounted marks a handler whose own patterns continue the route's.
	mounted = " "
	// rpc marks a route whose pattern is its whole label.
	rpc = "\n"
	// unregistered marks a function that only has a handler's signature.
	unregistered = "\t"
)

// wrapped visits a handler and the handlers that it wraps, outermost first.
func (e *Env) wrapped(handler *flow.Value, visit func(*flow.Value)) {
	const maxDepth = 64
	seen := map[*flow.Value]bool{}
	var walk func(v *flow.Value, depth int)
	walk = func(v *flow.Value, depth int) {
		for _, alt := range e.Alternatives(v) {
			if seen[alt] || depth > maxDepth {
				continue
			}
			seen[alt] = true
			visit(alt)
			for _, inner := range e.wrappedBy(alt) {
				walk(inner, depth+1)
			}
		}
	}
	walk(handler, 0)
}

// wrappedBy returns the values that a handler is made from.
func (e *Env) wrappedBy(v *flow.Value) []*flow.Value {
	switch m := v.Model.(type) {
	case interp.Callback:
		return v.Args
	case *stack:
		return m.handlers
	}
	switch {
	case v.Kind == flow.Object && v.Type != nil && isHandlerLike(v.Type.Elem):
		return []*flow.Value{e.Read(v)}
	case v.Kind == flow.Boxed, v.Kind == flow.Closure && v.Type == nil, v.Kind == flow.Derived, v.Kind == flow.List:
		return v.Args
	case v.Kind == flow.Closure && program.ShortName(v.Name) == "ServeHTTP":
		// The method stands for the handler that it is bound to.
		return v.Args
	}
	return nil
}

func isHandlerLike(t *program.Type) bool {
	return t.Kind == ir.Signature || t.Name == "net/http.Handler"
}

// functionsIn returns the first-party functions that make up a handler, outermost first.
func (e *Env) functionsIn(handler *flow.Value) []*program.Func {
	var found []*program.Func
	add := func(fn *program.Func) {
		if fn != nil && !slices.Contains(found, fn) {
			found = append(found, fn)
		}
	}
	e.wrapped(handler, func(v *flow.Value) {
		switch {
		case v.Kind == flow.Closure && v.Type != nil && v.Type.Kind == ir.Interface:
			e.methodsOf(v.Args[0], v.Type, v.Name, add)
		case v.Kind == flow.Closure:
			add(e.Program.Func(v.Name))
		case v.Kind == flow.Boxed && v.Type.Base().Decl != nil:
			e.methodsOf(v, nil, "ServeHTTP", add)
		}
	})
	return found
}

// methodsOf reports the functions that a method of an interface value can be.
func (e *Env) methodsOf(receiver *flow.Value, iface *program.Type, name string, report func(*program.Func)) {
	for _, alt := range e.Alternatives(receiver) {
		if alt.Kind == flow.Boxed && alt.Type.Base().Decl != nil {
			method, _ := alt.Type.Base().Decl.Method(name)
			report(e.Program.Func(method.Func))
		} else if iface != nil {
			for _, fn := range e.Program.Targets(iface, name) {
				report(fn)
			}
		}
	}
}

func (e *Env) functionNames(v *flow.Value) []string {
	var names []string
	for _, fn := range e.functionsIn(v) {
		names = append(names, fn.Name)
	}
	return names
}

func (e *Env) leadsToRouter(handler *flow.Value) (found bool) {
	e.wrapped(handler, func(v *flow.Value) {
		_, isRouter := v.Model.(*router)
		found = found || isRouter
	})
	return found
}
