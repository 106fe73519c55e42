package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

const httpRequest, httpHeader = "net/http.Request", "net/http.Header"

var httpRows = []models.Row{
	{Owner: "net/http", Names: "NewServeMux", Model: models.MakesRouter, Role: models.Routing},
	{Owner: "net/http.ServeMux", Names: "Handle HandleFunc", Model: handles(""), Role: models.Routing},
	{Owner: "net/http.Handler", Names: "ServeHTTP", Model: models.ServesHTTP},
	{Owner: "net/http.HandlerFunc", Names: "ServeHTTP", Model: models.ServesHTTP},
	{Owner: "net/http.ServeMux", Names: "ServeHTTP", Model: models.ServesHTTP},
	{Owner: httpRequest, Names: "PathValue", Model: pathParameter},
	{Owner: httpRequest, Names: "SetPathValue", Model: setsPathParameter},
	{Owner: httpRequest, Names: "FormValue PostFormValue FormFile", Model: models.FormSource.Key},
}

func addHTTP(t models.Table) {
	t.AddRows("", httpRows)
	t.AddAs(models.Routing, "net/http", "Handle HandleFunc", func(e *models.Env, c *interp.Call) *flow.Value {
		e.Handle(e.RouterOf(muxOrDefault(e, flow.Zero)), c.Site, "", c.Arg(0), c.Arg(1))
		return flow.Zero
	})
	t.AddAs(models.Routing, "net/http", "ListenAndServe ListenAndServeTLS", listens(func(_ *models.Env, c *interp.Call) *flow.Value { return c.Last() }))
	t.AddAs(models.Routing, "net/http", "Serve ServeTLS", listens(func(_ *models.Env, c *interp.Call) *flow.Value { return c.Arg(1) }))
	t.AddAs(models.Routing, "net/http.Server", "ListenAndServe ListenAndServeTLS Serve ServeTLS", listens(func(e *models.Env, c *interp.Call) *flow.Value {
		return e.FieldOf(c.Arg(0), "Handler")
	}))

	t.Add(httpRequest, "Context", func(e *models.Env, c *interp.Call) *flow.Value { return e.ContextOf(c.Arg(0)) })
	t.Add(httpRequest, "WithContext Clone", func(e *models.Env, c *interp.Call) *flow.Value {
		return e.NewObject("request", flow.With(e.Read(c.Arg(0)), models.ContextField, c.Arg(1)))
	})
	t.Add(httpRequest, "Cookie", func(e *models.Env, c *interp.Call) *flow.Value {
		return c.Yield(e.Keyed(e.CurrentRequest().Cookies, c.Arg(1)))
	})
	t.Add(httpRequest, "Cookies", func(e *models.Env, _ *interp.Call) *flow.Value { return e.CurrentRequest().Cookies })
	t.Add(httpRequest, "BasicAuth", func(e *models.Env, c *interp.Call) *flow.Value {
		credentials := e.Keyed(e.CurrentRequest().Header, flow.Text("Authorization"))
		return c.Yield(e.Part(credentials, "user"), e.Part(credentials, "password"))
	})
	t.Add(httpRequest, "ParseForm ParseMultipartForm", models.UnknownResult)
	t.Add(httpRequest, "UserAgent", readsHeader("User-Agent"))
	t.Add(httpRequest, "Referer", readsHeader("Referer"))
	t.Add(httpRequest, "MultipartReader", models.BodySource.Whole)
	t.Add("net/url.URL", "Query", func(e *models.Env, c *interp.Call) *flow.Value {
		if r := e.CurrentRequest(); c.Arg(0) == r.URL {
			return r.Parameters
		}
		return nil
	})
	t.Add("net/url.Values", "Get", func(e *models.Env, c *interp.Call) *flow.Value { return e.Keyed(c.Arg(0), c.Arg(1)) })
	t.Add("net/url.Values", "Has", func(e *models.Env, c *interp.Call) *flow.Value { return flow.IsSet(e.Keyed(c.Arg(0), c.Arg(1))) })
	t.Add("net/url.Values", "Set Add", func(e *models.Env, c *interp.Call) *flow.Value {
		e.Put(c.Arg(0), c.Arg(1), c.Arg(2))
		return flow.Zero
	})
	t.Add(httpHeader, "Get Values", onRequestHeader(func(e *models.Env, c *interp.Call) *flow.Value { return e.Keyed(c.Arg(0), e.HeaderKey(c.Arg(1))) }))
	t.Add(httpHeader, "Set Del", onRequestHeader(func(e *models.Env, c *interp.Call) *flow.Value {
		key := e.HeaderKey(c.Arg(1))
		if e.Request != nil && c.Arg(0) == e.Request.Header {
			e.Authorizer.HeaderSet(key.Name, c.Arg(2))
		}
		e.Put(c.Arg(0), key, c.Arg(2))
		sendsHeader(e, c)
		return flow.Zero
	}))
	t.Add(httpHeader, "Add", sendsHeader)
	t.Add(httpRequest, "AddCookie SetBasicAuth", sendsHeader)
}

