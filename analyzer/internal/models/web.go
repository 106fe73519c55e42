package models

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// webContext is the Model of the one value that echo, gin and fiber pass to all the handlers of a
// request. Since there is only one, its methods ignore their receiver, and work through any wrapper.
type webContext struct {
	self *flow.Value
	// locals addresses a chain of contexts, which holds what middleware sets.
	locals *flow.Value
	// entered is the context with which the request reached the framework.
	entered *flow.Value
	// method is that of the route whose handler is running.
	method string
	// next is the rest of the chain while middleware runs, and pending is true until the middleware
	// has passed the request on or aborted it.
	next    *router
	pending flow.Cell
	aborted flow.Cell
	// searching guards against a request whose context was derived from self.
	searching bool
}

func (*webContext) IsModel() {}

// localsEnd is the Model of the start of the chain of locals. It leads on to the request's context.
type localsEnd struct{ *webContext }

// web returns the framework's value for the request being served.
func (e *Env) web() *webContext {
	r := e.currentRequest()
	if r.web == nil {
		w := &webContext{entered: flow.Unknown()}
		content := flow.Source(0, "context")
		// A call that is given the whole value is given the request, but is no response.
		content.Remember("Writer", nil, r.writer)
		content.Remember("Keys", nil, flow.Source(flow.FromPrincipal, "context value"))
		w.self = e.NewObject("context", flow.With(content, "Params", r.path))
		w.self.Model, w.locals, r.web = w, e.NewObject("", flow.Modelled(localsEnd{w})), w
	}
	return r.web
}

// enterWeb returns the value to pass to a handler.
func (e *Env) enterWeb(x exchange) *flow.Value {
	if x.carrier != nil {
		return x.carrier
	}
	w := e.web()
	w.entered = x.context
	w.setRequest(e, e.httpRequest(x.context))
	return w.self
}

func (w *webContext) httpRequest(e *Env) *flow.Value { return e.Read(flow.Address(w.self, "Request")) }

func (w *webContext) setRequest(e *Env, r *flow.Value) { e.Write(flow.Address(w.self, "Request"), r) }

func (w *webContext) context(e *Env) *flow.Value { return e.contextOf(w.httpRequest(e)) }

func (w *webContext) contextValue(e *Env, _, key *flow.Value) *flow.Value {
	if w.searching {
		return e.contextValue(w.entered, key)
	}
	return e.contextValue(e.Read(w.locals), key)
}

func (end localsEnd) contextValue(e *Env, _, key *flow.Value) *flow.Value {
	end.searching = true
	defer func() { end.searching = false }()
	return e.contextValue(end.context(e), key)
}

// proceed passes the request on to the rest of the chain, on the paths that have not yet done so.
func (w *webContext) proceed(e *Env, site interp.Site) {
	if w.next == nil {
		return
	}
	before := e.At
	if e.Assume(e.Load(&w.pending), true) {
		e.arrive(w.next, site, exchange{w.context(e), w.self})
	}
	e.At = before
	e.Store(&w.pending, flow.Zero)
}

// runsInChain makes the run of middleware that has a handler's signature. With continues, the chain
// goes on when it returns, unless it has aborted.
func runsInChain(continues bool) func(*Env, layer, exchange, *router) {
	return func(e *Env, l layer, x exchange, next *router) {
		w, self := e.web(), e.enterWeb(x)
		w.next = next
		e.Store(&w.pending, flow.True)
		if e.Apply(l.site, l.value, self); e.At != nil && continues {
			w.proceed(e, l.site)
		}
		w.next = nil
	}
}

func serveWeb(e *Env, r *route, x exchange) *flow.Value {
	w := e.web()
	w.method = r.method
	result := e.Apply(r.site, r.handler, e.enterWeb(x))
	w.method = ""
	return result
}

// handleWeb adds a route with middleware of its own.
func (e *Env) handleWeb(r *router, added *route, layers []layer) {
	added.serve = serveWeb
	e.addHandler(e.behind(r, added.site, layers), added)
}

// throughWrapper is the model of a call of a handler that a library has made. It is taken to call
// the handler that it was made from, or else to let the request pass.
func (e *Env) throughWrapper(c *interp.Call) *flow.Value {
	if e.request == nil || e.request.web == nil || c.Name != "" || len(c.Args) != 2 || c.Arg(0).Kind != flow.Derived {
		return nil
	}
	w := e.request.web
	if carrier := e.Resolve(c.Last()); carrier.Unboxed() != w.self && !embedsWebContext(carrier) {
		return nil
	}
	var inner *flow.Value
	e.wrapped(c.Arg(0), func(v *flow.Value) {
		_, isCallback := v.Model.(interp.Callback)
		if inner == nil && (isCallback || v.Kind == flow.Closure && slices.ContainsFunc(e.functionsIn(v), e.IsHandler)) {
			inner = v
		}
	})
	if inner != nil {
		return e.Apply(c.Site, inner, c.Last())
	}
	w.proceed(e, c.Site)
	return nil
}

