package web

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

const (
	fiber        = "github.com/gofiber/fiber"
	fiberContext = fiber + ".Ctx"
)

// fiberGroup is the Model of a fiber group, which is only a prefix. Middleware belongs to the
// application, and applies to every later route under its prefix, whichever group adds that.
type fiberGroup struct {
	app    *models.Router
	prefix string
}

func (*fiberGroup) IsModel() {}

func fiberGroupOf(e *models.Env, v *flow.Value) *fiberGroup {
	if g, holder := models.ModelOf[*fiberGroup](e, v); holder != nil {
		return g
	}
	return &fiberGroup{app: e.RouterOf(v)}
}

func (g *fiberGroup) under(e *models.Env, path *flow.Value) *fiberGroup {
	return &fiberGroup{g.app, models.JoinPath(g.prefix, rooted(e.PathOf(path.Unboxed())))}
}

func (g *fiberGroup) use(layers []models.Layer) {
	for _, l := range layers {
		g.app.Prefixed = append(g.app.Prefixed, models.Prefixed{Layer: l, Prefix: g.prefix})
	}
}

// router returns a router behind the middleware that applies to the group's path.
func (g *fiberGroup) router(e *models.Env, site interp.Site) *models.Router {
	var layers []models.Layer
	for _, p := range g.app.Prefixed {
		if isUnder(g.prefix, p.Prefix) {
			layers = append(layers, p.Layer)
		}
	}
	return e.Behind(g.app, site, layers)
}

