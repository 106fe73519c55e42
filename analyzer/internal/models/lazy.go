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
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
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
type lazyMethods struct {
	names map[string]bool
	// printOrEncode says that some are not for templates.
	printOrEncode bool
}

// templateMethods stands for all the methods that only a template can be calling.
var templateMethods = []string{"(template)"}

var rendersTemplate = naming.New(`^(Execute(Template)?|HTML|Render\w*)$`)

// isForTemplates reports whether a method has the form that a template calls, and no caller in Go.
func isForTemplates(fn *program.Func) bool {
	return len(fn.Callers) == 0 && len(fn.Results) > 0 && !ResultTypes(fn)[0].IsError() && token.IsExported(program.ShortName(fn.Name)) && !fn.Generated()
}

// FindLazyMethods finds those methods, and returns the functions that put a value which has one in an interface.
func (e *Env) FindLazyMethods(reachesSQL program.Set) []*program.Func {
	lazy := StateOf[lazyMethods](&e.Memos)
	lazy.names = map[string]bool{}
	asked := slices.Concat(printingMethods, encodingMethods)
	for _, fn := range e.Program.Funcs {
		if fn.Receiver && len(fn.Params) == 1 && reachesSQL.Has(fn) && (slices.Contains(asked, program.ShortName(fn.Name)) || isForTemplates(fn)) {
			lazy.names[fn.Name], lazy.printOrEncode = true, lazy.printOrEncode || slices.Contains(asked, program.ShortName(fn.Name))
		}
	}
	if !lazy.printOrEncode {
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

// of returns those of the methods that a library would call on a type, and that are lazy.
func (l *lazyMethods) of(t *program.Type, methods []string) (called []ir.Method) {
	if t.Decl == nil {
		return nil
	}
	if slices.Equal(methods, templateMethods) {
		called = slices.Clone(t.Decl.Methods)
	}
	for _, name := range methods {
		if method, ok := t.Decl.Method(name); ok && called == nil {
			called = []ir.Method{method}
		}
	}
	return slices.DeleteFunc(called, func(method ir.Method) bool { return !l.names[method.Func] })
}

// within reports whether a value of the type may hold one that has a lazy method.
func (l *lazyMethods) within(t *program.Type, methods []string, orInterface bool, seen map[*program.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	if ok := len(l.of(t, methods)) > 0; ok || t.Kind == ir.Interface {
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
	} else if encodes || rendersTemplate.MatchString(c.Method) {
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
	if rendersTemplate.MatchString(c.Method) {
		a.methods = templateMethods
	} else if !a.printOrEncode {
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
	for _, method := range a.of(t, a.methods) {
		pointer := flow.Box(a.NewObject("", v), &program.Type{Kind: ir.Pointer, Elem: t})
		found = append(found, a.InvokeOrUnknown(a.site, pointer, method.Name))
	}
	switch {
	case len(found) > 0 && !slices.Equal(a.methods, templateMethods):
		return flow.NewList(found...)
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
