package web

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// inferredWiring is what the wiring has told the routers that have no model.
type inferredWiring struct {
	// inside has, for a router, the group that is being filled by a function with no parameters.
	inside map[*models.Router]*models.Router
	// methods has the HTTP method of each route that still awaits its handler.
	methods map[*models.Router]string
	// services are the values that handlers can ask for by type.
	services map[string]*flow.Value
}

func wiringOf(e *models.Env) *inferredWiring {
	w := models.StateOf[inferredWiring](&e.Wiring.Families)
	if w.inside == nil {
		w.inside, w.methods, w.services = map[*models.Router]*models.Router{}, map[*models.Router]string{}, map[string]*flow.Value{}
	}
	return w
}

// registration is a call of a router that has no model, with its arguments sorted by what they are.
type registration struct {
	*interp.Call
	method, pattern string
	hasPattern      bool
	// fill is the function that adds a group's routes.
	fill *flow.Value
	// chain has the middleware and the handler, in the order given.
	chain []*flow.Value
	// mounted are the other routers among the arguments.
	mounted []*models.Router
}

// Inferred is the model of a call that goes to a router with no model. It returns nil for any other.
func Inferred(e *models.Env, c *interp.Call) *flow.Value {
	if e.Request != nil {
		return inferredInRequest(e, c)
	}
	if len(c.Args) == 0 || c.Func != nil {
		return nil
	}
	if c.Recv != nil && (c.Method == "Map" || c.Method == "MapTo") && len(inferred(e).owners) > 0 {
		if name, value := mapping(e, c); name != "" {
			wiringOf(e).services[name] = value
		}
	}
	if t := c.ArgType(0).Base(); !inferred(e).owners[ownerOf(e, c)] || t.Name == "" || t.IsScalar() || t.Kind == ir.Signature || models.IsAny(t) {
		return nil
	}
	r := &registration{Call: c}
	for i := 1; i < len(c.Args); i++ {
		r.take(e, c.Arg(i), c.ArgType(i))
	}
	return r.apply(e)
}

func (r *registration) take(e *models.Env, v *flow.Value, t *program.Type) {
	text := e.TextOr(v, "")
	switch {
	case t.Kind == ir.String && models.IsMethods(text):
		r.method = text
	case t.Kind == ir.String:
		if !r.hasPattern && (models.IsPattern(text) || registeringName.MatchString(r.Method) || groupingName.MatchString(r.Method)) {
			r.pattern, r.hasPattern = rooted(strings.TrimSuffix(e.PathOf(v), models.Unsure)), true
			if models.IsPattern(text) {
				r.pattern = text
			}
		}
	case t.IsList():
		for _, element := range e.AllElements(v) {
			r.take(e, element, t.Elem)
		}
	case mayBeFunction(t) || models.IsAny(t) && len(e.FunctionsIn(v)) > 0:
		if fns := e.FunctionsIn(v); len(fns) > 0 && r.isFilledBy(e, fns[0]) {
			r.fill = v
		} else if v.Kind != flow.ZeroKind {
			r.chain = append(r.chain, v)
		}
	case models.AsRouter(e.Resolve(v).Unboxed()) != nil:
		r.mounted = append(r.mounted, models.AsRouter(e.Resolve(v).Unboxed()))
	case t.Base().Kind == ir.Struct && e.Snapshot(v).Kind == flow.Record:
		if path := e.FieldOf(v, "Path"); path.Kind != flow.ZeroKind && path.Kind != flow.Symbol {
			r.method, r.pattern, r.hasPattern = e.TextOr(e.FieldOf(v, "Method"), ""), e.PatternOf(path), true
			r.chain = append(r.chain, e.AllElements(e.FieldOf(v, "Middlewares"))...)
		}
	}
}

var (
	groupingName = naming.New(`Group|^(Route|Party|Combo|With|Sub\w*|Prefix|PathPrefix|Namespace|Scope)$`)
	usingName    = naming.New(`^(Use|Before|Pre$|Filter|Handlers$)|Middleware`)
)

// isFilledBy reports whether a function adds routes to a group, and handles no request itself.
func (r *registration) isFilledBy(e *models.Env, fn *program.Func) bool {
	params := models.ParamTypes(fn)
	if len(params) == 0 {
		return r.fill == nil && len(r.chain) == 0 && len(fn.Results) == 0 && groupingName.MatchString(r.Method)
	}
	name := params[0].Base().Name
	return len(params) == 1 && (inferred(e).types[name] || name == r.ArgType(0).Base().Name)
}

