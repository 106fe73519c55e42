// Package ir compiles one Go package into a small serialisable program.
//
// A summary depends on Go source alone: it knows no schema, config, library or rule. Functions,
// types and variables of other packages appear only as names, which the driver resolves.
//
// Names are qualified by import path: "path.Func", "path.Type", "path.Var", and "path.Type.Method"
// for both pointer and value receivers. Closures append "$1", "$2" to their parent's name. Generic
// code is named by its origin, with no type arguments, and aliases are resolved.
package ir

// Package is the summary of one first-party package.
type Package struct {
	Path    string
	Name    string
	Imports []string
	Files   []File
	// Types is the table that every TypeID of this package indexes. Entry 0 is the invalid type.
	Types []Type
	// Decls holds the named types that the package declares, those local to functions included.
	Decls []TypeDecl
	// Funcs holds functions, methods and closures, and "path.init", which initialises the package's
	// variables and calls "path.init#1" and so on. It has no guard and calls no other package's init.
	Funcs      []*Func
	Globals    []Global
	Constants  []Constant
	Directives []Directive
}

// File is one Go source file.
type File struct {
	// Path is slash-separated and relative to the project's root.
	Path      string
	Generated bool
}

// Pos is a place in the file of the enclosing function or declaration. Line 0 means unknown.
type Pos struct{ Line, Column int32 }

// TypeID indexes Package.Types.
type TypeID int32

// Kind classifies a type by its underlying type.
type Kind uint8

// The kinds of type.
const (
	Invalid Kind = iota
	Bool
	Int
	Float
	String
	Pointer
	Slice
	Array
	Map
	Chan
	Struct
	Interface
	Signature
	Tuple
	TypeParam
)

// Type describes a Go type. A named struct or function type has no Fields, Params or Results here:
// they are on the Underlying type of its TypeDecl, if a summarised package declares it.
type Type struct {
	Kind Kind
	// Name is "path.Name" for a named type, the plain name for a predeclared type ("error", "uint8")
	// or a type parameter, and empty otherwise. A local type's name is made unique by a "#n" suffix.
	Name string
	// Args are the type arguments of an instantiated named type.
	Args []TypeID
	// Elem is the element of a pointer, slice, array, map or channel, named or not.
	Elem TypeID
	// Len is the length of an array.
	Len    int64
	Fields []Field
	// Params and Results describe a signature. Results also lists the members of a tuple.
	Params, Results []TypeID
	// Methods lists every method of an interface, named or not, in order of name.
	Methods []Method
}

// Field is one field of a struct.
type Field struct {
	Name     string
	Type     TypeID
	Tag      string
	Embedded bool
}

// Method is a member of a method set.
type Method struct {
	Name string
	// Shape is equal for two methods whose signatures are identical. It is 0, which matches any
	// shape, where the signature mentions a type parameter.
	Shape uint32
	// Func names the function that implements the method. It is empty in an interface, and for a
	// method that is promoted from an embedded interface.
	Func string
	// Via names the embedded fields that lead to the receiver of a promoted method.
	Via []string
	// PointerReceiver says whether Func takes its receiver by pointer.
	PointerReceiver bool
}

// TypeDecl is the declaration of a named type.
type TypeDecl struct {
	Name       string
	File       int32
	Pos        Pos
	TypeParams []string
	Underlying TypeID
	// Methods is the method set of the pointer to the type, in order of name.
	Methods []Method
}

// Global is a package-level variable.
type Global struct {
	Name string
	Type TypeID
	// Embeds holds the patterns of its go:embed comment, joined to the package's folder, so that
	// they are relative to the project's root.
	Embeds []string
}

// Constant is a package-level constant that may be a role or a scope. Its Word is its text if that is
// one short word, and for a number its own unqualified name.
type Constant struct{ Name, Word string }

// Func is a function with a body.
type Func struct {
	Name string
	// Declared is the enclosing declared function as users see it, such as "(*Store).Delete".
	// For a closure in a variable's initialiser it is the variable's name.
	Declared string
	File     int32
	Pos      Pos
	// Receiver says whether Params[0] is a receiver.
	Receiver bool
	// TypeParams names the type parameters in scope, the receiver's first.
	TypeParams []string
	// Params occupy the first registers, and FreeVars the next.
	Params, FreeVars []Var
	Results          []TypeID
	Registers        int32
	Consts           []Const
	// Blocks[0] is the entry. The recover block is left out.
	Blocks []Block
}

// Var is a parameter or a captured variable.
type Var struct {
	Name string
	Type TypeID
}

// Block is a basic block. Its phis come first, and its last instruction is an If, Jump, Return or
// Panic. An If goes to Succs[0] when its condition holds.
type Block struct {
	Instrs       []Instr
	Preds, Succs []int32
}

// Operand is a register if it is not negative, and otherwise the constant Func.Consts[^operand].
type Operand int32

// ConstKind tells constants apart.
type ConstKind uint8

