package driver

import (
	"regexp"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// maxEffectDepth bounds how far into its arguments the effects of a skipped call are looked for.
const maxEffectDepth = 4

// skip stands in for a call that is not run, and for what it may have stored.
func (d *Driver) skip(c *interp.Call) *flow.Value {
	if d.phase == requests && c.Func != nil {
		d.havocRequest(c)
	}
	return d.standIn(c)
}

// standIn returns the result of a call that is not run. The empty variables that it may have filled become unknown.
func (d *Driver) standIn(c *interp.Call) *flow.Value {
	if d.phase == wiring && c.Func != nil {
		d.havoc(c)
	}
	for _, arg := range c.Args {
		for _, target := range d.Alternatives(arg.Unboxed()) {
			if target.Kind != flow.Object && target.Kind != flow.Pointer {
				continue
			}
			if content := d.Read(target); content == flow.Zero || content.Kind == flow.List && len(content.Args) == 0 {
				d.Write(target, flow.Unknown())
			}
		}
	}
	result := d.Env.Opaque(c)
	if result.Kind == flow.Derived && d.returnsQuery(c) {
		// Each call makes a query of its own, whose conditions are not known.
		return flow.New(flow.Derived, result.Name, result.Args...)
	}
	return result
}

// havocRequest lets each field of the request's structs that a skipped call may have set hold either
// what it did, or something that is made from the call's arguments. A proof that needs to know becomes a question.
func (d *Driver) havocRequest(c *interp.Call) {
	var inputs []*flow.Value
	var visit func(address *flow.Value, t *program.Type, depth int)
	visit = func(address *flow.Value, t *program.Type, depth int) {
		for _, f := range t.Fields() {
			field := flow.Address(address, f.Name)
			switch {
			case d.Program.Stores(c.Func, program.FieldName(t, f.Name)):
				if inputs == nil {
					inputs = d.observer.AllInputs(c)
				}
				lost := d.observer.Lost(c, inputs)
				d.Update(field, func(old *flow.Value) *flow.Value { return d.Either(old, lost) })
			case depth == maxEffectDepth || f.Type.Base().Decl == nil:
			case f.Type.Kind != ir.Pointer:
				visit(field, f.Type, depth+1)
			default:
				if inner := d.Read(field); d.isRequestsOwn(inner) {
					visit(inner, f.Type.Elem, depth+1)
				}
			}
		}
	}
	for i, param := range c.Func.Params {
		switch t, arg := c.Func.Package.Type(param.Type), d.Resolve(c.Arg(i)); {
		case t.Base().Decl == nil:
		case t.Kind == ir.Pointer && d.isRequestsOwn(arg):
			visit(arg, t.Elem, 1)
		case t.Kind != ir.Pointer:
			// The callee has a copy of the struct, and shares only what that points to.
			for _, f := range t.Fields() {
				if inner := d.Resolve(d.Part(arg, f.Name)); f.Type.Kind == ir.Pointer && f.Type.Elem.Decl != nil && d.isRequestsOwn(inner) {
					visit(inner, f.Type.Elem, 2)
				}
			}
		}
	}
}

func (d *Driver) isRequestsOwn(address *flow.Value) bool {
	return address.Has&flow.FromHeap != 0 && slices.ContainsFunc(d.Alternatives(address), func(v *flow.Value) bool {
		return v.Root().Kind == flow.Object && !v.Root().Predates(d.Started)
	})
}

// havoc makes unknown the settings that a skipped call of the wiring may have made. Left as they
// are, they would switch off routes and drop dependencies that the program has.
func (d *Driver) havoc(c *interp.Call) {
	u := havocker{d, c.Func, map[*flow.Value]bool{}}
	for i, v := range c.Captured() {
		if i < len(c.Func.FreeVars) {
			u.place(v, c.Func.Package.Type(c.Func.FreeVars[i].Type).Elem, c.Func.Assigns(len(c.Func.Params)+i), 0)
		}
	}
	for i, param := range c.Func.Params {
		u.inside(c.Arg(i), c.Func.Package.Type(param.Type), 0)
	}
	for _, g := range d.Program.GlobalsUsedBy(c.Func) {
		u.record("uses", g.Name)
		u.place(d.Machine.Global(g.Name, g.Type), g.Type, u.mayStore(g.Name), 0)
	}
}

type havocker struct {
	*Driver
	skipped *program.Func
	seen    map[*flow.Value]bool
}

// record has later jobs depend on an effect, which follows from functions that have not been read.
func (u havocker) record(effect, name string) {
	u.Program.Record(program.Read{Kind: program.Label, Name: u.skipped.Name, Detail: effect + " " + name})
}

func (u havocker) mayStore(name string) bool {
	stores := u.Program.MayStore(u.skipped, name)
	if stores {
		u.record("stores", name)
	}
	return stores
}

// place makes unknown what an address holds. Text and objects that are already there are likelier to stay.
func (u havocker) place(address *flow.Value, t *program.Type, stored bool, depth int) {
	if len(t.Fields()) > 0 {
		for _, f := range t.Fields() {
			if depth < maxEffectDepth {
				u.place(flow.Address(address, f.Name), f.Type, stored || u.mayStore(program.FieldName(t, f.Name)), depth+1)
			}
		}
		return
	}
	if !stored && t.Kind != ir.Pointer && t.Kind != ir.Interface {
		return
	}
	if content := u.Read(address); stored && content.IsConstant() && content.Kind != flow.String {
		u.Write(address, flow.Unknown())
	} else {
		u.inside(content, t, depth)
	}
}

// inside does the same for the struct that a value points to.
func (u havocker) inside(v *flow.Value, t *program.Type, depth int) {
	if v = u.Resolve(v); v.Kind == flow.Boxed {
		v, t = v.Args[0], v.Type
	}
	if t.Kind == ir.Pointer && v.Has&flow.FromHeap != 0 && !u.seen[v] && len(t.Elem.Fields()) > 0 {
		u.seen[v] = true
		u.place(v, t.Elem, false, depth)
	}
}

var settingTag = regexp.MustCompile(`\b(env|envconfig|yaml|toml|ini|mapstructure|koanf|flag):"[^-]`)

// havocSwitch makes unknown a flag that routes may depend on, if it is tagged as a setting. Loaders
// set those by reflection, which is not followed.
// The same goes for a service without which some routes are not registered at all.
func (d *Driver) havocSwitch(at interp.Site, address *flow.Value) {
	for _, f := range at.Frame.Type(at.Instr.Of).Base().Fields() {
		if f.Name != at.Instr.Name {
			continue
		}
		isSwitch := f.Type.Kind == ir.Bool && settingTag.MatchString(f.Tag) || f.Type.Kind == ir.Interface && f.Type.Decl != nil && gatesRoutes(at)
		if isSwitch && d.Read(address).IsConstant() {
			d.Write(address, flow.Unknown())
		}
	}
}
