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

// Router is the Model of anything that sends a request through middleware to one of several
// handlers: a mux, a group of routes, or a tool server.
type Router struct {
	Prefix string
	Layers []Layer
	// Early counts the layers that stay in front of the others.
	Early int
	// MatchesLast says that all the layers run before the path is matched against the routes. Otherwise
	// only the early ones do.
	MatchesLast bool
	// Prefixed is the middleware that applies to later routes by their paths.
	Prefixed []Prefixed
	Routes   []*Route
	// reads has the last GET or HEAD route of each pattern.
	reads map[string]*Route
	// rest takes the routes that are added after a late Use, where middleware is not retroactive.
	rest *Router
	// Nested says that another router leads here, and parent is the last that was seen to.
	Nested bool
	parent *Router
	// shared says that it only stands for one piece of middleware, which several routes can have.
	shared bool
	// Reached says that a request has been sent through it.
	Reached bool
	// Serving says that the present request has come through it.
	Serving bool
	// At is the state of the wiring at the last registration, here or in a router inside.
	At *flow.Point
}

func (*Router) IsModel() {}

// Exchange is what one layer hands to the next.
type Exchange struct {
	Context *flow.Value
	// Carrier is the framework's own value for the request, or nil if none has been made yet.
	Carrier *flow.Value
}

// Layer is one piece of middleware. It passes the request on by calling Arrive with next.
type Layer struct {
	Value *flow.Value
	Site  interp.Site
	Run   func(e *Env, l Layer, x Exchange, next *Router)
}

// Route leads to a handler or to another router.
type Route struct {
	Site interp.Site
	// Method and Pattern make up the label.
	Method, Pattern string
	Sub             *Router
	Handler         *flow.Value
	// Serve calls the handler, and returns what goes back to the caller, or nil.
	Serve func(e *Env, r *Route, x Exchange) *flow.Value
	Tool  *trace.Tool
	// TypeArgs are those of a generic registration.
	TypeArgs []*program.Type
}

// NewRouter returns an empty router that is part of the wiring.
func (e *Env) NewRouter() *Router {
	r := &Router{At: e.At}
	e.Wiring.Routers = append(e.Wiring.Routers, r)
	return r
}

// MakesRouter is the model of a router's constructor.
func MakesRouter(e *Env, c *interp.Call) *flow.Value { return c.Yield(flow.Modelled(e.NewRouter())) }

// RouterOf returns the router that a value is. One that comes from unknown code starts empty.
func (e *Env) RouterOf(v *flow.Value) *Router {
	for v.Kind == flow.Pointer {
		// The address of an embedded router, or of a field that holds one.
		if r, holder := ModelOf[*Router](e, v); holder != nil {
			return r
		}
		v = v.Args[0]
	}
	if r, holder := ModelOf[*Router](e, v); holder != nil {
		return r
	}
	v = e.Resolve(v).Unboxed()
	holder := flow.Modelled(e.NewRouter())
	if v.Kind == flow.Object && e.Read(v) == flow.Zero {
		e.Write(v, holder)
	} else if known := v.Recall(routerPart, nil); known != nil {
		holder = known
	} else {
		e.Remember(v, routerPart, nil, holder)
	}
	return holder.Model.(*Router)
}

// routerPart is where a value from unknown code keeps the router that it has turned out to be.
const routerPart = "(router)"

// AsRouter returns the router that a value is, or has turned out to be, or nil.
func AsRouter(v *flow.Value) *Router {
	if known := v.Recall(routerPart, nil); known != nil {
		v = known
	}
	r, _ := v.Model.(*Router)
	return r
}

func (r *Router) last() *Router {
	for r.rest != nil {
		r = r.rest
	}
	return r
}

// Rebuilt records that the wiring has come this far in building a router, and so those around it.
func (e *Env) Rebuilt(r *Router) {
	if e.Request != nil {
		e.KeepAll()
	}
	for seen := map[*Router]bool{}; r != nil && !seen[r]; r = r.parent {
		r.At, seen[r] = e.At, true
	}
	e.Installed()
}

// AddRoute adds a route as it is.
func (e *Env) AddRoute(r *Router, added *Route) {
	if e.Rebuilt(r); added.Sub != nil {
		added.Sub.parent = r
	}
	r = r.last()
	r.Routes = append(r.Routes, added)
}

// AddHandler adds a route whose handler may lead to other routers.
func (e *Env) AddHandler(r *Router, added *Route) {
	// A HEAD route that repeats a GET is the same entry point.
	if added.Method == http.MethodGet || added.Method == http.MethodHead {
		old := r.reads[added.Pattern]
		if old != nil && old.Method != added.Method && e.sameFunction(old.Handler, added.Handler, 0) {
			old.Method = http.MethodGet
			return
		}
		if r.reads == nil {
			r.reads = map[string]*Route{}
		}
		r.reads[added.Pattern] = added
	}
	e.EachWrapped(added.Handler, func(v *flow.Value) {
		if sub := AsRouter(v); sub != nil && sub != r {
			sub.Nested, sub.parent = true, r
		}
	})
	e.AddRoute(r, added)
}

// Group returns a router inside another, with middleware of its own.
func (e *Env) Group(parent *Router, site interp.Site, prefix string, layers []Layer) *Router {
	child := e.NewRouter()
	child.Prefix, child.Layers, child.Nested = prefix, layers, true
	e.AddRoute(parent, &Route{Site: site, Sub: child})
	return child
}

