package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

func addHTTP(t table) {
	const request, header = "net/http.Request", "net/http.Header"
	t.addAs(Routing, "net/http", "NewServeMux", makesRouter)
	t.addAs(Routing, "net/http.ServeMux", "Handle HandleFunc", handles(""))
	t.addAs(Routing, "net/http", "Handle HandleFunc", func(e *Env, c *interp.Call) *flow.Value {
		e.handle(e.routerOf(e.muxOrDefault(flow.Zero)), c.Site, "", c.Arg(0), c.Arg(1))
		return flow.Zero
	})
	t.addAs(Routing, "net/http", "ListenAndServe ListenAndServeTLS", listens(func(_ *Env, c *interp.Call) *flow.Value { return c.Last() }))
	t.addAs(Routing, "net/http", "Serve ServeTLS", listens(func(_ *Env, c *interp.Call) *flow.Value { return c.Arg(1) }))
	t.addAs(Routing, "net/http.Server", "ListenAndServe ListenAndServeTLS Serve ServeTLS", listens(func(e *Env, c *interp.Call) *flow.Value {
		return e.field(c.Arg(0), "Handler")
	}))
	for _, handler := range []string{"net/http.Handler", "net/http.HandlerFunc", "net/http.ServeMux"} {
		t.add(handler, "ServeHTTP", servesHTTP)
	}

	addNegroni(t)
	addRequestValues(t)

	t.add(request, "Context", func(e *Env, c *interp.Call) *flow.Value { return e.contextOf(c.Arg(0)) })
	t.add(request, "WithContext Clone", func(e *Env, c *interp.Call) *flow.Value {
		return e.NewObject("request", flow.With(e.Read(c.Arg(0)), contextField, c.Arg(1)))
	})
	t.add(request, "PathValue", pathParameter)
	t.add(request, "SetPathValue", setsPathParameter)
	t.add(request, "FormValue PostFormValue FormFile", requestParameter)
	t.add(request, "Cookie", func(e *Env, c *interp.Call) *flow.Value {
		return c.Yield(e.keyed(e.currentRequest().cookies, c.Arg(1)))
	})
	t.add(request, "Cookies", func(e *Env, _ *interp.Call) *flow.Value { return e.currentRequest().cookies })
	t.add(request, "BasicAuth", func(e *Env, c *interp.Call) *flow.Value {
		credentials := e.keyed(e.currentRequest().header, flow.Text("Authorization"))
		return c.Yield(flow.Part(credentials, "user"), flow.Part(credentials, "password"))
	})
	t.add(request, "ParseForm ParseMultipartForm UserAgent Referer", func(_ *Env, c *interp.Call) *flow.Value { return c.Yield() })
	t.add("net/url.URL", "Query", func(e *Env, c *interp.Call) *flow.Value {
		if r := e.currentRequest(); c.Arg(0) == r.url {
			return r.parameters
		}
		return nil
	})
	t.add("net/url.Values", "Get", func(e *Env, c *interp.Call) *flow.Value { return e.keyed(c.Arg(0), c.Arg(1)) })
	t.add("net/url.Values", "Has", func(e *Env, c *interp.Call) *flow.Value { return flow.IsSet(e.keyed(c.Arg(0), c.Arg(1))) })
	t.add("net/url.Values", "Set Add", func(e *Env, c *interp.Call) *flow.Value {
		e.Put(c.Arg(0), c.Arg(1), c.Arg(2))
		return flow.Zero
	})
	t.add(header, "Get Values", onRequestHeader(func(e *Env, c *interp.Call) *flow.Value { return e.keyed(c.Arg(0), e.headerKey(c.Arg(1))) }))
	t.add(header, "Set Del", onRequestHeader(func(e *Env, c *interp.Call) *flow.Value {
		key := e.headerKey(c.Arg(1))
		if e.request != nil && c.Arg(0) == e.request.header && c.Arg(2).Has&flow.FromPrincipal != 0 && !slices.Contains(e.identityHeaders, key.Name) {
			e.identityHeaders = append(e.identityHeaders, key.Name)
		}
		e.Put(c.Arg(0), key, c.Arg(2))
		return flow.Zero
	}))
}

func pathParameter(e *Env, c *interp.Call) *flow.Value {
	return c.Yield(e.keyed(e.currentRequest().path, c.Arg(1)))
}

func setsPathParameter(e *Env, c *interp.Call) *flow.Value {
	e.Put(e.currentRequest().path, c.Arg(1), c.Arg(2))
	return flow.Zero
}

func requestParameter(e *Env, c *interp.Call) *flow.Value {
	return c.Yield(e.keyed(e.currentRequest().parameters, c.Arg(1)))
}

// onRequestHeader leaves the response's headers to Opaque, which sees them as output.
func onRequestHeader(m model) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		if c.Arg(0).Has&flow.FromWriter != 0 {
			return nil
		}
		return m(e, c)
	}
}

// handles makes the model of a method (pattern, handler).
func handles(method string) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		e.handle(e.routerOf(c.Arg(0)), c.Site, method, c.Arg(len(c.Args)-2), c.Last())
		return c.Yield()
	}
}

func (e *Env) handle(r *router, site interp.Site, method string, pattern, handler *flow.Value) *route {
	added := &route{site: site, method: method, pattern: e.pathOf(pattern), handler: handler, serve: serveHTTPRoute}
	e.addHandler(r, added)
	return added
}

func (e *Env) muxOrDefault(handler *flow.Value) *flow.Value {
	if handler.Kind != flow.ZeroKind {
		return handler
	}
	if e.defaultMux == nil {
		e.defaultMux = flow.Modelled(e.newRouter())
	}
	return e.defaultMux
}

