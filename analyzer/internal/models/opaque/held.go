package opaque

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// hold lets an object keep the functions that the wiring gives to one of its methods.
func hold(e *models.Env, o models.OpaqueCall) {
	if e.Request != nil || o.Func != nil || o.Recv == nil || o.Standard || len(o.Inputs) < 2 {
		return
	}
	if receiver := e.Resolve(o.Args[0]).Unboxed(); receiver.Kind == flow.Derived && len(e.HeldBy(flow.NewList(o.Inputs[1:]...))) > 0 {
		e.Write(receiver, flow.New(flow.Derived, o.Method, o.Inputs...))
	}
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
	held, topic := e.HeldBy(e.Read(receiver)), models.TopicIn(o.Inputs[1:])
	if slices.ContainsFunc(held, func(h models.HeldFunction) bool { return h.Topic == topic }) {
		held = slices.DeleteFunc(held, func(h models.HeldFunction) bool { return h.Topic != topic })
	}
	given := o
	if given.Inputs = o.Inputs[1:]; len(held) > 1 {
		given.Inputs = []*flow.Value{flow.New(flow.Derived, o.Method, given.Inputs...)}
		e.Authorizer.Recalled(o.Call, given.Inputs[0])
	}
	for _, h := range held {
		if !isRunning(o, h.Value) {
			results = append(results, callBack(e, given, h.Value))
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