func (r *registration) apply(e *models.Env) *flow.Value {
	handler := r.handler(e)
	if !r.hasPattern && r.fill == nil && len(r.chain) == 0 && len(r.mounted) == 0 {
		return r.passThrough(e)
	}
	root, state := inferredRouter(e, r.Arg(0)), wiringOf(e)
	target := root
	if group := state.inside[root]; group != nil {
		target = group
	}
	if verb := strings.ToUpper(strings.TrimSuffix(r.Method, "Func")); models.IsMethods(verb) {
		r.method = verb
	} else if r.method == "" {
		r.method = state.methods[target]
	}
	var layers []models.Layer
	for i, v := range r.chain {
		if i != handler {
			layers = append(layers, models.Layer{Value: v, Site: r.Site, Run: runInferred})
		}
	}
	returnsRouter := r.Result.Base().Name != ""
	switch {
	case handler >= 0:
		// It has a group to itself, since middleware may be added to what this call returns.
		own := e.Group(e.Behind(target, r.Site, layers), r.Site, "", nil)
		e.AddHandler(own, &models.Route{Site: r.Site, Method: r.method, Pattern: r.pattern + models.Unsure, Handler: r.chain[handler], Serve: serveInferred})
		if r.hasPattern && !program.Identical(r.Result, r.ArgType(0)) {
			return r.Yield(flow.Modelled(own))
		}
	case r.hasPattern || r.fill != nil || len(r.mounted) > 0 || returnsRouter && groupingName.MatchString(r.Method):
		group := e.Group(target, r.Site, r.pattern, layers)
		state.methods[group] = r.method
		r.fillGroup(e, root, group)
		return r.Yield(flow.Modelled(group))
	case len(target.Routes) <= 1 || models.IsAny(r.ArgType(1)):
		// Routers that inject arguments put the chain together for each request.
		target.Layers = append(target.Layers, layers...)
	default:
		e.UseFromNow(target, r.Site, layers)
	}
	return r.Yield(r.Arg(0))
}

// passThrough is the result of a call that registers nothing. A builder's option returns the builder.
func (r *registration) passThrough(e *models.Env) *flow.Value {
	if r.Recv != nil && program.Identical(r.Result, r.Recv) && !groupingName.MatchString(r.Method) {
		return r.Arg(0)
	}
	if r.Recv != nil && groupingName.MatchString(r.Method) && len(r.Result.Members()) == 1 {
		return flow.Modelled(e.Group(inferredRouter(e, r.Arg(0)), r.Site, "", nil))
	}
	if known := models.AsRouter(e.Resolve(r.Arg(0)).Unboxed()); known != nil && servingName.MatchString(r.Method) {
		return models.StartsServer(e, r.Call)
	}
	return nil
}

var servingName = naming.New(`^(Run|Start|Listen|Serve|Spin)`)

// handler returns the place in the chain of the function that answers the request, or -1 if all are middleware.
func (r *registration) handler(e *models.Env) int {
	if r.fill != nil || usingName.MatchString(r.Method) || groupingName.MatchString(r.Method) && r.Method != "Route" {
		return -1
	}
	for i, v := range slices.Backward(r.chain) {
		fns := e.FunctionsIn(v)
		if len(fns) > 0 && takesNext(fns[0]) {
			continue
		}
		if len(fns) > 0 || i == len(r.chain)-1 && !slices.ContainsFunc(r.chain, func(v *flow.Value) bool { return isOwnHandler(e, v) }) || r.endsInHandler() {
			return i
		}
	}
	return -1
}

// endsInHandler reports whether the call takes nothing after its handler, as it does with one list for the whole chain.
func (r *registration) endsInHandler() bool {
	n := len(r.Args)
	return n < 2 || !mayBeFunction(r.ArgType(n-2))
}

func isOwnHandler(e *models.Env, v *flow.Value) bool {
	fns := e.FunctionsIn(v)
	return len(fns) > 0 && !takesNext(fns[0])
}

// takesNext reports whether a function is given the handler that comes after it.
func takesNext(fn *program.Func) bool {
	return slices.ContainsFunc(models.ParamTypes(fn), models.IsHandlerLike)
}

func (r *registration) fillGroup(e *models.Env, root, group *models.Router) {
	for _, sub := range r.mounted {
		if !sub.Nested && sub != root {
			sub.Nested = true
			e.AddRoute(group, &models.Route{Site: r.Site, Sub: sub})
		}
	}
	if r.fill == nil {
		return
	}
	if len(models.ParamTypes(e.FunctionsIn(r.fill)[0])) > 0 {
		e.ApplyOrUnknown(r.Site, r.fill, flow.Modelled(group))
		return
	}
	inside := wiringOf(e).inside
	outer := inside[root]
	inside[root] = group
	e.ApplyOrUnknown(r.Site, r.fill)
	inside[root] = outer
}

// inferredRouter returns the router that a library's value is. One that was made from another
// router adds its routes to that.
func inferredRouter(e *models.Env, v *flow.Value) *models.Router {
	v = e.Resolve(v).Unboxed()
	for v.Kind == flow.Pointer || v.Parent() != nil && v.Parent().Kind == flow.Derived {
		v = e.Resolve(v.Args[0])
	}
	var wrapped *models.Router
	if v.Kind == flow.Derived && models.AsRouter(v) == nil {
		e.EachWrapped(v, func(inner *flow.Value) {
			if wrapped == nil {
				wrapped = models.AsRouter(inner)
			}
		})
	}
	if wrapped == nil {
		return e.RouterOf(v)
	}
	return models.AsRouter(e.Once(v, "(group)", func() *flow.Value { return flow.Modelled(e.Group(wrapped, interp.Site{}, "", nil)) }))
}