func embedsWebContext(v *flow.Value) bool {
	return v.Kind == flow.Boxed && slices.ContainsFunc(v.Type.Base().Fields(), func(f program.Field) bool {
		return f.Embedded && f.Type.Is(echoContext)
	})
}

// adaptsHandler is the model of a function that turns an http.Handler into the framework's own.
func adaptsHandler(e *Env, c *interp.Call) *flow.Value {
	handler := c.Arg(0)
	return callback(func(c *interp.Call) *flow.Value {
		e.serveHTTP(c.Site, handler, e.currentRequest().writer, e.web().httpRequest(e))
		return flow.Zero
	}, handler)
}

// aroundHTTP runs middleware of the form func(http.Handler) http.Handler inside a framework.
func (e *Env) aroundHTTP(site interp.Site, middleware *flow.Value, next func(interp.Site)) {
	w := e.web()
	inner := callback(func(c *interp.Call) *flow.Value {
		w.setRequest(e, c.Last())
		next(c.Site)
		return flow.Zero
	})
	if handler := e.Apply(site, middleware, inner); e.At != nil {
		e.serveHTTP(site, handler, e.currentRequest().writer, w.httpRequest(e))
	}
}

func startsServer(e *Env, c *interp.Call) *flow.Value {
	e.listen(&route{sub: e.routerOf(c.Arg(0))})
	return c.Yield()
}

// isWebHandler matches the functions that take the named type alone, and return an error or nothing.
func isWebHandler(context string, results int) func(*program.Func, []*program.Type) bool {
	return func(fn *program.Func, params []*program.Type) bool {
		return len(params) == 1 && params[0].Is(context) && len(fn.Results) == results &&
			!slices.ContainsFunc(fn.Results, func(id ir.TypeID) bool { return !fn.Package.Type(id).IsError() })
	}
}

func getsLocal(e *Env, c *interp.Call) *flow.Value {
	w := e.web()
	value := w.contextValue(e, w.self, c.Arg(1))
	return interp.Each(c.Result, func(i int, t *program.Type) *flow.Value {
		switch {
		case i > 0 && t.IsError():
			return e.Select(value, flow.Zero, newError())
		case i > 0:
			return flow.IsSet(value)
		case t.Kind == ir.Interface:
			return value
		}
		return e.unboxed(value)
	})
}

func setsLocal(e *Env, c *interp.Call) *flow.Value {
	e.setLocal(c.Site, c.Arg(1), c.Arg(2))
	return flow.Zero
}

func (e *Env) setLocal(site interp.Site, key, value *flow.Value) {
	locals := e.web().locals
	e.Write(locals, e.addValue(site, e.Read(locals), key, value))
}

// responds is the model of a method that sends its arguments to the caller. It returns no error, so
// a check that returns its result has refused nothing.
func responds(e *Env, c *interp.Call) *flow.Value {
	sent := []*flow.Value{flow.Text(c.Method)}
	for _, arg := range c.Args[1:] {
		sent = append(sent, e.input(arg))
	}
	e.respond(c.Site, flow.NewList(sent...))
	return withoutError(c, c.Arg(0))
}

// makesError is the model of a constructor of a framework's error.
func makesError(_ *Env, c *interp.Call) *flow.Value { return newError(c.Args...) }

// A part selects one of a request's sources.
type part func(*request) *flow.Value

func pathPart(r *request) *flow.Value      { return r.path }
func parameterPart(r *request) *flow.Value { return r.parameters }
func headerPart(r *request) *flow.Value    { return r.header }
func cookiePart(r *request) *flow.Value    { return r.cookies }
func bodyPart(r *request) *flow.Value      { return r.body }
func urlPart(r *request) *flow.Value       { return r.url }
func writerPart(r *request) *flow.Value    { return r.writer }

// whole is the model of a method that returns all of the source.
func (p part) whole(e *Env, c *interp.Call) *flow.Value { return c.Yield(p(e.currentRequest())) }

// key is the model of a method that reads one key of the source, and may say whether it is there.
func (p part) key(e *Env, c *interp.Call) *flow.Value {
	value := p.read(e, c.Arg(1))
	if members := c.Result.Members(); len(members) == 2 && members[1].Kind == ir.Bool {
		return c.Yield(value, flow.IsSet(value))
	}
	return c.Yield(value)
}

func (p part) read(e *Env, key *flow.Value) *flow.Value {
	r := e.currentRequest()
	if p(r) == r.header {
		key = e.headerKey(key)
	}
	return e.keyed(p(r), key)
}

// cookieValue is the model of a method that returns a cookie's value, as http.Cookie.Value does.
func cookieValue(e *Env, c *interp.Call) *flow.Value {
	return c.Yield(flow.Part(part(cookiePart).read(e, c.Arg(1)), "Value"))
}
