package opaque

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// runCallbacks calls the first-party functions among the arguments, as a retry, transaction or
// iteration helper would. If one returns just what the call does, that is the call's result. What the others
// return may be a part of it.
func runCallbacks(e *models.Env, o models.OpaqueCall) (result *flow.Value, parts []*flow.Value) {
	for _, arg := range callbacksOf(e, o) {
		fn := e.Program.Func(arg.Unboxed().Name)
		if arg.Unboxed().Kind != flow.Closure || fn == nil || e.IsHandler(fn) || e.Request == nil && e.ShapeOf(fn) != nil {
			continue
		}
		returned := callBack(e, o, arg)
		if returned != nil && sameResults(fn, o.Result) {
			return returned, nil
		}
		parts = append(parts, returned)
	}
	hold(e, o)
	runTask(e, o)
	parts = slices.DeleteFunc(append(parts, runHeld(e, o)...), func(v *flow.Value) bool { return v == nil || e.Request == nil })
	for i, part := range parts {
		parts[i] = e.Input(part)
	}
	return nil, slices.DeleteFunc(parts, func(v *flow.Value) bool { return v.Has&(flow.FromRow|flow.FromHeap) == 0 })
}

// callBack runs a function as the library would. The result is nil if it never returns.
func callBack(e *models.Env, o models.OpaqueCall, function *flow.Value) *flow.Value {
	fn := e.Program.Func(function.Unboxed().Name)
	var params []*program.Type
	for i, param := range fn.Params {
		if i > 0 || function.Unboxed().Type == nil {
			params = append(params, fn.Package.Type(param.Type))
		}
	}
	start := e.At
	returned := e.Apply(o.Site, function, callbackArguments(e, o, params)...)
	if e.At == nil {
		e.At, returned = start, nil
	}
	return returned
}

func callbackArguments(e *models.Env, o models.OpaqueCall, params []*program.Type) (args []*flow.Value) {
	for _, t := range params {
		args = append(args, callbackArgument(e, o, t))
	}
	return args
}

// throughDecorator is the model of a call of a function that a library has made from one of the
// program's with the same parameters. It is taken to call that. The result is nil for any other call.
func throughDecorator(e *models.Env, c *interp.Call) *flow.Value {
	if c.Name != "" || len(c.Args) < 2 || c.Args[0].Kind != flow.Derived || e.Request == nil {
		return nil
	}
	for _, inner := range c.Args[0].Args {
		fns := e.FunctionsIn(inner)
		if len(fns) == 0 || inner.Kind != flow.Closure && inner.Kind != flow.Derived || len(models.ParamTypes(fns[0])) != len(c.Args)-1 || !sameResults(fns[0], c.Result) {
			continue
		}
		if program.Identical(models.ParamTypes(fns[0])[0], c.ArgType(1)) {
			return e.ApplyOrUnknown(c.Site, inner, c.Args[1:]...)
		}
	}
	return nil
}

// callbacksOf returns the values that a library may call. Given a writer, it may also call the
// functions that its receiver was made from, as a component does when it is rendered.
func callbacksOf(e *models.Env, o models.OpaqueCall) []*flow.Value {
	if o.Func != nil {
		return nil
	}
	if o.Recv == nil || len(o.Args) == 0 {
		return o.Args
	}
	receiver := e.Resolve(o.Args[0]).Unboxed()
	switch {
	case receiver.Kind == flow.Closure:
		return o.Args
	case receiver.Kind == flow.Derived && receiver.Has&flow.FromWriter == 0 && takesWriter(o):
		return slices.Concat(receiver.Args, o.Args[1:])
	}
	return o.Args[1:]
}

func takesWriter(o models.OpaqueCall) bool {
	for i := range o.Args {
		if name := o.ArgType(i).Name; name == "io.Writer" || name == "net/http.ResponseWriter" {
			return true
		}
	}
	return false
}

// callbackArgument returns what a library gives a function of the program's. It is made from what the library was given.
func callbackArgument(e *models.Env, o models.OpaqueCall, t *program.Type) *flow.Value {
	switch {
	case models.IsContext(t) && o.Context != nil:
		return o.Context
	case models.IsTransaction(t) && len(o.Inputs) > 0:
		return o.Inputs[0]
	case o.Converts && len(o.Inputs) > 0 && o.Inputs[0].Kind != flow.Closure:
		return e.Read(flow.Address(o.Inputs[0], flow.AnyElement))
	}
	for i, arg := range o.Args {
		if t.Name == "io.Writer" && o.ArgType(i).Name == t.Name {
			return arg
		}
	}
	data := slices.DeleteFunc(slices.Clone(o.Inputs), func(v *flow.Value) bool { return v.Has&(origins|flow.FromWriter) == 0 || v.Kind == flow.Closure })
	if len(data) == 0 || t.IsError() {
		return flow.Unknown()
	}
	return flow.New(flow.Derived, o.Method, data...)
}

func sameResults(fn *program.Func, result *program.Type) bool {
	return len(fn.Results) > 0 && slices.EqualFunc(fn.Results, result.Members(), func(id ir.TypeID, t *program.Type) bool {
		return program.Identical(fn.Package.Type(id), t)
	})
}

// iterated runs the body of a range over a library's iterator, which is modelled as its list. It
// reports whether the call was one.
func iterated(e *models.Env, c *interp.Call) bool {
	if c.Func != nil || c.Name != "" || len(c.Args) != 2 || c.Args[1].Kind != flow.Closure || len(c.Result.Members()) > 0 {
		return false
	}
	body := e.Program.Func(c.Args[1].Name)
	if body == nil || len(body.Params) == 0 || len(body.Params) > 2 || len(body.Results) != 1 || body.Package.Type(body.Results[0]).Kind != ir.Bool {
		return false
	}
	list := e.Current(c.Args[0])
	e.If(e.Filled(list), func() *flow.Value {
		args := []*flow.Value{flow.Unknown(), e.Read(flow.Address(list, flow.AnyElement))}
		more := flow.True
		return e.Iterate(func() *flow.Value {
			more = e.If(more, func() *flow.Value { return e.Apply(c.Site, c.Args[1], args[2-len(body.Params):]...) }, func() *flow.Value { return flow.Zero })
			return more
		})
	}, func() *flow.Value { return flow.Zero })
	return true
}
