package web

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

func usesHTTP(e *models.Env, c *interp.Call) *flow.Value {
	r := e.RouterOf(c.Arg(0))
	r.Layers = append(r.Layers, e.LayersOf(c, c.Last(), wrapHTTP)...)
	return flow.Zero
}

const chi = "github.com/go-chi/chi"

var chiRows = []models.Row{
	{Owner: chi, Names: "NewRouter NewMux", Model: makesChiMux, Role: models.Routing},
	{Owner: chi, Names: "URLParam URLParamFromCtx", Model: pathParameter},
	{Owner: chi + ".Context", Names: "URLParam", Model: pathParameter},
	{Owner: chi + ".RouteParams", Names: "Add", Model: setsPathParameter},
}

// makesChiMux makes a router whose middleware sees only the parameters that outer routers have matched.
func makesChiMux(e *models.Env, _ *interp.Call) *flow.Value {
	r := e.NewRouter()
	r.MatchesLast = true
	return flow.Modelled(r)
}

var chiRouterRows = []models.Row{
	{Names: "Handle HandleFunc", Model: handles(""), Role: models.Routing},
	{Names: "Mount", Model: handles(models.MethodMounted), Role: models.Routing},
	{Names: "Use", Model: usesHTTP, Role: models.Routing},
}

func addChi(t models.Table) {
	t.AddRows("", chiRows)
	for _, mux := range []string{chi + ".Mux", chi + ".Router"} {
		for method := range strings.FieldsSeq("Get Post Put Patch Delete Head Options Connect Trace") {
			t.AddAs(models.Routing, mux, method, handles(strings.ToUpper(method)))
		}
		t.AddRows(mux, chiRouterRows)
		t.AddAs(models.Routing, mux, "Method MethodFunc", func(e *models.Env, c *interp.Call) *flow.Value {
			return handles(e.TextOr(c.Arg(1), ""))(e, c)
		})
		t.AddAs(models.Routing, mux, "NotFound MethodNotAllowed", func(e *models.Env, c *interp.Call) *flow.Value {
			e.Handle(e.RouterOf(c.Arg(0)), c.Site, "", flow.Text("/*"), c.Last())
			return flow.Zero
		})
		t.AddAs(models.Routing, mux, "With", func(e *models.Env, c *interp.Call) *flow.Value {
			shared := e.Behind(e.RouterOf(c.Arg(0)), c.Site, e.LayersOf(c, c.Last(), wrapHTTP))
			return flow.Modelled(e.Group(shared, c.Site, "", nil))
		})
		t.AddAs(models.Routing, mux, "Group Route", func(e *models.Env, c *interp.Call) *flow.Value {
			prefix := ""
			if c.Method == "Route" {
				prefix = e.PathOf(c.Arg(1))
			}
			group := e.Group(e.RouterOf(c.Arg(0)), c.Site, prefix, nil)
			group.MatchesLast = c.Method == "Route"
			child := flow.Modelled(group)
			if c.Last().Kind != flow.ZeroKind {
				e.Apply(c.Site, c.Last(), child)
			}
			return child
		})
	}
}

// gorillaRoute is the Model of a gorilla/mux route, which is described by a chain of calls.
type gorillaRoute struct {
	router *models.Router
	route  *models.Route
}

func (*gorillaRoute) IsModel() {}

const gorillaMux = "github.com/gorilla/mux"

var gorillaRows = []models.Row{
	{Owner: gorillaMux, Names: "NewRouter", Model: models.MakesRouter, Role: models.Routing},
	{Owner: gorillaMux + ".Router", Names: "Use", Model: usesHTTP, Role: models.Routing},
	{Owner: gorillaMux + ".Router", Names: "StrictSlash SkipClean UseEncodedPath", Model: models.Returns(0)},
}

func addGorilla(t models.Table) {
	t.AddRows("", gorillaRows)
	t.Add(gorillaMux, "Vars", func(e *models.Env, _ *interp.Call) *flow.Value { return e.CurrentRequest().Path })
	t.AddAs(models.Routing, gorillaMux+".Router", "Handle HandleFunc NewRoute Path PathPrefix Methods Host Headers Queries Schemes Name MatcherFunc",
		func(e *models.Env, c *interp.Call) *flow.Value {
			g := &gorillaRoute{router: e.RouterOf(c.Arg(0)), route: &models.Route{}}
			call := c.On(flow.Modelled(g))
			return g.Call(e, &call)
		})
}

func (g *gorillaRoute) Call(e *models.Env, c *interp.Call) *flow.Value {
	switch c.Method {
	case "Handle", "HandleFunc":
		g.route = e.Handle(g.router, c.Site, "", c.Arg(1), c.Arg(2))
	case "Handler", "HandlerFunc":
		g.route = e.Handle(g.router, c.Site, g.route.Method, flow.Text(g.route.Pattern), c.Arg(1))
	case "Path", "PathPrefix":
		g.route.Pattern += e.PathOf(c.Arg(1))
	case "Host", "Queries":
		// These have variables too, which the path does not show.
		g.route.Pattern += models.Unsure
	case "Methods":
		g.route.Method = e.MethodOf(c.Arg(1))
	case "Subrouter":
		return flow.Modelled(e.Group(g.router, c.Site, g.route.Pattern, nil))
	}
	return c.Yield(c.Arg(0))
}

const httprouter = "github.com/julienschmidt/httprouter"

var httpRouterRows = []models.Row{
	{Owner: httprouter, Names: "New", Model: models.MakesRouter, Role: models.Routing},
	{Owner: httprouter, Names: "ParamsFromContext", Model: models.PathSource.Whole},
	{Owner: httprouter + ".Params", Names: "ByName", Model: pathParameter},
}

func addHTTPRouter(t models.Table) {
	t.AddRows("", httpRouterRows)
	t.AddAs(models.Routing, httprouter+".Router", "Handler HandlerFunc", func(e *models.Env, c *interp.Call) *flow.Value {
		return handles(e.MethodOf(c.Arg(1)))(e, c)
	})
	t.AddAs(models.Routing, httprouter+".Router", "GET POST PUT PATCH DELETE HEAD OPTIONS Handle", func(e *models.Env, c *interp.Call) *flow.Value {
		n := len(c.Args)
		e.Handle(e.RouterOf(c.Arg(0)), c.Site, e.MethodOfCall(c, n == 4), c.Arg(n-2), c.Last()).Serve = serveHTTPRouter
		return flow.Zero
	})
}

// serveHTTPRouter passes a list of the parameters that the pattern names, which handlers may copy.
func serveHTTPRouter(e *models.Env, r *models.Route, x models.Exchange) *flow.Value {
	var params []*flow.Value
	for segment := range strings.SplitSeq(r.Pattern, "/") {
		if i := strings.IndexAny(segment, ":*"); i >= 0 {
			key := flow.Text(strings.TrimSuffix(segment[i+1:], models.Unsure))
			params = append(params, flow.With(flow.With(flow.Zero, "Key", key), "Value", e.Keyed(e.Request.Path, key)))
		}
	}
	if len(params) == 0 {
		return models.ServeWithParams(e, r, x)
	}
	e.Apply(r.Site, r.Handler, e.Request.Writer, e.HTTPRequest(x.Context), flow.NewList(params...))
	return nil
}
