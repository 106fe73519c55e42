package models

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// A library that has no model may serve requests with the functions that it is handed. Those that take
// input and answer with data are taken for handlers. A job, a migration or a hook returns only an error,
// and takes no request or message. So are the methods by which a value serves as one of such a library's
// interfaces, if they take input.

// handedOver holds the shapes of those functions, by their names.
type handedOver struct{ shapes map[string]*HandlerShape }

var (
	handedShape  = HandlerShape{Guessed: true, Serve: serveHanded}
	backendShape = HandlerShape{Guessed: true, Backend: true, Serve: serveHanded}
)

func serveHanded(e *Env, r *Route, x Exchange) *flow.Value {
	return e.Apply(r.Site, r.Handler, e.guessedArguments(e.Program.Func(r.Handler.Name), x.Context)...)
}

// servesNoCaller matches the libraries whose functions return data, though to no caller.
var servesNoCaller = naming.New(`(?i)temporal|cadence|workflow|inngest|hatchet|cron|sched|queue|worker|job|task|migrat|cache|loader|retry|backoff|breaker|sql|pgx|gorm|entgo|uber\.org|jwt|jose|oidc|oauth|webauthn|terraform|k8s\.io|cobra|/cli\b|/[pk]?flag|kong`)

// FindHandedOver finds the functions that may be handlers of a library that has no model.
func (e *Env) FindHandedOver() {
	shapes := map[string]*HandlerShape{}
	StateOf[handedOver](&e.Memos).shapes = shapes
	for _, fn := range e.Program.Funcs {
		if (answers(fn) || takesRequest(fn) || takesMessage(fn)) && slices.ContainsFunc(fn.Callers, func(caller *program.Func) bool { return e.handsOver(caller, fn) }) {
			shapes[fn.Name] = &handedShape
		}
		for in := range fn.Instrs {
			if in.Op == ir.Box {
				for _, method := range e.servingMethods(fn.Package.Type(in.Of), fn.Package.Type(in.Type)) {
					shapes[method.Name] = cmp.Or(shapes[method.Name], &backendShape)
				}
			}
		}
	}
}

// HandOver records that a library may call a function as a handler of the shape.
func (e *Env) HandOver(fn *program.Func, shape *HandlerShape) {
	StateOf[handedOver](&e.Memos).shapes[fn.Name] = shape
}

// servingMethods returns the methods of a type that a library may give input to, through an interface of its own.
func (e *Env) servingMethods(t, iface *program.Type) (methods []*program.Func) {
	if t.Base().Decl == nil || iface.Decl != nil || !IsServingLibrary(iface.Name) {
		return nil
	}
	for _, wanted := range iface.Methods {
		method, _ := t.Base().Decl.Method(wanted.Name)
		if fn := e.Program.Func(method.Func); fn != nil && !fn.Generated() && slices.ContainsFunc(ParamTypes(fn), isInput) {
			methods = append(methods, fn)
		}
	}
	return methods
}

// isInput reports whether a parameter can hold what a client has sent.
func isInput(t *program.Type) bool {
	return t.IsScalar() && t.Kind != ir.Bool || isMessage(t) || t.IsList() && isInput(t.Underlying().Elem) ||
		isLibraryStruct(t) && IsServingLibrary(t.Base().Name)
}

func isMessage(t *program.Type) bool { return t.IsBytes() || t.Name == "io.Reader" }

// takesMessage reports whether a function is given raw bytes.
func takesMessage(fn *program.Func) bool {
	return !fn.Generated() && slices.ContainsFunc(ParamTypes(fn), isMessage)
}

// HandedOver spells what FindHandedOver has found.
func (e *Env) HandedOver() string {
	var names []string
	for name, shape := range StateOf[handedOver](&e.Memos).shapes {
		names = append(names, fmt.Sprint(name, " ", shape.Backend, shape.KnowsRouter))
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// answers reports whether a function takes a library's struct, or a context and more, and returns data and an error.
func answers(fn *program.Func) bool {
	if len(fn.Results) != 2 || fn.Generated() {
		return false
	}
	params, results := ParamTypes(fn), ResultTypes(fn)
	return !results[0].IsVerdict() && results[1].IsError() &&
		!slices.ContainsFunc(params, func(t *program.Type) bool { return t.Base().Decl == nil && servesNoCaller.MatchString(t.Base().Name) }) &&
		(len(params) > 1 && IsContext(params[0]) || slices.ContainsFunc(params, func(t *program.Type) bool { return isLibraryStruct(t) && IsServingLibrary(t.Base().Name) }))
}

var requestTypeName = naming.New(`(Request|Req|Input|Params)$`)

// takesRequest reports whether a function takes a context and a library's request, and returns only an error.
func takesRequest(fn *program.Func) bool {
	if len(fn.Results) != 1 || fn.Generated() {
		return false
	}
	params := ParamTypes(fn)
	return ResultTypes(fn)[0].IsError() && len(params) > 1 && IsContext(params[0]) && slices.ContainsFunc(params, func(t *program.Type) bool {
		return isLibraryStruct(t) && IsServingLibrary(t.Base().Name) && requestTypeName.MatchString(t.Base().Name)
	})
}

// IsServingLibrary reports whether a qualified name may be of a library that serves requests.
func IsServingLibrary(name string) bool {
	host, _, nested := strings.Cut(name, "/")
	return nested && strings.Contains(host, ".") && !servesNoCaller.MatchString(name) && !ConvertingPackage.MatchString(name) && !LoggingPackage.MatchString(name)
}

// handsOver reports whether a caller gives a function to a library: as an argument, in a field of the
// library's struct, or in a list, map or struct that goes one of those ways.
func (e *Env) handsOver(caller, fn *program.Func) bool {
	holders := map[ir.Operand]bool{}
	for i, c := range caller.Consts {
		if c.Kind == ir.FuncConst && c.Text == fn.Name {
			holders[^ir.Operand(i)] = true
		}
	}
	holds := func(operand ir.Operand) bool { return holders[operand] }
	isLibrary := func(t *program.Type) bool { return t.Base().Decl == nil && IsServingLibrary(t.Base().Name) }
	for known := -1; known != len(holders); {
		known = len(holders)
		for in := range caller.Instrs {
			if (in.Op == ir.Closure || in.Op == ir.Bind) && in.Name == fn.Name {
				holders[ir.Operand(in.Dest)] = true
			}
			switch in.Op {
			case ir.Copy, ir.Box, ir.Reslice, ir.Load, ir.Phi:
				if slices.ContainsFunc(in.Args, holds) {
					holders[ir.Operand(in.Dest)] = true
				}
			case ir.Store, ir.MapUpdate:
				if holds(in.Args[len(in.Args)-1]) {
					holders[in.Args[0]] = true
				}
			case ir.FieldAddr, ir.IndexAddr:
				if holds(ir.Operand(in.Dest)) {
					if in.Op == ir.FieldAddr && isLibrary(caller.Package.Type(in.Of)) {
						return true
					}
					holders[in.Args[0]] = true
				}
			case ir.Call, ir.Invoke:
				// A call that returns what the function does has run it there and then.
				if c := e.Describe(caller, in); c != nil && slices.ContainsFunc(in.Args, holds) && IsServingLibrary(c.Name) && (c.Recv == nil || isLibrary(c.Recv)) &&
					(len(fn.Results) == 0 || !slices.EqualFunc(c.Result.Members(), ResultTypes(fn), program.Identical)) {
					return true
				}
			}
		}
	}
	return false
}
