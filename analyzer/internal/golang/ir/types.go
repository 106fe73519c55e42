package ir

import (
	"go/ast"
	"go/types"
	"hash/fnv"
	"iter"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

type typeTable struct {
	// seen spares hashing a type that is the very same as one before.
	seen      map[types.Type]TypeID
	identical typeutil.Map
}

func (b *builder) typeID(t types.Type) TypeID {
	if t == nil {
		return 0
	}
	if id, ok := b.seen[t]; ok {
		return id
	}
	if b.seen == nil {
		b.seen = map[types.Type]TypeID{}
	}
	id, ok := b.identical.At(t).(TypeID)
	if !ok {
		// The ID is taken first, since a type can contain itself.
		id = TypeID(len(b.out.Types))
		b.identical.Set(t, id)
		b.out.Types = append(b.out.Types, Type{})
		described := b.describe(types.Unalias(t))
		b.out.Types[id] = described
	}
	b.seen[t] = id
	return id
}

func (b *builder) typeIDs(list iter.Seq[types.Type]) (ids []TypeID) {
	for t := range list {
		ids = append(ids, b.typeID(t))
	}
	return ids
}

func (b *builder) tupleIDs(tuple *types.Tuple) (ids []TypeID) {
	for v := range tuple.Variables() {
		ids = append(ids, b.typeID(v.Type()))
	}
	return ids
}

func (b *builder) describe(t types.Type) Type {
	switch t := t.(type) {
	case *types.Named:
		return b.describeNamed(t)
	case *types.TypeParam:
		return Type{Kind: TypeParam, Name: t.Obj().Name()}
	case *types.Basic:
		return describeBasic(t)
	case *types.Pointer:
		return Type{Kind: Pointer, Elem: b.typeID(t.Elem())}
	case *types.Slice:
		return Type{Kind: Slice, Elem: b.typeID(t.Elem())}
	case *types.Array:
		return Type{Kind: Array, Elem: b.typeID(t.Elem()), Len: t.Len()}
	case *types.Map:
		return Type{Kind: Map, Elem: b.typeID(t.Elem())}
	case *types.Chan:
		return Type{Kind: Chan, Elem: b.typeID(t.Elem())}
	case *types.Tuple:
		return Type{Kind: Tuple, Results: b.tupleIDs(t)}
	case *types.Signature:
		return Type{Kind: Signature, Params: b.tupleIDs(t.Params()), Results: b.tupleIDs(t.Results())}
	case *types.Struct:
		described := Type{Kind: Struct}
		for i := range t.NumFields() {
			field := t.Field(i)
			described.Fields = append(described.Fields,
				Field{Name: field.Name(), Type: b.typeID(field.Type()), Tag: t.Tag(i), Embedded: field.Embedded()})
		}
		return described
	case *types.Interface:
		described := Type{Kind: Interface}
		for method := range t.Methods() {
			described.Methods = append(described.Methods, Method{Name: method.Name(), Shape: shapeOf(method.Type())})
		}
		sortMethods(described.Methods)
		return described
	}
	return Type{}
}

func (b *builder) describeNamed(t *types.Named) (described Type) {
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		described.Kind = Struct
	case *types.Signature:
		described.Kind = Signature
	default:
		described = b.describe(underlying)
	}
	described.Name = b.objectName(t.Obj())
	described.Args = b.typeIDs(t.TypeArgs().Types())
	return described
}

func describeBasic(t *types.Basic) Type {
	// Going by kind turns byte and rune into uint8 and int32.
	described := Type{Name: types.Default(types.Typ[t.Kind()]).String()}
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		described.Kind = Bool
	case info&types.IsInteger != 0:
		described.Kind = Int
	case info&types.IsNumeric != 0:
		described.Kind = Float
	case info&types.IsString != 0:
		described.Kind = String
	case t.Kind() == types.UnsafePointer:
		described.Kind = Pointer
	default:
		return Type{}
	}
	return described
}

