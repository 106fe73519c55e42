// Package config reads .tenantvet.yaml, which overrides what is inferred.
package config

import "github.com/tenantvet/tenantvet/analyzer/internal/sqltree"

// FileName is the name that Load looks for.
const FileName = ".tenantvet.yaml"

// Config is a project's settings. The zero value infers everything.
// Table and column names are lower-cased.
type Config struct {
	// Path is the file that was read, or empty if there is none.
	Path string

	Dialect sqltree.Dialect
	// Schema lists files, folders and globs, relative to the folder of Path.
	Schema       []string
	OwnerColumns []string
	Tables       map[string]Table
	// AuditTables may be written by a read-only tool.
	AuditTables       []string
	IdempotentDeletes bool
	// Disable lists rule names.
	Disable []string
	// MinSeverity is "warning", "error" or empty.
	MinSeverity string
	// Exclude lists globs, relative to the folder of Path.
	Exclude []string

	// Guards are qualified functions whose success checks their arguments.
	Guards []string
	// Principals are qualified functions whose results are trusted identity, or types that are.
	Principals []string
	// Roots are patterns of packages that are linked as a main package is.
	Roots []string
	Sinks []Sink
	// EntryPoints are qualified functions that callers reach directly.
	EntryPoints []string
}

// Table overrides what is inferred about one table.
type Table struct {
	// Parent owns this table's rows, through the column Via.
	Parent, Via string
	Global      bool
	// Private lists columns that no response may carry.
	Private []string
	// Owner lists owner columns, all of which are required.
	Owner []string
	// Line is where the table is named in the file.
	Line int
}

// Sink is a function that runs SQL. Arguments count from 0, without the receiver.
type Sink struct {
	Function string
	// SQL is the argument that holds the text.
	SQL int
	// Args is the first argument that holds bound values. It defaults to the one after SQL.
	Args int
}
