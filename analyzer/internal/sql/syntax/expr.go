package syntax

// Expr is a value: *Column, *Star, *Literal, *ParamRef, *HoleExpr, *Op, *Quantified, *Call, *Cast,
// *Case, *Row, *Array, *Subquery or *Unknown.
type Expr interface {
	Node
	expr()
}

type isExpr struct{}

func (isExpr) node() {}
func (isExpr) expr() {}

// Column refers to a column, or to a whole row or a function's argument by name.
type Column struct {
	isExpr
	Schema, Table, Name string
}

// Star is * or t.*.
type Star struct {
	isExpr
	Table string
}

// LiteralKind is the type of a literal.
type LiteralKind string

// The kinds of literal. Default is the keyword DEFAULT in VALUES or SET.
const (
	Null    LiteralKind = "null"
	Bool    LiteralKind = "bool"
	Number  LiteralKind = "number"
	String  LiteralKind = "string"
	Bytes   LiteralKind = "bytes"
	Default LiteralKind = "default"
)

// Literal is a constant.
type Literal struct {
	isExpr
	Kind LiteralKind
	// Value is "true" or "false", a signed decimal number, a string's content, or bytes in hexadecimal.
	Value string
}

// ParamRef is a use of a parameter.
type ParamRef struct {
	isExpr
	// Index is the parameter's place in Statement.Params.
	Index int
}

// HoleExpr is a column, qualifier or string literal that contains Hole.
type HoleExpr struct {
	isExpr
	// Text is the dotted name, or the string's content.
	Text string
	// Quoted says that the hole is inside a string literal, so that it is one value and no more SQL.
	Quoted bool
}

// Operators that have one spelling in the tree, whatever the dialect wrote. Negated forms (NOT LIKE,
// NOT BETWEEN, IS NOT NULL, IS DISTINCT FROM, NOT IN, NOT EXISTS) are OpNot around the plain form.
const (
	OpAnd     = "and" // two or more arguments, none of them an OpAnd
	OpOr      = "or"  // likewise
	OpNot     = "not"
	OpEq      = "="
	OpNe      = "<>"
	OpIs      = "is" // null-safe equality: IS NULL, IS TRUE, IS NOT DISTINCT FROM, <=>
	OpLike    = "like"
	OpILike   = "ilike"
	OpBetween = "between" // value, low, high
	OpConcat  = "||"
	OpIndex   = "[]" // array, subscript
)

// Op applies an operator. Any without a constant above has its lower-cased spelling: "<", "+", "->>",
// "@>", "regexp", "xor". A prefix operator has one argument, and LIKE has its ESCAPE as a third.
type Op struct {
	isExpr
	Name string
	Args []Expr
}

// Quantified is Left Op ANY (Right) or Left Op ALL (Right). IN is "=" ANY.
type Quantified struct {
	isExpr
	Op   string
	All  bool
	Left Expr
	// Right is a *Subquery of kind Rows, an *Array (also for the list of IN), or any array-valued expression.
	Right Expr
}

// Call calls a function. COALESCE, NULLIF, GREATEST, CURRENT_USER, CURRENT_TIMESTAMP and the like are
// calls too. The argument of count(*) is a *Star.
type Call struct {
	isExpr
	Schema, Name string
	Args         []Expr
	// ArgNames names the last of Args, which are passed as name => value.
	ArgNames []string
	// Procedure marks the subject of a CALL statement.
	Procedure bool
	Distinct  bool
	OrderBy   []Order
	Filter    Expr
	Over      *Window
}

// Window is the OVER of a call, with a named window filled in.
type Window struct {
	PartitionBy []Expr
	OrderBy     []Order
	// Framed says that there is a ROWS, RANGE or GROUPS clause, which is not kept.
	Framed bool
}

// Cast converts a value. COLLATE leaves no node.
type Cast struct {
	isExpr
	Expr Expr
	// Type is lower-cased, without schema or size, and ends in [] for an array.
	// PostgreSQL's keywords have their catalog names: int4, int8, bool, varchar, timestamptz.
	Type string
}

// Case is CASE, with or without an operand.
type Case struct {
	isExpr
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one arm of CASE.
type When struct{ Condition, Result Expr }

// Row is (a, b) or ROW(a, b).
type Row struct {
	isExpr
	Items []Expr
}

// Array is ARRAY[a, b], or the list of IN.
type Array struct {
	isExpr
	Items []Expr
}

// SubqueryKind says how a subquery's rows are used.
type SubqueryKind string

// The kinds of subquery.
const (
	Scalar  SubqueryKind = "scalar"
	Exists  SubqueryKind = "exists"
	ArrayOf SubqueryKind = "array" // ARRAY(SELECT ...)
	Rows    SubqueryKind = "rows"  // the right side of a Quantified
)

// Subquery is a query used as a value.
type Subquery struct {
	isExpr
	Kind   SubqueryKind
	Select *Select
}

// Unknown is syntax that is not modelled. It keeps the expressions inside it, so no subquery is lost.
type Unknown struct {
	isExpr
	// What names the syntax, for messages.
	What string
	Args []Expr
}
