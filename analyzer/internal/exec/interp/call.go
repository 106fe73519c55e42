package interp

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// Call is a call that is being made.
type Call struct {
	*Machine
	Site
	// Name is the callee's qualified name, or "path.Interface.Method" for an unresolved method. An
	// external name has no major version. It is empty for an unknown function value.
	Name string
	// Method is the last part of Name, or the name of the variable that holds an unknown function.
	Method string
	// Func is the callee, if it is first-party.
	Func *program.Func
	// Recv is the type of Args[0], if that is a receiver.
	Recv     *program.Type
	Args     []*flow.Value
	Result   *program.Type
	TypeArgs []*program.Type

	// types are the static types of the last arguments.
	types    []ir.TypeID
	bindings []*flow.Value
}

// untyped is the type of what the machine knows nothing about.
var untyped = func() *program.Type {
	t := &program.Type{}
	t.Elem = t
	return t
}()

// Describe returns the call that an instruction makes, with its name and types but unknown
// arguments, or nil if it makes none that is named. It serves to classify calls without running them.
func (m *Machine) Describe(fn *program.Func, in *ir.Instr) *Call {
	if in.Op != ir.Call && in.Op != ir.Invoke || in.Detail == nil || in.Op == ir.Call && m.Program.Func(in.Name) != nil {
		return nil
	}
	if m.described.Func != fn {
		m.described = Frame{Func: fn}
	}
	c := &Call{
		Machine: m, Site: Site{&m.described, in}, Name: m.external(in.Name), Method: program.ShortName(in.Name),
		Args: make([]*flow.Value, len(in.Args)), Result: fn.Package.Type(in.Type), types: in.Detail.ArgTypes,
	}
	if in.Of != 0 {
		c.Recv = fn.Package.Type(in.Of)
	}
	if in.Op == ir.Invoke {
		c.Name = c.Recv.Name + "." + in.Name
	}
	return c
}

// ArgType returns the static type of an argument.
func (c *Call) ArgType(i int) *program.Type {
	if i == 0 && c.Recv != nil {
		return c.Recv
	}
	if at := i - len(c.Args) + len(c.types); at >= 0 && at < len(c.types) {
		return c.Frame.Type(c.types[at])
	}
	return untyped
}

// Arg returns an argument, where a receiver is number 0. One that is missing is Zero.
func (c *Call) Arg(i int) *flow.Value {
	if i < 0 || i >= len(c.Args) {
		return flow.Zero
	}
	return c.Args[i]
}

// Last returns the last argument, which holds any variadic ones.
func (c *Call) Last() *flow.Value { return c.Arg(len(c.Args) - 1) }

// Variadic reports whether the last argument is a list of variadic ones.
func (c *Call) Variadic() bool { return len(c.types) > 0 && c.Instr.Detail.Variadic }

// Captured returns the addresses of the variables that the callee has captured.
func (c *Call) Captured() []*flow.Value { return c.bindings }

// Run interprets the callee's body.
func (c *Call) Run() *flow.Value { return c.run(c) }

// Yield returns a result that starts with the given members. The rest are unknown.
func (c *Call) Yield(members ...*flow.Value) *flow.Value {
	return Each(c.Result, func(i int, _ *program.Type) *flow.Value {
		if i < len(members) {
			return members[i]
		}
		return flow.Unknown()
	})
}

// Apply calls a function value, as a library does with a callback.
func (m *Machine) Apply(at Site, fn *flow.Value, args ...*flow.Value) *flow.Value {
	return m.apply(Call{Machine: m, Site: at, Args: args, Result: untyped}, fn)
}

// Invoke calls a method of an interface value.
func (m *Machine) Invoke(at Site, receiver *flow.Value, method string, args ...*flow.Value) *flow.Value {
	call := Call{Machine: m, Site: at, Method: method, Recv: untyped, Result: untyped}
	call.Args = append([]*flow.Value{receiver}, args...)
	return m.invoke(call)
}

