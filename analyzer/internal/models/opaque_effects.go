package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// What a call with no model does besides returning: fill its destinations, call back, or check.

// fill stores the call's data in the memory that its arguments address.
func (e *Env) fill(o opaqueCall, data *flow.Value) {
	for i, arg := range o.Args {
		target := e.Resolve(arg).Unboxed()
		accumulates := i == 0 && o.Recv != nil && target.Kind == flow.Derived && strings.HasPrefix(o.Method, "Write")
		if !accumulates && (target.Kind != flow.Object && target.Kind != flow.Pointer || !fillable(o, i)) {
			continue
		}
		if e.request == nil || !target.Predates(e.request.start) {
			e.Write(target, written(o, data))
		}
	}
}

// written returns what a call leaves in a destination. Encoding one value piece by piece leaves just
// that value, however many pieces there are.
func written(o opaqueCall, data *flow.Value) *flow.Value {
	if data.Kind == flow.Converted && len(data.Args) == 2 && o.Method == "Encode" {
		return flow.New(flow.Converted, o.Method, data.Args[1])
	}
	return data
}

// fillable reports whether an argument looks like a destination rather than a source.
func fillable(o opaqueCall, i int) bool {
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
func (e *Env) runCallbacks(o opaqueCall) *flow.Value {
	for i, arg := range o.Args {
		fn := e.Program.Func(arg.Unboxed().Name)
		if arg.Unboxed().Kind != flow.Closure || fn == nil || o.Func != nil || i == 0 && o.Recv != nil || e.shapeOf(fn) != nil {
			continue
		}
		params := fn.Params
		if arg.Unboxed().Type != nil {
			params = params[1:]
		}
		args := make([]*flow.Value, len(params))
		for p, param := range params {
			args[p] = e.callbackArgument(o, fn.Package.Type(param.Type))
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

func (e *Env) callbackArgument(o opaqueCall, t *program.Type) *flow.Value {
	switch {
	case isContext(t) && o.context != nil:
		return o.context
	case isTransaction(t) && len(o.inputs) > 0:
		return o.inputs[0]
	case o.converts && len(o.inputs) > 0 && o.inputs[0].Kind != flow.Closure:
		return e.Read(flow.Address(o.inputs[0], flow.AnyElement))
	}
	return flow.Unknown()
}

func sameResults(fn *program.Func, result *program.Type) bool {
	return len(fn.Results) > 0 && slices.EqualFunc(fn.Results, result.Members(), func(id ir.TypeID, t *program.Type) bool {
		return program.Identical(fn.Package.Type(id), t)
	})
}

// Success returns the condition that a call's result says yes, or nil if it says neither yes nor no.
func (e *Env) Success(results []*program.Type, result *flow.Value) *flow.Value {
	member := func(i int) *flow.Value {
		if len(results) == 1 {
			return result
		}
		return e.Member(result, i)
	}
	if i := slices.IndexFunc(results, func(t *program.Type) bool { return t.Kind == ir.Bool }); i >= 0 {
		return member(i)
	}
	if i := slices.IndexFunc(results, (*program.Type).IsError); i >= 0 {
		return flow.Negate(member(i))
	}
	return nil
}

// noteCheck presumes that a call which takes both a value and the principal checks the one against
// the other, and that one which takes a stored secret and the caller's input verifies it.
func (e *Env) noteCheck(o opaqueCall, result *flow.Value) {
	success := e.Success(o.Result.Members(), result)
	if success == nil && o.Func != nil && o.polices {
		// It was too long to follow, and its verdict is of a type of its own.
		success = flow.True
	}
	if success == nil || o.converts || o.has&flow.FromWriter != 0 && !o.polices {
		return
	}
	if o.has&flow.FromRow != 0 && o.has&flow.FromCaller != 0 {
		e.Prover.VerifySecrets(success, o.inputs)
	}
	if o.standard {
		return
	}
	if o.polices && (o.context != nil || o.has&flow.FromPrincipal != 0) {
		e.Prover.Permit()
		if slices.ContainsFunc(e.Prover.Names(flow.New(flow.Derived, o.Method, o.inputs...)), e.Prover.NamesAdministrator) {
			e.Prover.Promote(success)
		}
	}
	if o.has&flow.FromPrincipal != 0 && (o.Func == nil || o.polices) || o.polices && (o.context != nil || o.Func != nil) {
		e.Prover.Presume(o.Site, success, e.Inputs(o.Call)...)
	}
}
