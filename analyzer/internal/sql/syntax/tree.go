// Package syntax parses PostgreSQL, SQLite and MySQL text into one small tree.
//
// Every identifier in the tree is lower-cased and unquoted. Parentheses leave no node.
// An absent optional part is nil or empty.
package syntax

import "strings"

// Dialect names a grammar.
type Dialect string

// The dialects that can be parsed.
const (
	Postgres Dialect = "postgres"
	SQLite   Dialect = "sqlite"
	MySQL    Dialect = "mysql"
)

// Hole is an identifier that stands for text which could not be evaluated.
const Hole = "tenantvet_hole"

// HasHole reports whether part of a lower-cased name or text is unknown.
func HasHole(name string) bool { return strings.Contains(name, Hole) }

// Statement is one parsed statement.
type Statement struct {
	Dialect Dialect
	// Text is the statement as written, from its first token to its last, without the semicolon.
	Text string
	// Offset is where Text starts in the parsed text, in bytes.
	Offset int
	// Params are the distinct parameters, in order of first appearance.
	Params []Param
	Body   Body
}

// Param is a value that the caller binds.
type Param struct {
	// Position is the argument's number, from 1, or 0 if the parameter is named.
	// Each bare ? takes the next number, counting across all statements of the text.
	Position int
	// Name is as written, without its sigil and in its original case.
	Name string
}

// Node is any part of a statement. Every node is a pointer to a struct of this package.
type Node interface{ node() }

// Body is a whole statement: *Select, *Insert, *Update, *Delete, *Merge, *Set, *Truncate, *Other
// or a schema change.
type Body interface {
	Node
	body()
}

// Source is an item of FROM: *Table, *Derived, *TableFunc or *Join.
type Source interface {
	Node
	source()
}

type isBody struct{}

func (isBody) node() {}
func (isBody) body() {}

type isSource struct{}

func (isSource) node()   {}
func (isSource) source() {}

// Name is a name with an optional schema.
type Name struct{ Schema, Name string }

// String joins the schema and the name with a dot.
func (n Name) String() string {
	if n.Schema == "" {
		return n.Name
	}
	return n.Schema + "." + n.Name
}

// Select is a query in one of three forms: a set operation (SetOp is set), a VALUES list
// (Values is set), or a plain SELECT. With, OrderBy, Limit and Offset apply to all three.
type Select struct {
	isBody
	With *With

	// SetOp is "union", "intersect" or "except".
	SetOp       string
	All         bool
	Left, Right *Select

	Values [][]Expr

	Distinct   bool
	DistinctOn []Expr
	Targets    []Target
	// From holds the comma-separated items. SQLite and MySQL commas may appear as CrossJoin instead.
	From    []Source
	Where   Expr
	GroupBy []Expr
	Having  Expr

	OrderBy       []Order
	Limit, Offset Expr
	// Locking is set by FOR UPDATE and FOR SHARE.
	Locking bool
}

// Target is an item of a select list or of RETURNING.
type Target struct {
	Expr  Expr
	Alias string
}

// OutputName returns the name of a result column, or "" if it has none.
func (t Target) OutputName() string {
	if t.Alias != "" {
		return t.Alias
	}
	switch e := t.Expr.(type) {
	case *Column:
		return e.Name
	case *Call:
		return e.Name
	case *Cast:
		return Target{Expr: e.Expr}.OutputName()
	case *Subquery:
		if e.Kind == Scalar && len(e.Select.Targets) == 1 {
			return e.Select.Targets[0].OutputName()
		}
		return string(e.Kind)
	}
	return ""
}

// Order is an item of ORDER BY.
type Order struct {
	Expr Expr
	Desc bool
}

// With is a list of common table expressions.
type With struct {
	// Recursive says that a query may name itself. In SQLite that needs no keyword, so it is always set.
	Recursive bool
	CTEs      []CTE
}

// CTE is a named query.
type CTE struct {
	Name    string
	Columns []string
	// Body is a *Select, *Insert, *Update, *Delete or *Merge.
	Body Body
}

// Table refers to a table, a view or a CTE.
type Table struct {
	isSource
	Schema, Name string
	Alias        string
	// Columns renames the leading columns, as in t(a, b).
	Columns []string
	// Hole says that Name is wholly or partly unknown. An unknown Schema alone does not set it.
	Hole bool
}

