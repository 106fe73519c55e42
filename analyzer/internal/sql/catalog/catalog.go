// Package catalog finds a project's DDL and replays it into tables, views, functions and roles.
//
// Objects are keyed by their lower-cased name. One outside the default schema (public, main)
// has the key "schema.name". The lookup methods hide the difference.
package catalog

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax/routine"
)

// Catalog is the state of the database after all its DDL.
type Catalog struct {
	Tables    map[string]*Table
	Views     map[string]*View
	Functions map[string]*Function
	Roles     map[string]*Role
	// Memberships gives, for a role, those whose privileges it has without a SET ROLE.
	Memberships map[string][]string
	// Queries maps the name of a sqlc query to its "-- name:" line.
	Queries map[string]Origin
	// Dialects is in order of likelihood, and empty if nothing shows the dialect.
	Dialects []syntax.Dialect
	// Sources lists the files and folders that the DDL came from, relative to the root.
	Sources []string
	// UnknownRowSecurity says that dynamic SQL enables row security, or makes policies, on tables that
	// cannot be named, so that a table may be better protected than it looks here.
	UnknownRowSecurity bool
	// PossiblePolicies are those that such SQL makes.
	PossiblePolicies []*syntax.Policy
	// Unread names the tables that are missing because their DDL leaves its columns to run time.
	Unread []string
	// Digest changes whenever an input does. SchemaDigest leaves out all of Queries but which files have any.
	Digest, SchemaDigest string
}

// Origin is where a statement stands.
type Origin struct {
	// File is relative to the root, with forward slashes. It may start with "../".
	File string
	Line int
	// Comments holds those just above the statement, inside it, and after it on its last line.
	Comments []Comment
}

// Comment is a SQL comment, with its -- or /* marks.
type Comment struct {
	Text string
	Line int
}

// Table is a table.
type Table struct {
	// Key is the table's key in Catalog.Tables. Schema is empty for the default schema.
	Key, Schema, Name string
	Origin
	Columns []*Column
	// Keys holds the primary key, unique constraints and unique indexes.
	Keys        []Key
	ForeignKeys []ForeignKey
	Checks      []Check
	// PartitionOf is the key of the table that this one is a partition of.
	PartitionOf string

	RowSecurity, ForceRowSecurity bool
	Policies                      []*Policy
	Grants                        []Grant
	// Owner is the owning role, or empty where that is whoever runs the migrations.
	Owner    string
	Triggers []*Trigger
	// Namesake is a file that defines a table of this name, and that seems to be for another database.
	Namesake string
}

// Trigger is a trigger on a table.
type Trigger struct {
	syntax.CreateTrigger
	Origin
	Dialect syntax.Dialect
	// Guards lists the columns of the new row that it names, if it can refuse the row.
	Guards []string
}

// Column is a column. The Enum of one whose type is a PostgreSQL enum is filled in.
type Column = syntax.ColumnDef

// Key is a set of columns that is unique.
type Key struct {
	Name string
	// Columns may hold "" for an expression over several columns.
	Columns []string
	Primary bool
	// Partial marks an index with a WHERE, which is unique among some rows only.
	Partial bool
}

// ForeignKey is a reference to another table.
type ForeignKey struct {
	Name    string
	Columns []string
	// Table is the key of the referenced table, which may be absent from the catalog.
	Table string
	// RefColumns is that table's primary key where the DDL names no columns, or empty if that is unknown.
	RefColumns []string
}

// Check is a CHECK constraint.
type Check struct {
	Name string
	Expr syntax.Expr
}

// Policy is a row security policy, after any ALTER POLICY. Its Origin is the last statement that set an expression.
type Policy struct {
	Name string
	Origin
	// Command is "all", "select", "insert", "update" or "delete".
	Command string
	// Roles is ["public"] for a policy that applies to everyone.
	Roles       []string
	Restrictive bool
	// Using and WithCheck are nil where they are not written.
	Using, WithCheck syntax.Expr
	// Text is the statement at Origin.
	Text string
}

// Grant is one GRANT or REVOKE on an object for one role. They are listed in the order they ran,
// less those that a later one replaced.
type Grant struct {
	Role   string
	Revoke bool
	// Privileges is empty for ALL.
	Privileges []string
}

// View is a view.
type View struct {
	Key, Schema, Name string
	Origin
	// Columns is the explicit column list, if any.
	Columns                       []string
	Select                        *syntax.Select
	Materialized, SecurityInvoker bool
	Grants                        []Grant
	// Owner is as for a Table.
	Owner string
	// Text is the statement at Origin.
	Text string
}

// Function is a function or procedure, the last that was made under its name.
type Function struct {
	Key, Schema, Name string
	Origin
	// Definition has SecurityDefiner as any later ALTER FUNCTION left it.
	Definition syntax.CreateFunction
	Body       routine.Body
	// Overloads are the others of this name, which take other arguments.
	Overloads []*Function
	Grants    []Grant
	// Owner is as for a Table.
	Owner string
	// Text is the statement at Origin.
	Text string
}

// Role is a database role.
type Role struct {
	Name string
	Origin
	BypassRLS, Superuser bool
	// NoInherit says that the roles granted to it give it nothing until it takes them, unless a grant says otherwise.
	NoInherit bool
}

// Table finds the table that a statement means by schema and name, or returns nil.
func (c *Catalog) Table(schema, name string) *Table { return lookup(c.Tables, schema, name) }

// View finds a view as Table finds a table.
func (c *Catalog) View(schema, name string) *View { return lookup(c.Views, schema, name) }

// Function finds a function as Table finds a table.
func (c *Catalog) Function(schema, name string) *Function { return lookup(c.Functions, schema, name) }

// Column returns the named column, or nil.
func (t *Table) Column(name string) *Column {
	for _, c := range t.Columns {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// PrimaryKey returns the columns of the primary key, or nil.
func (t *Table) PrimaryKey() []string {
	for _, k := range t.Keys {
		if k.Primary {
			return k.Columns
		}
	}
	return nil
}

func keyOf(schema, name string) string {
	if schema == "" || schema == "public" || schema == "main" {
		return name
	}
	return schema + "." + name
}

// lookup falls back across schemas, because the search path is set where we cannot see it.
func lookup[T any](objects map[string]*T, schema, name string) *T {
	if found := objects[keyOf(schema, name)]; found != nil {
		return found
	}
	if found := objects[name]; found != nil || schema != "" && !syntax.HasHole(schema) {
		return found
	}
	best := ""
	for key := range objects {
		dot := len(key) - len(name) - 1
		if dot > 0 && key[dot] == '.' && key[dot+1:] == name && (best == "" || key < best) {
			best = key
		}
	}
	return objects[best]
}
