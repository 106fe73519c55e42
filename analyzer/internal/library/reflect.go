package library

import (
	"reflect"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/summary"
)

// The part of reflection that a message bus uses to find a handler by the type of its message.
func addReflection(t table) {
	t.add("reflect", "TypeOf", func(e *Env, c *interp.Call) *flow.Value {
		if v := e.Resolve(c.Arg(0)); v.Kind == flow.Boxed {
			return typeValue(v.Type)
		}
		return nil
	})
	t.add("reflect", "TypeFor", func(_ *Env, c *interp.Call) *flow.Value {
		if len(c.TypeArgs) == 0 {
			return nil
		}
		return typeValue(c.TypeArgs[0])
	})
	t.add("reflect", "ValueOf", func(e *Env, c *interp.Call) *flow.Value {
		v := flow.New(flow.Derived, c.Method, e.input(c.Arg(0)))
		v.Model = &reflectedValue{c.Arg(0)}
		return v
	})
	t.addAs(Relaying, "reflect.Value", "Call", callsReflected)
}

// reflectedType is the Model of a reflect.Type.
type reflectedType struct{ *program.Type }

func (reflectedType) IsModel() {}

// typeValue returns a reflect.Type as a constant, so that it can be compared and can key a map. It
// returns nil for a type that a summary does not tell from others.
func typeValue(t *program.Type) *flow.Value {
	name := t.Base().Name
	if t.Base().Kind == summary.TypeParam || len(t.Base().Args) > 0 || name == "" && t.Kind != summary.Signature {
		return nil
	}
	v := flow.Something("type")
	if name != "" {
		for inner := t; inner != t.Base(); inner = inner.Elem {
			name = "*" + name
		}
		v = flow.Text(name)
	}
	v.Model = reflectedType{t}
	return v
}

var reflectedKinds = map[summary.Kind]reflect.Kind{summary.Pointer: reflect.Pointer, summary.Struct: reflect.Struct, summary.Signature: reflect.Func}

func (t reflectedType) call(_ *Env, c *interp.Call) *flow.Value {
	signature, name := t.Underlying(), program.ShortName(t.Name)
	nth := func(types []*program.Type) *flow.Value {
		if i := c.Arg(1); i.IsConstant() && i.Int >= 0 && int(i.Int) < len(types) {
			return typeValue(types[i.Int])
		}
		return nil
	}
	switch c.Method {
	case "Elem":
		return typeValue(t.Elem)
	case "In":
		return nth(signature.Params)
	case "Out":
		return nth(signature.Results)
	case "Name":
		return flow.Text(name)
	case "PkgPath":
		return flow.Text(strings.TrimSuffix(strings.TrimSuffix(t.Name, name), "."))
	case "String":
		if c.Arg(0).IsConstant() {
			return flow.Text(c.Arg(0).Name)
		}
	case "Kind":
		if kind, ok := reflectedKinds[t.Kind]; ok {
			return flow.Int(int64(kind))
		}
	}
	return nil
}

// reflectedValue is the Model of a reflect.Value.
type reflectedValue struct{ value *flow.Value }

func (*reflectedValue) IsModel() {}

func (r *reflectedValue) call(e *Env, c *interp.Call) *flow.Value {
	switch v := e.Resolve(r.value); {
	case c.Method == "Interface":
		return v
	case c.Method == "Type" && v.Kind == flow.Boxed:
		return typeValue(v.Type)
	case c.Method == "IsNil":
		return flow.Negate(e.unboxed(v))
	}
	return nil
}

func callsReflected(e *Env, c *interp.Call) *flow.Value {
	callee, holder := modelOf[*reflectedValue](e, c.Arg(0))
	if holder == nil {
		return nil
	}
	fns := e.functionsIn(callee.value)
	if len(fns) == 0 {
		return nil
	}
	params := paramTypes(fns[0])
	args := make([]*flow.Value, len(params))
	given := e.elements(c.Arg(1))
	for i, t := range params {
		args[i] = flow.Unknown()
		if i >= len(given) {
			continue
		}
		if arg, holder := modelOf[*reflectedValue](e, given[i]); holder != nil && t.Kind == summary.Interface {
			args[i] = arg.value
		} else if holder != nil {
			args[i] = e.unboxed(arg.value)
		}
	}
	returned := e.Apply(c.Site, callee.value, args...)
	if e.At == nil {
		return flow.Zero
	}
	var results []*flow.Value
	for i := range fns[0].Results {
		result := returned
		if len(fns[0].Results) > 1 {
			result = e.Member(returned, i)
		}
		results = append(results, flow.Modelled(&reflectedValue{result}))
	}
	return flow.NewList(results...)
}
