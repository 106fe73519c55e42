package web

import (
	"net/http"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

const (
	gin        = "github.com/gin-gonic/gin"
	ginContext = gin + ".Context"
)

var ginRows = []models.Row{
	{Owner: gin, Names: "New Default", Model: models.MakesRouter, Role: models.Routing},
	{Owner: gin + ".Engine", Names: "Run RunTLS RunUnix RunFd RunQUIC RunListener", Model: models.StartsServer, Role: models.Routing},
	{Owner: gin + ".Engine", Names: "Handler With", Model: models.Returns(0)},
	{Owner: gin, Names: "WrapH WrapF", Model: adaptsHandler},
}

func addGin(t models.Table) {
	run := runsInChain(true)
	t.AddRows("", ginRows)
	t.AddAs(models.Routing, gin+".Engine", "NoRoute NoMethod", func(e *models.Env, c *interp.Call) *flow.Value {
		handleChain(e, e.RouterOf(c.Arg(0)), &models.Route{Site: c.Site, Pattern: "/*"}, e.LayersOf(c, c.Last(), run))
		return flow.Zero
	})
	for _, owner := range []string{gin + ".Engine", gin + ".RouterGroup", gin + ".IRouter", gin + ".IRoutes"} {
		t.AddAs(models.Routing, owner, "Use", func(e *models.Env, c *interp.Call) *flow.Value {
			r := e.RouterOf(c.Arg(0))
			e.UseFromNow(r, c.Site, e.LayersOf(c, c.Last(), run))
			return flow.Modelled(r)
		})
		t.AddAs(models.Routing, owner, "Group", func(e *models.Env, c *interp.Call) *flow.Value {
			prefix := rooted(e.PathOf(c.Arg(1)))
			return flow.Modelled(e.Group(e.RouterOf(c.Arg(0)), c.Site, prefix, e.LayersOf(c, c.Last(), run)))
		})
		t.AddAs(models.Routing, owner, "GET POST PUT PATCH DELETE HEAD OPTIONS Any Handle Match", func(e *models.Env, c *interp.Call) *flow.Value {
			r, n := e.RouterOf(c.Arg(0)), len(c.Args)
			added := &models.Route{Site: c.Site, Method: e.MethodOfCall(c, n == 4), Pattern: rooted(e.PathOf(c.Arg(n - 2)))}
			handleChain(e, r, added, e.LayersOf(c, c.Last(), run))
			return flow.Modelled(r)
		})
	}
	addGinChain(t)
	addGinRequest(t)
}

// handleChain adds a route whose handler is the last of a chain, but for any middleware of libraries after it.
func handleChain(e *models.Env, r *models.Router, added *models.Route, chain []models.Layer) {
	last := len(chain) - 1
	for last > 0 && isLibraryMiddleware(e, chain[last].Value) {
		last--
	}
	if last >= 0 {
		added.Handler = chain[last].Value
		handleWeb(e, r, added, chain[:last])
	}
}

// isLibraryMiddleware reports whether a step of a chain leads to none of the program's functions or routers.
func isLibraryMiddleware(e *models.Env, step *flow.Value) bool {
	leadsOn := false
	e.EachWrapped(step, func(v *flow.Value) { leadsOn = leadsOn || v.Model != nil })
	return !leadsOn && len(e.FunctionsIn(step)) == 0
}

// rooted gives a relative path its leading slash.
func rooted(path string) string {
	if path == "" || path == models.Unsure || strings.HasPrefix(path, "/") {
		return path
	}
	return "/" + path
}

func passesOn(e *models.Env, c *interp.Call) *flow.Value {
	currentContext(e).proceed(e, c.Site)
	return c.Yield()
}

var ginChainRows = []models.Row{
	{Owner: ginContext, Names: "Next", Model: passesOn, Role: models.Relaying},
	{Owner: ginContext, Names: "JSON IndentedJSON SecureJSON PureJSON AsciiJSON JSONP XML YAML TOML BSON ProtoBuf HTML String Data DataFromReader " +
		"Render Negotiate Redirect Status File FileAttachment FileFromFS SSEvent Header", Model: models.Responds},
	{Owner: ginContext, Names: "Copy", Model: models.Returns(0)},
	{Owner: ginContext, Names: "Set", Model: setsLocal, Role: models.Relaying},
	{Owner: ginContext, Names: "Get Value", Model: getsLocal, Role: models.Relaying},
	{Owner: ginContext, Names: "GetStringMapString GetStringMapStringSlice", Model: getsLocal, Role: models.Relaying},
}

func addGinChain(t models.Table) {
	t.AddRows("", ginChainRows)
	t.AddAs(models.Relaying, ginContext, "Abort AbortWithStatus AbortWithStatusJSON AbortWithStatusPureJSON AbortWithError", func(e *models.Env, c *interp.Call) *flow.Value {
		abort(e)
		models.Responds(e, c)
		return c.Yield(models.NewError(c.Args[1:]...))
	})
	t.Add(ginContext, "IsAborted", func(e *models.Env, _ *interp.Call) *flow.Value { return e.Load(&currentContext(e).aborted) })
	t.Add(ginContext, "Error", func(e *models.Env, c *interp.Call) *flow.Value {
		models.Responds(e, c)
		return models.NewError(c.Arg(1))
	})
	t.AddAs(models.Relaying, ginContext, "MustGet", func(e *models.Env, c *interp.Call) *flow.Value {
		value, before := getsLocal(e, c), e.At
		if !e.Assume(value, true) {
			e.At = before
		}
		return e.Resolve(value)
	})
	for kind := range strings.FieldsSeq("String Bool Int Int8 Int16 Int32 Int64 Uint Uint8 Uint16 Uint32 Uint64 Float32 Float64 Time Duration StringMap") {
		t.AddAs(models.Relaying, ginContext, "Get"+kind+" Get"+kind+"Slice", getsLocal)
	}
}

func abort(e *models.Env) {
	w := currentContext(e)
	e.Store(&w.pending, flow.Zero)
	e.Store(&w.aborted, flow.True)
}

var ginRequestRows = []models.Row{
	{Owner: ginContext, Names: "Param", Model: pathParameter},
	{Owner: gin + ".Params", Names: "ByName Get", Model: models.PathSource.Key},
	{Owner: ginContext, Names: "AddParam", Model: setsPathParameter},
	{Owner: ginContext, Names: "Query DefaultQuery GetQuery QueryArray GetQueryArray QueryMap GetQueryMap", Model: models.ParameterSource.Key},
	{Owner: ginContext, Names: "PostForm DefaultPostForm GetPostForm PostFormArray GetPostFormArray PostFormMap GetPostFormMap FormFile", Model: models.FormSource.Key},
	{Owner: ginContext, Names: "MultipartForm", Model: models.FormSource.Whole},
	{Owner: ginContext, Names: "GetHeader", Model: models.HeaderSource.Key},
	{Owner: ginContext, Names: "Cookie", Model: cookieValue},
	{Owner: ginContext, Names: "GetRawData", Model: models.BodySource.Whole},
	{Owner: ginContext, Names: "ClientIP RemoteIP ContentType FullPath HandlerName IsWebsocket SetCookie SetSameSite Done Deadline", Model: models.UnknownResult},
	{Owner: ginContext, Names: "Err", Model: models.Succeeds},
}

func addGinRequest(t models.Table) {
	t.AddRows("", ginRequestRows)

	// Bind chooses by the content type, which the caller sets. A GET is always bound as a form.
	negotiated := func(e *models.Env, c *interp.Call) *flow.Value {
		if currentContext(e).method == http.MethodGet {
			return binds(formBinding)(e, c)
		}
		return binds(bodyBindings("xml", "yaml", "toml", "bson")...)(e, c)
	}
	byFormat := map[string]models.Model{
		"": negotiated, "JSON": binds(jsonBinding), "XML": binds(xmlBinding), "Header": binds(headerBinding),
		"YAML": binds(binding{from: models.BodySource, tag: "yaml"}), "TOML": binds(binding{from: models.BodySource, tag: "toml"}),
		"Query": binds(binding{from: models.ParameterSource, tag: "form"}), "Form": binds(formBinding), "FormPost": binds(formBinding), "FormMultipart": binds(formBinding),
		"Uri": binds(binding{models.PathSource, "uri", true}),
	}
	for format, bind := range byFormat {
		t.Add(ginContext, "Bind"+format+" ShouldBind"+format, bind)
		if format != "" {
			t.Add(ginContext, "ShouldBindBodyWith"+format, bind)
		}
	}
	t.Add(ginContext, "BindWith MustBindWith ShouldBindWith ShouldBindBodyWith", func(e *models.Env, c *interp.Call) *flow.Value {
		if bind, ok := byFormat[e.Resolve(c.Arg(2)).Unboxed().Name]; ok {
			return bind(e, c)
		}
		return negotiated(e, c)
	})
}