func readsHeader(name string) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		return c.Yield(models.HeaderSource.Read(e, flow.Text(name)))
	}
}

func pathParameter(e *models.Env, c *interp.Call) *flow.Value {
	return c.Yield(e.Keyed(e.CurrentRequest().Path, c.Arg(1)))
}

func setsPathParameter(e *models.Env, c *interp.Call) *flow.Value {
	e.Put(e.CurrentRequest().Path, c.Arg(1), c.Arg(2))
	return flow.Zero
}

func requestParameter(e *models.Env, c *interp.Call) *flow.Value {
	return c.Yield(e.Keyed(e.CurrentRequest().Parameters, c.Arg(1)))
}

// onRequestHeader leaves the response's headers to Opaque, which sees them as output.
func onRequestHeader(m models.Model) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		if c.Arg(0).Has&flow.FromWriter != 0 {
			return nil
		}
		return m(e, c)
	}
}

// handles makes the model of a method (pattern, handler).
func handles(method string) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		e.Handle(e.RouterOf(c.Arg(0)), c.Site, method, c.Arg(len(c.Args)-2), c.Last())
		return c.Yield()
	}
}

// defaultMux holds http.DefaultServeMux, once the wiring has used it.
type defaultMux struct{ mux *flow.Value }

func muxOrDefault(e *models.Env, handler *flow.Value) *flow.Value {
	if handler.Kind != flow.ZeroKind {
		return handler
	}
	state := models.StateOf[defaultMux](&e.Wiring.Families)
	if state.mux == nil {
		state.mux = flow.Modelled(e.NewRouter())
	}
	return state.mux
}

func listens(handler models.Model) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		e.ListenHTTP(c.Site, muxOrDefault(e, handler(e, c)))
		return c.Yield()
	}
}

// OfferHandlers takes a library that is given a handler or a server, and returns no handler, to serve it.
func OfferHandlers(e *models.Env, c *interp.Call) {
	if e.Request != nil || c.Func != nil || slices.ContainsFunc(c.Result.Members(), models.IsHandlerLike) {
		return
	}
	for i, arg := range c.Args {
		if t := c.ArgType(i); t.Name == "net/http.Handler" && arg.Kind != flow.ZeroKind {
			e.ListenHTTP(interp.Site{}, arg)
		} else if t.Is("net/http.Server") && i > 0 {
			e.ListenHTTP(c.Site, muxOrDefault(e, e.FieldOf(arg, "Handler")))
		}
	}
}

// Wrapped is the model of a library's call that is given a handler and returns one, and of that
// one's ServeHTTP. It returns nil for any other call.
func Wrapped(e *models.Env, c *interp.Call) *flow.Value {
	if c.Func != nil {
		return nil
	}
	if c.Method == "ServeHTTP" && len(c.Args) == 3 && c.ArgType(2).Is(httpRequest) {
		return models.ServesHTTP(e, c)
	}
	if v := adapted(e, c); v != nil {
		return v
	}
	isHandler := func(t *program.Type) bool { return strings.HasPrefix(t.Name, "net/http.Handler") }
	for i := range c.Args {
		// The arguments are kept as they are, since a handler is known by its type.
		if results := c.Result.Members(); isHandler(c.ArgType(i)) && len(results) > 0 && (isHandler(results[0]) || isOwnWrapper(c, results[0])) {
			wrapper := flow.New(flow.Derived, c.Method, c.Args...)
			wrapper.NonZero = true
			return c.Yield(wrapper)
		}
	}
	if c.Name == "" && len(c.Args) == 2 && e.Resolve(c.Arg(0)).Kind != flow.Closure && isHandlerValue(e, c.Arg(1)) && (c.Result.Kind == ir.Invalid || isHandler(c.Result)) {
		return flow.New(flow.Derived, c.Method, c.Args...)
	}
	return nil
}

