package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

const (
	fiber        = "github.com/gofiber/fiber"
	fiberContext = fiber + ".Ctx"
)

// fiberGroup is the Model of a fiber group, which is only a prefix. Middleware belongs to the
// application, and applies to every later route under its prefix, whichever group adds that.
type fiberGroup struct {
	app    *router
	prefix string
}

func (*fiberGroup) IsModel() {}

// prefixed is middleware for the paths under a prefix.
type prefixed struct {
	layer
	prefix string
}

func (e *Env) fiberGroupOf(v *flow.Value) *fiberGroup {
	if g, holder := modelOf[*fiberGroup](e, v); holder != nil {
		return g
	}
	return &fiberGroup{app: e.routerOf(v)}
}

func (g *fiberGroup) under(e *Env, path *flow.Value) *fiberGroup {
	return &fiberGroup{g.app, joinPath(g.prefix, rooted(e.patternOf(path.Unboxed())))}
}

func (g *fiberGroup) use(layers []layer) {
	for _, l := range layers {
		g.app.prefixed = append(g.app.prefixed, prefixed{l, g.prefix})
	}
}

// router returns a router behind the middleware that applies to the group's path.
func (g *fiberGroup) router(e *Env, site interp.Site) *router {
	var layers []layer
	for _, p := range g.app.prefixed {
		if isUnder(g.prefix, p.prefix) {
			layers = append(layers, p.layer)
		}
	}
	return e.behind(g.app, site, layers)
}

// isUnder reports whether every path that a pattern matches starts with the prefix.
func isUnder(pattern, prefix string) bool {
	segments := strings.Split(strings.Trim(pattern, "/"), "/")
	for i, want := range strings.Split(strings.Trim(prefix, "/"), "/") {
		if want == "" || want == "*" {
			break
		}
		if i == len(segments) || !strings.EqualFold(want, segments[i]) && want[0] != ':' {
			return false
		}
	}
	return true
}

func (g *fiberGroup) mount(e *Env, site interp.Site, sub *router) {
	sub.nested = true
	e.addRoute(e.group(g.router(e, site), site, g.prefix, nil), &route{site: site, sub: sub})
}

// fiberChain makes middleware of the handlers among the last arguments.
func (e *Env) fiberChain(c *interp.Call, from int) []layer {
	handlers := slices.Concat(c.Args[min(from, len(c.Args)-1):len(c.Args)-1], e.elements(c.Last()))
	return e.fiberLayers(c, handlers)
}

func (e *Env) fiberLayers(c *interp.Call, handlers []*flow.Value) []layer {
	layers := e.layersOf(c, flow.NewList(handlers...), runsInChain(false))
	for i, l := range layers {
		// Version 3 also takes the handlers of net/http.
		if fns := e.functionsIn(l.value); len(fns) > 0 && isHTTPHandler(fns[0], paramTypes(fns[0])) {
			layers[i].value = adaptsHandler(e, &interp.Call{Args: []*flow.Value{l.value}})
		}
	}
	return layers
}

