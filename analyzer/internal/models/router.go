package models

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// router is the Model of anything that sends a request through middleware to one of several
// handlers: a mux, a group of routes, or a tool server.
type router struct {
	prefix string
	layers []layer
	// early counts the layers that stay in front of the others.
	early int
	// prefixed is the middleware that applies to later routes by their paths.
	prefixed []prefixed
	routes   []*route
	// reads has the last GET or HEAD route of each pattern.
	reads map[string]*route
	// rest takes the routes that are added after a late Use, where middleware is not retroactive.
	rest *router
	// nested says that another router leads here, and parent is the last that was seen to.
	nested bool
	parent *router
	// shared says that it only stands for one piece of middleware, which several routes can have.
	shared bool
	// reached says that a request has been sent through it.
	reached bool
	// serving says that the present request has come through it.
	serving bool
	// at is the state of the wiring at the last registration, here or in a router inside.
	at *flow.Point
}

func (*router) IsModel() {}

// exchange is what one layer hands to the next.
type exchange struct {
	context *flow.Value
	// carrier is the framework's own value for the request, or nil if none has been made yet.
	carrier *flow.Value
}

// layer is one piece of middleware. It passes the request on by calling arrive with next.
type layer struct {
	value *flow.Value
	site  interp.Site
	run   func(e *Env, l layer, x exchange, next *router)
}

// route leads to a handler or to another router.
type route struct {
	site interp.Site
	// method and pattern make up the label.
	method, pattern string
	sub             *router
	handler         *flow.Value
	// serve calls the handler, and returns what goes back to the caller, or nil.
	serve func(e *Env, r *route, x exchange) *flow.Value
	tool  *trace.Tool
	// typeArgs are those of a generic registration.
	typeArgs []*program.Type
}

func (e *Env) newRouter() *router {
	r := &router{at: e.At}
	e.routers = append(e.routers, r)
	return r
}

// makesRouter is the model of a router's constructor.
func makesRouter(e *Env, c *interp.Call) *flow.Value { return c.Yield(flow.Modelled(e.newRouter())) }

// routerOf returns the router that a value is. One that comes from unknown code starts empty.
func (e *Env) routerOf(v *flow.Value) *router {
	for v.Kind == flow.Pointer {
		// The address of an embedded router, or of a field that holds one.
		if r, holder := modelOf[*router](e, v); holder != nil {
			return r
		}
		v = v.Args[0]
	}
	if r, holder := modelOf[*router](e, v); holder != nil {
		return r
	}
	v = e.Resolve(v).Unboxed()
	holder := flow.Modelled(e.newRouter())
	if v.Kind == flow.Object && e.Read(v) == flow.Zero {
		e.Write(v, holder)
	} else if known := v.Recall("(router)", nil); known != nil {
		holder = known
	} else {
		v.Remember("(router)", nil, holder)
	}
	return holder.Model.(*router)
}

func (r *router) last() *router {
	for r.rest != nil {
		r = r.rest
	}
	return r
}

// touch notes that the wiring has come this far in building a router, and so those around it.
func (e *Env) touch(r *router) {
	for seen := map[*router]bool{}; r != nil && !seen[r]; r = r.parent {
		r.at, seen[r] = e.At, true
	}
}

func (e *Env) addRoute(r *router, added *route) {
	if e.touch(r); added.sub != nil {
		added.sub.parent = r
	}
	r = r.last()
	r.routes = append(r.routes, added)
}

// addHandler adds a route whose handler may lead to other routers.
func (e *Env) addHandler(r *router, added *route) {
	// A HEAD route that repeats a GET is the same entry point.
	if added.method == http.MethodGet || added.method == http.MethodHead {
		old := r.reads[added.pattern]
		if old != nil && old.method != added.method && e.sameFunction(old.handler, added.handler, 0) {
			old.method = http.MethodGet
			return
		}
		if r.reads == nil {
			r.reads = map[string]*route{}
		}
		r.reads[added.pattern] = added
	}
	e.wrapped(added.handler, func(v *flow.Value) {
		if sub, ok := v.Model.(*router); ok {
			sub.nested, sub.parent = true, r
		}
	})
	e.addRoute(r, added)
}

// group returns a router inside another, with middleware of its own.
func (e *Env) group(parent *router, site interp.Site, prefix string, layers []layer) *router {
	child := e.newRouter()
	child.prefix, child.layers, child.nested = prefix, layers, true
	e.addRoute(parent, &route{site: site, sub: child})
	return child
}

// behind returns a router inside another for routes with middleware of their own. Routes whose
// middleware starts the same way share that part, so that it runs once for them all.
func (e *Env) behind(r *router, site interp.Site, layers []layer) *router {
	for _, l := range layers {
		routes := r.last().routes
		if i := slices.IndexFunc(routes, func(to *route) bool {
			return to.sub != nil && to.sub.shared && e.sameFunction(to.sub.layers[0].value, l.value, 0)
		}); i >= 0 {
			r = routes[i].sub
		} else {
			r = e.group(r, site, "", []layer{l})
			r.shared = true
		}
	}
	return r
}

