// Package flow holds the abstract values and the path state of the interpreter.
//
// All the paths through a program share one append-only log of writes, and a path's state is just
// its last Point in that log. Where paths meet, the log gets a Join, and a value that differs
// between them becomes a Choice on that Join. A later branch on a Choice narrows the Join to some
// of its arms, and with it every other value and fact that depends on the Join. That one mechanism
// relates an error to the row returned beside it, a boolean to the check that produced it, and an
// optional predicate to its argument, without ever enumerating paths.
package flow

import "github.com/tenantvet/tenantvet/analyzer/internal/golang/program"

// Kind is the shape of a value.
type Kind uint8

// The kinds of value. Each comment gives Args in brackets.
const (
	// ZeroKind is the zero value of any type.
	ZeroKind Kind = iota
	// String and Number are constants other than zero, held in Name and Int. True is a Number.
	String
	Number
	// Symbol [parent] is an unknown with an identity: a source, or the part Name of its parent.
	Symbol
	// Choice [one for each arm of Join] has nil for an arm on which the value does not exist. Int counts
	// the choices in it, itself included.
	Choice
	// Object is a variable or a map, and stands for its address.
	Object
	// Pointer [address] is the address of the part Name of what its argument addresses.
	Pointer
	// Record [base, value, key] is base with its part Name replaced. Only maps have a key.
	Record
	List
	// Append [list, list].
	Append
	Tuple
	// Boxed [value] is an interface that holds a value of Type.
	Boxed
	// Closure [bindings...] is the function Name, or the method Name if Type is its receiver's.
	Closure
	// Converted [inputs...] is its inputs in another form: parsed, trimmed, formatted or wrapped.
	Converted
	// Derived [inputs...] was computed from its inputs by the function Name, in a way not known.
	Derived
	// Concat [text, text] and Sum [number, number].
	Concat
	Sum
	// Length [list, non-empty] has in Int how many elements the list can have, if that is known.
	Length
	// Not [x], Equal [x, y], Less [x, y] and Member [list, x] are conditions.
	Not
	Equal
	Less
	Member
	// Native [contents...] is a library's object, which Model describes.
	Native
	// within [mask] is the set of arms in Int, as far as an earlier mask, which depends on the path,
	// allows them.
	within
)

// Origin is a set of the places that a value can come from.
type Origin uint8

// The origins.
const (
	FromCaller Origin = 1 << iota
	FromPrincipal
	FromRow
	// FromWriter marks the response, and whatever writes to it.
	FromWriter
	// FromHeap marks a value that refers to memory, whose content can be of any origin.
	FromHeap
	// FromUnknown marks a value that is not made of constants alone.
	FromUnknown
)

// Model is what a library or the driver attaches to a value.
type Model interface{ IsModel() }

// Value is an abstract value. Two values are the same if their pointers are. Its shape is fixed once it
// is in use, but it also carries path state: what has been stored in it, tested of it or attached to it.
type Value struct {
	Kind Kind
	// Has is the union of the origins of the value and all its parts.
	Has Origin
	// Source is the origin of a Symbol, or of a Derived value that is one itself.
	Source Origin
	// NonZero says that the value is never nil, empty, zero or false.
	NonZero bool
	// size is the least length of text or of a list. It only serves to pick the shortest arm.
	size  int32
	Name  string
	Int   int64
	Args  []*Value
	Join  *Join
	Type  *program.Type
	Model Model

	slots *slots
}

// slots holds what few values need.
type slots struct {
	content, known, attachments Cell
	parts                       []part
}

// part remembers a value that is computed from another, so that it has one identity.
type part struct {
	name  string
	other *Value
	value *Value
}

// Constants that every path shares. Nothing is ever attached to them.
var (
	Zero = &Value{}
	True = &Value{Kind: Number, Int: 1, NonZero: true}
	// absent is the zero value that a map yields for a key that it lacks.
	absent = &Value{}
	// emptyMap is the content of a new map.
	emptyMap = &Value{}
	// unborn is the content of a variable on the paths that never made it.
	unborn = &Value{}
	// open is what is known of a condition that was never tested.
	open = &Value{Kind: Symbol}
)

// New returns a value made of the arguments.
func New(kind Kind, name string, args ...*Value) *Value {
	v := &Value{Kind: kind, Name: name, Args: args}
	for _, arg := range args {
		if arg != nil {
			v.Has |= arg.Has
			v.size = min(v.size+arg.size, 1<<20)
		}
	}
	switch kind {
	case Object, Pointer:
		v.Has |= FromHeap | FromUnknown
		v.NonZero = true
	case List:
		v.size += int32(len(args))
		v.NonZero = true
	case Boxed, Append, Record:
		v.NonZero = true
	case Closure, Native:
		v.Has |= FromUnknown
		v.NonZero = true
	case Concat:
		v.NonZero = args[0].NonZero || args[1].NonZero
	case Symbol, Choice, Derived, Equal, Less, Member:
		v.Has |= FromUnknown
	}
	return v
}