func addFiber(t table) {
	t.addAs(Routing, fiber, "New NewWithCustomCtx", makesRouter)
	t.addAs(Routing, fiber+".App", "Listen Listener ListenTLS ListenTLSWithCertificate ListenMutualTLS ListenMutualTLSWithCertificate", startsServer)
	for _, owner := range []string{fiber + ".App", fiber + ".Group", fiber + ".Router"} {
		t.addAs(Routing, owner, "Use", usesFiber)
		t.addAs(Routing, owner, "Get Post Put Patch Delete Head Options Connect Trace Query All Add", func(e *Env, c *interp.Call) *flow.Value {
			path := 1
			if c.Method == "Add" {
				path = 2
			}
			e.handleFiber(c, e.fiberGroupOf(c.Arg(0)).under(e, c.Arg(path)), path+1)
			return c.Arg(0)
		})
		t.addAs(Routing, owner, "Group", func(e *Env, c *interp.Call) *flow.Value {
			g := e.fiberGroupOf(c.Arg(0)).under(e, c.Arg(1))
			g.use(e.fiberChain(c, 2))
			return flow.Modelled(g)
		})
		t.addAs(Routing, owner, "Route RouteChain", func(e *Env, c *interp.Call) *flow.Value {
			g := flow.Modelled(e.fiberGroupOf(c.Arg(0)).under(e, c.Arg(1)))
			if len(c.Args) > 2 {
				e.Apply(c.Site, c.Arg(2), g)
			}
			return g
		})
		t.addAs(Routing, owner, "Mount", func(e *Env, c *interp.Call) *flow.Value {
			e.fiberGroupOf(c.Arg(0)).under(e, c.Arg(1)).mount(e, c.Site, e.routerOf(c.Arg(2)))
			return c.Arg(0)
		})
		t.add(owner, "Name Domain", returns(0))
	}
	t.addAs(Routing, fiber+".Register", "Get Post Put Patch Delete Head Options Connect Trace Query", func(e *Env, c *interp.Call) *flow.Value {
		e.handleFiber(c, e.fiberGroupOf(c.Arg(0)), 1)
		return c.Arg(0)
	})
	t.addAs(Routing, fiber+".Register", "All", func(e *Env, c *interp.Call) *flow.Value {
		e.fiberGroupOf(c.Arg(0)).use(e.fiberChain(c, 1))
		return c.Arg(0)
	})
	t.add(fiber+"/middleware/adaptor", "HTTPHandler HTTPHandlerFunc HTTPHandlerWithContext", adaptsHandler)
	t.add(fiber+"/middleware/adaptor", "FiberApp", returns(0))
	t.add(fiber+"/middleware/adaptor", "HTTPMiddleware", func(e *Env, c *interp.Call) *flow.Value {
		middleware := c.Arg(0)
		return callback(func(c *interp.Call) *flow.Value {
			e.aroundHTTP(c.Site, middleware, func(at interp.Site) { e.web().proceed(e, at) })
			return flow.Unknown()
		}, middleware)
	})
	t.add(fiber, "NewError NewErrorf", makesError)
	addFiberContext(t)
	addFiberRequest(t)
}

func (e *Env) handleFiber(c *interp.Call, g *fiberGroup, firstHandler int) {
	added := &route{site: c.Site, method: e.methodOfCall(c, c.Method == "Add"), pattern: g.prefix}
	e.handleChain(g.router(e, c.Site), added, e.fiberChain(c, firstHandler))
}

// usesFiber is the model of Use, whose arguments are prefixes, handlers or an application to mount.
func usesFiber(e *Env, c *interp.Call) *flow.Value {
	parent := e.fiberGroupOf(c.Arg(0))
	groups := []*fiberGroup{parent}
	for _, arg := range e.elements(c.Last()) {
		t := arg.Type
		if arg.Kind != flow.Boxed {
			t = &program.Type{}
		}
		switch {
		case t.Name == "string":
			groups = []*fiberGroup{parent.under(e, arg)}
		case t.IsList():
			groups = nil
			for _, prefix := range e.elements(arg.Unboxed()) {
				groups = append(groups, parent.under(e, prefix))
			}
		default:
			for _, g := range groups {
				if t.Is(fiber + ".App") {
					g.mount(e, c.Site, e.routerOf(arg))
				} else {
					g.use(e.fiberLayers(c, []*flow.Value{arg}))
				}
			}
		}
	}
	return c.Arg(0)
}