// Start runs a function from outside the program. A closure's free variables follow its arguments.
func (m *Machine) Start(fn *program.Func, args []*flow.Value) *flow.Value {
	split := min(len(args), len(fn.Params))
	call := Call{Machine: m, Args: args[:split], bindings: args[split:], Result: untyped}
	return m.named(call, fn.Name)
}

func (f *Frame) callWith(in *ir.Instr, args []*flow.Value) *flow.Value {
	m := f.m
	c := Call{Machine: m, Site: Site{f, in}, Args: args, Result: f.Type(in.Type)}
	if in.Detail != nil {
		c.types = in.Detail.ArgTypes
		for _, id := range in.Detail.TypeArgs {
			c.TypeArgs = append(c.TypeArgs, f.Type(id))
		}
	}
	switch in.Mode {
	case ir.Defer:
		if in.Op == ir.CallValue || m.Program.Func(in.Name) != nil || m.Host.Defers(c.Site) || m.InRequests && program.ShortName(in.Name) == "Wait" {
			d := &deferredCall{call: c.dispatch, site: c.Site}
			if d.recovering = f.recovering(in); d.recovering != nil {
				f.recoverer = c.Site
			}
			m.Store(&d.scheduled, flow.True)
			f.deferred = append(f.deferred, d)
		}
		return flow.Zero
	case ir.Go:
		m.Go(c.Site, func() { c.dispatch() })
		return flow.Zero
	}
	return c.dispatch()
}

func (c Call) dispatch() *flow.Value {
	in := c.Instr
	if in.Op == ir.CallValue {
		fn := c.Args[0]
		c.Args = c.Args[1:]
		if exists := c.Exists(fn, 1); exists != flow.True && len(c.Args) == 1 && program.Identical(c.ArgType(0), c.Result) {
			// An optional part of a chain wraps nothing on the paths that have left it out.
			return c.If(exists, func() *flow.Value { return c.apply(c, fn) }, func() *flow.Value { return c.Args[0] })
		}
		return c.apply(c, fn)
	}
	if in.Of != 0 {
		c.Recv = c.Frame.Type(in.Of)
	}
	if in.Op == ir.Call {
		return c.named(c, in.Name)
	}
	c.Method = in.Name
	if c.Recv.Kind != ir.Interface && c.Recv.Kind != ir.TypeParam {
		return c.concrete(c, c.Args[0], c.Recv)
	}
	return c.invoke(c)
}

func (m *Machine) named(c Call, name string) *flow.Value {
	c.Method = program.ShortName(name)
	if c.Func = m.Program.Func(name); c.Func != nil {
		c.Name = name
		if len(c.TypeArgs) == 0 && c.Recv != nil {
			c.TypeArgs = c.Recv.Base().Args
		}
		return m.Host.Enter(&c)
	}
	c.Name = m.external(name)
	if v := m.Host.Model(&c); v != nil {
		return v
	}
	return m.Host.Opaque(&c)
}

// Callback is the Model of a function value that a library or the driver implements.
type Callback func(c *Call) *flow.Value

// IsModel implements flow.Model.
func (Callback) IsModel() {}

func (m *Machine) apply(call Call, fn *flow.Value) *flow.Value {
	if fn.Kind == flow.Choice {
		if result := m.relayed(append([]*flow.Value{fn}, call.Args...), func(args []*flow.Value) *flow.Value {
			c := call
			c.Args = args[1:]
			return m.apply(c, args[0])
		}); result != nil {
			return result
		}
	}
	return m.split(fn, m.maxTargetsOf(&call), func(fn *flow.Value) *flow.Value {
		c := call
		fn = m.Resolve(fn.Unboxed())
		if callback, ok := fn.Model.(Callback); ok {
			return callback(&c)
		}
		switch {
		case fn.Kind == flow.Choice:
			return m.apply(c, fn)
		case fn.Kind != flow.Closure:
			c.Method, c.Recv = fn.Name, untyped
			c.Args = append([]*flow.Value{fn}, c.Args...)
			if IsMegamorphic(fn) {
				return m.finishMegamorphic(&c, m.functionsOf(fn))
			}
			return m.Host.Opaque(&c)
		case fn.Type == nil:
			c.bindings = fn.Args
			c.TypeArgs, _ = fn.Model.(typeArgs)
			return m.named(c, fn.Name)
		}
		c.Recv, c.Args = fn.Type, append([]*flow.Value{fn.Args[0]}, c.Args...)
		if fn.Type.Kind == ir.Interface {
			c.Method = fn.Name
			return m.invoke(c)
		}
		return m.named(c, fn.Name)
	})
}

