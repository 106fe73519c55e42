// Package confine works out which rows a statement can reach.
//
// It is a pure function of statement and schema. It does not know what the parameters hold, so it
// answers with a formula over them, which the driver evaluates for each call path.
package confine

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/settings"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Verdict describes one statement.
type Verdict struct {
	// Refs has each reference to a base table, owned or not, through CTEs, subqueries, views and routines.
	Refs []*Ref
	// Outputs are the columns of the SELECT list or of RETURNING, with stars expanded.
	Outputs []Output
	// OpenEnded says that a star could not be expanded, so that Outputs is incomplete.
	OpenEnded bool
	// Matched lists the references that have matched a row whenever the statement returns or
	// changes one. It is empty for an aggregate that yields a row regardless.
	Matched []*Ref
	// AlwaysRow says that the statement yields a row even if nothing matches.
	AlwaysRow bool
	// Choosers are the owned references that a key picks, and that choose which rows of global tables the
	// result has. Each output shows something of them.
	Choosers []Source
	// Unclear is the first condition of the statement's own that is not understood, or nil.
	Unclear syntax.Expr
	// TooLarge says that the statement was judged only in part, if at all, since it reads too many tables.
	TooLarge bool
	// Unread names the routines that the statement calls and that may run SQL which Refs lacks: it is made
	// at run time, in another language or in a recursion, or the schema does not have the procedure.
	Unread []string
	// Settings lists what the routines that it calls change in the session. settings.Of has its own changes.
	Settings []Setting

	schema *ownership.Schema
}

// Access is what a statement does to a table.
type Access uint8

// The kinds of access.
const (
	Read Access = iota
	Insert
	Update
	Delete
	// Upsert is the arm of an INSERT, REPLACE or MERGE that overwrites an existing row. Its Filter
	// comes from the conflict key and the arm's condition. The statement has an Insert too.
	Upsert
)

// Ref is one reference to a table.
type Ref struct {
	Table  *ownership.Table
	Alias  string
	Access Access
	// Truncates marks a Delete that is a TRUNCATE.
	Truncates bool
	// Routine is the key of the stored routine whose body holds the reference, if one does.
	Routine string
	// Filter says what restricts the rows: directly, or through joins, subqueries and CTEs.
	Filter *RowFilter
	// Exposed says that what is read shows in the result (as columns, a count or an EXISTS) or in
	// stored values. A reference that only filters another is not exposed.
	Exposed bool
	// OneRow says that single values fix every column of a unique key. It is false for a write in a routine,
	// whose count of rows the statement does not report.
	OneRow bool
	// ByKey says that a parameter picks the rows by their id or by a reference to an owned table.
	// That holds even for an id that is unique only within a tenant, which gives no KeyPredicate.
	ByKey bool
	// Checks indexes the Outputs that each confine this reference once they are found to be the
	// caller's: its owner, parent and key columns, and those of the rows that it is joined to.
	Checks []int
	// Stores lists what an Insert, Update or Upsert writes.
	Stores []Store

	listed bool
}

// MayHold reports whether the table has the column, and the column's qualifier names no other.
func (r *Ref) MayHold(c *syntax.Column) bool {
	return (c.Table == "" || c.Table == r.Alias || c.Table == r.Table.Name) && r.Table.Has(c.Name)
}

// Op is the operator of a RowFilter.
type Op uint8

// The operators.
const (
	// Open restricts nothing that bears on ownership.
	Open Op = iota
	// Keyed holds a KeyPredicate.
	Keyed
	// All is a conjunction: one confining part is enough.
	All
	// Any is a disjunction: every part must confine. With no parts, no row matches.
	Any
	// IfZero holds for every row if Param is NULL, empty, zero or false, and otherwise for none.
	IfZero
	// IfSet holds for every row if Param is true or has some chosen value, and otherwise for none.
	IfSet
	// Unknown is a condition that cannot be understood, such as a hole, and may well confine.
	Unknown
	// Tested looks for Param inside an array or a document of the row. It may confine, as an access list
	// does, if Param is the principal's. Otherwise it is Open.
	Tested
)

// RowFilter is a formula that every reachable row satisfies.
type RowFilter struct {
	Op        Op
	Parts     []*RowFilter
	Predicate *KeyPredicate
	Param     int

	// matchesLiteral marks an IfSet that asks for one value, and not for any.
	matchesLiteral bool
}

// Role says what the value of a predicate identifies.
type Role uint8

// The roles of a keyed column.
const (
	// Owner is an owner column, or the primary key of the table of tenants.
	Owner Role = iota
	// Parent is a key of another owned table.
	Parent
	// Key is the row's own key, unique across tenants.
	Key
	// Secret is a token or its hash: knowing the value is the right to the row.
	Secret
	// Login is a login name or a tenant's slug.
	Login
	// Public is a public or shared mark tested against a constant, or an owner that IS NULL.
	// If the predicate has a Param, the mark is tested against that, and it must hold a constant.
	Public
	// Session is an owner compared with the database session's identity, by the statement or by
	// row security.
	Session
)

// NoParam stands for a value that is no parameter, such as a literal.
const NoParam = settings.NoParam

// Setting is a change to the database session.
type Setting = settings.Setting

// KeyPredicate says that a column equals a value, or is among a list of values.
type KeyPredicate struct {
	// Ref holds the column. Through a join it differs from the reference that is limited.
	Ref    *Ref
	Column string
	Role   Role
	// Param indexes the statement's parameters, or is NoParam.
	Param int
	// Many says that the value is a list, or one of several.
	Many bool
}

// Store is one value that is written to a column. A column has one for each value that it can get.
type Store struct {
	Column string
	// Param is the parameter that is stored, seen through casts and COALESCE, or NoParam.
	Param int
	// From is the reference that the value is copied from, if any.
	From *Ref
	// Filter, for an owner or parent column, says what ties the value: its own parameter, whatever confines
	// a row whose key the statement finds equal to it, and the tests of other parameters under which it is stored.
	// It is nil for other columns.
	Filter *RowFilter
	// Trigger names one that may refuse the value of such a column.
	Trigger string
}

// Output is one column of the result.
type Output struct {
	Name string
	// Sources are the columns that it is made from. An aggregate or EXISTS over a table has a
	// Source with no Column.
	Sources []Source
	// Plain says that the output is its one source, unchanged but for casts and COALESCE with a
	// constant.
	Plain bool
	// Matched lists the references that have matched a row whenever the value is true or not zero.
	Matched []*Ref
	// Narrowed has a copy of each of those that the value's truth limits further, as when it compares
	// the owner. The copy's Filter holds wherever the value is true.
	Narrowed []*Ref
}

// Source is a column of a reference.
type Source struct {
	Ref    *Ref
	Column string
}
