package opaque

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// What a call with no model does besides returning: fill its destinations, or call back.

// fill stores the call's data in the memory that its arguments address.
func fill(e *models.Env, o models.OpaqueCall, data *flow.Value) {
	for i, arg := range o.Args {
		target := e.Resolve(arg).Unboxed()
		accumulates := i == 0 && o.Recv != nil && target.Kind == flow.Derived && strings.HasPrefix(o.Method, "Write")
		if !accumulates && (target.Kind != flow.Object && target.Kind != flow.Pointer || !fillable(o, i)) {
			continue
		}
		if e.Request == nil || !target.Predates(e.Request.Start) {
			e.Write(target, written(o, data))
		}
	}
}

// written returns what a call leaves in a destination. Encoding one value piece by piece leaves just
// that value, however many pieces there are.
func written(o models.OpaqueCall, data *flow.Value) *flow.Value {
	if data.Kind == flow.Converted && len(data.Args) == 2 && o.Method == "Encode" {
		return flow.New(flow.Converted, o.Method, data.Args[1])
	}
	return data
}

// fillable reports whether an argument looks like a destination rather than a source.
func fillable(o models.OpaqueCall, i int) bool {
	if i == 0 && o.Recv != nil {
		return o.Recv.Kind == ir.Pointer && o.Method != "Bind" && !o.Recv.Is("net/http.Request")
	}
	switch t := o.ArgType(i); {
	case t.Is("net/http.Request"), o.Method == "Set", o.Method == "Add", o.Method == "Store", strings.HasPrefix(o.Method, "Write"):
		return false
	case t.IsBytes(), strings.HasPrefix(o.Method, "Execute"), o.Method == "Encode", o.Method == "Render", o.Method == "Convert":
		return t.Name == "io.Writer" || t.IsBytes() && i == 0 && (o.Method == "Encode" || o.Method == "Decode" || strings.HasPrefix(o.Method, "Read"))
	}
	return true
}

// runCallbacks calls the first-party functions among the arguments, as a retry, transaction or
// iteration helper would. If one returns just what the call does, that is the call's result.
func runCallbacks(e *models.Env, o models.OpaqueCall) *flow.Value {
	for i, arg := range o.Args {
		fn := e.Program.Func(arg.Unboxed().Name)
		if arg.Unboxed().Kind != flow.Closure || fn == nil || o.Func != nil || i == 0 && o.Recv != nil || e.ShapeOf(fn) != nil {
			continue
		}
		params := fn.Params
		if arg.Unboxed().Type != nil {
			params = params[1:]
		}
		args := make([]*flow.Value, len(params))
		for p, param := range params {
			args[p] = callbackArgument(e, o, fn.Package.Type(param.Type))
		}
		start := e.At
		returned := e.Apply(o.Site, arg, args...)
		if e.At == nil {
			e.At = start
		} else if sameResults(fn, o.Result) {
			return returned
		}
	}
	return nil
}

func callbackArgument(e *models.Env, o models.OpaqueCall, t *program.Type) *flow.Value {
	switch {
	case models.IsContext(t) && o.Context != nil:
		return o.Context
	case models.IsTransaction(t) && len(o.Inputs) > 0:
		return o.Inputs[0]
	case o.Converts && len(o.Inputs) > 0 && o.Inputs[0].Kind != flow.Closure:
		return e.Read(flow.Address(o.Inputs[0], flow.AnyElement))
	}
	return flow.Unknown()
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
		return e.Apply(c.Site, c.Args[1], args[2-len(body.Params):]...)
	}, func() *flow.Value { return flow.Zero })
	return true
}