// adapted is the model of a library that turns a handler of its own type into a router's. That covers the
// call that does so, the middleware that it is given beforehand, and a framework's call of the result.
func adapted(e *models.Env, c *interp.Call) *flow.Value {
	if len(c.Args) == 0 {
		return nil
	}
	first := e.Resolve(c.Arg(0)).Unboxed()
	switch {
	case c.Name == "":
		if e.Request != nil && c.Result.Kind == ir.Invalid && first.Model == (adapter{}) {
			return e.CallAdapted(c.Site, first.Args, c.Args[1:])
		}
	case e.Request != nil:
	case c.Recv != nil && first.Kind == flow.Derived && len(c.Result.Members()) == 0 && usingName.MatchString(c.Method):
		if given := e.Current(c.Last()); slices.ContainsFunc(e.FunctionsIn(given), models.IsMiddleware) {
			e.Write(first, flow.New(flow.Derived, c.Method, e.Read(first), given))
			return flow.Zero
		}
	case c.Result.Name == "net/http.Handler" || c.Result.Kind == ir.Signature && strings.Contains(program.ShortName(c.Result.Name), "Handler"):
		parts := slices.Clone(c.Args)
		for i := range parts {
			if c.ArgType(i).IsList() || i == 0 && first.Kind == flow.Derived {
				parts[i] = e.Current(parts[i])
			}
		}
		// The handler comes after its middleware, as it does in a chain.
		slices.SortStableFunc(parts, func(a, b *flow.Value) int { return cmp.Compare(handlersIn(e, a), handlersIn(e, b)) })
		if made := flow.New(flow.Derived, c.Method, parts...); len(e.FunctionsIn(made)) > 0 {
			made.NonZero, made.Model = true, adapter{}
			return made
		}
	}
	return nil
}

// handlersIn is 1 if a value holds a function that is no middleware, and otherwise 0.
func handlersIn(e *models.Env, v *flow.Value) int {
	if slices.ContainsFunc(e.FunctionsIn(v), func(fn *program.Func) bool { return !models.IsMiddleware(fn) }) {
		return 1
	}
	return 0
}

// adapter is the Model of a handler that a library has made from functions of the program's.
type adapter struct{}

func (adapter) IsModel() {}

// isOwnWrapper reports whether a call returns a handler in a type of its library's.
func isOwnWrapper(c *interp.Call, result *program.Type) bool {
	name := result.Base().Name
	return result.Base().Decl == nil && (strings.HasSuffix(name, "Handler") || strings.HasSuffix(name, "Middleware")) && c.Recv == nil
}

func isHandlerValue(e *models.Env, v *flow.Value) bool {
	return models.AsRouter(v.Unboxed()) != nil || v.Kind == flow.Boxed && slices.ContainsFunc(e.FunctionsIn(v), e.IsHandler)
}

// wholeServers are the routers that are seldom mounted behind the middleware of another.
var wholeServers = []string{"net/http.ServeMux", echo + ".Echo", gin + ".Engine", fiber + ".App", httprouter + ".Router"}

// Offer takes a value that a function returns to code outside the program. A handler is served.
func Offer(e *models.Env, v *flow.Value, t *program.Type) {
	_, isRouter := models.ModelOf[*models.Router](e, v)
	switch {
	case t.Is("net/http.Server"):
		e.ListenHTTP(interp.Site{}, muxOrDefault(e, e.FieldOf(v, "Handler")))
	case t.Name == "net/http.Handler" || t.Name == "net/http.HandlerFunc" || isRouter != nil && slices.ContainsFunc(wholeServers, t.Is):
		e.ListenHTTP(interp.Site{}, v)
	}
}

// wrapHTTP runs middleware of the form func(http.Handler) http.Handler.
func wrapHTTP(e *models.Env, l models.Layer, x models.Exchange, next *models.Router) {
	if handler := e.Apply(l.Site, l.Value, flow.Modelled(next)); e.At != nil {
		e.ServeHTTP(l.Site, handler, e.Request.Writer, e.HTTPRequest(x.Context))
	}
}

// addRequestValues models the packages that keep values in a map keyed by the request.
func addRequestValues(t models.Table) {
	const pkg = "github.com/gorilla/context"
	t.AddAs(models.Relaying, pkg, "Set Delete", func(e *models.Env, c *interp.Call) *flow.Value {
		if r := e.Request; r != nil {
			e.Store(&r.Values, e.AddValue(c.Site, e.Load(&r.Values), c.Arg(1), c.Arg(2)))
		}
		return flow.Zero
	})
	t.AddAs(models.Relaying, pkg, "Get GetOk", func(e *models.Env, c *interp.Call) *flow.Value {
		values := flow.Unknown()
		if e.Request != nil {
			values = e.Load(&e.Request.Values)
		}
		value := e.ContextValue(values, c.Arg(1))
		return c.Yield(value, flow.IsSet(value))
	})
	t.Add(pkg, "ClearHandler", models.Returns(0))
}
