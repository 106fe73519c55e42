package opaque

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// A library's object may keep functions of the program's, and call them when a request later gives it something:
// a loader, a pool of workers, a bus of events, a template.

// heldFunction is one of those, with the word that it was registered under, if any.
type heldFunction struct {
	value *flow.Value
	topic string
}

// takesInput reports whether a value is a function that may run SQL with what it is given, and serves no requests itself.
func takesInput(e *models.Env, v *flow.Value) bool {
	fn := e.Program.Func(v.Name)
	return v.Kind == flow.Closure && fn != nil && e.Host.ReachesSQL(fn) && !e.IsHandler(fn) && !fn.Generated() &&
		!slices.ContainsFunc(models.ParamTypes(fn), models.IsWebContext) &&
		slices.ContainsFunc(models.ParamTypes(fn), func(t *program.Type) bool { return !models.IsContext(t) && !models.IsTransaction(t) && !t.IsError() })
}

// hold lets an object keep the functions that the wiring gives to one of its methods.
func hold(e *models.Env, o models.OpaqueCall) {
	if e.Request != nil || o.Func != nil || o.Recv == nil || o.Standard || len(o.Inputs) < 2 {
		return
	}
	if receiver := e.Resolve(o.Args[0]).Unboxed(); receiver.Kind == flow.Derived && len(heldBy(e, flow.NewList(o.Inputs[1:]...))) > 0 {
		e.Write(receiver, flow.New(flow.Derived, o.Method, o.Inputs...))
	}
}

// heldBy returns the functions that a value was made from.
func heldBy(e *models.Env, object *flow.Value) (held []heldFunction) {
	const maxValues = 256
	seen := map[*flow.Value]bool{}
	var visit func(v *flow.Value, topic string)
	visit = func(v *flow.Value, topic string) {
		if v = e.Resolve(v).Unboxed(); v.IsConstant() || v.Has&(flow.FromCaller|flow.FromRow) != 0 && v.Kind != flow.Closure && v != object || seen[v] || len(seen) == maxValues {
			return
		}
		switch seen[v] = true; v.Kind {
		case flow.Closure:
			if takesInput(e, v) {
				held = append(held, heldFunction{v, topic})
			}
		case flow.Object:
			visit(e.Read(v), topic)
		case flow.Derived, flow.Converted, flow.List, flow.Record:
			for _, part := range flow.Inside(v) {
				visit(part, topicIn(v.Args))
			}
		}
	}
	visit(object, "")
	return held
}

func topicIn(values []*flow.Value) string {
	if i := slices.IndexFunc(values, func(v *flow.Value) bool { return v != nil && v.Unboxed().Kind == flow.String }); i >= 0 {
		return values[i].Unboxed().Name
	}
	return ""
}

// runHeld runs the functions that the receiver keeps on what a request gives it, and returns their results.
// Where it is not known which of several is meant, a verdict that depends on their arguments is a question.
func runHeld(e *models.Env, o models.OpaqueCall) (results []*flow.Value) {
	if e.Request == nil || o.Func != nil || o.Recv == nil || o.Converts || len(o.Inputs) < 2 || flow.NewList(o.Inputs[1:]...).Has&(flow.FromCaller|flow.FromRow) == 0 {
		return nil
	}
	receiver := e.Resolve(o.Args[0]).Unboxed()
	if receiver.Kind != flow.Derived && receiver.Kind != flow.Converted {
		return nil
	}
	held, topic := heldBy(e, e.Read(receiver)), topicIn(o.Inputs[1:])
	if slices.ContainsFunc(held, func(h heldFunction) bool { return h.topic == topic }) {
		held = slices.DeleteFunc(held, func(h heldFunction) bool { return h.topic != topic })
	}
	given := o
	if given.Inputs = o.Inputs[1:]; len(held) > 1 {
		given.Inputs = []*flow.Value{flow.New(flow.Derived, o.Method, given.Inputs...)}
		e.Authorizer.Recalled(o.Call, given.Inputs[0])
	}
	for _, h := range held {
		if !isRunning(o, h.value) {
			results = append(results, callBack(e, given, h.value))
		}
	}
	return results
}

func isRunning(o models.OpaqueCall, fn *flow.Value) bool {
	for site := range o.Stack {
		if site.Frame.Func.Name == fn.Name {
			return true
		}
	}
	return false
}

// runTask runs the one method of a library's interface that a request hands over a value for, as it would a function.
func runTask(e *models.Env, o models.OpaqueCall) {
	for i := 1; i < len(o.Args) && e.Request != nil && o.Func == nil && !o.Standard; i++ {
		t, task := o.ArgType(i), e.Resolve(o.Args[i])
		if t.Kind != ir.Interface || len(t.Methods) != 1 || t.Decl != nil || !strings.Contains(t.Name, "/") || task.Kind != flow.Boxed || task.Type.Base().Decl == nil {
			continue
		}
		method, _ := task.Type.Base().Decl.Method(t.Methods[0].Name)
		if fn := e.Program.Func(method.Func); fn != nil && e.Host.ReachesSQL(fn) && !e.IsHandler(fn) {
			e.InvokeOrUnknown(o.Site, task, method.Name, callbackArguments(e, o, models.ParamTypes(fn))...)
		}
	}
}