// On returns the same call with another receiver.
func (c Call) On(receiver *flow.Value) Call {
	if receiver != c.Args[0] {
		c.Args = append([]*flow.Value{receiver}, c.Args[1:]...)
	}
	return c
}

func (m *Machine) invoke(call Call) *flow.Value {
	call.Name = call.Recv.Name + "." + call.Method
	if call.Args[0].Kind == flow.Choice {
		if result := m.relayed(call.Args, func(args []*flow.Value) *flow.Value {
			c := call
			c.Args = args
			return m.invoke(c)
		}); result != nil {
			return result
		}
	}
	if call.Args[0].Kind == flow.Choice && call.Recv.Decl == nil {
		// A model takes the whole choice at once, which is far cheaper than a call for each arm.
		if c := call; !slices.ContainsFunc(m.Alternatives(c.Args[0]), isFirstParty) {
			if v := m.Host.Model(&c); v != nil {
				return v
			}
		}
	}
	run := func(receiver *flow.Value) *flow.Value {
		c := call.On(receiver)
		if receiver.Kind == flow.Boxed {
			return m.concrete(c, receiver.Args[0], receiver.Type)
		}
		return m.unresolved(c)
	}
	if call.Args[0].Kind == flow.Choice && call.Method == "Error" && call.Recv.IsError() {
		return m.describeEach(call.Args[0], run)
	}
	return m.split(call.Args[0], m.maxTargetsOf(&call), run)
}

func isFirstParty(v *flow.Value) bool { return v.Kind == flow.Boxed && v.Type.Base().Decl != nil }

// concrete calls a method of a value whose type is known.
func (m *Machine) concrete(c Call, receiver *flow.Value, t *program.Type) *flow.Value {
	if decl := t.Base().Decl; decl != nil {
		c.TypeArgs = t.Base().Args
		return m.method(c, receiver, decl, t.Kind == ir.Pointer)
	}
	c = c.On(m.Resolve(receiver))
	c.Recv = t
	return m.named(c, t.Base().Name+"."+c.Method)
}

// method calls a method of a first-party type, going through the fields that promote it.
func (m *Machine) method(c Call, receiver *flow.Value, decl *program.Decl, addressed bool) *flow.Value {
	method, ok := decl.Method(c.Method)
	if !ok {
		return m.Host.Opaque(&c)
	}
	t := decl.Package.Type(decl.Underlying)
	for _, name := range method.Via {
		if addressed {
			receiver = flow.Address(receiver, name)
		} else {
			receiver = m.Part(receiver, name)
		}
		fields := t.Base().Fields()
		i := slices.IndexFunc(fields, func(f program.Field) bool { return f.Name == name })
		if t = untyped; i >= 0 {
			t = fields[i].Type
		}
		if t.Kind == ir.Pointer || t.Kind == ir.Interface {
			if addressed {
				receiver = m.Read(receiver)
			}
			addressed = t.Kind == ir.Pointer
		}
	}
	if addressed && !method.PointerReceiver {
		receiver = m.Read(receiver)
	}
	c = c.On(m.Resolve(receiver))
	if len(method.Via) > 0 {
		c.Recv, c.TypeArgs = t, nil
	}
	if method.Func == "" {
		return m.invoke(c)
	}
	return m.named(c, method.Func)
}
