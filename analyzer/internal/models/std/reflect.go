package std

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// The part of reflection that a message bus uses to find a handler by the type of its message, and a
// generic check to read a field by its name.
func addReflection(t models.Table) {
	t.Add("reflect", "TypeOf", func(e *models.Env, c *interp.Call) *flow.Value {
		if v := e.Resolve(c.Arg(0)); v.Kind == flow.Boxed {
			return typeValue(v.Type)
		}
		return nil
	})
	t.Add("reflect", "TypeFor", func(_ *models.Env, c *interp.Call) *flow.Value {
		if len(c.TypeArgs) == 0 {
			return nil
		}
		return typeValue(c.TypeArgs[0])
	})
	t.Add("reflect", "ValueOf", func(e *models.Env, c *interp.Call) *flow.Value {
		return reflected(e, c.Arg(0))
	})
	t.Add("reflect", "New", func(e *models.Env, c *interp.Call) *flow.Value {
		of, ok := e.Resolve(c.Arg(0)).Model.(reflectedType)
		if !ok {
			return nil
		}
		variable := e.NewObject("", flow.Zero)
		variable.Type = &program.Type{Kind: ir.Pointer, Elem: of.Type}
		return reflected(e, flow.Box(variable, variable.Type))
	})
	t.Add("reflect", "Indirect", func(e *models.Env, c *interp.Call) *flow.Value {
		if r, ok := e.Resolve(c.Arg(0)).Model.(*reflectedValue); ok {
			return r.indirect(e)
		}
		return nil
	})
	t.Add("reflect.Value", "Set SetString SetBytes SetInt SetUint SetFloat SetBool SetMapIndex", setsReflected)
	t.AddAs(models.Relaying, "reflect.Value", "Call", callsReflected)
}

// reflectedType is the Model of a reflect.Type.
type reflectedType struct{ *program.Type }

func (reflectedType) IsModel() {}

