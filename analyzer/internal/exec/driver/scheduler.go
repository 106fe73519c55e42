package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// scheduling is the part of a Driver that sends requests through routers.
type scheduling struct {
	routed
	// shown is how many of the Events the observer has already seen.
	shown int
	// visited holds each route with the middleware before it, so that none is run twice.
	visited map[visit]bool
	// inMain says that the wiring being served is that of a main function.
	inMain bool
	// servingCommands counts the main functions that lead to routes.
	servingCommands int
	// servedByMain holds the routes that a main serves. Other wiring of those, such as a test harness
	// with less middleware, is not what runs.
	servedByMain map[visit]bool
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
	// outer has the patterns of the routes whose handlers have passed the request on to another router.
	outer string
	// traced says that the request has been followed from where the program listens.
	traced bool
}

// matched returns what is known of the path's parameters once a pattern has been matched.
func (w way) matched(pattern string) models.Match {
	return models.Match{Pattern: pattern, Outer: w.outer, Complete: w.traced}
}

// past returns the way after the named functions.
func (w way) past(names []string) way {
	if len(names) > 0 {
		w.through += fmt.Sprint(names)
	}
	return w
}

// RouteCount returns how many routes have been registered and not yet served.
func (d *Driver) RouteCount() (n int) {
	for _, r := range d.Wiring.Routers {
		for _, route := range r.Routes {
			if route.Sub == nil {
				n++
			}
		}
	}
	return n
}

// forgetRoutes drops what has been registered.
func (d *Driver) forgetRoutes() {
	d.Wiring = models.Wiring{}
}

// serveWiring runs every entry point that the wiring has registered. A router that was not seen to be
// served is taken to stand behind authentication.
func (d *Driver) serveWiring() {
	for i, l := range d.Wiring.Listeners {
		var server interp.Site
		if len(d.Wiring.Listeners) > 1 || d.servingCommands > 1 {
			server = l.Site
		}
		d.startRequest(fmt.Sprint("listener ", i, server.Frame != nil), server, l.At, models.Served, l.Route, way{traced: !l.Offered})
	}
	for _, nested := range []bool{false, true} {
		for i := 0; i < len(d.Wiring.Routers); i++ {
			if r := d.Wiring.Routers[i]; !r.Reached && r.Nested == nested && len(r.Routes) > 0 {
				d.startRequest(fmt.Sprint("router ", i), interp.Site{}, r.At, models.Assumed, &models.Route{Sub: r}, way{})
			}
		}
	}
	d.forgetRoutes()
}

// serveByShape runs a handler whose registration was not found, as if it stood behind
// authentication alone. Its receiver and free variables are the given values.
func (d *Driver) serveByShape(fn *program.Func, receiver *flow.Value, free []*flow.Value) {
	shape := d.ShapeOf(fn)
	r := &models.Route{Method: models.MethodUnregistered, Pattern: fn.Declared, Handler: interp.FuncValue(fn.Name, free...), Serve: shape.Serve}
	if fn.Receiver {
		r.Handler = interp.FuncValue(fn.Name, receiver)
		r.Handler.Type = fn.Package.Type(fn.Params[0].Type)
	}
	if shape.Tool {
		r.Tool = &trace.Tool{}
	}
	if shape.Declared {
		r.Method = ""
	}
	d.startRequest(fn.Name, interp.Site{}, d.At, models.Assumed, r, way{})
}

// startRequest sends a request down a route. It is told where the server starts if the program has several.
func (d *Driver) startRequest(name string, server interp.Site, at *flow.Point, root models.RootContext, r *models.Route, w way) {
	d.within(name, func() {
		d.At, d.Events, d.shown = at, nil, 0
		d.Request, d.routed = d.NewRequest(), routed{}
		d.Request.Root = root
		d.Store(&d.Request.Values, flow.Modelled(root))
		if d.observer.BeginRequest(root); server.Frame != nil {
			d.Prover.ServedAt(server)
		}
		d.followRoute(r, models.Exchange{Context: flow.Modelled(root)}, w)
		d.Request, d.Events = nil, nil
	})
}

