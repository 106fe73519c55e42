package driver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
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
func (d *Driver) Entries() {
	clear(d.entered)
	p := d.Program
	for _, pkg := range p.Packages {
		if fn := p.Func(pkg.Path + ".init"); fn != nil {
			d.entered[fn.Index] = true
		}
	}
	d.deployed = p.Deployed()
	d.registrars = slices.DeleteFunc(d.registrars, d.isScaffolding)
	d.dropDeadWiring()
	start := d.At
	var mains []*program.Func
	for _, pkg := range p.Packages {
		if main := p.Func(pkg.Path + ".main"); pkg.Name == "main" && main != nil && d.reachesRouting.Has(main) {
			mains = append(mains, main)
		}
	}
	d.inMain, d.servingCommands = true, len(mains)
	for _, main := range mains {
		d.wire(main, start)
	}
	d.inMain = false
	d.Stage++
	// What leads to routes only shrinks, so the rest of the program need not be searched each time.
	leads := p.Reaching(d.registrars)
	candidates := slices.DeleteFunc(slices.Clone(p.Funcs), func(fn *program.Func) bool { return !leads.Has(fn) })
	for fn := d.looseWiring(candidates); fn != nil; fn = d.looseWiring(candidates) {
		d.wire(fn, start)
	}
	for _, fn := range p.Funcs {
		if d.isSkippedWiring(fn) {
			d.wire(fn, start)
		}
	}
	if len(d.deployed) == 0 {
		// A library can offer several servers that share the code which registers their routes.
		for _, fn := range p.Funcs {
			if len(fn.Callers) == 0 && d.reachesRouting.Has(fn) && d.mayWire(fn) {
				d.wire(fn, start)
			}
		}
	}
	d.Stage++
	for _, fn := range p.Funcs {
		if !d.entered.Has(fn) && d.reachesSQL.Has(fn) && d.ShapeOf(fn) != nil && (!calledDirectly(fn) || d.IsAlwaysEntry(fn)) {
			d.serveUnregistered(fn, start)
		}
	}
	d.At = start
}

// looseWiring returns the outermost candidate that has not run and leads to routes that have not been
// registered, or nil. One that is part of a command, which a library may call back, comes first.
func (d *Driver) looseWiring(candidates []*program.Func) *program.Func {
	p := d.Program
	d.registrars = slices.DeleteFunc(d.registrars, d.entered.Has)
	leads := p.Reaching(d.registrars)
	waiting := func(fn *program.Func) bool { return leads.Has(fn) && d.mayWire(fn) }
	var outermost, inCycle *program.Func
	for _, fn := range slices.Backward(candidates) {
		switch {
		case !waiting(fn):
		case slices.ContainsFunc(fn.Callers, waiting):
			inCycle = fn
		case d.deployed[fn.Package]:
			return fn
		case outermost == nil:
			outermost = fn
		}
	}
	return cmp.Or(outermost, inCycle)
}

// isSkippedWiring reports whether a function gives handlers to a helper that registers them, and the
// wiring has passed it by. The helper itself has run, for other routes.
func (d *Driver) isSkippedWiring(fn *program.Func) bool {
	return d.mayWire(fn) && !fn.IsClosure() && d.reachesRouting.Has(fn) && d.reachesSQL.Has(fn) &&
		slices.ContainsFunc(fn.Callers, func(caller *program.Func) bool { return d.wired[caller] })
}

func (d *Driver) mayWire(fn *program.Func) bool {
	return !d.entered.Has(fn) && !d.IsHandler(fn) && !awaitsService(fn) && !d.isScaffolding(fn) && (d.dead == nil || !d.dead.Has(fn))
}

// awaitsService reports whether a function is generated to register whatever service it is given.
// By itself it serves nothing, and most programs use only one of several such functions.
func awaitsService(fn *program.Func) bool {
	return fn.Generated() && slices.ContainsFunc(fn.Params, func(p ir.Var) bool {
		t := fn.Package.Type(p.Type)
		return t.Kind == ir.Interface && t.Decl != nil && t.Decl.Package.Files[t.Decl.File].Generated
	})
}

