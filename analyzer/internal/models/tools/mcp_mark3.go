package tools

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

const (
	mark3MCP    = "github.com/mark3labs/mcp-go/mcp"
	mark3Server = "github.com/mark3labs/mcp-go/server"
)

func addMark3MCP(t models.Table) {
	addMark3Registration(t)
	const request = mark3MCP + ".CallToolRequest"
	arguments := func(e *models.Env, c *interp.Call) *flow.Value { return e.FieldOf(c.Arg(0), "Params", "Arguments") }
	argument := func(e *models.Env, c *interp.Call) *flow.Value {
		return c.Yield(e.Keyed(arguments(e, c), c.Arg(1)).Unboxed())
	}
	t.Add(request, "GetArguments GetRawArguments", arguments)
	t.Add(request, "BindArguments", func(e *models.Env, c *interp.Call) *flow.Value {
		e.Decode(c.Arg(1), arguments(e, c), models.JSONTags)
		return c.Yield()
	})
	for kind := range strings.FieldsSeq("String Int Float Bool") {
		t.Add(request, "Get"+kind+" Require"+kind+" Get"+kind+"Slice Require"+kind+"Slice", argument)
	}
	t.Add(mark3MCP, "ParseArgument ParseString ParseStringMap ParseBoolean ParseInt ParseInt8 ParseInt16 ParseInt32 ParseInt64 "+
		"ParseUInt ParseUInt8 ParseUInt16 ParseUInt32 ParseUInt64 ParseFloat32 ParseFloat64", argument)
	t.Add(mark3MCP, "NewTypedToolHandler NewStructuredToolHandler", func(e *models.Env, c *interp.Call) *flow.Value {
		typed := &models.Route{Handler: c.Arg(0), TypeArgs: c.TypeArgs}
		return models.Callback(func(c *interp.Call) *flow.Value {
			return e.Apply(c.Site, typed.Handler, c.Arg(0), c.Arg(1), toolInput(e, typed, e.FieldOf(c.Arg(1), "Params", "Arguments")))
		}, typed.Handler)
	})
	t.Add(mark3MCP, "NewToolResultText NewToolResultJSON NewToolResultStructured NewToolResultStructuredOnly NewToolResultImage "+
		"NewToolResultAudio NewToolResultResource NewToolResultError NewToolResultErrorFromErr NewToolResultErrorf",
		func(e *models.Env, c *interp.Call) *flow.Value {
			return models.WithoutError(c, e.NewObject(c.Method, flow.NewList(c.Args...)))
		})
}

// lastMark3Server holds the server that the wiring made last.
type lastMark3Server struct{ server *flow.Value }

const mark3MCPServer = mark3Server + ".MCPServer"

var mark3RegistrationRows = []models.Row{
	{Owner: mark3MCP, Names: "WithReadOnlyHintAnnotation WithToolAnnotation", Model: models.MakesOption},
	{Owner: mark3MCP, Names: "ToBoolPtr", Model: models.Returns(0)},
	{Owner: mark3Server, Names: "WithToolHandlerMiddleware WithResourceHandlerMiddleware WithPromptHandlerMiddleware WithHTTPContextFunc WithSSEContextFunc WithStdioContextFunc", Model: models.MakesOption},
	{Owner: mark3MCPServer, Names: "AddTools SetTools AddSessionTools AddTaskTools", Model: addsMark3("Tool"), Role: models.Routing},
	{Owner: mark3MCPServer, Names: "AddPrompts SetPrompts", Model: addsMark3("Prompt"), Role: models.Routing},
	{Owner: mark3MCPServer, Names: "AddResources SetResources AddSessionResources", Model: addsMark3("Resource"), Role: models.Routing},
	{Owner: mark3MCPServer, Names: "AddResourceTemplates SetResourceTemplates AddSessionResourceTemplates", Model: addsMark3("Template"), Role: models.Routing},
	{Owner: mark3MCPServer, Names: "RequestElicitation RequestURLElicitation RequestSampling RequestRoots", Model: fromClient},
	{Owner: mark3Server + ".SessionWithClientInfo", Names: "GetClientInfo GetClientCapabilities", Model: fromClient},
	{Owner: mark3Server + ".SessionWithElicitation", Names: "RequestElicitation", Model: fromClient},
	{Owner: mark3Server + ".SessionWithSampling", Names: "RequestSampling", Model: fromClient},
	{Owner: mark3Server + ".SessionWithRoots", Names: "ListRoots", Model: fromClient},
	{Owner: mark3Server + ".SSEServer", Names: "SSEHandler MessageHandler", Model: models.Returns(0)},
}