// Behind returns a router inside another for routes with middleware of their own. Routes whose
// middleware starts the same way share that part, so that it runs once for them all.
func (e *Env) Behind(r *Router, site interp.Site, layers []Layer) *Router {
	for _, l := range layers {
		routes := r.last().Routes
		if i := slices.IndexFunc(routes, func(to *Route) bool {
			return to.Sub != nil && to.Sub.shared && e.sameFunction(to.Sub.Layers[0].Value, l.Value, 0)
		}); i >= 0 {
			r = routes[i].Sub
		} else {
			r = e.Group(r, site, "", []Layer{l})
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
	case a.Kind == flow.Closure && a.Model == nil && b.Model == nil, a.Kind == flow.List, a.Kind == flow.Boxed && program.Identical(a.Type, b.Type):
		return slices.EqualFunc(a.Args, b.Args, func(a, b *flow.Value) bool { return e.sameFunction(a, b, depth+1) })
	}
	return a.IsConstant() && a.Int == b.Int
}

// UseFromNow adds middleware that applies only to the routes that are added later.
func (e *Env) UseFromNow(r *Router, site interp.Site, layers []Layer) {
	if last := r.last(); len(last.Routes) == 0 {
		last.Layers = append(last.Layers, layers...)
	} else {
		last.rest = e.Group(r, site, "", layers)
	}
}

// LayersOf makes middleware of each element of a list.
func (e *Env) LayersOf(c *interp.Call, list *flow.Value, run func(*Env, Layer, Exchange, *Router)) []Layer {
	var layers []Layer
	for _, value := range e.AllElements(list) {
		layers = append(layers, Layer{value, c.Site, run})
	}
	return layers
}

// PatternOf returns as much of a route's pattern as is known.
func (e *Env) PatternOf(v *flow.Value) string {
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

// Unsure ends a method or a pattern of which only a part, or one of several forms, is known.
const Unsure = "\x00"

// PathOf is PatternOf for a route's path, marked if it is not the whole truth.
func (e *Env) PathOf(v *flow.Value) string {
	if text, ok := e.Constant(v); ok {
		return text
	}
	return e.PatternOf(v) + Unsure
}

// MethodOf spells an HTTP method, or a list of them.
func (e *Env) MethodOf(v *flow.Value) string {
	if method, ok := e.Constant(v); ok {
		return method
	}
	return e.PathOf(flow.Formatted("Join", JoinText, e.Current(v), flow.Text(",")))
}

// MethodOfCall returns the HTTP method of a registration: its first argument if that gives one, or
// else the one that it is named after.
func (e *Env) MethodOfCall(c *interp.Call, given bool) string {
	switch {
	case given:
		return e.MethodOf(c.Arg(1))
	case c.Method == "Any" || c.Method == "All" || c.Method == "RouteNotFound":
		return ""
	}
	return strings.ToUpper(c.Method)
}

// Label names the entry point, under the prefix of the routers that lead to it.
func (r *Route) Label(prefix string) string {
	if r.Tool != nil {
		return strings.TrimSpace("tool " + r.Pattern)
	}
	if r.Method == MethodRPC {
		return r.Pattern
	}
	method, path := r.Target(prefix)
	if path == Unsure {
		path = "(unknown path)"
	}
	return strings.TrimSpace(strings.ReplaceAll(method+" "+path, Unsure, ""))
}

// Target returns the methods and the whole path of an HTTP route.
func (r *Route) Target(prefix string) (methods, path string) {
	methods, path = r.Method, r.Pattern
	if verb, rest, found := strings.Cut(path, " "); found {
		methods, path = verb, strings.TrimSpace(rest)
	}
	return methods, JoinPath(prefix, path)
}

// JoinPath puts a path under a prefix. Either may end in Unsure.
func JoinPath(prefix, path string) string {
	if known, cut := strings.CutSuffix(prefix, Unsure); cut {
		return JoinPath(known, strings.TrimSuffix(path, Unsure)) + Unsure
	}
	if strings.HasPrefix(path, "//") {
		// An unknown base has been joined to it.
		path = path[1:]
	}
	if prefix = strings.TrimSuffix(prefix, "/"); path == "/" && prefix != "" {
		return prefix
	}
	return prefix + path
}

// Arrival is a request that has reached a router.
type Arrival struct {
	Exchange
	Target *Router
	At     *flow.Point
	site   interp.Site
}

// Arrive hands a request to a router. The router is run only once the code that leads there has
// finished, for all the ways in together: middleware often calls the next handler from several places.
// A request that is sent round again can reach no route that it could not reach at once.
func (e *Env) Arrive(target *Router, site interp.Site, x Exchange) {
	if e.Request != nil && !target.Serving {
		e.Request.Arrivals = append(e.Request.Arrivals, Arrival{x, target, e.At, site})
	}
}

// Values of Route.Method that are no HTTP method.
const (
	// MethodMounted marks a handler whose own patterns continue the route's.
	MethodMounted = " "
	// MethodRPC marks a route whose pattern is its whole label.
	MethodRPC = "\n"
	// MethodUnregistered marks a function that only has a handler's signature.
	MethodUnregistered = "\t"
)

// Prefixed is middleware for the paths under a prefix.
type Prefixed struct {
	Layer
	Prefix string
}