// typeValue returns a reflect.Type as a constant, so that it can be compared and can key a map. It
// returns nil for a type that a summary does not tell from others.
func typeValue(t *program.Type) *flow.Value {
	name := t.Base().Name
	if t.Base().Kind == ir.TypeParam || len(t.Base().Args) > 0 || name == "" && t.Kind != ir.Signature {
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

var reflectedKinds = map[ir.Kind]reflect.Kind{ir.Pointer: reflect.Pointer, ir.Struct: reflect.Struct, ir.Signature: reflect.Func}

func (t reflectedType) Call(_ *models.Env, c *interp.Call) *flow.Value {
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
type reflectedValue struct {
	value *flow.Value
	// address is where the value lies, if it was reached through a pointer.
	address *flow.Value
}

func (*reflectedValue) IsModel() {}

func (r *reflectedValue) Call(e *models.Env, c *interp.Call) *flow.Value {
	switch v := e.Resolve(r.value); {
	case c.Method == "Interface":
		return v
	case c.Method == "Type" && v.Kind == flow.Boxed:
		return typeValue(v.Type)
	case c.Method == "IsNil":
		return flow.Negate(e.Unboxed(v))
	case v.Kind != flow.Boxed:
	case c.Method == "IsValid":
		return flow.True
	case c.Method == "Kind":
		return reflectedType{v.Type}.Call(e, c)
	case c.Method == "Elem":
		return r.indirect(e)
	case c.Method == "String" && v.Type.Kind == ir.String, c.Method == "Int", c.Method == "Uint":
		return v.Args[0]
	case c.Method == "FieldByName":
		return e.Map(c.Arg(1), func(name *flow.Value) *flow.Value {
			for _, f := range v.Type.Fields() {
				if name.Kind == flow.String && f.Name == name.Name {
					field := reflected(e, flow.Box(e.FieldOf(v, f.Name), f.Type))
					if r.address != nil {
						field.Model.(*reflectedValue).address = flow.Address(r.address, f.Name)
					}
					return field
				}
			}
			return flow.New(flow.Derived, c.Method, c.Arg(0))
		})
	}
	return nil
}

// reflected returns the reflect.Value of an interface.
func reflected(e *models.Env, v *flow.Value) *flow.Value {
	value := flow.New(flow.Derived, "ValueOf", e.Input(v))
	value.Model = &reflectedValue{value: v}
	return value
}

// indirect follows a pointer to a struct, and leaves a struct as it is. It returns nil for anything else.
func (r *reflectedValue) indirect(e *models.Env) *flow.Value {
	v := e.Resolve(r.value)
	if v.Kind != flow.Boxed || len(v.Type.Base().Fields()) == 0 {
		return nil
	}
	content := reflected(e, flow.Box(e.Snapshot(v), v.Type.Base()))
	if v.Type.Kind == ir.Pointer {
		content.Model.(*reflectedValue).address = v.Args[0]
	}
	return content
}

// setsReflected is the model of the methods that set a reflect.Value. It follows rows alone, so that they are
// seen if they are sent. Where the place is not known, any that is still empty may have been set.
func setsReflected(e *models.Env, c *interp.Call) *flow.Value {
	v := flow.New(flow.Converted, c.Method, e.Input(c.Last()))
	if e.Request == nil || v.Has&flow.FromRow == 0 {
		return nil
	}
	target, exact := e.Resolve(c.Arg(0)), true
	for target.Model == nil && target.Kind == flow.Derived && len(target.Args) > 0 {
		target, exact = target.Args[0], false
	}
	r, ok := target.Model.(*reflectedValue)
	if !ok {
		return nil
	}
	switch whole := e.Resolve(r.value); {
	case whole.Kind != flow.Boxed:
	case whole.Type.Kind == ir.Map:
		e.Put(whole.Args[0], flow.Unknown(), v)
	case exact && r.address != nil:
		e.Write(r.address, v)
	default:
		e.Update(cmp.Or(r.address, whole.Args[0]), func(old *flow.Value) *flow.Value { return setSomewhere(e, whole.Type.Base(), old, v) })
	}
	return flow.Zero
}

func setSomewhere(e *models.Env, t *program.Type, old, v *flow.Value) *flow.Value {
	if t.IsList() {
		return e.Appended(old, flow.NewList(v))
	}
	if len(t.Fields()) == 0 {
		return v
	}
	for _, f := range t.Fields() {
		if e.Part(old, f.Name) == flow.Zero {
			old = flow.With(old, f.Name, v)
		}
	}
	return flow.With(old, "(set)", v)
}

// callsReflected is the model of Value.Call. It panics unless the arguments fit, so where the function
// is not known, the type of the last argument picks it.
func callsReflected(e *models.Env, c *interp.Call) *flow.Value {
	callee := unreflected(e, c.Arg(0))
	if callee == nil {
		return callsMethod(e, c)
	}
	var given []*flow.Value
	for _, element := range e.AllElements(c.Arg(1)) {
		given = append(given, cmp.Or(unreflected(e, element), flow.Unknown()))
	}
	candidates := e.Alternatives(callee)
	if len(candidates) == 1 || len(given) == 0 {
		return applyReflected(e, c, callee, given)
	}
	last := len(given) - 1
	return e.Split(given[last], func(message *flow.Value) *flow.Value {
		fitting := slices.DeleteFunc(slices.Clone(candidates), func(fn *flow.Value) bool { return !accepts(fn, last, message) })
		if len(fitting) == 0 || len(fitting) > e.MaxTargets() {
			return e.Host.Megamorphic(c, e.FunctionsIn(callee))
		}
		return applyReflected(e, c, e.Either(fitting...), append(given[:last:last], message))
	})
}

// unreflected returns the interface that a reflect.Value was made from, or nil if that is not known.
func unreflected(e *models.Env, v *flow.Value) *flow.Value {
	var values []*flow.Value
	for _, alt := range e.Alternatives(v) {
		if r, holder := models.ModelOf[*reflectedValue](e, alt); holder != nil {
			values = append(values, r.value)
		}
	}
	if len(values) == 0 {
		return nil
	}
	return e.Either(values...)
}

// accepts reports whether a function in an interface may take the value as one of its arguments.
func accepts(fn *flow.Value, i int, v *flow.Value) bool {
	if fn.Kind != flow.Boxed || v.Kind != flow.Boxed {
		return !fn.IsConstant()
	}
	params := fn.Type.Underlying().Params
	return i < len(params) && (params[i].Kind == ir.Interface || program.Identical(params[i], v.Type))
}

func applyReflected(e *models.Env, c *interp.Call, callee *flow.Value, given []*flow.Value) *flow.Value {
	fns := e.FunctionsIn(callee)
	if len(fns) == 0 {
		return e.Opaque(c)
	}
	params := models.ParamTypes(fns[0])
	args := make([]*flow.Value, len(params))
	for i, t := range params {
		if args[i] = flow.Unknown(); i < len(given) {
			args[i] = asParameter(e, t, given[i])
		}
	}
	return reflectedResults(e, fns[0], e.Apply(c.Site, callee, args...))
}

func asParameter(e *models.Env, t *program.Type, boxed *flow.Value) *flow.Value {
	if t.Kind == ir.Interface {
		return boxed
	}
	return e.Unboxed(boxed)
}

func reflectedResults(e *models.Env, fn *program.Func, returned *flow.Value) *flow.Value {
	if e.At == nil {
		return flow.Zero
	}
	var results []*flow.Value
	for i := range fn.Results {
		result := returned
		if len(fn.Results) > 1 {
			result = e.Member(returned, i)
		}
		results = append(results, flow.Modelled(&reflectedValue{value: result}))
	}
	return flow.NewList(results...)
}