func addMark3Registration(t models.Table) {
	t.AddRows("", mark3RegistrationRows)
	t.Add(mark3MCP, "NewPrompt NewResource NewResourceTemplate", func(_ *models.Env, c *interp.Call) *flow.Value {
		return flow.With(flow.Zero, "Name", c.Arg(0))
	})
	t.Add(mark3MCP, "NewTool NewToolWithRawSchema", func(e *models.Env, c *interp.Call) *flow.Value {
		annotations := flow.Zero
		for _, given := range e.Options(c.Last(), "WithToolAnnotation") {
			annotations = given
		}
		// An option that only some paths give promises nothing.
		certain := slices.DeleteFunc(slices.Clone(e.AllElements(c.Last())), func(v *flow.Value) bool { return e.Resolve(v).Kind == flow.Choice })
		for _, hint := range e.Options(flow.NewList(certain...), "ReadOnlyHintAnnotation") {
			annotations = flow.With(annotations, "ReadOnlyHint", e.NewObject("", hint))
		}
		return flow.With(flow.With(flow.Zero, "Name", c.Arg(0)), "Annotations", annotations)
	})
	t.AddAs(models.Routing, mark3Server, "NewMCPServer", func(e *models.Env, c *interp.Call) *flow.Value {
		r := e.NewRouter()
		for _, option := range []string{"ToolHandlerMiddleware", "ResourceHandlerMiddleware", "PromptHandlerMiddleware"} {
			if middleware := e.Options(c.Last(), option); len(middleware) > 0 {
				groupOf(e, r, c.Site, kindOf(option)).Layers = e.LayersOf(c, flow.NewList(middleware...), wrapMark3Tool)
			}
		}
		last := models.StateOf[lastMark3Server](&e.Wiring.Families)
		last.server = flow.Modelled(r)
		return last.server
	})
	t.AddAs(models.Routing, mark3MCPServer, "Use", func(e *models.Env, c *interp.Call) *flow.Value {
		r := groupOf(e, e.RouterOf(c.Arg(0)), c.Site, toolKind)
		e.Rebuilt(r)
		r.Layers = append(r.Layers, e.LayersOf(c, c.Last(), wrapMark3Tool)...)
		return flow.Zero
	})
	t.AddAs(models.Routing, mark3MCPServer, "AddTool AddSessionTool AddTaskTool AddPrompt AddResource AddResourceTemplate "+
		"AddSessionResource AddSessionResourceTemplate", func(e *models.Env, c *interp.Call) *flow.Value {
		addTool(e, c, c.Arg(len(c.Args)-2), c.Last(), serveMark3Tool)
		return c.Yield()
	})
	t.AddAs(models.Routing, mark3Server+".SessionWithTools", "SetSessionTools", func(e *models.Env, c *interp.Call) *flow.Value {
		// A session does not say whose it is, so its tools go to the server that was made last.
		call := c.On(flow.Unknown())
		if last := models.StateOf[lastMark3Server](&e.Wiring.Families); last.server != nil {
			call = c.On(last.server)
		}
		for _, entry := range e.Entries(c.Last()) {
			addTool(e, &call, e.FieldOf(entry.Value, "Tool"), e.FieldOf(entry.Value, "Handler"), serveMark3Tool)
		}
		return flow.Zero
	})
	t.AddAs(models.Routing, mark3Server, "NewStreamableHTTPServer NewSSEServer ServeStdio", func(e *models.Env, c *interp.Call) *flow.Value {
		transport, tools := e.NewRouter(), e.RouterOf(c.Arg(0))
		transport.Layers = e.LayersOf(c, flow.NewList(e.Options(c.Last(), "ContextFunc")...), func(e *models.Env, l models.Layer, x models.Exchange, next *models.Router) {
			if ctx := e.Apply(l.Site, l.Value, x.Context, e.HTTPRequest(x.Context)); e.At != nil {
				e.Arrive(next, l.Site, models.Exchange{Context: ctx})
			}
		})
		tools.Nested = true
		e.AddRoute(transport, &models.Route{Site: c.Site, Sub: tools})
		return c.Yield(flow.Modelled(transport))
	})
}

// addsMark3 makes the model of a method that takes pairs of a description, in the field, and a handler.
func addsMark3(field string) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		for _, pair := range e.AllElements(c.Last()) {
			addTool(e, c, e.FieldOf(pair, field), e.FieldOf(pair, "Handler"), serveMark3Tool)
		}
		return c.Yield()
	}
}

func isMark3Tool(fn *program.Func, params []*program.Type) bool {
	return len(params) >= 2 && len(params) <= 3 && models.IsContext(params[0]) && params[1].Name == mark3MCP+".CallToolRequest" && len(fn.Results) == 2
}

func mark3Request(e *models.Env, x models.Exchange) *flow.Value {
	if x.Carrier != nil {
		return x.Carrier
	}
	r := e.Request
	params := flow.With(flow.With(r.Arguments, "Name", flow.Unknown()), "Meta", r.Meta)
	params = flow.With(flow.With(params, "Arguments", r.Arguments), "RawArguments", r.Arguments)
	return flow.With(flow.With(flow.Unknown(), "Params", params), "Header", r.Header)
}

func serveMark3Tool(e *models.Env, r *models.Route, x models.Exchange) *flow.Value {
	e.Authorizer.EnteredTool()
	request := mark3Request(e, x)
	if r.Method == models.MethodUnregistered {
		return e.Apply(r.Site, r.Handler, x.Context, request, toolInput(e, r, e.Request.Arguments))
	}
	return e.Apply(r.Site, r.Handler, x.Context, request)
}

func wrapMark3Tool(e *models.Env, l models.Layer, x models.Exchange, next *models.Router) {
	wrapTool(e, l, next, x.Context, mark3Request(e, x))
}