// sameFunction reports whether two values are one function with equal bindings, or equal parts of those.
func (e *Env) sameFunction(a, b *flow.Value, depth int) bool {
	const maxDepth = 6
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.Kind != b.Kind || a.Name != b.Name || depth > maxDepth:
		return false
	case a.Kind == flow.Object:
		// A captured parameter is a new variable at each call. Any other object has an identity.
		return a.Type != nil && a.Type.Elem.Kind != ir.Struct && e.sameFunction(e.Read(a), e.Read(b), depth+1)
	case a.Kind == flow.Closure && a.Model == nil && b.Model == nil, a.Kind == flow.List:
		return slices.EqualFunc(a.Args, b.Args, func(a, b *flow.Value) bool { return e.sameFunction(a, b, depth+1) })
	}
	return a.IsConstant() && a.Int == b.Int
}

// useFromNow adds middleware that applies only to the routes that are added later.
func (e *Env) useFromNow(r *router, site interp.Site, layers []layer) {
	if last := r.last(); len(last.routes) == 0 {
		last.layers = append(last.layers, layers...)
	} else {
		last.rest = e.group(r, site, "", layers)
	}
}

// layersOf makes middleware of each element of a list.
func (e *Env) layersOf(c *interp.Call, list *flow.Value, run func(*Env, layer, exchange, *router)) []layer {
	var layers []layer
	for _, value := range e.elements(list) {
		layers = append(layers, layer{value, c.Site, run})
	}
	return layers
}

// patternOf returns as much of a route's pattern as is known.
func (e *Env) patternOf(v *flow.Value) string {
	r := flow.Renderer{State: e.State}
	pattern := r.Text(v)
	for {
		before, rest, found := strings.Cut(pattern, flow.HoleStart)
		if !found {
			return pattern
		}
		_, after, _ := strings.Cut(rest, flow.HoleEnd)
		pattern = before + after
	}
}

// unsure ends a method or a pattern of which only a part, or one of several forms, is known.
const unsure = "\x00"

// pathOf is patternOf for a route's path, marked if it is not the whole truth.
func (e *Env) pathOf(v *flow.Value) string {
	if text, ok := e.Constant(v); ok {
		return text
	}
	return e.patternOf(v) + unsure
}

// methodOf spells an HTTP method, or a list of them.
func (e *Env) methodOf(v *flow.Value) string {
	if method, ok := e.Constant(v); ok {
		return method
	}
	return e.pathOf(flow.Formatted("Join", join, e.Current(v), flow.Text(",")))
}

// methodOfCall returns the HTTP method of a registration: its first argument if that gives one, or
// else the one that it is named after.
func (e *Env) methodOfCall(c *interp.Call, given bool) string {
	switch {
	case given:
		return e.methodOf(c.Arg(1))
	case c.Method == "Any" || c.Method == "All" || c.Method == "RouteNotFound":
		return ""
	}
	return strings.ToUpper(c.Method)
}

func (r *route) label(prefix string) string {
	if r.tool != nil {
		return strings.TrimSpace("tool " + r.pattern)
	}
	if r.method == rpc {
		return r.pattern
	}
	method, path := r.target(prefix)
	if path == unsure {
		path = "(unknown path)"
	}
	return strings.TrimSpace(strings.ReplaceAll(method+" "+path, unsure, ""))
}

// target returns the methods and the whole path of an HTTP route.
func (r *route) target(prefix string) (methods, path string) {
	methods, path = r.method, r.pattern
	if verb, rest, found := strings.Cut(path, " "); found {
		methods, path = verb, strings.TrimSpace(rest)
	}
	return methods, joinPath(prefix, path)
}

func joinPath(prefix, path string) string {
	if known, cut := strings.CutSuffix(prefix, unsure); cut {
		return joinPath(known, strings.TrimSuffix(path, unsure)) + unsure
	}
	if prefix = strings.TrimSuffix(prefix, "/"); path == "/" && prefix != "" {
		return prefix
	}
	return prefix + path
}

// arrival is a request that has reached a router.
type arrival struct {
	exchange
	target *router
	at     *flow.Point
	site   interp.Site
}

// arrive hands a request to a router. The router is run only once the code that leads there has
// finished, for all the ways in together: middleware often calls the next handler from several places.
// A request that is sent round again can reach no route that it could not reach at once.
func (e *Env) arrive(target *router, site interp.Site, x exchange) {
	if e.request != nil && !target.serving {
		e.arrivals = append(e.arrivals, arrival{x, target, e.At, site})
	}
}

// gather merges the arrivals at a router, and reports whether there were any.
func (e *Env) gather(arrivals []arrival, target *router) (exchange, bool) {
	arrivals = slices.DeleteFunc(slices.Clone(arrivals), func(a arrival) bool { return a.target != target })
	if len(arrivals) == 0 {
		return exchange{}, false
	}
	var tails []*flow.Point
	var contexts, carriers []*flow.Value
	for _, a := range arrivals {
		tails, contexts, carriers = append(tails, a.at), append(contexts, a.context), append(carriers, a.carrier)
	}
	join := e.Merge(tails)
	return exchange{join.Choose(contexts...), join.Choose(carriers...)}, true
}