// dispatch sends a request through a router's middleware, and then down each of its routes.
func (d *Driver) dispatch(r *models.Router, x models.Exchange, w way) {
	if r.Serving {
		return
	}
	r.Reached, r.Serving = true, true
	defer func() { r.Serving = false }()
	w.prefix = models.JoinPath(w.prefix, r.Prefix)
	for i, l := range r.Layers {
		next, before := &models.Router{}, d.At
		d.Request.Match = w.matched(w.prefix)
		// Middleware that runs after the match serves many routes, so each of those decides later.
		d.Request.Match.Complete = w.traced && (r.MatchesLast || i < r.Early)
		d.markRelaying(l.Value)
		d.Request.Arrivals = nil
		d.begin(requests)
		watch := d.Prover.WatchSignIn()
		l.Run(d.Env, l, x, next)
		w = w.past(d.functionNames(l.Value))
		if passed, ok := d.gather(d.Request.Arrivals, next); ok {
			if x = passed; len(d.FunctionsIn(l.Value)) > 0 {
				watch(authz.Gate{Site: l.Site, Callee: program.Outermost(d.FunctionsIn(l.Value)[0].Name), FirstParty: true})
			}
		} else {
			// No middleware refuses every request, so this one was not understood. It may be the check.
			d.At = before
			if names := d.functionNames(l.Value); len(names) > 0 && l.Site.Frame != nil {
				d.Prover.SupposeCheck(authz.Gate{Site: l.Site, Callee: program.Outermost(names[0]), FirstParty: true})
			}
		}
	}
	for i, route := range r.Routes {
		d.tryWay(i, func() { d.followRoute(route, x, w) })
	}
}

// tryWay sends the request the nth way, and then takes back all that happened.
func (d *Driver) tryWay(n int, run func()) {
	events, tests, unmatched := len(d.Events), len(d.pathTests), len(d.Request.Unmatched)
	defer d.Request.Families.Save()()
	d.within(strconv.Itoa(n), run)
	d.pathTests, d.Request.Unmatched = d.pathTests[:tests], d.Request.Unmatched[:unmatched]
	d.Events, d.shown = slices.Delete(d.Events, events, len(d.Events)), min(d.shown, events)
}

func (d *Driver) followRoute(r *models.Route, x models.Exchange, w way) {
	if r.Sub != nil {
		d.dispatch(r.Sub, x, w)
		return
	}
	if handlers := d.Alternatives(cmp.Or(r.Handler, flow.Zero)); len(handlers) > d.MaxTargets() {
		// This is a table of routes that are not told apart, so each goes by its handler's name.
		for i, handler := range handlers {
			one := *r
			one.Handler, one.Method, one.Pattern = handler, models.MethodRPC, ""
			d.tryWay(i, func() { d.followRoute(&one, x, w) })
		}
		return
	}
	entry := &trace.Entry{Label: r.Label(w.prefix), Handlers: d.FunctionsIn(r.Handler), Tool: r.Tool, Own: len(d.Events), Registration: registrationOf(r)}
	entry.Unregistered = r.Site.Frame == nil && r.Method == models.MethodUnregistered
	entry.Backend = entry.Unregistered && d.ShapeOf(d.Program.Func(r.Handler.Name)).Backend
	w = w.past(d.functionNames(r.Handler))
	if r.Site.Frame != nil && len(entry.Handlers) > 0 && d.repeats(r, entry.Label, w) && !d.leadsToRouter(r.Handler) {
		return
	}
	d.Request.Arrivals = nil
	d.markRelaying(r.Handler)
	name := fmt.Sprint(entry.Label, w, d.shown)
	effects := d.job(name, r.Site.Frame == nil && !entry.Unregistered || d.leadsToRouter(r.Handler), func() bool { return d.serve(r, entry, x, w) })
	if effects == nil {
		d.passOn(d.Request.Arrivals, r, w)
	} else if len(entry.Handlers) > 0 {
		d.shown = len(d.Events)
	}
}

// serve runs a route's handler. It reports false if that hands the request on to another router.
func (d *Driver) serve(r *models.Route, entry *trace.Entry, x models.Exchange, w way) (done bool) {
	routers, start := len(d.Wiring.Routers), d.Now(entry.Registration)
	d.begin(requests)
	if entry.Backend {
		d.Thrifty = d.Steps + d.Budget.Of(budget.Function)
		d.Deadline = d.Thrifty + d.Budget.Of(budget.Function)
	}
	d.assumeRoute(r, w.prefix)
	d.assumeParameters(r, w)
	entry.MaybeExempt = d.hasOpenPathTest()
	result := r.Serve(d.Env, r, x)
	d.route, d.Request.Bodiless = "", false
	if result != nil && d.At != nil {
		d.Respond(interp.Site{}, d.withErrorText(r, result))
	}
	if len(d.Wiring.Routers) > routers {
		// Those that this request does not reach are served later.
		d.KeepAll()
	}
	if len(d.Request.Arrivals) > 0 {
		return false
	}
	if n := len(entry.Handlers); n > 0 {
		// One that has a handler's signature is later run by itself.
		if last := entry.Handlers[n-1]; d.spent[last] == 0 && len(d.omitted) == 0 && d.reachesSQL.Has(last) && d.ShapeOf(last) == nil && r.Site.Frame != nil {
			d.Record(&trace.Unreached{Moment: start, Handler: last})
		}
		entry.Handlers = implementations(entry.Handlers, d.Events[entry.Own:])
		d.Observe(&trace.Trace{Entry: entry, Events: d.Events, Fresh: d.shown, Result: result, End: d.At, Start: d.Request.Start})
	}
	return true
}

