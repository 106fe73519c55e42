package std

import (
	"go/token"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// callsMethod is the model of Value.Call of a method that was picked by reflection. Unless its name is a constant,
// it may be any exported one. The result is nil where there is no such receiver, or no method that runs SQL.
func callsMethod(e *models.Env, c *interp.Call) *flow.Value {
	if e.Request == nil {
		return nil
	}
	elements, exact := e.Elements(c.Arg(1))
	receiver, name := methodIn(e, c.Arg(0))
	if receiver == nil && len(elements) > 0 {
		// A type's method takes its receiver first.
		receiver, _ = methodIn(e, elements[0])
		elements = elements[1:]
	}
	if receiver == nil {
		return nil
	}
	decl := receiver.Type.Base().Decl
	var methods []*flow.Value
	for _, m := range decl.AllMethods() {
		fn := e.Program.Func(m.Func)
		if fn == nil || !token.IsExported(m.Name) || exact && len(fn.Params) != len(elements)+1 {
			continue
		}
		if name.Kind == flow.String && name.Name == m.Name || name.Kind != flow.String && e.Host.ReachesSQL(fn) {
			methods = append(methods, interp.BoundMethod(receiver, receiver.Type, m.Name))
		}
	}
	if len(methods) == 0 {
		return nil
	}
	isSure := name.Kind == flow.String || name.Source == flow.FromCaller
	return e.Split(e.Either(methods...), func(picked *flow.Value) *flow.Value {
		if picked.Kind != flow.Closure {
			// There were too many, so each has run by itself.
			return e.Opaque(c)
		}
		method, _ := decl.Method(picked.Name)
		fn := e.Program.Func(method.Func)
		var args []*flow.Value
		for i, t := range models.ParamTypes(fn) {
			var given *flow.Value
			if exact {
				given = unreflected(e, elements[i])
			}
			args = append(args, methodArgument(e, c, t, given, isSure))
		}
		return reflectedResults(e, fn, e.Apply(c.Site, picked, args...))
	})
}

// methodIn returns the value of the program's that a reflect.Value was taken from, or nil, and the name that picked it.
func methodIn(e *models.Env, v *flow.Value) (receiver, name *flow.Value) {
	name = flow.Unknown()
	e.Find(v, flow.FromUnknown, func(v *flow.Value) flow.Turn {
		if v.Kind == flow.Derived && v.Name == "MethodByName" && len(v.Args) == 2 {
			name = e.Resolve(v.Args[1])
		}
		r, ok := v.Model.(*reflectedValue)
		if !ok {
			return flow.LookInside
		}
		if held := e.Resolve(r.value); held.Kind == flow.Boxed && held.Type.Base().Decl != nil {
			receiver = held
		}
		return flow.FoundIf(receiver != nil)
	})
	return receiver, name
}

// methodArgument returns what a method is called with, where given is nil if that is not known. A verdict that
// depends on it is then a question, as it is where the method may never be picked.
func methodArgument(e *models.Env, c *interp.Call, t *program.Type, given *flow.Value, isSure bool) *flow.Value {
	switch {
	case given == nil && models.IsContext(t):
		return flow.Modelled(e.Request.Root)
	case given == nil:
		given = flow.Source(flow.FromCaller, "argument")
	case isSure || models.IsContext(t) || e.Input(given).Has&flow.FromCaller == 0:
		return asParameter(e, t, given)
	}
	unsure := flow.New(flow.Derived, c.Method, e.Input(given))
	e.Authorizer.Recalled(c, unsure)
	return unsure
}
