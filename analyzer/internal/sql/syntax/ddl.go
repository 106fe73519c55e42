package syntax

import (
	"slices"
	"strings"
)

// CreateTable is CREATE TABLE in any form.
type CreateTable struct {
	isBody
	Name        Name
	IfNotExists bool
	Temporary   bool
	Columns     []ColumnDef
	// Constraints includes those written on a column.
	Constraints []Constraint
	// Like names the tables whose columns are copied: LIKE, INHERITS, OF and PARTITION OF.
	Like []Name
	// Partition says that the table is a partition of Like[0].
	Partition bool
	// Composite marks CREATE TYPE AS, which makes no table, only columns that a table OF the type copies.
	Composite bool
	// As is the query of CREATE TABLE AS.
	As *Select
}

// ColumnDef declares a column.
type ColumnDef struct {
	Name string
	// Type is spelled as in Cast.
	Type    string
	NotNull bool
	Default Expr
	// Generated is the expression of a computed column.
	Generated Expr
	// Auto marks serial, identity and auto-increment columns.
	Auto bool
	// Enum holds the values of MySQL's ENUM type.
	Enum []string
}

// ConstraintKind is the kind of a table constraint.
type ConstraintKind string

// The kinds of constraint.
const (
	PrimaryKey ConstraintKind = "primary key"
	Unique     ConstraintKind = "unique"
	ForeignKey ConstraintKind = "foreign key"
	Check      ConstraintKind = "check"
)

// Constraint is a key, a unique index or a check.
type Constraint struct {
	Kind ConstraintKind
	Name string
	// Columns holds, for an index on an expression, the one column that the expression names, or else "".
	Columns []string
	// Expr is the condition of a check, or the WHERE of a partial index.
	Expr Expr
	// Index names the unique index that the key takes over (USING INDEX).
	Index      string
	References Name
	// RefColumns is empty where a foreign key means the primary key.
	RefColumns []string
}

// AlterTable is ALTER TABLE or ALTER VIEW. CREATE UNIQUE INDEX is one too, which adds a constraint.
type AlterTable struct {
	isBody
	Name    Name
	Changes []Change
}

// ChangeKind says what a Change does, and which of its fields count.
type ChangeKind int

// The changes to a table.
const (
	AddColumn          ChangeKind = iota + 1 // Column
	DropColumn                               // Name
	ReplaceColumn                            // Name, Column
	RenameColumn                             // Name, NewName
	SetType                                  // Name, Column.Type
	SetDefault                               // Name, Column.Default
	SetNotNull                               // Name, On
	SetAuto                                  // Name, On
	AddConstraint                            // Constraint
	DropConstraint                           // Name; "primary" is MySQL's primary key
	RenameConstraint                         // Name, NewName
	SetRowSecurity                           // On
	SetForceSecurity                         // On
	SetSecurityInvoker                       // On
	AttachPartition                          // Name
	SetOwner                                 // Name
)

// Change is one action of ALTER TABLE.
type Change struct {
	Kind          ChangeKind
	Name, NewName string
	On            bool
	Column        ColumnDef
	Constraint    Constraint
}

// ObjectKind is the kind of thing that Drop, Rename and Grant act on.
type ObjectKind string

// The kinds of object. Tables and views share their names, so both are relations.
const (
	RelationObject ObjectKind = "relation"
	IndexObject    ObjectKind = "index"
	FunctionObject ObjectKind = "function"
	PolicyObject   ObjectKind = "policy"
	TypeObject     ObjectKind = "type"
	RoleObject     ObjectKind = "role"
	SchemaObject   ObjectKind = "schema"
	TriggerObject  ObjectKind = "trigger"
)

// Drop removes objects.
type Drop struct {
	isBody
	Kind  ObjectKind
	Names []Name
	// Signatures has, for each of Names, the Signature of a function, or "" if none is given.
	Signatures []string
	// Table holds a policy, a trigger in PostgreSQL, or an index in MySQL.
	Table Name
}

// Rename renames an object or moves it to another schema. An empty part of To stays as it was.
type Rename struct {
	isBody
	Kind     ObjectKind
	From, To Name
	// Table holds a policy.
	Table Name
}

// CreateEnum is CREATE TYPE AS ENUM or, with Extend, ALTER TYPE ADD VALUE or RENAME VALUE.
type CreateEnum struct {
	isBody
	Name   Name
	Values []string
	Extend bool
	// Replaces is the value that is renamed.
	Replaces string
}

