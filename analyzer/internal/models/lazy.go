package models

import (
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// A value may run a query only when a library asks it for its text or its encoding.

// The methods by which libraries ask, in the order that they prefer.
var (
	printingMethods = []string{"Error", "String"}
	encodingMethods = []string{"MarshalJSON", "MarshalYAML", "MarshalText"}
)

// maxLazyDepth bounds how far into a value such methods are looked for.
const maxLazyDepth = 8

// lazyMethods holds the names of those that may reach SQL. Most programs have none.
type lazyMethods struct{ names map[string]bool }

// FindLazyMethods finds those methods, and returns the functions that put a value which has one in an interface.
func (e *Env) FindLazyMethods(reachesSQL program.Set) []*program.Func {
	lazy := StateOf[lazyMethods](&e.Memos)
	lazy.names = map[string]bool{}
	asked := slices.Concat(printingMethods, encodingMethods)
	for _, fn := range e.Program.Funcs {
		if fn.Receiver && len(fn.Params) == 1 && reachesSQL.Has(fn) && slices.Contains(asked, program.ShortName(fn.Name)) {
			lazy.names[fn.Name] = true
		}
	}
	if len(lazy.names) == 0 {
		return nil
	}
	return e.Program.Containing(func(fn *program.Func, in *ir.Instr) bool {
		return in.Op == ir.Box && lazy.within(fn.Package.Type(in.Of), asked, false, map[*program.Type]bool{})
	})
}

// LazyMethods spells what FindLazyMethods has found.
func (e *Env) LazyMethods() string {
	return strings.Join(slices.Sorted(maps.Keys(StateOf[lazyMethods](&e.Memos).names)), " ")
}

// of returns the one of the methods that a library would call on a type, if that is lazy.
func (l *lazyMethods) of(t *program.Type, methods []string) (ir.Method, bool) {
	for _, name := range methods {
		if t.Decl == nil {
			break
		}
		if method, ok := t.Decl.Method(name); ok {
			return method, l.names[method.Func]
		}
	}
	return ir.Method{}, false
}

// within reports whether a value of the type may hold one that has a lazy method.
func (l *lazyMethods) within(t *program.Type, methods []string, orInterface bool, seen map[*program.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	if _, ok := l.of(t, methods); ok || t.Kind == ir.Interface {
		return ok || orInterface
	}
	return l.within(t.Underlying().Elem, methods, orInterface, seen) ||
		slices.ContainsFunc(t.Fields(), func(f program.Field) bool { return l.within(f.Type, methods, orInterface, seen) })
}

// AsksLazily adds to the arguments of a call that prints or encodes them what their lazy methods return. It is
// an override that leaves every call to its model.
func AsksLazily(e *Env, c *interp.Call) *flow.Value {
	if e.Request == nil || len(StateOf[lazyMethods](&e.Memos).names) == 0 {
		return nil
	}
	encodes := strings.HasPrefix(c.Method, "Marshal") || c.Method == "Encode" || c.Method == "WriteJSON"
	for i := range c.Args {
		encodes = encodes || i > 0 && IsAny(c.ArgType(i)) && c.ArgType(0).Name == "net/http.ResponseWriter"
	}
	if strings.HasPrefix(c.Name, "fmt.") && !strings.Contains(c.Method, "can") {
		e.ask(c, printingMethods)
	} else if encodes {
		e.ask(c, encodingMethods)
	}
	return nil
}

// ask replaces each argument of a call that has lazy methods with a value that also holds their results.
func (e *Env) ask(c *interp.Call, methods []string) {
	a := asker{e, StateOf[lazyMethods](&e.Memos), c.Site, methods}
	if e.Request == nil || len(a.names) == 0 {
		return
	}
	withResults := func(v *flow.Value, t *program.Type) *flow.Value {
		if results := a.results(v, t, 0); results != flow.Zero {
			return flow.New(flow.Derived, methods[0], e.Input(v), results)
		}
		return v
	}
	c.Args = slices.Clone(c.Args)
	for i, arg := range c.Args {
		if t := c.ArgType(i); IsAny(t) {
			c.Args[i] = withResults(arg, t)
		} else if elements, exact := e.Elements(arg); t.IsList() && IsAny(t.Elem) && exact {
			elements = slices.Clone(elements)
			for n, element := range elements {
				elements[n] = withResults(element, t.Elem)
			}
			c.Args[i] = flow.NewList(elements...)
		}
	}
}

type asker struct {
	*Env
	*lazyMethods
	site    interp.Site
	methods []string
}

// results runs the lazy methods of a value and of those inside it, and returns what they yield, or Zero.
func (a asker) results(v *flow.Value, t *program.Type, depth int) *flow.Value {
	v = a.Resolve(v)
	if depth > maxLazyDepth || v.Kind == flow.ZeroKind || !a.within(t, a.methods, true, map[*program.Type]bool{}) {
		return flow.Zero
	}
	var found []*flow.Value
	inside := func(v *flow.Value, t *program.Type) {
		if results := a.results(v, t, depth+1); results != flow.Zero {
			found = append(found, results)
		}
	}
	switch method, isLazy := a.of(t, a.methods); {
	case isLazy:
		pointer := flow.Box(a.NewObject("", v), &program.Type{Kind: ir.Pointer, Elem: t})
		return flow.NewList(a.InvokeOrUnknown(a.site, pointer, method.Name))
	case v.Kind == flow.Choice && (t.Kind == ir.Interface || t.Kind == ir.Pointer):
		return a.If(v, func() *flow.Value {
			return a.Split(v, func(alt *flow.Value) *flow.Value { return a.results(alt, t, depth+1) })
		}, func() *flow.Value { return flow.Zero })
	case v.Kind == flow.Boxed:
		inside(v.Args[0], v.Type)
	case t.Kind == ir.Pointer:
		inside(a.Read(v), t.Underlying().Elem)
	case t.Kind == ir.Map:
		for _, entry := range a.Entries(v) {
			inside(entry.Value, t.Underlying().Elem)
		}
	case t.IsList():
		for _, element := range a.AllElements(v) {
			inside(element, t.Underlying().Elem)
		}
	}
	for _, f := range t.Fields() {
		if token.IsExported(f.Name) || f.Embedded {
			inside(a.Part(v, f.Name), f.Type)
		}
	}
	if len(found) == 0 {
		return flow.Zero
	}
	return flow.NewList(found...)
}
