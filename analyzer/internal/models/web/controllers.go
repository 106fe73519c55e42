package web

import (
	"go/token"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// Some routers are given an object, and call its methods by reflection. Each method that nothing in the
// program calls is then a handler whose registration was not found.

var (
	controllerShape = models.HandlerShape{Guessed: true, KnowsRouter: true, Serve: serveController}
	// takesController matches the calls by which a library may be given such an object.
	takesController = naming.New(`Route|Bind(Object\w*)?$|Resource|Include|Controller|^(Handle|Register(Name)?)$`)
)

// preparingMethod is run before each of a controller's other methods.
const preparingMethod = "Prepare"

// controllerObject names the receiver of such a method.
const controllerObject = "(controller)"

// FindControllers finds those methods.
func FindControllers(e *models.Env) {
	for _, fn := range e.Program.Funcs {
		var boxed []*program.Type
		registers := false
		for in := range fn.Instrs {
			if t := fn.Package.Type(in.Of); in.Op == ir.Box && t.Base().Decl != nil && fn.Package.Type(in.Type).Decl == nil {
				boxed = append(boxed, t)
			} else if c := e.Describe(fn, in); c != nil && len(boxed) > 0 && !registers {
				registers = c.Func == nil && takesController.MatchString(c.Method) && models.IsServingLibrary(c.Name) && (c.Recv == nil || c.Recv.Base().Decl == nil)
			}
		}
		for i := 0; registers && i < len(boxed); i++ {
			for _, method := range boxed[i].Base().Decl.Methods {
				if action := e.Program.Func(method.Func); action != nil && isAction(action, method.Name) {
					e.HandOver(action, &controllerShape)
				}
			}
		}
	}
}

// isAction reports whether a method can be called from outside alone, and has some way to the request.
func isAction(fn *program.Func, name string) bool {
	if !token.IsExported(name) || name == preparingMethod || len(fn.Callers) > 0 || fn.Generated() {
		return false
	}
	params := models.ParamTypes(fn)
	return slices.ContainsFunc(params, func(t *program.Type) bool {
		return models.IsWebContext(t) || t.Base().Decl != nil && t.Kind == ir.Pointer
	}) ||
		len(requestFields(fn.Package.Type(fn.Params[0].Type), nil)) > 0
}

// requestFields returns the paths to the structs of a serving library that a controller embeds.
func requestFields(t *program.Type, path []string) (found [][]string) {
	for _, f := range t.Base().Fields() {
		switch inner := append(slices.Clone(path), f.Name); {
		case !f.Embedded || f.Type.Kind != ir.Struct && f.Type.Underlying().Kind != ir.Struct:
		case f.Type.Decl != nil:
			found = append(found, requestFields(f.Type, inner)...)
		case models.IsServingLibrary(f.Type.Name):
			found = append(found, inner)
		}
	}
	return found
}

func serveController(e *models.Env, r *models.Route, x models.Exchange) *flow.Value {
	fn, k := e.Program.Func(r.Handler.Name), enterInferred(e, x)
	t := fn.Package.Type(fn.Params[0].Type)
	receiver := e.NewObject(controllerObject, flow.Unknown())
	for _, path := range requestFields(t, nil) {
		address := receiver
		for _, name := range path {
			address = flow.Address(address, name)
		}
		e.Write(address, k.self)
	}
	if t.Kind != ir.Pointer {
		receiver = e.Read(receiver)
	} else if method, _ := t.Elem.Decl.Method(preparingMethod); e.Program.Func(method.Func) != nil {
		e.InvokeOrUnknown(r.Site, flow.Box(receiver, t), preparingMethod)
	}
	result := e.Apply(r.Site, interp.FuncValue(fn.Name), append([]*flow.Value{receiver}, k.arguments(e, r.Site, fn, nil)...)...)
	if e.At != nil {
		// What it has gathered is rendered once it returns.
		e.Respond(r.Site, e.Current(e.Load(&k.data)))
	}
	return result
}
