package interp

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// evaluate runs an instruction that does not end its block.
func (f *Frame) evaluate(in *ir.Instr) *flow.Value {
	m := f.m
	arg := func(i int) *flow.Value { return f.value(in.Args[i]) }
	switch in.Op {
	case ir.Alloc:
		return m.allocate(in.Name, f.Type(in.Type))
	case ir.Copy:
		return m.convert(arg(0), f.Type(in.Type))
	case ir.Box:
		if t := f.Type(in.Of); t.Kind != ir.Interface && t.Kind != ir.TypeParam {
			return flow.Box(arg(0), t)
		}
		return arg(0)
	case ir.Assert:
		return f.assert(arg(0), f.Type(in.Of), in.CommaOk)
	case ir.Load:
		address := arg(0)
		v := m.racing(address, func() *flow.Value { return m.load(address, f.Type(in.Type)) })
		m.noteRead(Site{f, in}, address, v)
		return v
	case ir.Store:
		address := arg(0)
		m.Write(address, arg(1))
		m.stored(address)
	case ir.FieldAddr:
		if v := f.libraryField(in); v != nil {
			return m.NewObject(in.Name, v)
		}
		return flow.Address(f.dereferenced(arg(0)), fieldName(f.Type(in.Of), in.Name))
	case ir.FieldOf:
		if v := f.libraryField(in); v != nil {
			return v
		}
		return f.m.Part(arg(0), fieldName(f.Type(in.Of), in.Name))
	case ir.IndexAddr:
		return f.elementAddress(in)
	case ir.IndexOf:
		if !f.Type(in.Of).IsList() && f.Type(in.Type).Kind == ir.Int {
			return letter(arg(0), arg(1))
		}
		return m.Read(f.elementAddress(in))
	case ir.Reslice:
		return f.reslice(in)
	case ir.MakeSlice:
		if f.Type(in.Type).IsBytes() {
			return m.withLength(m.NewObject("", flow.Zero), arg(0))
		}
		return flow.Fillable(flow.MakeList(arg(0)))
	case ir.MakeMap:
		return m.NewMap()
	case ir.MakeChan:
		return flow.Modelled(&channel{})
	case ir.Send:
		m.send(arg(0), arg(1))
	case ir.Lookup:
		if m.watched != nil && arg(0).Kind == flow.Object {
			m.noteRead(Site{f, in}, arg(0), arg(1))
		}
		value, found := m.Get(arg(0), m.fold(arg(1)))
		if in.CommaOk && value.Parent() != nil && value.Source == 0 && f.Type(in.Type).Members()[0].Kind == ir.Bool {
			// A flag that is there may be false.
			found = m.Select(value, flow.True, m.Once(value, "(there)", flow.Unknown))
		}
		return withOk(value, found, in.CommaOk)
	case ir.MapUpdate:
		m.Put(arg(0), m.fold(arg(1)), arg(2))
	case ir.Range:
		return flow.Modelled(&iterator{collection: arg(0), entries: m.Entries(arg(0))})
	case ir.Next:
		return f.next(arg(0))
	case ir.Unary:
		if in.Name == "<-" {
			m.awaitOn(f.Type(in.Type).Members()[0])
			return withOk(m.receive(arg(0)), flow.Unknown(), in.CommaOk)
		}
		return unary(in, arg(0))
	case ir.Binary:
		return m.binary(in.Name, arg(0), arg(1), f.Type(in.Type))
	case ir.Select:
		return m.selectCase(in.Name, f.values(in.Args), f.Type(in.Type))
	case ir.Extract:
		return m.Member(arg(0), int(in.Index))
	case ir.Closure:
		closure := FuncValue(in.Name, f.values(in.Args)...)
		if len(f.typeArgs) > 0 {
			closure.Model = f.typeArgs
		}
		return closure
	case ir.Bind:
		method := FuncValue(in.Name, arg(0))
		method.Type = f.Type(in.Of)
		return method
	case ir.Call, ir.Invoke, ir.CallValue:
		return f.callWith(in, f.values(in.Args))
	case ir.Builtin:
		return f.builtin(in)
	case ir.RunDefers:
		f.runDefers()
	}
	return flow.Zero
}

func (m *Machine) allocate(name string, pointer *program.Type) *flow.Value {
	content := flow.Zero
	if t := pointer.Elem; t.Kind == ir.Array && t.IsList() {
		content = flow.MakeList(flow.Int(t.Len))
	}
	object := m.NewObject(name, content)
	object.Type = pointer
	return object
}

// convert keeps a value as it is, except that a string made from a buffer no longer shares its memory.
func (m *Machine) convert(v *flow.Value, to *program.Type) *flow.Value {
	if to.Kind != ir.String || v.Kind != flow.Object {
		return v
	}
	content := m.Read(v)
	for content.Kind == flow.Record && content.Args[1].IsConstant() {
		content = content.Args[0]
	}
	if content.Kind == flow.String || content.Kind == flow.Concat {
		return content
	}
	text := flow.New(flow.Converted, "string", content)
	text.Has, text.NonZero = text.Has|flow.FromUnknown, true
	return text
}

// dereferenced rules out the arms on which a pointer is nil, since they would panic.
func (f *Frame) dereferenced(p *flow.Value) *flow.Value {
	m := f.m
	if p.Kind != flow.Choice || p.NonZero {
		return p
	}
	var arms flow.Arms
	for arm, alternative := range p.Args {
		if alternative == nil || alternative.Kind != flow.ZeroKind {
			arms |= 1 << arm
		}
	}
	f.panicWhere(func() bool { return m.Narrow(p.Join, ^arms) })
	m.Narrow(p.Join, arms)
	return m.Resolve(p)
}