// isUnder reports whether every path that a pattern matches starts with the prefix.
func isUnder(pattern, prefix string) bool {
	pattern, prefix = strings.TrimSuffix(pattern, models.Unsure), strings.TrimSuffix(prefix, models.Unsure)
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

func (g *fiberGroup) mount(e *models.Env, site interp.Site, sub *models.Router) {
	sub.Nested = true
	e.AddRoute(e.Group(g.router(e, site), site, g.prefix, nil), &models.Route{Site: site, Sub: sub})
}

// fiberChain makes middleware of the handlers among the last arguments.
func fiberChain(e *models.Env, c *interp.Call, from int) []models.Layer {
	handlers := slices.Concat(c.Args[min(from, len(c.Args)-1):len(c.Args)-1], e.AllElements(c.Last()))
	return fiberLayers(e, c, handlers)
}

func fiberLayers(e *models.Env, c *interp.Call, handlers []*flow.Value) []models.Layer {
	layers := e.LayersOf(c, flow.NewList(handlers...), runsInChain(false))
	for i, l := range layers {
		// Version 3 also takes the handlers of net/http.
		if fns := e.FunctionsIn(l.Value); len(fns) > 0 && models.IsHTTPHandler(fns[0], models.ParamTypes(fns[0])) {
			layers[i].Value = adaptsHandler(e, &interp.Call{Args: []*flow.Value{l.Value}})
		}
	}
	return layers
}

var fiberRows = []models.Row{
	{Owner: fiber, Names: "New NewWithCustomCtx", Model: models.MakesRouter, Role: models.Routing},
	{Owner: fiber + ".App", Names: "Listen Listener ListenTLS ListenTLSWithCertificate ListenMutualTLS ListenMutualTLSWithCertificate", Model: models.StartsServer, Role: models.Routing},
	{Owner: fiber + "/middleware/adaptor", Names: "HTTPHandler HTTPHandlerFunc HTTPHandlerWithContext", Model: adaptsHandler},
	{Owner: fiber + "/middleware/adaptor", Names: "FiberApp", Model: models.Returns(0)},
	{Owner: fiber, Names: "NewError NewErrorf", Model: models.MakesError},
}

var fiberMethodRows = []models.Row{
	{Names: "Use", Model: usesFiber, Role: models.Routing},
	{Names: "Name Domain", Model: models.Returns(0)},
}

func addFiber(t models.Table) {
	t.AddRows("", fiberRows)
	for _, owner := range []string{fiber + ".App", fiber + ".Group", fiber + ".Router"} {
		t.AddRows(owner, fiberMethodRows)
		t.AddAs(models.Routing, owner, "Get Post Put Patch Delete Head Options Connect Trace Query All Add", func(e *models.Env, c *interp.Call) *flow.Value {
			path := 1
			if c.Method == "Add" {
				path = 2
			}
			handleFiber(e, c, fiberGroupOf(e, c.Arg(0)).under(e, c.Arg(path)), path+1)
			return c.Arg(0)
		})
		t.AddAs(models.Routing, owner, "Group", func(e *models.Env, c *interp.Call) *flow.Value {
			g := fiberGroupOf(e, c.Arg(0)).under(e, c.Arg(1))
			g.use(fiberChain(e, c, 2))
			return flow.Modelled(g)
		})
		t.AddAs(models.Routing, owner, "Route RouteChain", func(e *models.Env, c *interp.Call) *flow.Value {
			g := flow.Modelled(fiberGroupOf(e, c.Arg(0)).under(e, c.Arg(1)))
			if len(c.Args) > 2 {
				e.Apply(c.Site, c.Arg(2), g)
			}
			return g
		})
		t.AddAs(models.Routing, owner, "Mount", func(e *models.Env, c *interp.Call) *flow.Value {
			fiberGroupOf(e, c.Arg(0)).under(e, c.Arg(1)).mount(e, c.Site, e.RouterOf(c.Arg(2)))
			return c.Arg(0)
		})
	}
	t.AddAs(models.Routing, fiber+".Register", "Get Post Put Patch Delete Head Options Connect Trace Query", func(e *models.Env, c *interp.Call) *flow.Value {
		handleFiber(e, c, fiberGroupOf(e, c.Arg(0)), 1)
		return c.Arg(0)
	})
	t.AddAs(models.Routing, fiber+".Register", "All", func(e *models.Env, c *interp.Call) *flow.Value {
		fiberGroupOf(e, c.Arg(0)).use(fiberChain(e, c, 1))
		return c.Arg(0)
	})
	t.Add(fiber+"/middleware/adaptor", "HTTPMiddleware", func(e *models.Env, c *interp.Call) *flow.Value {
		middleware := c.Arg(0)
		// The adaptor copies the values of the request's context into the locals.
		e.Keep("context fallback", func() { models.StateOf[contextFallback](&e.Memos).enabled = true })
		return models.Callback(func(c *interp.Call) *flow.Value {
			aroundHTTP(e, c.Site, middleware, func(at interp.Site) { currentContext(e).proceed(e, at) })
			return flow.Unknown()
		}, middleware)
	})
	addFiberContext(t)
	addFiberRequest(t)
}

func handleFiber(e *models.Env, c *interp.Call, g *fiberGroup, firstHandler int) {
	added := &models.Route{Site: c.Site, Method: e.MethodOfCall(c, c.Method == "Add"), Pattern: g.prefix}
	handleChain(e, g.router(e, c.Site), added, fiberChain(e, c, firstHandler))
}

// usesFiber is the model of Use, whose arguments are prefixes, handlers or an application to mount.
func usesFiber(e *models.Env, c *interp.Call) *flow.Value {
	parent := fiberGroupOf(e, c.Arg(0))
	groups := []*fiberGroup{parent}
	for _, arg := range e.AllElements(c.Last()) {
		t := arg.Type
		if arg.Kind != flow.Boxed {
			t = &program.Type{}
		}
		switch {
		case t.Name == "string":
			groups = []*fiberGroup{parent.under(e, arg)}
		case t.IsList():
			groups = nil
			for _, prefix := range e.AllElements(arg.Unboxed()) {
				groups = append(groups, parent.under(e, prefix))
			}
		default:
			for _, g := range groups {
				if t.Is(fiber + ".App") {
					g.mount(e, c.Site, e.RouterOf(arg))
				} else {
					g.use(fiberLayers(e, c, []*flow.Value{arg}))
				}
			}
		}
	}
	return c.Arg(0)
}

var fiberContextRows = []models.Row{
	{Owner: fiber, Names: "StoreInContext", Model: setsLocal, Role: models.Relaying},
	{Owner: fiber, Names: "ValueFromContext", Model: getsLocal, Role: models.Relaying},
	{Owner: "github.com/valyala/fasthttp.RequestCtx", Names: "Value UserValue", Model: ofFiber(getsLocal), Role: models.Relaying},
	{Owner: "github.com/valyala/fasthttp.RequestCtx", Names: "SetUserValue", Model: ofFiber(setsLocal), Role: models.Relaying},
}

// ofFiber leaves a call of fasthttp to the carrier where some other router is built on that.
func ofFiber(model models.Model) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		if k, ok := e.Resolve(c.Arg(0)).Model.(*carrier); ok {
			return k.Call(e, c)
		}
		return model(e, c)
	}
}

