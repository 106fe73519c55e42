package models

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// handlerShape recognises one framework's handlers by their signature.
type handlerShape struct {
	// matches is given the parameters without the receiver.
	matches func(fn *program.Func, params []*program.Type) bool
	serve   func(e *Env, r *route, x exchange) *flow.Value
	tool    bool
	// declared says that the function is an entry point for certain, with no registration to find.
	declared bool
	// always says that it is one even where the program calls it too.
	always bool
}

func handlerShapes() []handlerShape {
	return []handlerShape{
		{matches: isHTTPHandler, serve: serveHTTPRoute},
		{matches: takes("net/http.ResponseWriter", "net/http.Request", httprouter+".Params"), serve: serveWithParams},
		{matches: isWebHandler(echoContext, 1), serve: serveWeb},
		{matches: isWebHandler(ginContext, 0), serve: serveWeb},
		{matches: isWebHandler(fiberContext, 1), serve: serveWeb},
		{matches: isOfficialTool, serve: serveOfficialTool, tool: true},
		{matches: isMark3Tool, serve: serveMark3Tool, tool: true},
		{matches: isProcedure, serve: serveProcedure},
		{matches: isGenkitTool, serve: serveFunctionTool, tool: true},
		{matches: isToolMethod, serve: serveFunctionTool, tool: true, declared: true},
		{matches: isOpenAITool, serve: serveFunctionTool, tool: true, declared: true},
		{matches: readsToolCalls, serve: serveToolCalls, tool: true, always: true},
	}
}

var isHTTPHandler = takes("net/http.ResponseWriter", "net/http.Request")

// takes matches the functions whose parameters are the named types, or pointers to them.
func takes(names ...string) func(*program.Func, []*program.Type) bool {
	return func(_ *program.Func, params []*program.Type) bool {
		return slices.EqualFunc(params, names, (*program.Type).Is)
	}
}

// paramTypes returns the types of a function's parameters, without the receiver.
func paramTypes(fn *program.Func) []*program.Type {
	var types []*program.Type
	for i, p := range fn.Params {
		if i > 0 || !fn.Receiver {
			types = append(types, fn.Package.Type(p.Type))
		}
	}
	return types
}

func (e *Env) shapeOf(fn *program.Func) *handlerShape {
	shape, ok := e.shaped[fn]
	if !ok {
		shape = e.findShape(fn)
		e.shaped[fn] = shape
	}
	return shape
}

func (e *Env) findShape(fn *program.Func) *handlerShape {
	params := paramTypes(fn)
	i := slices.IndexFunc(e.shapes, func(s handlerShape) bool { return s.matches(fn, params) })
	if slices.Contains(e.Config.EntryPoints, fn.Name) {
		shape := handlerShape{serve: serveConfigured}
		if i >= 0 {
			shape = e.shapes[i]
		}
		shape.declared, shape.always = true, true
		return &shape
	}
	if i < 0 {
		return nil
	}
	return &e.shapes[i]
}

// IsAlwaysEntry reports whether a handler is an entry point even though the program calls it.
func (e *Env) IsAlwaysEntry(fn *program.Func) bool { return e.shapeOf(fn).always }

// IsHandler reports whether a function has the signature of an entry point.
func (e *Env) IsHandler(fn *program.Func) bool { return e.shapeOf(fn) != nil }

// ServeUnregistered runs a handler whose registration was not found, as if it stood behind
// authentication alone. Its receiver and free variables are the given values.
func (e *Env) ServeUnregistered(observer Observer, fn *program.Func, receiver *flow.Value, free []*flow.Value) {
	shape := e.shapeOf(fn)
	r := &route{method: unregistered, pattern: fn.Declared, handler: interp.FuncValue(fn.Name, free...), serve: shape.serve}
	if fn.Receiver {
		r.handler = interp.FuncValue(fn.Name, receiver)
		r.handler.Type = fn.Package.Type(fn.Params[0].Type)
	}
	if shape.tool {
		r.tool = &trace.Tool{}
	}
	if shape.declared {
		r.method = ""
	}
	e.observer = observer
	e.start(e.At, assumed, r)
}

// serveConfigured calls a function whose caller chooses every argument but the context.
func serveConfigured(e *Env, r *route, x exchange) *flow.Value {
	return e.Apply(r.site, r.handler, e.chosenArguments(e.Program.Func(r.handler.Name), x.context, e.request.fields)...)
}

// chosenArguments returns a function's arguments, each taken from the source by its name.
func (e *Env) chosenArguments(fn *program.Func, ctx, source *flow.Value) []*flow.Value {
	params := fn.Params
	if fn.Receiver {
		params = params[1:]
	}
	var args []*flow.Value
	for _, p := range params {
		switch t := fn.Package.Type(p.Type); {
		case isContext(t):
			args = append(args, ctx)
		case t.Is("net/http.ResponseWriter"):
			args = append(args, e.request.writer)
		case t.Is("net/http.Request"):
			args = append(args, e.httpRequest(ctx))
		case t.Kind == ir.Interface || t.Kind == ir.Signature:
			args = append(args, flow.Unknown())
		default:
			args = append(args, decoded(t.Base(), flow.Zero, flow.Part(source, p.Name), jsonTags, 0))
		}
	}
	return args
}