// registrationOf returns the line that names a route's handler, outside the program's wrappers round a router.
func registrationOf(r *models.Route) interp.Site {
	at := r.Site
	for at.Frame != nil && at.Frame.From.Frame != nil && slices.ContainsFunc(models.ParamTypes(at.Frame.Func), func(t *program.Type) bool {
		return t.Underlying().Kind == ir.Signature
	}) && slices.ContainsFunc(at.Frame.Args(), func(arg *flow.Value) bool { return arg.Kind == flow.String }) {
		at = at.Frame.From
	}
	return at
}

// withErrorText returns a handler's result as the caller sees it. Tool and RPC servers send an error's text.
func (d *Driver) withErrorText(r *models.Route, result *flow.Value) *flow.Value {
	if r.Tool == nil && r.Method != models.MethodRPC || result.Kind != flow.Tuple || len(result.Args) == 0 {
		return result
	}
	members := slices.Clone(result.Args)
	members[len(members)-1] = d.ErrorText(members[len(members)-1])
	return flow.New(flow.Tuple, "", members...)
}

// repeats records a visit to a route, and reports whether an earlier one makes it needless.
func (d *Driver) repeats(r *models.Route, label string, w way) bool {
	if d.visited == nil {
		d.visited, d.servedByMain = map[visit]bool{}, map[visit]bool{}
	}
	byThisWay := visit{w.through + label, r.Site.Instr}
	if r.Method == models.MethodRPC && label != "" {
		byThisWay.way = fmt.Sprint(label, d.functionNames(r.Handler), d.SignInSoFar())
	}
	byAnyWay := visit{fmt.Sprint(r.Method, r.Pattern, d.functionNames(r.Handler)), r.Site.Instr}
	seen := d.visited[byThisWay] || !d.inMain && d.servedByMain[byAnyWay]
	d.visited[byThisWay] = true
	if d.inMain {
		d.servedByMain[byAnyWay] = true
	}
	return seen
}

// passOn runs the routers that a handler has handed the request to.
func (d *Driver) passOn(arrivals []models.Arrival, from *models.Route, w way) {
	if from.Method == models.MethodMounted {
		w.prefix = models.JoinPath(w.prefix, from.Pattern)
	} else {
		w.outer += from.Pattern + "/"
	}
	for i, a := range arrivals {
		if slices.ContainsFunc(arrivals[:i], func(earlier models.Arrival) bool { return earlier.Target == a.Target }) {
			continue
		}
		d.tryWay(i, func() {
			x, _ := d.gather(arrivals, a.Target)
			d.dispatch(a.Target, x, w)
		})
	}
}

// gather merges the arrivals at a router, and reports whether there were any.
func (d *Driver) gather(arrivals []models.Arrival, target *models.Router) (models.Exchange, bool) {
	arrivals = slices.DeleteFunc(slices.Clone(arrivals), func(a models.Arrival) bool { return a.Target != target })
	if len(arrivals) == 0 {
		return models.Exchange{}, false
	}
	var tails []*flow.Point
	var contexts, carriers []*flow.Value
	for _, a := range arrivals {
		tails, contexts, carriers = append(tails, a.At), append(contexts, a.Context), append(carriers, a.Carrier)
	}
	join := d.Merge(tails)
	return models.Exchange{Context: join.Choose(contexts...), Carrier: join.Choose(carriers...)}, true
}

// markRelaying has the functions of a handler followed, whatever their signatures are.
func (d *Driver) markRelaying(handler *flow.Value) {
	for _, fn := range d.FunctionsIn(handler) {
		d.relays[fn.Index] = true
	}
}

func (d *Driver) functionNames(v *flow.Value) []string {
	var names []string
	for _, fn := range d.FunctionsIn(v) {
		names = append(names, fn.Name)
	}
	return names
}

func (d *Driver) leadsToRouter(handler *flow.Value) (found bool) {
	d.EachWrapped(handler, func(v *flow.Value) {
		found = found || models.AsRouter(v) != nil
	})
	return found
}

// implementations replaces each generated wrapper among a route's functions with the method of the
// same name that it was seen to call, so that findings and directives belong to code that people wrote.
func implementations(handlers []*program.Func, events []trace.Event) []*program.Func {
	for i, wrapper := range handlers {
		if !wrapper.Generated() {
			continue
		}
		name := program.ShortName(wrapper.Name)
		for _, event := range events {
			for site := range event.When().Site.Stack {
				from := site.Frame.From.Frame
				if fn := site.Frame.Func; from != nil && from.Func.Generated() && !fn.Generated() && program.ShortName(fn.Name) == name {
					handlers[i] = fn
				}
			}
		}
	}
	return handlers
}