func listens(handler model) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		e.listenHTTP(e.muxOrDefault(handler(e, c)))
		return c.Yield()
	}
}

func (e *Env) listenHTTP(handler *flow.Value) {
	e.listen(&route{handler: handler, serve: serveHTTPRoute})
}

// offerHandlers takes a library that is given a handler or a server, and returns no handler, to serve it.
func (e *Env) offerHandlers(c *interp.Call) {
	if e.request != nil || c.Func != nil || slices.ContainsFunc(c.Result.Members(), isHandlerLike) {
		return
	}
	for i, arg := range c.Args {
		if t := c.ArgType(i); t.Name == "net/http.Handler" && arg.Kind != flow.ZeroKind {
			e.listenHTTP(arg)
		} else if t.Is("net/http.Server") && i > 0 {
			e.listenHTTP(e.muxOrDefault(e.field(arg, "Handler")))
		}
	}
}

// wholeServers are the routers that are seldom mounted behind the middleware of another.
var wholeServers = []string{"net/http.ServeMux", echo + ".Echo", gin + ".Engine", fiber + ".App", httprouter + ".Router"}

// Offer takes a value that a function returns to code outside the program. A handler is served.
func (e *Env) Offer(v *flow.Value, t *program.Type) {
	_, isRouter := modelOf[*router](e, v)
	switch {
	case t.Is("net/http.Server"):
		e.listenHTTP(e.muxOrDefault(e.field(v, "Handler")))
	case t.Name == "net/http.Handler" || t.Name == "net/http.HandlerFunc" || isRouter != nil && slices.ContainsFunc(wholeServers, t.Is):
		e.listenHTTP(v)
	}
}

func serveHTTPRoute(e *Env, r *route, x exchange) *flow.Value {
	e.serveHTTP(r.site, r.handler, e.request.writer, e.httpRequest(x.context))
	return nil
}

func servesHTTP(e *Env, c *interp.Call) *flow.Value {
	e.serveHTTP(c.Site, c.Arg(0), c.Arg(1), c.Arg(2))
	return flow.Zero
}

func (r *router) call(e *Env, c *interp.Call) *flow.Value {
	if c.Method == "ServeHTTP" {
		return servesHTTP(e, c)
	}
	return nil
}

// serveHTTP calls a handler. One that a library made is taken to call those that it was made from.
func (e *Env) serveHTTP(site interp.Site, handler, w, r *flow.Value) {
	e.Split(handler, func(h *flow.Value) *flow.Value {
		_, isCallback := h.Model.(interp.Callback)
		middleware, isStack := h.Model.(*stack)
		switch target, isRouter := h.Model.(*router); {
		case interp.IsMegamorphic(h):
		case isStack:
			middleware.serve(e, site, w, r)
		case isRouter:
			e.arrive(target, site, exchange{context: e.contextOf(r)})
		case h.Kind == flow.Boxed && h.Type.Base().Decl != nil:
			e.Invoke(site, h, "ServeHTTP", w, r)
		case h.Kind == flow.Boxed:
			e.serveHTTP(site, h.Args[0], w, r)
		case h.Kind == flow.Closure || isCallback:
			e.Apply(site, h, w, r)
		case h.Kind == flow.Object && e.Read(h) != h:
			e.serveHTTP(site, e.Read(h), w, r)
		case h.Kind == flow.Derived || h.Kind == flow.Converted:
			if h.Name == "StripPrefix" && e.request != nil {
				e.Store(&e.request.stripped, flow.True)
			}
			e.serveInner(site, h.Args, w, r)
		case h.Kind == flow.Symbol && h.Parent() != nil:
			e.serveHTTP(site, h.Parent(), w, r)
		}
		return flow.Zero
	})
}

// serveInner serves the handler among what a library was given, through any middleware among it.
func (e *Env) serveInner(site interp.Site, args []*flow.Value, w, r *flow.Value) {
	var handler *flow.Value
	var middleware []*flow.Value
	for _, arg := range args {
		e.wrapped(arg, func(v *flow.Value) {
			fn := e.Program.Func(v.Name)
			_, isRouter := v.Model.(*router)
			switch {
			case v.Kind == flow.Closure && fn != nil && isHTTPMiddleware(fn):
				middleware = append(middleware, v)
			case isRouter, v.Kind == flow.Closure && fn != nil && e.IsHandler(fn), v.Kind == flow.Boxed && len(e.functionsIn(v)) > 0:
				if handler == nil || e.Alternatives(handler)[0] != e.Alternatives(arg)[0] {
					handler = arg
				}
			}
		})
	}
	if handler == nil {
		return
	}
	if handler == args[len(args)-1] && handler.Kind != flow.Derived {
		for _, wrap := range slices.Backward(middleware) {
			if !slices.Contains(e.functionsIn(handler), e.Program.Func(wrap.Name)) {
				handler = e.Apply(site, wrap, handler)
			}
		}
	}
	if e.At != nil {
		e.serveHTTP(site, handler, w, r)
	}
}

func isHTTPMiddleware(fn *program.Func) bool {
	params := paramTypes(fn)
	return len(params) == 1 && len(fn.Results) == 1 && strings.HasPrefix(params[0].Name, "net/http.Handler")
}

// wrapHTTP runs middleware of the form func(http.Handler) http.Handler.
func wrapHTTP(e *Env, l layer, x exchange, next *router) {
	if handler := e.Apply(l.site, l.value, flow.Modelled(next)); e.At != nil {
		e.serveHTTP(l.site, handler, e.request.writer, e.httpRequest(x.context))
	}
}
