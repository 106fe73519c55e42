package driver

import (
	"cmp"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// instance is an object that the wiring has built, and the state in which it was complete.
type instance struct {
	object *flow.Value
	at     *flow.Point
}

// Entries runs every entry point: those that a main registers, then those of the wiring that no main
// was seen to reach, and last the handlers whose registration was not found.
func (l *Linker) Entries() {
	clear(l.entered)
	p := l.Program
	for _, pkg := range p.Packages {
		if fn := p.Func(pkg.Path + ".init"); fn != nil {
			l.entered[fn.Index] = true
		}
	}
	l.deployed = l.commandPackages()
	l.registrars = slices.DeleteFunc(l.registrars, l.isScaffolding)
	start := l.At
	l.InMain = true
	for _, pkg := range p.Packages {
		if main := p.Func(pkg.Path + ".main"); pkg.Name == "main" && main != nil && l.reachesRouting.Has(main) {
			l.wire(main, start)
		}
	}
	l.InMain = false
	for fn := l.looseWiring(); fn != nil; fn = l.looseWiring() {
		l.wire(fn, start)
	}
	if len(l.deployed) == 0 {
		// A library can offer several servers that share the code which registers their routes.
		for _, fn := range p.Funcs {
			if len(fn.Callers) == 0 && l.reachesRouting.Has(fn) && l.mayWire(fn) {
				l.wire(fn, start)
			}
		}
	}
	for _, fn := range p.Funcs {
		if !l.entered.Has(fn) && l.reachesSQL.Has(fn) && l.IsHandler(fn) && (!calledDirectly(fn) || l.IsAlwaysEntry(fn)) {
			l.serveUnregistered(fn, start)
		}
	}
	l.At = start
}

// looseWiring returns the outermost function that has not run and leads to routes that have not been
// registered, or nil. One that is part of a command, which a library may call back, comes first.
func (l *Linker) looseWiring() *program.Func {
	p := l.Program
	l.registrars = slices.DeleteFunc(l.registrars, l.entered.Has)
	leads := p.Reaching(l.registrars)
	waiting := func(fn *program.Func) bool { return leads.Has(fn) && l.mayWire(fn) }
	var outermost, inCycle *program.Func
	for _, fn := range slices.Backward(p.Funcs) {
		switch {
		case !waiting(fn):
		case slices.ContainsFunc(fn.Callers, waiting):
			inCycle = fn
		case l.deployed[fn.Package]:
			return fn
		case outermost == nil:
			outermost = fn
		}
	}
	return cmp.Or(outermost, inCycle)
}

func (l *Linker) mayWire(fn *program.Func) bool {
	return !l.entered.Has(fn) && !l.IsHandler(fn) && !awaitsService(fn) && !l.isScaffolding(fn)
}

// awaitsService reports whether a function is generated to register whatever service it is given.
// By itself it serves nothing, and most programs use only one of several such functions.
func awaitsService(fn *program.Func) bool {
	return fn.Generated() && slices.ContainsFunc(fn.Params, func(p ir.Var) bool {
		t := fn.Package.Type(p.Type)
		return t.Kind == ir.Interface && t.Decl != nil && t.Decl.Package.Files[t.Decl.File].Generated
	})
}

// commandPackages returns the packages that some command is built from.
func (l *Linker) commandPackages() map[*program.Package]bool {
	commands := slices.DeleteFunc(slices.Clone(l.Program.Packages), func(pkg *program.Package) bool { return pkg.Name != "main" })
	built := map[*program.Package]bool{}
	for _, pkg := range l.Program.Closure(commands...) {
		built[pkg] = true
	}
	return built
}

// isScaffolding reports whether a function is there only for tests. Its routes are not the program's,
// or not as they are deployed.
func (l *Linker) isScaffolding(fn *program.Func) bool {
	return !l.deployed[fn.Package] && fn.Package.SupportsTests()
}

// wire runs a function that builds a server, and then the server's entry points.
func (l *Linker) wire(fn *program.Func, start *flow.Point) {
	l.At = start
	l.begin(wiring)
	args := l.unknownArguments(fn)
	if fn.Receiver {
		if built, ok := l.instances[fn.Package.Type(fn.Params[0].Type).Base().Decl]; ok {
			l.At, args[0] = built.at, built.object
		}
	}
	result := l.Start(fn, args)
	l.entered[fn.Index] = true
	if l.At != nil {
		l.offer(fn, result)
	}
	l.Serve(serving{l})
}

// offer serves the handlers that a function returns when it succeeds.
func (l *Linker) offer(fn *program.Func, result *flow.Value) {
	members := []*flow.Value{result}
	if len(fn.Results) > 1 {
		members = nil
		for i := range fn.Results {
			members = append(members, l.Member(result, i))
		}
	}
	for i, id := range slices.Backward(fn.Results) {
		if t := fn.Package.Type(id); t.IsError() {
			l.Assume(members[i], false)
		} else {
			l.Offer(l.Resolve(members[i]), t)
		}
	}
}

// noteInstances keeps what a constructor returns, to serve as the receiver of methods that code
// outside the program calls.
func (l *Linker) noteInstances(result *flow.Value) {
	if result.Kind == flow.Tuple && len(result.Args) > 0 {
		result = result.Args[0]
	}
	if result = result.Unboxed(); result.Kind == flow.Object && result.Type != nil && result.Type.Elem.Decl != nil {
		l.instances[result.Type.Elem.Decl] = instance{result, l.At}
	}
}

func calledDirectly(fn *program.Func) bool {
	return slices.ContainsFunc(fn.Callers, func(caller *program.Func) bool { return !caller.Generated() && calls(caller, fn.Name) })
}

func (l *Linker) serveUnregistered(fn *program.Func, start *flow.Point) {
	l.At = start
	args := l.unknownArguments(fn)
	var receiver *flow.Value
	if fn.Receiver {
		receiver = args[0]
		if t := fn.Package.Type(fn.Params[0].Type); t.Kind == ir.Pointer && t.Elem.Decl != nil {
			receiver = flow.Something(fn.Params[0].Name)
		}
	}
	l.ServeUnregistered(serving{l}, fn, receiver, args[len(fn.Params):])
}

// serving connects the library's routers to the linker.
type serving struct{ *Linker }

func (s serving) Begin() { s.begin(requests) }

func (s serving) Finish(t *trace.Trace) { s.Observe(t) }