// isScaffolding reports whether a function is there only for tests. Its routes are not the program's,
// or not as they are deployed.
func (d *Driver) isScaffolding(fn *program.Func) bool {
	return !d.deployed[fn.Package] && fn.Package.SupportsTests()
}

// wire runs a function that builds a server, and then the server's entry points.
func (d *Driver) wire(fn *program.Func, start *flow.Point) {
	d.share(fn.Name, func() { d.build(fn, start) })
	d.serveWiring()
}

func (d *Driver) build(fn *program.Func, start *flow.Point) {
	d.At = start
	d.begin(wiring)
	args := d.unknownArguments(fn)
	if fn.Receiver {
		if built, ok := d.instances[fn.Package.Type(fn.Params[0].Type).Base().Decl]; ok {
			d.At, args[0] = built.at, built.object
		}
	}
	result := d.Start(fn, args)
	d.entered[fn.Index] = true
	if d.At != nil {
		d.offer(fn, result)
	}
}

// offer serves the handlers that a function returns when it succeeds.
func (d *Driver) offer(fn *program.Func, result *flow.Value) {
	members := []*flow.Value{result}
	if len(fn.Results) > 1 {
		members = nil
		for i := range fn.Results {
			members = append(members, d.Member(result, i))
		}
	}
	for i, id := range slices.Backward(fn.Results) {
		if t := fn.Package.Type(id); t.IsError() {
			d.Assume(members[i], false)
		} else {
			d.Offer(d.Resolve(members[i]), t)
		}
	}
}

// keepInstances keeps what a constructor returns, to serve as the receiver of methods that code
// outside the program calls.
func (d *Driver) keepInstances(result *flow.Value) {
	if result.Kind == flow.Tuple && len(result.Args) > 0 {
		result = result.Args[0]
	}
	if result = result.Unboxed(); result.Kind == flow.Object && result.Type != nil && result.Type.Elem.Decl != nil {
		d.instances[result.Type.Elem.Decl] = instance{result, d.At}
	}
}

func calledDirectly(fn *program.Func) bool {
	return slices.ContainsFunc(fn.Callers, func(caller *program.Func) bool { return !caller.Generated() && caller.Calls(fn.Name) })
}

func (d *Driver) serveUnregistered(fn *program.Func, start *flow.Point) {
	d.At = start
	args := d.unknownArguments(fn)
	var receiver *flow.Value
	if fn.Receiver {
		receiver = args[0]
		if t := fn.Package.Type(fn.Params[0].Type); t.Kind == ir.Pointer && t.Elem.Decl != nil {
			receiver = flow.Something(fn.Params[0].Name)
		}
	}
	d.serveByShape(fn, receiver, args[len(fn.Params):])
}

// watchRunningServers is told of each instruction of the wiring once a server has started.
func (d *Driver) watchRunningServers(at interp.Site) {
	switch in := at.Instr; {
	case in.Mode == ir.Go:
		d.Spawned(in)
	case in.Op == ir.MapUpdate, in.Op == ir.Store && at.Operand(0).Name != flow.AnyElement && !strings.HasPrefix(at.Operand(0).Name, "#"):
		// Elements are left out, since the operands of a message on the way to an exit are stored in those.
		if v := at.Operand(len(in.Args) - 1); v.Kind == flow.Boxed || v.Kind == flow.Closure || v.Kind == flow.Object || v.Kind == flow.Native {
			d.Installed()
		}
	}
}

// dropDeadWiring forgets the functions of a command that register routes and that nothing can call.
// It keeps them all if nothing else registers any, since then the command is not what serves.
func (d *Driver) dropDeadWiring() {
	live := d.Program.Live()
	if !slices.ContainsFunc(d.registrars, func(fn *program.Func) bool { return d.deployed[fn.Package] && live.Has(fn) }) {
		return
	}
	d.dead = make(program.Set, len(live))
	for _, fn := range d.Program.Funcs {
		d.dead[fn.Index] = d.deployed[fn.Package] && !live.Has(fn)
	}
}
