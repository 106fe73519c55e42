package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

const (
	mark3MCP    = "github.com/mark3labs/mcp-go/mcp"
	mark3Server = "github.com/mark3labs/mcp-go/server"
)

// option is the Model of a functional option. It is the name of the function that made it, and its
// contents are that function's arguments.
type option string

func (option) IsModel() {}

func makesOption(_ *Env, c *interp.Call) *flow.Value {
	return flow.Modelled(option(c.Method), c.Args...)
}

// options returns the first argument of each option in a list whose name has the suffix.
func (e *Env) options(list *flow.Value, suffix string) []*flow.Value {
	var values []*flow.Value
	for _, element := range e.elements(list) {
		if name, holder := modelOf[option](e, element); holder != nil && strings.HasSuffix(string(name), suffix) {
			values = append(values, holder.Args[0])
		}
	}
	return values
}

func addMark3MCP(t table) {
	addMark3Registration(t)
	const request = mark3MCP + ".CallToolRequest"
	arguments := func(e *Env, c *interp.Call) *flow.Value { return e.field(c.Arg(0), "Params", "Arguments") }
	argument := func(e *Env, c *interp.Call) *flow.Value { return c.Yield(e.keyed(arguments(e, c), c.Arg(1)).Unboxed()) }
	t.add(request, "GetArguments GetRawArguments", arguments)
	t.add(request, "BindArguments", func(e *Env, c *interp.Call) *flow.Value {
		e.decode(c.Arg(1), arguments(e, c), jsonTags)
		return c.Yield()
	})
	for kind := range strings.FieldsSeq("String Int Float Bool") {
		t.add(request, "Get"+kind+" Require"+kind+" Get"+kind+"Slice Require"+kind+"Slice", argument)
	}
	t.add(mark3MCP, "ParseArgument ParseString ParseStringMap ParseBoolean ParseInt ParseInt8 ParseInt16 ParseInt32 ParseInt64 "+
		"ParseUInt ParseUInt8 ParseUInt16 ParseUInt32 ParseUInt64 ParseFloat32 ParseFloat64", argument)
	t.add(mark3MCP, "NewTypedToolHandler NewStructuredToolHandler", func(e *Env, c *interp.Call) *flow.Value {
		typed := &route{handler: c.Arg(0), typeArgs: c.TypeArgs}
		return callback(func(c *interp.Call) *flow.Value {
			return e.Apply(c.Site, typed.handler, c.Arg(0), c.Arg(1), e.toolInput(typed, e.field(c.Arg(1), "Params", "Arguments")))
		}, typed.handler)
	})
	t.add(mark3MCP, "NewToolResultText NewToolResultJSON NewToolResultStructured NewToolResultStructuredOnly NewToolResultImage "+
		"NewToolResultAudio NewToolResultResource NewToolResultError NewToolResultErrorFromErr NewToolResultErrorf",
		func(e *Env, c *interp.Call) *flow.Value {
			return withoutError(c, e.NewObject(c.Method, flow.NewList(c.Args...)))
		})
}

