package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

const (
	echo        = "github.com/labstack/echo"
	echoContext = echo + ".Context"
)

func addEcho(t table) {
	t.addAs(Routing, echo, "New NewWithConfig", makesRouter)
	t.addAs(Routing, echo+".Echo", "Start StartTLS StartAutoTLS StartServer StartH2CServer", startsServer)
	t.addAs(Routing, echo+".Echo", "Use Pre", func(e *Env, c *interp.Call) *flow.Value {
		r, added := e.routerOf(c.Arg(0)), e.layersOf(c, c.Last(), wrapEcho)
		at := len(r.layers)
		if c.Method == "Pre" {
			at = r.early
			r.early += len(added)
		}
		r.layers = slices.Insert(r.layers, at, added...)
		return flow.Zero
	})
	t.addAs(Routing, echo+".Group", "Use", func(e *Env, c *interp.Call) *flow.Value {
		e.useFromNow(e.routerOf(c.Arg(0)), c.Site, e.layersOf(c, c.Last(), wrapEcho))
		return flow.Zero
	})
	for _, owner := range []string{echo + ".Echo", echo + ".Group"} {
		t.addAs(Routing, owner, "GET POST PUT PATCH DELETE HEAD OPTIONS CONNECT TRACE QUERY Any Add Match RouteNotFound", handlesEcho)
		t.addAs(Routing, owner, "AddRoute", func(e *Env, c *interp.Call) *flow.Value {
			field := func(name string) *flow.Value { return e.field(c.Arg(1), name) }
			added := &route{site: c.Site, method: e.methodOf(field("Method")), pattern: e.pathOf(field("Path")), handler: field("Handler")}
			e.handleWeb(e.routerOf(c.Arg(0)), added, e.layersOf(c, field("Middlewares"), wrapEcho))
			return c.Yield()
		})
		t.addAs(Routing, owner, "Group Host", func(e *Env, c *interp.Call) *flow.Value {
			prefix := ""
			if c.Method == "Group" {
				prefix = e.pathOf(c.Arg(1))
			}
			return flow.Modelled(e.group(e.routerOf(c.Arg(0)), c.Site, prefix, e.layersOf(c, c.Last(), wrapEcho)))
		})
	}
	t.add(echo, "WrapHandler", adaptsHandler)
	t.add(echo, "WrapMiddleware", func(e *Env, c *interp.Call) *flow.Value {
		middleware := c.Arg(0)
		return callback(func(c *interp.Call) *flow.Value {
			next := c.Last()
			return callback(func(c *interp.Call) *flow.Value {
				e.aroundHTTP(c.Site, middleware, func(at interp.Site) { e.Apply(at, next, c.Last()) })
				return flow.Unknown()
			}, next)
		}, middleware)
	})
	t.add(echo, "NewHTTPError", makesError)
	t.add(echo+".HTTPError", "SetInternal WithInternal Wrap", returns(0))
	addEchoContext(t)
	addEchoBinders(t)
}

func handlesEcho(e *Env, c *interp.Call) *flow.Value {
	n := len(c.Args)
	added := &route{site: c.Site, method: e.methodOfCall(c, n == 5), pattern: e.pathOf(c.Arg(n - 3)), handler: c.Arg(n - 2)}
	e.handleWeb(e.routerOf(c.Arg(0)), added, e.layersOf(c, c.Last(), wrapEcho))
	return c.Yield()
}

// wrapEcho runs middleware of the form func(echo.HandlerFunc) echo.HandlerFunc.
func wrapEcho(e *Env, l layer, x exchange, next *router) {
	self := e.enterWeb(x)
	passOn := callback(func(c *interp.Call) *flow.Value {
		e.arrive(next, c.Site, exchange{e.web().context(e), c.Last()})
		return flow.Unknown()
	})
	if handler := e.Apply(l.site, l.value, passOn); e.At != nil {
		e.Apply(l.site, handler, self)
	}
}

func addEchoContext(t table) {
	t.addAs(Relaying, echoContext, "Request", func(e *Env, _ *interp.Call) *flow.Value { return e.web().httpRequest(e) })
	t.addAs(Relaying, echoContext, "SetRequest", func(e *Env, c *interp.Call) *flow.Value {
		e.web().setRequest(e, c.Arg(1))
		return flow.Zero
	})
	t.addAs(Relaying, echoContext, "Get", getsLocal)
	t.addAs(Relaying, echo, "ContextGet ContextGetOr", getsLocal)
	t.addAs(Relaying, echoContext, "Set", setsLocal)
	t.add(echoContext, "Param ParamOr", pathParameter)
	t.add(echo, "PathParam PathParamOr", pathParameter)
	t.add(echoContext, "QueryParam QueryParamOr FormValue FormValueOr FormFile", requestParameter)
	t.add(echo, "QueryParam QueryParamOr QueryParams QueryParamsOr FormValue FormValueOr FormValues FormValuesOr", requestParameter)
	t.add(echoContext, "ParamValues PathValues", part(pathPart).whole)
	t.add(echoContext, "QueryParams FormParams FormValues MultipartForm", part(parameterPart).whole)
	t.add(echoContext, "QueryString", part(urlPart).whole)
	t.add(echoContext, "Cookie", part(cookiePart).key)
	t.add(echoContext, "Cookies", part(cookiePart).whole)
	t.add(echoContext, "Response", part(writerPart).whole)
	t.add(echoContext, "JSON JSONPretty JSONBlob JSONP JSONPBlob XML XMLPretty XMLBlob HTML HTMLBlob String Blob Stream Render "+
		"File FileFS Attachment Inline NoContent Redirect Error", responds)
	t.add(echoContext, "Validate ValidateCtx Logger Echo Path RealIP Scheme IsTLS IsWebSocket SetCookie", unknownResult)
}

func addEchoBinders(t table) {
	path, query := binding{pathPart, "param", true}, binding{parameterPart, "query", true}
	form := binding{parameterPart, "form", true}
	t.add(echoContext, "Bind", binds(path, query, form, jsonBinding))
	for names, bind := range map[string]model{
		"BindPathParams BindPathValues": binds(path), "BindQueryParams": binds(query),
		"BindHeaders": binds(headerBinding), "BindBody": binds(form, jsonBinding),
	} {
		t.add(echo, names, bind)
		t.add(echo+".DefaultBinder", names, func(e *Env, c *interp.Call) *flow.Value {
			call := *c
			call.Args = c.Args[1:]
			return bind(e, &call)
		})
	}
	for names, from := range map[string]part{"PathParamsBinder PathValuesBinder": pathPart, "QueryParamsBinder FormFieldBinder": parameterPart} {
		t.add(echo, names, func(*Env, *interp.Call) *flow.Value { return flow.Modelled(&valueBinder{from}) })
	}
}

// valueBinder is the Model of a chain of calls that each fill one variable.
type valueBinder struct{ from part }

func (*valueBinder) IsModel() {}

func (b *valueBinder) call(e *Env, c *interp.Call) *flow.Value {
	if strings.HasPrefix(c.Method, "BindError") {
		return c.Yield()
	}
	if len(c.Args) > 2 && c.ArgType(2).Kind != ir.Signature {
		e.Write(c.Arg(2).Unboxed(), b.from.read(e, c.Arg(1)))
	}
	return c.Arg(0)
}