func (m *Machine) load(p *flow.Value, t *program.Type) *flow.Value {
	if p.Kind == flow.ZeroKind || p.Kind == flow.Pointer && p.Args[0].Kind == flow.ZeroKind {
		// The path would panic, but more likely the wiring that sets the pointer was not seen.
		return flow.Unknown()
	}
	if p.Kind == flow.Pointer && t.Kind == ir.Pointer && t.Elem.Decl == nil && p.Name == program.ShortName(t.Elem.Name) {
		// A library's object stands for the one that it embeds, as sqlx.Rows does for sql.Rows.
		if outer := m.Resolve(p.Args[0]); outer.Kind == flow.Native {
			return outer
		}
	}
	v := m.Read(p)
	if v == p && p.Kind == flow.Symbol && t.IsScalar() {
		return m.Part(p, flow.Pointee)
	}
	return v
}

func (f *Frame) libraryField(in *ir.Instr) *flow.Value {
	return f.m.Host.Field(f.Type(in.Of), in.Name)
}

// fieldName makes a nullable wrapper, such as sql.NullString, act like a pointer to its payload.
func fieldName(of *program.Type, name string) string {
	of = of.Base()
	if of.Decl != nil || !strings.Contains(of.Name, ".Null") && !strings.Contains(of.Name, "pgtype.") {
		return name
	}
	if name == "Valid" {
		return flow.Present
	}
	if name == "Status" || name == "InfinityModifier" {
		return name
	}
	return flow.Pointee
}

func withOk(value, ok *flow.Value, commaOk bool) *flow.Value {
	if commaOk {
		return flow.New(flow.Tuple, "", value, ok)
	}
	return value
}

// Member returns a member of a tuple.
func (m *Machine) Member(tuple *flow.Value, i int) *flow.Value {
	switch tuple = m.Resolve(tuple); {
	case tuple.Kind == flow.Tuple && i < len(tuple.Args):
		return m.Resolve(tuple.Args[i])
	case tuple.Kind == flow.Choice:
		if member := m.Map(tuple, func(t *flow.Value) *flow.Value { return m.Member(t, i) }); member != nil {
			return member
		}
	case tuple.Kind == flow.ZeroKind:
		return flow.Zero
	}
	return flow.Unknown()
}

// Each builds the result of a call, which may be a tuple, from the type of each member.
func Each(result *program.Type, member func(int, *program.Type) *flow.Value) *flow.Value {
	if result.Kind != ir.Tuple {
		return member(0, result)
	}
	members := make([]*flow.Value, len(result.Results))
	for i, t := range result.Results {
		members[i] = member(i, t)
	}
	return flow.New(flow.Tuple, "", members...)
}

// fold turns text that is made of constants into one constant, so that it can be compared.
func (m *Machine) fold(v *flow.Value) *flow.Value {
	if v.Kind == flow.Concat || v.Kind == flow.Converted {
		if text, ok := m.Constant(v); ok {
			return flow.Text(text)
		}
	}
	return v
}

func (f *Frame) assert(v *flow.Value, want *program.Type, commaOk bool) *flow.Value {
	m := f.m
	ok := m.Map(v, func(alt *flow.Value) *flow.Value { return m.holds(alt, want) })
	value := m.Map(v, func(alt *flow.Value) *flow.Value {
		switch {
		case m.holds(alt, want) == flow.Zero:
			return flow.Zero
		case want.Kind == ir.Interface:
			return alt
		}
		return alt.Unboxed()
	})
	if ok == nil || value == nil {
		return withOk(flow.New(flow.Converted, "", v), flow.Unknown(), commaOk)
	}
	if !commaOk && ok.Kind == flow.Choice {
		f.panicWhere(func() bool { return m.Restrict(ok, flow.Zero) })
	}
	if !commaOk && !m.Assume(ok, true) {
		return flow.Unknown()
	}
	return withOk(value, ok, commaOk)
}

// holds returns the condition that an interface holds the type.
func (m *Machine) holds(v *flow.Value, want *program.Type) *flow.Value {
	switch {
	case v.Kind == flow.ZeroKind:
		return flow.Zero
	case v.Kind != flow.Boxed || want.Kind == ir.TypeParam:
	case want.Kind != ir.Interface:
		return flow.Bool(program.Identical(v.Type, want))
	case len(want.Methods) == 0:
		return flow.True
	case v.Type.Base().Decl != nil:
		return flow.Bool(v.Type.Base().Decl.Implements(want))
	}
	return m.Once(v, "is "+want.Base().Name, flow.Unknown)
}

// iterator is the Model of a range over a map or a string.
type iterator struct {
	collection *flow.Value
	entries    []flow.Entry
	done       int
}

func (*iterator) IsModel() {}

func (f *Frame) next(v *flow.Value) *flow.Value {
	m := f.m
	it, _ := v.Model.(*iterator)
	if n := len(f.loops); it != nil && it.done == 1 && len(it.entries) == 1 && n > 0 && f.loops[n-1].again && !it.entries[0].Key.IsConstant() {
		return flow.New(flow.Tuple, "", flow.Unknown(), it.entries[0].Key, it.entries[0].Value)
	}
	if it == nil || it.done == len(it.entries) {
		return flow.New(flow.Tuple, "", flow.Zero, flow.Zero, flow.Zero)
	}
	more := flow.True
	if it.done == 0 {
		more = m.Filled(m.Current(it.collection))
	}
	entry := it.entries[it.done]
	it.done++
	m.noteElement(entry.Value)
	return flow.New(flow.Tuple, "", more, entry.Key, entry.Value)
}