// Text returns a string constant.
func Text(s string) *Value {
	if s == "" {
		return Zero
	}
	return &Value{Kind: String, Name: s, NonZero: true, size: int32(len(s))}
}

// Int returns a numeric constant.
func Int(n int64) *Value {
	if n == 0 {
		return Zero
	}
	return &Value{Kind: Number, Int: n, NonZero: true}
}

// Bool returns a boolean constant.
func Bool(b bool) *Value {
	if b {
		return True
	}
	return Zero
}

// Source returns a new symbol of the given origin, which is 0 for a plain unknown.
func Source(origin Origin, name string) *Value {
	return &Value{Kind: Symbol, Name: name, Source: origin, Has: origin | FromUnknown}
}

// Unknown returns a new value of which nothing is known.
func Unknown() *Value { return Source(0, "") }

// Something returns a new value of which it is only known that it is not zero.
func Something(name string) *Value {
	v := Source(0, name)
	v.NonZero = true
	return v
}

// Modelled returns a library's object.
func Modelled(model Model, contents ...*Value) *Value {
	v := New(Native, "", contents...)
	v.Model = model
	return v
}

// Box returns an interface that holds v.
func Box(v *Value, t *program.Type) *Value {
	boxed := New(Boxed, "", v)
	boxed.Type = t
	return boxed
}

// IsConstant reports whether the value is a constant.
func (v *Value) IsConstant() bool { return v.Kind <= Number }

// Unboxed returns what an interface holds, or else the value itself.
func (v *Value) Unboxed() *Value {
	for v.Kind == Boxed {
		v = v.Args[0]
	}
	return v
}

// Parent returns the value that a symbol is a part of, or nil.
func (v *Value) Parent() *Value {
	if v.Kind != Symbol || len(v.Args) == 0 {
		return nil
	}
	return v.Args[0]
}

// Whole returns the outermost value that a symbol is a part of, or else the value itself.
func (v *Value) Whole() *Value {
	for v.Parent() != nil {
		v = v.Parent()
	}
	return v
}

// Attach attaches something to a value until the state is rewound. Every path sees it.
func (s *State) Attach(v *Value, attachment Model) {
	cell := &v.extra().attachments
	cell.writes = append(cell.writes, write{value: &Value{Model: attachment}})
	s.trail = append(s.trail, cell)
}

// Attachments iterates over what Note has attached to the value, oldest first.
func (v *Value) Attachments(yield func(Model) bool) {
	for i := 0; v.slots != nil && i < len(v.slots.attachments.writes); i++ {
		if !yield(v.slots.attachments.writes[i].value.Model) {
			return
		}
	}
}

// HasAttachments reports whether anything is attached to the value.
func (v *Value) HasAttachments() bool { return v.slots != nil && len(v.slots.attachments.writes) > 0 }

func (v *Value) extra() *slots {
	if v.slots == nil {
		v.slots = &slots{}
		v.slots.known.initial = open
		v.slots.content.initial = v
	}
	return v.slots
}

// Recall returns the value that Remember has kept under the name and the other operand, or nil.
func (v *Value) Recall(name string, other *Value) *Value {
	if v.slots == nil {
		return nil
	}
	for i := range v.slots.parts {
		if p := &v.slots.parts[i]; p.name == name && same(p.other, other) {
			return p.value
		}
	}
	return nil
}

// Remember gives an identity to a value that is computed from v, and returns that value.
func (s *State) Remember(v *Value, name string, other, value *Value) *Value {
	if !v.IsConstant() {
		v.extra().parts = append(v.extra().parts, part{name, other, value})
		s.memoised(memo{slots: v.slots})
	}
	return value
}

// same reports whether two values are one, or equal constants.
func same(a, b *Value) bool {
	if a == b {
		return true
	}
	return a != nil && b != nil && a.Kind == b.Kind &&
		(a.Kind == String && a.Name == b.Name || a.Kind == Number && a.Int == b.Int)
}

// Touched reports whether anything has been tested, noted or selected on the value.
func (v *Value) Touched() bool {
	return v.slots != nil && len(v.slots.parts)+len(v.slots.known.writes)+len(v.slots.attachments.writes)+len(v.slots.content.writes) > 0
}

// Once returns what compute makes of v, and the same value each time that it is asked under the name.
func (s *State) Once(v *Value, name string, compute func() *Value) *Value {
	if known := v.Recall(name, nil); known != nil {
		return known
	}
	return s.Remember(v, name, nil, compute())
}

// Parts iterates over the symbols that have been selected from the value.
func (v *Value) Parts(yield func(*Value) bool) {
	for i := 0; v.slots != nil && i < len(v.slots.parts); i++ {
		if p := v.slots.parts[i].value; p.Parent() == v && !yield(p) {
			return
		}
	}
}

// Carries reports whether a model is among the attachments.
func (v *Value) Carries(model Model) bool {
	for attached := range v.Attachments {
		if attached == model {
			return true
		}
	}
	return false
}
