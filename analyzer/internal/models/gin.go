package models

import (
	"net/http"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

const (
	gin        = "github.com/gin-gonic/gin"
	ginContext = gin + ".Context"
)

func addGin(t table) {
	run := runsInChain(true)
	t.addAs(Routing, gin, "New Default", makesRouter)
	t.addAs(Routing, gin+".Engine", "Run RunTLS RunUnix RunFd RunQUIC RunListener", startsServer)
	t.add(gin+".Engine", "Handler With", returns(0))
	t.addAs(Routing, gin+".Engine", "NoRoute NoMethod", func(e *Env, c *interp.Call) *flow.Value {
		e.handleChain(e.routerOf(c.Arg(0)), &route{site: c.Site, pattern: "/*"}, e.layersOf(c, c.Last(), run))
		return flow.Zero
	})
	for _, owner := range []string{gin + ".Engine", gin + ".RouterGroup", gin + ".IRouter", gin + ".IRoutes"} {
		t.addAs(Routing, owner, "Use", func(e *Env, c *interp.Call) *flow.Value {
			r := e.routerOf(c.Arg(0))
			e.useFromNow(r, c.Site, e.layersOf(c, c.Last(), run))
			return flow.Modelled(r)
		})
		t.addAs(Routing, owner, "Group", func(e *Env, c *interp.Call) *flow.Value {
			prefix := rooted(e.pathOf(c.Arg(1)))
			return flow.Modelled(e.group(e.routerOf(c.Arg(0)), c.Site, prefix, e.layersOf(c, c.Last(), run)))
		})
		t.addAs(Routing, owner, "GET POST PUT PATCH DELETE HEAD OPTIONS Any Handle Match", func(e *Env, c *interp.Call) *flow.Value {
			r, n := e.routerOf(c.Arg(0)), len(c.Args)
			added := &route{site: c.Site, method: e.methodOfCall(c, n == 4), pattern: rooted(e.pathOf(c.Arg(n - 2)))}
			e.handleChain(r, added, e.layersOf(c, c.Last(), run))
			return flow.Modelled(r)
		})
	}
	t.add(gin, "WrapH WrapF", adaptsHandler)
	addGinChain(t)
	addGinRequest(t)
}

// handleChain adds a route whose handler is the last of a chain.
func (e *Env) handleChain(r *router, added *route, chain []layer) {
	if last := len(chain) - 1; last >= 0 {
		added.handler = chain[last].value
		e.handleWeb(r, added, chain[:last])
	}
}

// rooted gives a relative path its leading slash.
func rooted(path string) string {
	if path == "" || path == unsure || strings.HasPrefix(path, "/") {
		return path
	}
	return "/" + path
}

func passesOn(e *Env, c *interp.Call) *flow.Value {
	e.web().proceed(e, c.Site)
	return c.Yield()
}

func addGinChain(t table) {
	t.addAs(Relaying, ginContext, "Next", passesOn)
	t.addAs(Relaying, ginContext, "Abort AbortWithStatus AbortWithStatusJSON AbortWithStatusPureJSON AbortWithError", func(e *Env, c *interp.Call) *flow.Value {
		e.abort()
		responds(e, c)
		return c.Yield(newError(c.Args[1:]...))
	})
	t.add(ginContext, "IsAborted", func(e *Env, _ *interp.Call) *flow.Value { return e.Load(&e.web().aborted) })
	t.add(ginContext, "Error", func(e *Env, c *interp.Call) *flow.Value {
		responds(e, c)
		return newError(c.Arg(1))
	})
	t.add(ginContext, "JSON IndentedJSON SecureJSON PureJSON AsciiJSON JSONP XML YAML TOML BSON ProtoBuf HTML String Data DataFromReader "+
		"Render Negotiate Redirect Status File FileAttachment FileFromFS SSEvent Header", responds)
	t.add(ginContext, "Copy", returns(0))
	t.addAs(Relaying, ginContext, "Set", setsLocal)
	t.addAs(Relaying, ginContext, "Get Value", getsLocal)
	t.addAs(Relaying, ginContext, "MustGet", func(e *Env, c *interp.Call) *flow.Value {
		value, before := getsLocal(e, c), e.At
		if !e.Assume(value, true) {
			e.At = before
		}
		return e.Resolve(value)
	})
	for kind := range strings.FieldsSeq("String Bool Int Int8 Int16 Int32 Int64 Uint Uint8 Uint16 Uint32 Uint64 Float32 Float64 Time Duration StringMap") {
		t.addAs(Relaying, ginContext, "Get"+kind+" Get"+kind+"Slice", getsLocal)
	}
	t.addAs(Relaying, ginContext, "GetStringMapString GetStringMapStringSlice", getsLocal)
}

func (e *Env) abort() {
	w := e.web()
	e.Store(&w.pending, flow.Zero)
	e.Store(&w.aborted, flow.True)
}

func addGinRequest(t table) {
	t.add(ginContext, "Param", pathParameter)
	t.add(gin+".Params", "ByName Get", part(pathPart).key)
	t.add(ginContext, "AddParam", setsPathParameter)
	t.add(ginContext, "Query DefaultQuery GetQuery QueryArray GetQueryArray QueryMap GetQueryMap PostForm DefaultPostForm GetPostForm "+
		"PostFormArray GetPostFormArray PostFormMap GetPostFormMap FormFile", part(parameterPart).key)
	t.add(ginContext, "MultipartForm", part(parameterPart).whole)
	t.add(ginContext, "GetHeader", part(headerPart).key)
	t.add(ginContext, "Cookie", cookieValue)
	t.add(ginContext, "GetRawData", part(bodyPart).whole)
	t.add(ginContext, "ClientIP RemoteIP ContentType FullPath HandlerName IsWebsocket SetCookie SetSameSite Done Deadline", unknownResult)
	t.add(ginContext, "Err", succeeds)

	// Bind chooses by the content type, which the caller sets. A GET is always bound as a form.
	negotiated := func(e *Env, c *interp.Call) *flow.Value {
		if e.web().method == http.MethodGet {
			return binds(formBinding)(e, c)
		}
		return binds(formBinding, jsonBinding)(e, c)
	}
	byFormat := map[string]model{
		"": negotiated, "JSON": binds(jsonBinding), "XML": binds(xmlBinding), "Header": binds(headerBinding),
		"YAML": binds(binding{from: bodyPart, tag: "yaml"}), "TOML": binds(binding{from: bodyPart, tag: "toml"}),
		"Query": binds(formBinding), "Form": binds(formBinding), "FormPost": binds(formBinding), "FormMultipart": binds(formBinding),
		"Uri": binds(binding{pathPart, "uri", true}),
	}
	for format, bind := range byFormat {
		t.add(ginContext, "Bind"+format+" ShouldBind"+format, bind)
		if format != "" {
			t.add(ginContext, "ShouldBindBodyWith"+format, bind)
		}
	}
	t.add(ginContext, "BindWith MustBindWith ShouldBindWith ShouldBindBodyWith", func(e *Env, c *interp.Call) *flow.Value {
		if bind, ok := byFormat[e.Resolve(c.Arg(2)).Unboxed().Name]; ok {
			return bind(e, c)
		}
		return negotiated(e, c)
	})
}
