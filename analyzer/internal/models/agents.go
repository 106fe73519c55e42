package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

const (
	genkit    = "github.com/firebase/genkit/go"
	eino      = "github.com/cloudwego/eino"
	anthropic = "github.com/anthropics/anthropic-sdk-go"
	openAI    = "github.com/openai/openai-go"
)

func addAgents(t table) {
	for _, pkg := range []string{genkit + "/genkit", genkit + "/ai"} {
		t.addAs(Routing, pkg, "DefineTool DefineToolWithInputSchema DefineMultipartTool NewTool NewToolWithInputSchema NewMultipartTool", definesTool)
	}
	for kind := range strings.FieldsSeq("Tool StreamTool EnhancedTool EnhancedStreamTool") {
		t.addAs(Routing, eino+"/components/tool/utils", "New"+kind+" Infer"+kind+" InferOptionable"+kind, definesTool)
	}
	t.addAs(Routing, anthropic+"/toolrunner", "NewBetaTool NewBetaToolFromBytes NewBetaToolFromJSONSchema", definesTool)
	t.add(anthropic+"/packages/respjson.Field", "Raw", returns(0))
}

// definesTool is the model of a function that makes a tool of a name and a handler. A tool that is
// made during a request may have captured its principal, so it runs as a part of that request.
func definesTool(e *Env, c *interp.Call) *flow.Value {
	added := &route{site: c.Site, serve: serveFunctionTool, tool: &trace.Tool{Server: -1}}
	for i, arg := range slices.Backward(c.Args) {
		switch t := c.ArgType(i); {
		case t.Kind == ir.Signature:
			added.handler = arg
		case t.Kind == ir.String:
			added.pattern = e.patternOf(arg)
		case t.Is(eino + "/schema.ToolInfo"):
			added.pattern = e.patternOf(e.field(arg, "Name"))
		}
	}
	switch before := e.At; {
	case added.handler == nil:
	case e.request == nil:
		e.addRoute(e.newRouter(), added)
	default:
		if result := serveFunctionTool(e, added, exchange{context: flow.Modelled(assumed)}); e.At != nil && result != nil {
			e.respond(c.Site, result)
		}
		e.At = before
	}
	return withoutError(c, flow.Something("tool"))
}

// serveFunctionTool calls a handler whose second parameter is what the model chooses.
func serveFunctionTool(e *Env, r *route, x exchange) *flow.Value {
	fns := e.functionsIn(r.handler)
	if len(fns) == 0 {
		return nil
	}
	var args []*flow.Value
	for i, t := range paramTypes(fns[0]) {
		switch {
		case isContext(t):
			args = append(args, x.context)
		case t.Is(genkit + "/ai.ToolContext"):
			args = append(args, e.NewObject("context", flow.With(flow.Unknown(), "Context", x.context)))
		case i == 1:
			args = append(args, decoded(t.Base(), flow.Zero, e.request.arguments, jsonTags, 0))
		default:
			args = append(args, flow.Unknown())
		}
	}
	return e.Apply(r.site, r.handler, args...)
}

func isGenkitTool(fn *program.Func, params []*program.Type) bool {
	return len(params) == 2 && params[0].Is(genkit+"/ai.ToolContext") && len(fn.Results) == 2
}

// isOpenAITool matches an AgentToolHandler, whose signature alone says too little.
func isOpenAITool(fn *program.Func, params []*program.Type) bool {
	return len(params) == 2 && isContext(params[0]) && params[1].Kind == ir.Map && params[1].Elem.Kind == ir.Interface &&
		len(fn.Results) == 2 && fn.Package.Type(fn.Results[0]).Kind == ir.Interface &&
		slices.ContainsFunc(fn.Callers, func(caller *program.Func) bool {
			for in := range caller.Instrs {
				if caller.Package.Type(in.Type).Name == openAI+".AgentToolHandler" || caller.Package.Type(in.Type).Elem.Name == openAI+".AgentToolHandler" {
					return true
				}
			}
			return false
		})
}

// toolInterfaces gives, for the method that runs a tool, the other methods of its interface in Eino,
// langchaingo and Anthropic's tool runner.
var toolInterfaces = map[string][]string{
	"InvokableRun":  {"Info"},
	"StreamableRun": {"Info"},
	"Call":          {"Name", "Description"},
	"Execute":       {"Name", "Description", "InputSchema"},
}

func isToolMethod(fn *program.Func, params []*program.Type) bool {
	others, ok := toolInterfaces[program.ShortName(fn.Name)]
	if !ok || !fn.Receiver || len(params) < 2 || !isContext(params[0]) || len(fn.Results) != 2 {
		return false
	}
	decl := fn.Package.Type(fn.Params[0].Type).Base().Decl
	return (params[1].Kind == ir.String || params[1].IsBytes()) && decl != nil && !slices.ContainsFunc(others, func(name string) bool {
		_, has := decl.Method(name)
		return !has
	})
}

// holdsToolArguments reports whether a field of an SDK's struct is what a model passes to a tool.
func holdsToolArguments(of *program.Type, field string) bool {
	if field != "Arguments" && field != "Input" && field != "JSON" {
		return false
	}
	switch name := of.Base().Name; name {
	case "github.com/sashabaranov/go-openai.FunctionCall", "github.com/tmc/langchaingo/llms.FunctionCall", eino + "/schema.FunctionCall":
		return field == "Arguments"
	case anthropic + ".ToolUseBlock", anthropic + ".BetaToolUseBlock", anthropic + ".ContentBlockUnion", anthropic + ".BetaContentBlockUnion":
		return true
	case genkit + "/ai.ToolRequest":
		return field == "Input"
	default:
		return field == "Arguments" && strings.HasPrefix(name, openAI) && !strings.Contains(name, "Param")
	}
}

// Field implements interp.Host.
func (e *Env) Field(of *program.Type, name string) *flow.Value {
	switch {
	case of.Base().Decl != nil:
		return e.taggedQuery(of, name)
	case e.request == nil || !holdsToolArguments(of, name):
		return nil
	case name == "JSON":
		return flow.With(flow.Unknown(), "Input", e.request.arguments)
	}
	return e.request.arguments
}

// readsToolCalls matches a function that takes the arguments out of a model's call of a tool.
func readsToolCalls(fn *program.Func, _ []*program.Type) bool {
	for in := range fn.Instrs {
		if (in.Op == ir.FieldAddr || in.Op == ir.FieldOf) && holdsToolArguments(fn.Package.Type(in.Of), in.Name) {
			return true
		}
	}
	return false
}

// serveToolCalls runs a function that reads tool calls, and of whose arguments nothing is known.
func serveToolCalls(e *Env, r *route, x exchange) *flow.Value {
	var args []*flow.Value
	for _, t := range paramTypes(e.Program.Func(r.handler.Name)) {
		if isContext(t) {
			args = append(args, x.context)
		} else {
			args = append(args, flow.Unknown())
		}
	}
	return e.Apply(r.site, r.handler, args...)
}