func addMark3Registration(t table) {
	const server = mark3Server + ".MCPServer"
	t.add(mark3MCP, "WithReadOnlyHintAnnotation WithToolAnnotation", makesOption)
	t.add(mark3MCP, "ToBoolPtr", returns(0))
	t.add(mark3Server, "WithToolHandlerMiddleware WithHTTPContextFunc WithSSEContextFunc WithStdioContextFunc", makesOption)
	t.add(mark3MCP, "NewPrompt NewResource NewResourceTemplate", func(_ *Env, c *interp.Call) *flow.Value {
		return flow.With(flow.Zero, "Name", c.Arg(0))
	})
	t.add(mark3MCP, "NewTool NewToolWithRawSchema", func(e *Env, c *interp.Call) *flow.Value {
		annotations := flow.Zero
		for _, given := range e.options(c.Last(), "WithToolAnnotation") {
			annotations = given
		}
		// An option that only some paths give promises nothing.
		certain := slices.DeleteFunc(slices.Clone(e.elements(c.Last())), func(v *flow.Value) bool { return e.Resolve(v).Kind == flow.Choice })
		for _, hint := range e.options(flow.NewList(certain...), "ReadOnlyHintAnnotation") {
			annotations = flow.With(annotations, "ReadOnlyHint", e.NewObject("", hint))
		}
		return flow.With(flow.With(flow.Zero, "Name", c.Arg(0)), "Annotations", annotations)
	})
	t.addAs(Routing, mark3Server, "NewMCPServer", func(e *Env, c *interp.Call) *flow.Value {
		r := e.newRouter()
		r.layers = e.layersOf(c, flow.NewList(e.options(c.Last(), "Middleware")...), wrapMark3Tool)
		e.toolServer = flow.Modelled(r)
		return e.toolServer
	})
	t.addAs(Routing, server, "Use", func(e *Env, c *interp.Call) *flow.Value {
		r := e.routerOf(c.Arg(0))
		r.layers = append(r.layers, e.layersOf(c, c.Last(), wrapMark3Tool)...)
		return flow.Zero
	})
	t.addAs(Routing, server, "AddTool AddSessionTool AddTaskTool AddPrompt AddResource AddResourceTemplate "+
		"AddSessionResource AddSessionResourceTemplate", func(e *Env, c *interp.Call) *flow.Value {
		e.addTool(c, c.Arg(len(c.Args)-2), c.Last(), serveMark3Tool)
		return c.Yield()
	})
	t.addAs(Routing, server, "AddTools SetTools AddSessionTools AddTaskTools", addsMark3("Tool"))
	t.addAs(Routing, server, "AddPrompts SetPrompts", addsMark3("Prompt"))
	t.addAs(Routing, server, "AddResources SetResources AddSessionResources", addsMark3("Resource"))
	t.addAs(Routing, server, "AddResourceTemplates SetResourceTemplates AddSessionResourceTemplates", addsMark3("Template"))
	t.addAs(Routing, mark3Server+".SessionWithTools", "SetSessionTools", func(e *Env, c *interp.Call) *flow.Value {
		// A session does not say whose it is, so its tools go to the server that was made last.
		call := c.On(flow.Unknown())
		if e.toolServer != nil {
			call = c.On(e.toolServer)
		}
		for _, entry := range e.Entries(c.Last()) {
			e.addTool(&call, e.field(entry.Value, "Tool"), e.field(entry.Value, "Handler"), serveMark3Tool)
		}
		return flow.Zero
	})
	t.addAs(Routing, mark3Server, "NewStreamableHTTPServer NewSSEServer ServeStdio", func(e *Env, c *interp.Call) *flow.Value {
		transport, tools := e.newRouter(), e.routerOf(c.Arg(0))
		transport.layers = e.layersOf(c, flow.NewList(e.options(c.Last(), "ContextFunc")...), func(e *Env, l layer, x exchange, next *router) {
			if ctx := e.Apply(l.site, l.value, x.context, e.httpRequest(x.context)); e.At != nil {
				e.arrive(next, l.site, exchange{context: ctx})
			}
		})
		tools.nested = true
		e.addRoute(transport, &route{site: c.Site, sub: tools})
		return c.Yield(flow.Modelled(transport))
	})
	t.add(mark3Server+".SSEServer", "SSEHandler MessageHandler", returns(0))
}

// addsMark3 makes the model of a method that takes pairs of a description, in the field, and a handler.
func addsMark3(field string) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		for _, pair := range e.elements(c.Last()) {
			e.addTool(c, e.field(pair, field), e.field(pair, "Handler"), serveMark3Tool)
		}
		return c.Yield()
	}
}

func isMark3Tool(fn *program.Func, params []*program.Type) bool {
	return len(params) >= 2 && len(params) <= 3 && isContext(params[0]) && params[1].Name == mark3MCP+".CallToolRequest" && len(fn.Results) == 2
}

func (e *Env) mark3Request(x exchange) *flow.Value {
	if x.carrier != nil {
		return x.carrier
	}
	r := e.request
	params := flow.With(flow.With(r.arguments, "Name", flow.Unknown()), "Meta", r.meta)
	params = flow.With(flow.With(params, "Arguments", r.arguments), "RawArguments", r.arguments)
	return flow.With(flow.With(flow.Unknown(), "Params", params), "Header", r.header)
}

func serveMark3Tool(e *Env, r *route, x exchange) *flow.Value {
	e.Prover.Admit()
	request := e.mark3Request(x)
	if r.method == unregistered {
		return e.Apply(r.site, r.handler, x.context, request, e.toolInput(r, e.request.arguments))
	}
	return e.Apply(r.site, r.handler, x.context, request)
}

func wrapMark3Tool(e *Env, l layer, x exchange, next *router) {
	e.wrapTool(l, next, x.context, e.mark3Request(x))
}
