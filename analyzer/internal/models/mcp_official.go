package models

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

const (
	officialMCP  = "github.com/modelcontextprotocol/go-sdk/mcp"
	officialAuth = "github.com/modelcontextprotocol/go-sdk/auth"
)

func addOfficialMCP(t table) {
	t.addAs(Routing, officialMCP, "NewServer", makesRouter)
	register := func(e *Env, c *interp.Call) *flow.Value {
		e.addTool(c, c.Arg(1), c.Arg(2), serveOfficialTool)
		return flow.Zero
	}
	t.addAs(Routing, officialMCP, "AddTool", register)
	t.addAs(Routing, officialMCP+".Server", "AddTool AddPrompt AddResource AddResourceTemplate", register)
	t.addAs(Routing, officialMCP, "AddReceivingCustomMethod", func(e *Env, c *interp.Call) *flow.Value {
		e.addTool(c, flow.With(flow.Zero, "Name", c.Arg(1)), c.Arg(2), serveOfficialTool)
		return c.Yield()
	})
	t.addAs(Routing, officialMCP+".Server", "AddReceivingMiddleware", func(e *Env, c *interp.Call) *flow.Value {
		r := e.routerOf(c.Arg(0))
		r.layers = slices.Concat(e.layersOf(c, c.Last(), wrapOfficialTool), r.layers)
		return flow.Zero
	})
	t.addAs(Routing, officialMCP, "NewStreamableHTTPHandler NewSSEHandler", func(e *Env, c *interp.Call) *flow.Value {
		getServer := c.Arg(0)
		return callback(func(c *interp.Call) *flow.Value {
			if server := e.Apply(c.Site, getServer, c.Last()); e.At != nil {
				e.serveHTTP(c.Site, server, c.Arg(0), c.Last())
			}
			return flow.Zero
		}, getServer)
	})
	for _, handler := range []string{".StreamableHTTPHandler", ".SSEHandler"} {
		t.add(officialMCP+handler, "ServeHTTP", servesHTTP)
	}
	for _, request := range []string{".Request", ".ServerRequest"} {
		t.add(officialMCP+request, "GetParams", func(e *Env, c *interp.Call) *flow.Value { return e.field(c.Arg(0), "Params") })
		t.add(officialMCP+request, "GetExtra", func(e *Env, c *interp.Call) *flow.Value { return e.field(c.Arg(0), "Extra") })
	}
	for _, holder := range []string{".Meta", ".Params", ".CallToolParamsRaw"} {
		t.add(officialMCP+holder, "GetMeta", func(e *Env, _ *interp.Call) *flow.Value { return e.currentRequest().meta })
	}
	t.add(officialMCP+".ServerSession", "Elicit CreateMessage ListRoots InitializeParams", func(e *Env, c *interp.Call) *flow.Value {
		return c.Yield(flow.Part(e.currentRequest().meta, c.Method))
	})
	t.add(officialAuth, "TokenInfoFromContext", func(e *Env, _ *interp.Call) *flow.Value {
		e.Prover.Authenticate()
		return e.currentRequest().token
	})
	t.add(officialAuth, "RequireBearerToken", requireBearerToken)
}

func requireBearerToken(e *Env, c *interp.Call) *flow.Value {
	verifier := c.Arg(0)
	return callback(func(c *interp.Call) *flow.Value {
		next := c.Last()
		return callback(func(c *interp.Call) *flow.Value {
			bearer := e.keyed(e.currentRequest().header, flow.Text("Authorization"))
			start := e.At
			if verdict := e.Apply(c.Site, verifier, e.contextOf(c.Last()), bearer, c.Last()); e.At == nil || !e.Assume(e.Member(verdict, 1), false) {
				e.At = start
			} else {
				e.Record(&trace.Identity{Moment: e.Now(c.Site), Value: e.Member(verdict, 0)})
			}
			e.Prover.Authenticate()
			e.serveHTTP(c.Site, next, c.Arg(0), c.Last())
			return flow.Zero
		}, next)
	})
}

// addTool registers a handler with the server that is the call's first argument.
func (e *Env) addTool(c *interp.Call, tool, handler *flow.Value, serve func(*Env, *route, exchange) *flow.Value) {
	server := e.routerOf(c.Arg(0))
	if !slices.Contains(e.servers, server) {
		e.servers = append(e.servers, server)
	}
	hint := e.Snapshot(e.field(tool, "Annotations", "ReadOnlyHint"))
	if copied, ok := hint.Model.(*trace.Annotation); ok {
		hint = e.Snapshot(copied.Actual)
	}
	e.addRoute(server, &route{
		site: c.Site, pattern: e.patternOf(e.field(tool, "Name")), handler: handler, serve: serve, typeArgs: c.TypeArgs,
		tool: &trace.Tool{ReadOnly: e.Truth(hint) == flow.Yes, Server: slices.Index(e.servers, server) + 1, HintTests: e.hintTests},
	})
	e.hintTests = nil
}

func isOfficialTool(fn *program.Func, params []*program.Type) bool {
	return len(params) >= 2 && len(params) <= 3 && isContext(params[0]) && params[1].Is(officialMCP+".ServerRequest") && len(fn.Results) == len(params)
}

func (e *Env) officialRequest(x exchange) *flow.Value {
	if x.carrier != nil {
		return x.carrier
	}
	r := e.request
	params := flow.With(flow.With(flow.With(r.arguments, "Name", flow.Unknown()), "Meta", r.meta), "Arguments", r.arguments)
	extra := flow.With(flow.With(flow.Unknown(), "TokenInfo", r.token), "Header", r.header)
	return e.NewObject("request", flow.With(flow.With(flow.Unknown(), "Params", e.NewObject("", params)), "Extra", e.NewObject("", extra)))
}

func serveOfficialTool(e *Env, r *route, x exchange) *flow.Value {
	e.Prover.Admit()
	request := e.officialRequest(x)
	return e.Apply(r.site, r.handler, x.context, request, e.toolInput(r, e.field(request, "Params", "Arguments")))
}

// toolInput decodes a tool's arguments into the type of its handler's third parameter.
func (e *Env) toolInput(r *route, arguments *flow.Value) *flow.Value {
	arguments = e.Current(arguments)
	if len(r.typeArgs) > 0 {
		return decoded(r.typeArgs[0].Base(), flow.Zero, arguments, jsonTags, 0)
	}
	for _, fn := range e.functionsIn(r.handler) {
		if params := paramTypes(fn); len(params) == 3 {
			return decoded(params[2].Base(), flow.Zero, arguments, jsonTags, 0)
		}
	}
	return arguments
}

// wrapTool runs middleware of the form func(next) handler, where a handler takes a context first
// and a request last.
func (e *Env) wrapTool(l layer, next *router, args ...*flow.Value) {
	e.Prover.Admit()
	passOn := callback(func(c *interp.Call) *flow.Value {
		e.arrive(next, c.Site, exchange{c.Arg(0), c.Last().Unboxed()})
		return c.Yield()
	})
	if handler := e.Apply(l.site, l.value, passOn); e.At != nil {
		e.Apply(l.site, handler, args...)
	}
}

func wrapOfficialTool(e *Env, l layer, x exchange, next *router) {
	e.wrapTool(l, next, x.context, flow.Text("tools/call"), e.officialRequest(x))
}
