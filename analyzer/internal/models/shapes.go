package models

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// HandlerShape recognises one framework's handlers by their signature.
type HandlerShape struct {
	// Matches is given the parameters without the receiver.
	Matches func(fn *program.Func, params []*program.Type) bool
	Serve   func(e *Env, r *Route, x Exchange) *flow.Value
	Tool    bool
	// Declared says that the function is an entry point for certain, with no registration to find.
	Declared bool
	// Always says that it is one even where the program calls it too.
	Always bool
	// Guessed says that it is taken for one only if nothing is seen to run it.
	Guessed bool
	// KnowsRouter says that it gives a guessed handler the request in the router's own form.
	KnowsRouter bool
	// Backend says that it is a method of a library's interface. Neither its receiver nor the order of such calls is
	// known, so it is run only briefly, to see whether there is anything to ask.
	Backend bool
}

// IsHTTPHandler matches the functions of net/http's own form.
var IsHTTPHandler = Takes("net/http.ResponseWriter", "net/http.Request")

// Takes matches the functions whose parameters are the named types, or pointers to them.
func Takes(names ...string) func(*program.Func, []*program.Type) bool {
	return func(_ *program.Func, params []*program.Type) bool {
		return slices.EqualFunc(params, names, (*program.Type).Is)
	}
}

// ParamTypes returns the types of a function's parameters, without the receiver.
func ParamTypes(fn *program.Func) []*program.Type {
	var types []*program.Type
	for i, p := range fn.Params {
		if i > 0 || !fn.Receiver {
			types = append(types, fn.Package.Type(p.Type))
		}
	}
	return types
}

// ResultTypes returns the types of a function's results.
func ResultTypes(fn *program.Func) []*program.Type {
	types := make([]*program.Type, len(fn.Results))
	for i, id := range fn.Results {
		types[i] = fn.Package.Type(id)
	}
	return types
}

// ShapeOf returns the kind of handler that a function is, or nil.
func (e *Env) ShapeOf(fn *program.Func) *HandlerShape {
	shape, ok := e.shaped[fn]
	if !ok {
		shape = e.findShape(fn)
		e.shaped[fn] = shape
	}
	return shape
}

func (e *Env) findShape(fn *program.Func) *HandlerShape {
	params := ParamTypes(fn)
	i := slices.IndexFunc(e.registry.Shapes, func(s HandlerShape) bool { return s.Matches(fn, params) })
	handed := StateOf[handedOver](&e.Memos).shapes[fn.Name]
	if slices.Contains(e.Config.EntryPoints, fn.Name) {
		shape := HandlerShape{Serve: serveConfigured}
		if i >= 0 {
			shape = e.registry.Shapes[i]
		} else if handed != nil && handed.KnowsRouter {
			shape.Serve = handed.Serve
		}
		shape.Declared, shape.Always = true, true
		return &shape
	}
	if i < 0 {
		return handed
	}
	return &e.registry.Shapes[i]
}

// IsAlwaysEntry reports whether a handler is an entry point even though the program calls it.
func (e *Env) IsAlwaysEntry(fn *program.Func) bool { return e.ShapeOf(fn).Always }

// IsHandler reports whether a function has the signature of an entry point.
func (e *Env) IsHandler(fn *program.Func) bool {
	shape := e.ShapeOf(fn)
	return shape != nil && !shape.Guessed
}

// serveConfigured calls a function whose caller chooses every argument but the context.
func serveConfigured(e *Env, r *Route, x Exchange) *flow.Value {
	return e.Apply(r.Site, r.Handler, e.ChosenArguments(e.Program.Func(r.Handler.Name), x.Context, e.Request.Fields)...)
}

// ChosenArguments returns a function's arguments, each taken from the source by its name.
func (e *Env) ChosenArguments(fn *program.Func, ctx, source *flow.Value) []*flow.Value {
	params := fn.Params
	if fn.Receiver {
		params = params[1:]
	}
	var args []*flow.Value
	for _, p := range params {
		switch t := fn.Package.Type(p.Type); {
		case IsContext(t):
			args = append(args, ctx)
		case t.Is("net/http.ResponseWriter"):
			args = append(args, e.Request.Writer)
		case t.Is("net/http.Request"):
			args = append(args, e.HTTPRequest(ctx))
		case t.Kind == ir.Interface || t.Kind == ir.Signature:
			args = append(args, flow.Unknown())
		default:
			args = append(args, e.Decoded(t.Base(), flow.Zero, e.Part(source, p.Name), JSONTags, 0))
		}
	}
	return args
}
