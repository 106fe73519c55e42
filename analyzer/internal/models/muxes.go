package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

func usesHTTP(e *Env, c *interp.Call) *flow.Value {
	r := e.routerOf(c.Arg(0))
	r.layers = append(r.layers, e.layersOf(c, c.Last(), wrapHTTP)...)
	return flow.Zero
}

func addChi(t table) {
	const chi = "github.com/go-chi/chi"
	t.addAs(Routing, chi, "NewRouter NewMux", makesRouter)
	t.add(chi, "URLParam URLParamFromCtx", pathParameter)
	t.add(chi+".Context", "URLParam", pathParameter)
	for _, mux := range []string{chi + ".Mux", chi + ".Router"} {
		for method := range strings.FieldsSeq("Get Post Put Patch Delete Head Options Connect Trace") {
			t.addAs(Routing, mux, method, handles(strings.ToUpper(method)))
		}
		t.addAs(Routing, mux, "Handle HandleFunc", handles(""))
		t.addAs(Routing, mux, "Mount", handles(mounted))
		t.addAs(Routing, mux, "Method MethodFunc", func(e *Env, c *interp.Call) *flow.Value {
			return handles(e.constantText(c.Arg(1), ""))(e, c)
		})
		t.addAs(Routing, mux, "NotFound MethodNotAllowed", func(e *Env, c *interp.Call) *flow.Value {
			e.handle(e.routerOf(c.Arg(0)), c.Site, "", flow.Text("/*"), c.Last())
			return flow.Zero
		})
		t.addAs(Routing, mux, "Use", usesHTTP)
		t.addAs(Routing, mux, "With", func(e *Env, c *interp.Call) *flow.Value {
			shared := e.behind(e.routerOf(c.Arg(0)), c.Site, e.layersOf(c, c.Last(), wrapHTTP))
			return flow.Modelled(e.group(shared, c.Site, "", nil))
		})
		t.addAs(Routing, mux, "Group Route", func(e *Env, c *interp.Call) *flow.Value {
			prefix := ""
			if c.Method == "Route" {
				prefix = e.pathOf(c.Arg(1))
			}
			child := flow.Modelled(e.group(e.routerOf(c.Arg(0)), c.Site, prefix, nil))
			if c.Last().Kind != flow.ZeroKind {
				e.Apply(c.Site, c.Last(), child)
			}
			return child
		})
	}
}

// gorillaRoute is the Model of a gorilla/mux route, which is described by a chain of calls.
type gorillaRoute struct {
	router *router
	route  *route
}

func (*gorillaRoute) IsModel() {}

func addGorilla(t table) {
	const mux = "github.com/gorilla/mux"
	t.addAs(Routing, mux, "NewRouter", makesRouter)
	t.add(mux, "Vars", func(e *Env, _ *interp.Call) *flow.Value { return e.currentRequest().path })
	t.addAs(Routing, mux+".Router", "Use", usesHTTP)
	t.add(mux+".Router", "StrictSlash SkipClean UseEncodedPath", returns(0))
	t.addAs(Routing, mux+".Router", "Handle HandleFunc NewRoute Path PathPrefix Methods Host Headers Queries Schemes Name MatcherFunc",
		func(e *Env, c *interp.Call) *flow.Value {
			g := &gorillaRoute{router: e.routerOf(c.Arg(0)), route: &route{}}
			call := c.On(flow.Modelled(g))
			return g.call(e, &call)
		})
}

func (g *gorillaRoute) call(e *Env, c *interp.Call) *flow.Value {
	switch c.Method {
	case "Handle", "HandleFunc":
		g.route = e.handle(g.router, c.Site, "", c.Arg(1), c.Arg(2))
	case "Handler", "HandlerFunc":
		g.route = e.handle(g.router, c.Site, g.route.method, flow.Text(g.route.pattern), c.Arg(1))
	case "Path", "PathPrefix":
		g.route.pattern += e.pathOf(c.Arg(1))
	case "Methods":
		g.route.method = e.methodOf(c.Arg(1))
	case "Subrouter":
		return flow.Modelled(e.group(g.router, c.Site, g.route.pattern, nil))
	}
	return c.Yield(c.Arg(0))
}

const httprouter = "github.com/julienschmidt/httprouter"

func addHTTPRouter(t table) {
	t.addAs(Routing, httprouter, "New", makesRouter)
	t.add(httprouter, "ParamsFromContext", part(pathPart).whole)
	t.add(httprouter+".Params", "ByName", pathParameter)
	t.addAs(Routing, httprouter+".Router", "Handler HandlerFunc", func(e *Env, c *interp.Call) *flow.Value {
		return handles(e.methodOf(c.Arg(1)))(e, c)
	})
	t.addAs(Routing, httprouter+".Router", "GET POST PUT PATCH DELETE HEAD OPTIONS Handle", func(e *Env, c *interp.Call) *flow.Value {
		n := len(c.Args)
		e.handle(e.routerOf(c.Arg(0)), c.Site, e.methodOfCall(c, n == 4), c.Arg(n-2), c.Last()).serve = serveHTTPRouter
		return flow.Zero
	})
}

// serveHTTPRouter passes a list of the parameters that the pattern names, which handlers may copy.
func serveHTTPRouter(e *Env, r *route, x exchange) *flow.Value {
	var params []*flow.Value
	for segment := range strings.SplitSeq(r.pattern, "/") {
		if i := strings.IndexAny(segment, ":*"); i >= 0 {
			key := flow.Text(strings.TrimSuffix(segment[i+1:], unsure))
			params = append(params, flow.With(flow.With(flow.Zero, "Key", key), "Value", e.keyed(e.request.path, key)))
		}
	}
	if len(params) == 0 {
		return serveWithParams(e, r, x)
	}
	e.Apply(r.site, r.handler, e.request.writer, e.httpRequest(x.context), flow.NewList(params...))
	return nil
}

// serveWithParams calls a handler that takes the path's parameters after the request.
func serveWithParams(e *Env, r *route, x exchange) *flow.Value {
	e.Apply(r.site, r.handler, e.request.writer, e.httpRequest(x.context), e.request.path)
	return nil
}