// CreateView is CREATE VIEW.
type CreateView struct {
	isBody
	Name            Name
	Columns         []string
	Select          *Select
	Materialized    bool
	SecurityInvoker bool
}

// CreateFunction is CREATE FUNCTION or PROCEDURE in PostgreSQL or MySQL.
type CreateFunction struct {
	isBody
	Name      Name
	Procedure bool
	// Args includes the outputs, and the columns of RETURNS TABLE.
	Args []Argument
	// Returns is the result type, such as "bool", "trigger" or a table's name; "record" for RETURNS TABLE.
	Returns    string
	ReturnsSet bool
	// Language is "mysql" for that dialect's own.
	Language        string
	SecurityDefiner bool
	// Source is the body's text, which package routine reads.
	Source string
	// Inline holds a body that is not quoted: RETURN x, as SELECT x, or BEGIN ATOMIC.
	Inline []*Statement
}

// Argument is a routine's argument. The body refers to it by a Column of its name, or by a Param
// with its position.
type Argument struct {
	// Name may be empty.
	Name, Type        string
	In, Out, Variadic bool
	Default           Expr
}

// Inputs returns the arguments that take a value.
func (f *CreateFunction) Inputs() []Argument {
	return slices.DeleteFunc(slices.Clone(f.Args), func(a Argument) bool { return !a.In })
}

// Places returns, for each declared argument, the index of the value that the call gives it, or -1.
// It returns nil if the call does not fit.
func (f *CreateFunction) Places(call *Call) []int {
	found, unnamed, used := make([]int, len(f.Args)), len(call.Args)-len(call.ArgNames), 0
	for i, arg := range f.Args {
		switch named := slices.Index(call.ArgNames, arg.Name); {
		case !arg.In && !f.Procedure:
			found[i] = -1
		case used < unnamed && arg.Variadic:
			found[i], used = used, unnamed
		case used < unnamed:
			found[i], used = used, used+1
		case named >= 0:
			found[i], used = unnamed+named, used+1
		case arg.Default != nil || !arg.In:
			found[i] = -1
		default:
			return nil
		}
	}
	if used < len(call.Args) {
		return nil
	}
	return found
}

// Signature tells the overloads of a name apart.
func (f *CreateFunction) Signature() string {
	return signature(each(f.Inputs(), func(a Argument) string { return a.Type }))
}

func signature(types []string) string { return "(" + strings.Join(types, ",") + ")" }

// CreateTrigger is CREATE TRIGGER in any dialect.
type CreateTrigger struct {
	isBody
	Name  string
	Table Name
	// Events holds "insert", "update", "delete" and "truncate".
	Events []string
	// Function is what a PostgreSQL trigger runs, and Source the text of any other's condition and body.
	Function Name
	Source   string
}

// AlterFunction is ALTER FUNCTION ... SECURITY DEFINER or INVOKER or, if Owner is set, OWNER TO.
type AlterFunction struct {
	isBody
	Name            Name
	SecurityDefiner bool
	Owner           string
}

// Policy is CREATE POLICY or, with Alter, ALTER POLICY, whose empty parts stay as they were.
type Policy struct {
	isBody
	Alter bool
	Name  string
	Table Name
	// Command is "all", "select", "insert", "update" or "delete".
	Command string
	// Roles is ["public"] where CREATE POLICY names none.
	Roles            []string
	Restrictive      bool
	Using, WithCheck Expr
}

// Role is CREATE ROLE or ALTER ROLE. A nil attribute is not mentioned.
type Role struct {
	isBody
	Name                          string
	BypassRLS, Superuser, Inherit *bool
	// InRoles are the roles that it is made a member of, and Members those that are made its own.
	InRoles, Members []string
}

// GrantRole is GRANT or REVOKE of membership in roles. Inherit is nil unless it is mentioned.
type GrantRole struct {
	isBody
	Revoke         bool
	Roles, Members []string
	Inherit        *bool
}

// Grant is GRANT or REVOKE on relations or functions.
type Grant struct {
	isBody
	Revoke bool
	Kind   ObjectKind
	// Objects holds, for ALL ... IN SCHEMA, a Name with only its Schema.
	Objects []Name
	// Privileges is lower-cased, and empty for ALL.
	Privileges []string
	Roles      []string
}

// Block is the parts of MySQL's RENAME TABLE, or of an ALTER TABLE that also renames.
type Block struct {
	isBody
	Statements []*Statement
}

// Do is PostgreSQL's DO. Package routine reads its text.
type Do struct {
	isBody
	Source string
}