// The kinds of constant.
const (
	// ZeroConst is nil, or the zero value of a struct, array or type parameter.
	ZeroConst ConstKind = iota
	// BoolConst has Int 0 or 1.
	BoolConst
	IntConst
	StringConst
	// OtherConst is a float, a complex number or an integer beyond int64, spelt in Text.
	OtherConst
	// FuncConst is the function named by Text. A method expression names the method itself.
	FuncConst
	// GlobalConst is the address of the variable named by Text.
	GlobalConst
)

// Const is an operand that is known without running the function.
type Const struct {
	Kind ConstKind
	Type TypeID
	Int  int64
	Text string
	// Name is the declared name of an integer constant, where its type, or else its function, has
	// exactly one constant with the value. It lets "RoleAdmin" be told from the number 2.
	Name string
	// TypeArgs instantiate a generic FuncConst.
	TypeArgs []TypeID
}

// Op is an operation.
type Op uint8

// The operations. Each comment gives Args, and whichever other fields of Instr the operation uses.
const (
	// Alloc makes a zeroed variable called Name, and yields its address.
	Alloc Op = iota
	// Phi has one argument for each of the block's Preds. Name is its variable, if it has one.
	Phi
	// Copy [x] is any conversion that leaves the value recognisable.
	Copy
	// Box [x] puts x, which is of type Of, in an interface.
	Box
	// Assert [x] asserts the type Of. With CommaOk it yields a pair.
	Assert
	// Load [address].
	Load
	// Store [address, value].
	Store
	// FieldAddr [pointer] and FieldOf [struct] select the field Name of the struct type Of.
	FieldAddr
	FieldOf
	// IndexAddr [slice or array pointer, index] and IndexOf [array or string, index].
	IndexAddr
	IndexOf
	// Reslice [x, low, high] has a ZeroConst for a bound that is left out. Of is the type of x.
	Reslice
	// MakeSlice [length].
	MakeSlice
	MakeMap
	MakeChan
	// Lookup [map, key] yields a pair with CommaOk.
	Lookup
	// MapUpdate [map, key, value].
	MapUpdate
	// Range [map or string] starts an iteration, and Next [iterator] yields (ok, key, value).
	Range
	Next
	// Unary [x] and Binary [x, y] apply the Go operator Name. A receive is the Unary "<-", and
	// yields a pair with CommaOk. Of is the type of x.
	Unary
	Binary
	// Send [channel, value].
	Send
	// Select yields a tuple that starts with the index of the chosen case. Name has an "r" or
	// an "s" for each case that receives or sends. Args are the channels, and then the values that are sent.
	Select
	// Extract [tuple] takes the member Index.
	Extract
	// Closure binds Args to the free variables of the function Name.
	Closure
	// Bind [receiver] makes a method value. Of is the receiver's type. If that is an interface,
	// Name is the method's plain name; otherwise it is the function's qualified name.
	Bind
	// Call calls the function Name, with any receiver first in Args. Of is the receiver's type.
	// Variadic arguments arrive as one slice.
	Call
	// Invoke calls the method Name on Args[0], whose type is the interface or type parameter Of.
	Invoke
	// CallValue calls Args[0], whose type is Of.
	CallValue
	// Builtin calls the predeclared function Name. Of is the type of the first argument.
	Builtin
	RunDefers
	// If [condition].
	If
	Jump
	// Return [results...].
	Return
	// Panic [value].
	Panic
)

// Mode says when a call runs.
type Mode uint8

// The modes of a call.
const (
	Now Mode = iota
	Go
	Defer
)

// Instr is one instruction.
type Instr struct {
	Op      Op
	Mode    Mode
	CommaOk bool
	// Dest is the register that receives the result, or -1.
	Dest int32
	// Type is the type of the result. That of a call is set in every Mode.
	Type  TypeID
	Of    TypeID
	Index int32
	// File is the file of Pos. It differs from Func.File only in "path.init", which spans the package.
	File int32
	// Pos is where the expression starts. For a call through a selector it is the selected name, so
	// that each link of a chain has a position of its own.
	Pos  Pos
	Name string
	Args []Operand
	// Detail is set on calls.
	Detail *CallDetail
}

// CallDetail holds what a call knows beyond its operands.
type CallDetail struct {
	// ArgTypes are the static types of Instr.Args.
	ArgTypes []TypeID
	// TypeArgs instantiate the callee's TypeParams.
	TypeArgs []TypeID
	Variadic bool
}

// Directive is a "//tenantvet:" comment, found but not yet understood.
type Directive struct {
	// Text is what follows "tenantvet:".
	Text string
	File int32
	Pos  Pos
	// From and To are the lines that it covers: its own if it trails code, and otherwise also those
	// of the statement below it or the declaration that it documents.
	From, To int32
	// Line is that of the code which it trails or stands above.
	Line int32
	// Function is the Declared name of the function that contains it or that it documents.
	Function string
	// Target names what it documents, if anything: a function, method, type, variable, constant,
	// struct field ("path.Type.field") or interface method ("path.Type.Method").
	Target string
}