// Label is the name that qualifies the table's columns.
func (t *Table) Label() string {
	if t.Alias != "" {
		return t.Alias
	}
	return t.Name
}

// Derived is a subquery in FROM.
type Derived struct {
	isSource
	Select  *Select
	Lateral bool
	Alias   string
	Columns []string
}

// TableFunc is a function in FROM, such as unnest or json_each. It sees the items before it.
type TableFunc struct {
	isSource
	// Calls has one item, except in ROWS FROM. An item is a *Call, or *Unknown for special syntax.
	Calls   []Expr
	Alias   string
	Columns []string
}

// JoinKind says which sides of a join are preserved.
type JoinKind string

// The kinds of join. A join with no condition is a CrossJoin, unless it is outer or natural.
const (
	InnerJoin JoinKind = "inner"
	LeftJoin  JoinKind = "left"
	RightJoin JoinKind = "right"
	FullJoin  JoinKind = "full"
	CrossJoin JoinKind = "cross"
)

// Join combines two sources.
type Join struct {
	isSource
	Kind        JoinKind
	Left, Right Source
	On          Expr
	Using       []string
	Natural     bool
	// Alias names the whole join, as in (a JOIN b) AS j.
	Alias string
}

// Assignment is one column of SET. (a, b) = (x, y) becomes two assignments, and (a, b) = (SELECT x, y ...)
// two whose values are copies of the subquery that each select one column.
type Assignment struct {
	// Table is the qualifier, which only MySQL allows.
	Table string
	// Column may be unknown: see HasHole.
	Column string
	Value  Expr
}

// Insert is INSERT or REPLACE. MySQL's INSERT ... SET becomes Columns and one row of values.
type Insert struct {
	isBody
	With    *With
	Table   *Table
	Columns []string
	// Select supplies the rows, often in its Values. It is nil for DEFAULT VALUES.
	Select *Select
	// Replace is set by REPLACE and INSERT OR REPLACE.
	Replace bool
	// Conflicts has at most one item, except in SQLite. INSERT IGNORE and OR IGNORE give an empty one.
	Conflicts []Conflict
	Returning []Target
}

// Conflict is ON CONFLICT or ON DUPLICATE KEY. In every dialect the proposed row is the table "excluded".
// With no Target and no Constraint, any unique key can conflict.
type Conflict struct {
	Target      []Expr
	TargetWhere Expr
	Constraint  string
	// Set is empty for DO NOTHING.
	Set   []Assignment
	Where Expr
}

// Update is UPDATE.
type Update struct {
	isBody
	With *With
	// Table is nil in MySQL's multi-table form: From then holds every table, and Set says which are written.
	Table     *Table
	Set       []Assignment
	From      []Source
	Where     Expr
	OrderBy   []Order
	Limit     Expr
	Returning []Target
}

// Delete is DELETE.
type Delete struct {
	isBody
	With *With
	// Table is nil in MySQL's multi-table form: From then holds every table, and Targets
	// the labels of those that lose rows.
	Table   *Table
	Targets []string
	// From is the USING list.
	From      []Source
	Where     Expr
	OrderBy   []Order
	Limit     Expr
	Returning []Target
}

// Merge is MERGE.
type Merge struct {
	isBody
	With      *With
	Table     *Table
	Source    Source
	On        Expr
	Arms      []MergeArm
	Returning []Target
}

// MergeMatch says which rows an arm of MERGE handles.
type MergeMatch string

// The cases of WHEN.
const (
	Matched            MergeMatch = "matched"
	NotMatched         MergeMatch = "not matched"
	NotMatchedBySource MergeMatch = "not matched by source"
)

// MergeArm is one WHEN of MERGE.
type MergeArm struct {
	Match     MergeMatch
	Condition Expr
	// Action is "update", "delete", "insert" or "nothing".
	Action string
	// Set holds the columns of an update or insert. Column is empty where an insert lists none.
	Set []Assignment
}

// Set is SET or RESET. SET ROLE has the name "role", SET SESSION AUTHORIZATION "session_authorization",
// and RESET ALL "all". A bare word as a value is a string literal. Resets have no values.
type Set struct {
	isBody
	Name   string
	Local  bool
	Values []Expr
}

// Truncate is TRUNCATE.
type Truncate struct {
	isBody
	Tables []*Table
}

// Other is a valid statement that is not modelled, such as BEGIN or PRAGMA.
type Other struct {
	isBody
	// Verb is the first word, lower-cased.
	Verb string
}
