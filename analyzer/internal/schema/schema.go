// Package schema says who owns the rows of each table.
package schema

// Table is a table and its ownership.
type Table struct {
	Name string
	// Owners are the owner columns, the primary one first.
	Owners []string
}
