package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// A handler that a library has made is known only by the values that it was made from.

// IsMiddleware reports whether a function takes a handler and returns another, of any library's type.
func IsMiddleware(fn *program.Func) bool {
	params, results := ParamTypes(fn), ResultTypes(fn)
	if len(params) != 1 || len(results) != 1 {
		return false
	}
	t := params[0]
	serves := slices.ContainsFunc(t.Methods, func(m ir.Method) bool { return m.Name == "ServeHTTP" })
	return strings.HasPrefix(t.Name, "net/http.Handler") || (serves || t.Kind == ir.Signature) && program.Identical(t, results[0])
}

// assemble returns the handler among what a library was given, inside any middleware among the rest. It
// is nil if nothing matches.
func (e *Env) assemble(site interp.Site, parts []*flow.Value, isHandler func(*flow.Value) bool) *flow.Value {
	at := -1
	for i, part := range parts {
		e.EachWrapped(part, func(v *flow.Value) {
			if isHandler(v) {
				at = i
			}
		})
	}
	if at < 0 {
		return nil
	}
	return e.behindMiddleware(site, parts[at], slices.Delete(slices.Clone(parts), at, at+1))
}

// behindMiddleware wraps a handler in the middleware among some values, the first outermost.
func (e *Env) behindMiddleware(site interp.Site, handler *flow.Value, values []*flow.Value) *flow.Value {
	inside := e.FunctionsIn(handler)
	for _, wrap := range slices.Backward(e.outermostFunctions(flow.NewList(values...), 0)) {
		if fn := e.FunctionsIn(wrap)[0]; IsMiddleware(fn) && !slices.Contains(inside, fn) && e.At != nil {
			handler = e.Apply(site, wrap, handler)
		}
	}
	return handler
}

// outermostFunctions returns the program's function values that a library holds, without those that they capture.
func (e *Env) outermostFunctions(v *flow.Value, depth int) (found []*flow.Value) {
	for _, alt := range e.Alternatives(v) {
		if alt.Kind == flow.Closure && len(e.FunctionsIn(alt)) > 0 {
			found = append(found, alt)
		} else if depth < maxIndirections {
			for _, inner := range e.wrappedBy(alt) {
				found = append(found, e.outermostFunctions(inner, depth+1)...)
			}
		}
	}
	return found
}

// serveInner serves the handler among what a library was given, through any middleware among it.
func (e *Env) serveInner(site interp.Site, parts []*flow.Value, w, r *flow.Value) {
	handler := e.assemble(site, parts, func(v *flow.Value) bool {
		if fns := e.FunctionsIn(v); len(fns) > 0 && (v.Kind == flow.Boxed && v.Type.Base().Decl != nil || v.Kind == flow.Closure && e.IsHandler(fns[0])) {
			return true
		}
		return AsRouter(v) != nil || e.takesConnection(v)
	})
	switch {
	case e.At == nil:
	case handler == nil:
		e.ServeSteps(site, parts, e.ContextOf(r), nil)
	case handler.Kind == flow.List:
		e.serveInner(site, handler.Args, w, r)
	default:
		e.ServeHTTP(site, handler, w, r)
	}
}

// CallAdapted calls the handler among what a library was given, with the arguments of a framework's own handlers.
func (e *Env) CallAdapted(site interp.Site, parts, args []*flow.Value) *flow.Value {
	handler := e.assemble(site, parts, func(v *flow.Value) bool {
		fns := e.FunctionsIn(v)
		return v.Kind == flow.Closure && len(fns) > 0 && !IsMiddleware(fns[0]) && len(ParamTypes(fns[0])) == len(args)
	})
	if handler == nil || e.At == nil {
		return nil
	}
	result := e.Apply(site, handler, args...)
	if e.At != nil && result.Kind == flow.Tuple {
		e.Respond(site, result)
		return flow.Unknown()
	}
	return result
}

// step is a function's place in the serving of a request, going by its parameters.
type step int

const (
	decoding step = iota
	handling
	encoding
	// wrapping and failing functions are no steps: they take a handler, or an error.
	wrapping
	failing
)

func stepOf(fn *program.Func) step {
	takes := func(name string) bool {
		return slices.ContainsFunc(ParamTypes(fn), func(t *program.Type) bool { return t.Is(name) })
	}
	switch {
	case IsMiddleware(fn):
		return wrapping
	case slices.ContainsFunc(ParamTypes(fn), (*program.Type).IsError):
		return failing
	case takes("net/http.ResponseWriter"):
		return encoding
	case takes("net/http.Request"):
		return decoding
	}
	return handling
}

// ServeSteps serves a library's handler in which no function has a handler's form. Each is called in
// turn, and is given what the one before has returned, or else the caller's input. The carrier, if there is
// one, is what a framework passes to its handlers.
func (e *Env) ServeSteps(site interp.Site, parts []*flow.Value, ctx, carrier *flow.Value) {
	if e.Request == nil {
		return
	}
	functions := e.outermostFunctions(flow.NewList(parts...), 0)
	var last *flow.Value
	var lastType *program.Type
	for current := decoding; current <= encoding; current++ {
		for _, value := range functions {
			fn := e.FunctionsIn(value)[0]
			if stepOf(fn) != current || len(ParamTypes(fn)) == 0 {
				continue
			}
			args := e.guessedArguments(fn, ctx)
			if i := slices.IndexFunc(ParamTypes(fn), IsWebContext); i >= 0 && carrier != nil {
				args[i] = carrier
			}
			if i := slices.IndexFunc(ParamTypes(fn), func(t *program.Type) bool { return last != nil && program.Identical(t, lastType) }); i >= 0 {
				args[i], last = last, nil
			}
			if current == handling {
				value = e.behindMiddleware(site, value, functions)
			}
			result, results := e.ApplyOrUnknown(site, value, args...), ResultTypes(fn)
			if n := len(results); n > 1 {
				if results[n-1].IsError() {
					e.AssumeIfPossible(e.Member(result, n-1), false)
				}
				result = e.Member(result, 0)
			}
			if len(results) > 0 && IsContext(results[0]) {
				ctx = result
			} else if len(results) > 0 && !results[0].IsVerdict() {
				last, lastType = result, results[0]
			}
		}
	}
	if last != nil {
		e.Respond(site, last)
	}
}

// guessedArguments returns what a library that serves requests is taken to give a function. The caller
// chooses all of it but the context, which a library's struct may hold.
func (e *Env) guessedArguments(fn *program.Func, ctx *flow.Value) []*flow.Value {
	args := e.ChosenArguments(fn, ctx, e.Request.Fields)
	for i, t := range ParamTypes(fn) {
		switch {
		case IsAny(t), t.Name == "io.Reader":
			args[i] = e.Request.Body
		case isLibraryStruct(t) && !t.Is("net/http.Request"):
			args[i] = flow.With(flow.With(e.Request.Fields, "Context", ctx), "Ctx", ctx)
		}
	}
	return args
}

func isLibraryStruct(t *program.Type) bool {
	t = t.Base()
	return t.Kind == ir.Struct && t.Decl == nil && t.Name != ""
}