func sortMethods(methods []Method) {
	slices.SortStableFunc(methods, func(x, y Method) int { return strings.Compare(x.Name, y.Name) })
}

// objectName qualifies a type, variable, function or method.
func (b *builder) objectName(object types.Object) string {
	if name, ok := b.names[object]; ok {
		return name
	}
	name := object.Name()
	if receiver := receiverType(object); receiver != nil {
		name = b.objectName(receiver) + "." + name
	} else if object.Pkg() != nil {
		name = object.Pkg().Path() + "." + name
	}
	b.names[object] = name
	return name
}

func receiverType(object types.Object) *types.TypeName {
	if method, ok := object.(*types.Func); ok && method.Signature().Recv() != nil {
		if named, ok := types.Unalias(pointee(method.Signature().Recv().Type())).(*types.Named); ok {
			return named.Obj()
		}
	}
	return nil
}

func (b *builder) nameLocalType(spec *ast.TypeSpec, counts map[string]int) {
	if object := b.Info.Defs[spec.Name]; object != nil && object.Parent() != b.Types.Scope() {
		counts[object.Name()]++
		b.names[object] = b.out.Path + "." + object.Name() + "#" + strconv.Itoa(counts[object.Name()])
	}
}

// pointee returns what t points to, or t if it is no pointer.
func pointee(t types.Type) types.Type {
	if pointer, ok := coreType(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// coreType returns the underlying type, and for a type parameter that of its first term.
func coreType(t types.Type) types.Type {
	switch underlying := t.Underlying().(type) {
	case *types.Union:
		return coreType(underlying.Term(0).Type())
	case *types.Interface:
		for embedded := range underlying.EmbeddedTypes() {
			if core := coreType(embedded); !types.IsInterface(core) {
				return core
			}
		}
	}
	return t.Underlying()
}

// shapeOf hashes a signature, or returns 0 if it mentions a type parameter.
func shapeOf(signature types.Type) uint32 {
	var s shape
	s.add(signature)
	if s.generic {
		return 0
	}
	hash := fnv.New32a()
	_, _ = hash.Write(s.text) // a hash accepts every write
	return max(hash.Sum32(), 1)
}

// shape spells a type so that identical types are spelt alike, whatever their aliases and the
// names of their parameters.
type shape struct {
	text    []byte
	generic bool
}

func (s *shape) node(label string, children ...types.Type) {
	s.text = append(append(s.text, label...), '(')
	for _, child := range children {
		s.add(child)
	}
	s.text = append(s.text, ')')
}

func (s *shape) add(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		s.generic = true
	case *types.Basic:
		s.node(types.Typ[t.Kind()].Name())
	case *types.Named:
		if home := t.Obj().Pkg(); home != nil {
			s.node(home.Path())
		}
		s.node(t.Obj().Name(), slices.Collect(t.TypeArgs().Types())...)
	case *types.Pointer:
		s.node("*", t.Elem())
	case *types.Slice:
		s.node("[]", t.Elem())
	case *types.Array:
		s.node(strconv.FormatInt(t.Len(), 10), t.Elem())
	case *types.Map:
		s.node("map", t.Key(), t.Elem())
	case *types.Chan:
		s.node("chan"+strconv.Itoa(int(t.Dir())), t.Elem())
	case *types.Signature:
		s.node("func"+strconv.FormatBool(t.Variadic()), t.Params(), t.Results())
	case *types.Tuple:
		s.node("tuple" + strconv.Itoa(t.Len()))
		for v := range t.Variables() {
			s.add(v.Type())
		}
	case *types.Struct:
		s.node("struct" + strconv.Itoa(t.NumFields()))
		for field := range t.Fields() {
			s.node(field.Name(), field.Type())
		}
	case *types.Interface:
		// Names alone, because an unnamed interface can reach itself through its methods.
		s.node("interface" + strconv.Itoa(t.NumMethods()))
		for method := range t.Methods() {
			s.node(method.Name())
		}
	}
}