func addFiberContext(t table) {
	locals := func(e *Env, c *interp.Call) *flow.Value {
		if values := e.elements(c.Arg(2)); len(values) > 0 {
			e.setLocal(c.Site, c.Arg(1), values[0])
		}
		return getsLocal(e, c)
	}
	t.addAs(Relaying, fiber, "Locals", locals)
	t.addAs(Relaying, fiber, "StoreInContext", setsLocal)
	t.addAs(Relaying, fiber, "ValueFromContext", getsLocal)
	t.addAs(Relaying, "github.com/valyala/fasthttp.RequestCtx", "Value UserValue", getsLocal)
	t.addAs(Relaying, "github.com/valyala/fasthttp.RequestCtx", "SetUserValue", setsLocal)
	for _, ctx := range fiberContexts {
		t.addAs(Relaying, ctx, "Next", passesOn)
		t.addAs(Relaying, ctx, "Locals", locals)
		t.addAs(Relaying, ctx, "Value", getsLocal)
		t.addAs(Relaying, ctx, "SetLocal", setsLocal)
		t.add(ctx, "Context UserContext RequestCtx", func(e *Env, c *interp.Call) *flow.Value {
			if isContext(c.Result) {
				return e.web().context(e)
			}
			return e.web().self
		})
		t.addAs(Relaying, ctx, "SetContext SetUserContext", func(e *Env, c *interp.Call) *flow.Value {
			e.web().setRequest(e, e.httpRequest(c.Arg(1)))
			return flow.Zero
		})
		t.add(ctx, "Status JSON JSONP XML CBOR MsgPack Send SendString SendStatus SendStream SendFile NoContent Download Render "+
			"Format AutoFormat Redirect Write Writef WriteString Set Type", responds)
		t.add(ctx, "Req Res Bind", returns(0))
		t.add(ctx, "Method", func(e *Env, _ *interp.Call) *flow.Value { return e.currentRequest().method })
		t.add(ctx, "App IP IPs Route Protocol Secure Accepts Is Cookie ClearCookie", unknownResult)
	}
}

// fiberContexts are the types that have the methods of a fiber request.
var fiberContexts = []string{fiberContext, fiber + ".DefaultCtx", fiber + ".Req", fiber + ".Res"}

func addFiberRequest(t table) {
	query, cookie := binding{from: parameterPart, tag: "query"}, binding{cookiePart, "cookie", true}
	uri := binding{pathPart, "uri", true}
	t.add(fiber, "Params", pathParameter)
	t.add(fiber, "Query", requestParameter)
	t.add(fiber, "GetReqHeader", part(headerPart).key)
	for _, ctx := range fiberContexts {
		t.add(ctx, "Params ParamsInt", pathParameter)
		t.add(ctx, "AllParams", part(pathPart).whole)
		t.add(ctx, "Query QueryInt QueryBool QueryFloat FormValue FormFile", requestParameter)
		t.add(ctx, "Queries MultipartForm", part(parameterPart).whole)
		t.add(ctx, "Get GetAll", part(headerPart).key)
		t.add(ctx, "GetReqHeaders GetHeaders", part(headerPart).whole)
		t.add(ctx, "Authorization Bearer", func(e *Env, c *interp.Call) *flow.Value {
			return c.Yield(part(headerPart).read(e, flow.Text("Authorization")))
		})
		t.add(ctx, "Cookies", cookieValue)
		t.add(ctx, "Body BodyRaw BodyStream", part(bodyPart).whole)
		t.add(ctx, "Path OriginalURL", part(urlPart).whole)
		t.add(ctx, "BodyParser", binds(formBinding, jsonBinding))
		t.add(ctx, "QueryParser", binds(query))
		t.add(ctx, "ParamsParser", binds(binding{from: pathPart, tag: "params"}))
		t.add(ctx, "ReqHeaderParser", binds(binding{headerPart, "reqHeader", true}))
		t.add(ctx, "CookieParser", binds(cookie))
	}
	t.add(fiber+".Bind", "WithAutoHandling WithoutAutoHandling SkipValidation", returns(0))
	for name, bindings := range map[string][]binding{
		"JSON": {jsonBinding}, "XML": {xmlBinding}, "Form": {formBinding}, "Body": {formBinding, jsonBinding}, "Query": {query},
		"URI": {uri}, "Header": {headerBinding}, "Cookie": {cookie}, "All": {cookie, headerBinding, query, formBinding, jsonBinding, uri},
	} {
		t.add(fiber+".Bind", name, binds(bindings...))
	}
}