var fiberContextMethodRows = []models.Row{
	{Names: "Next", Model: passesOn, Role: models.Relaying},
	{Names: "Value", Model: getsLocal, Role: models.Relaying},
	{Names: "SetLocal", Model: setsLocal, Role: models.Relaying},
	{Names: "Status JSON JSONP XML CBOR MsgPack Send SendString SendStatus SendStream SendFile NoContent Download Render " +
		"Format AutoFormat Redirect Write Writef WriteString Set Type", Model: models.Responds},
	{Names: "Req Res Bind", Model: models.Returns(0)},
	{Names: "App IP IPs Route Protocol Secure Accepts Is Cookie ClearCookie", Model: models.UnknownResult},
}

func addFiberContext(t models.Table) {
	locals := func(e *models.Env, c *interp.Call) *flow.Value {
		if values := e.AllElements(c.Arg(2)); len(values) > 0 {
			setLocal(e, c.Site, c.Arg(1), values[0])
		}
		return getsLocal(e, c)
	}
	t.AddAs(models.Relaying, fiber, "Locals", locals)
	t.AddRows("", fiberContextRows)
	for _, ctx := range fiberContexts {
		t.AddRows(ctx, fiberContextMethodRows)
		t.AddAs(models.Relaying, ctx, "Locals", locals)
		t.Add(ctx, "Context UserContext RequestCtx", func(e *models.Env, c *interp.Call) *flow.Value {
			if models.IsContext(c.Result) {
				return currentContext(e).context(e)
			}
			return currentContext(e).self
		})
		t.AddAs(models.Relaying, ctx, "SetContext SetUserContext", func(e *models.Env, c *interp.Call) *flow.Value {
			currentContext(e).setRequest(e, e.HTTPRequest(c.Arg(1)))
			return flow.Zero
		})
		t.Add(ctx, "Method", func(e *models.Env, _ *interp.Call) *flow.Value { return e.CurrentRequest().Method })
	}
}

// fiberContexts are the types that have the methods of a fiber request.
var fiberContexts = []string{fiberContext, fiber + ".DefaultCtx", fiber + ".Req", fiber + ".Res"}

var fiberRequestRows = []models.Row{
	{Owner: fiber, Names: "Params", Model: pathParameter},
	{Owner: fiber, Names: "Query", Model: requestParameter},
	{Owner: fiber, Names: "GetReqHeader", Model: models.HeaderSource.Key},
	{Owner: fiber + ".Bind", Names: "WithAutoHandling WithoutAutoHandling SkipValidation", Model: models.Returns(0)},
}

var fiberRequestMethodRows = []models.Row{
	{Names: "Params ParamsInt", Model: pathParameter},
	{Names: "AllParams", Model: models.PathSource.Whole},
	{Names: "Query QueryInt QueryBool QueryFloat FormValue FormFile", Model: requestParameter},
	{Names: "Queries MultipartForm", Model: models.ParameterSource.Whole},
	{Names: "Get GetAll", Model: models.HeaderSource.Key},
	{Names: "GetReqHeaders GetHeaders", Model: models.HeaderSource.Whole},
	{Names: "Cookies", Model: cookieValue},
	{Names: "Body BodyRaw BodyStream", Model: models.BodySource.Whole},
	{Names: "Path OriginalURL", Model: models.URLSource.Whole},
	{Names: "Host Hostname Subdomains BaseURL", Model: readsHeader("Host")},
	{Names: "BodyParser", Model: binds(bodyBindings("xml")...)},
	{Names: "ParamsParser", Model: binds(binding{from: models.PathSource, tag: "params"})},
	{Names: "ReqHeaderParser", Model: binds(binding{from: models.HeaderSource, tag: "reqHeader"})},
}

func addFiberRequest(t models.Table) {
	query, cookie := binding{from: models.ParameterSource, tag: "query"}, binding{from: models.CookieSource, tag: "cookie"}
	uri, body := binding{models.PathSource, "uri", true}, bodyBindings("xml", "msgpack", "cbor")
	t.AddRows("", fiberRequestRows)
	for _, ctx := range fiberContexts {
		t.AddRows(ctx, fiberRequestMethodRows)
		t.Add(ctx, "Authorization Bearer", func(e *models.Env, c *interp.Call) *flow.Value {
			return c.Yield(models.HeaderSource.Read(e, flow.Text("Authorization")))
		})
		t.Add(ctx, "QueryParser", binds(query))
		t.Add(ctx, "CookieParser", binds(cookie))
	}
	for name, bindings := range map[string][]binding{
		"JSON": {jsonBinding}, "XML": {xmlBinding}, "Form": {formBinding}, "Body": body, "Query": {query},
		"URI": {uri}, "Header": {headerBinding}, "Cookie": {cookie}, "All": slices.Concat([]binding{cookie, headerBinding, query}, body, []binding{uri}),
	} {
		t.Add(fiber+".Bind", name, binds(bindings...))
	}
}
