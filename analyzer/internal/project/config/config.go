// Package config reads .tenantvet.yaml, which overrides what is inferred.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// FileName is the name that Load looks for.
const FileName = ".tenantvet.yaml"

// MaxBudget is the most that the bounds can be multiplied by. Past it, the depth of calls would
// overflow the stack.
const MaxBudget = 20

// Config is a project's settings. The zero value infers everything.
// Table and column names are lower-cased.
type Config struct {
	// Path is the file that was read, or empty if there is none.
	Path string
	// Dir is the folder that Schema and Exclude are relative to: the file's own if that is
	// the root or above it, and otherwise the root. Empty means the root.
	Dir string

	Dialect syntax.Dialect
	// Schema lists files, folders and globs.
	Schema       []string
	OwnerColumns []string
	// SingleTenant says that owner_columns is set, and empty.
	SingleTenant bool
	Tables       map[string]Table
	// AuditTables may be written by a read-only tool.
	AuditTables       []string
	IdempotentDeletes bool
	// Disable lists rule names.
	Disable []string
	// MinSeverity is "warning", "error" or empty.
	MinSeverity string
	// FailOn is the lowest level that fails a run of the command, or empty.
	FailOn string
	// Exclude lists globs.
	Exclude []string

	// Qualified names are spelt as Canonical returns them.

	// Guards are qualified functions whose success checks their arguments.
	Guards []string
	// Principals are qualified functions whose results are trusted identity, or types that are.
	Principals []string
	// Operators name what marks someone who runs the installation, and NoChecks what protects nothing.
	Operators, NoChecks []string
	// Budget multiplies every bound on the work, unless it is 0.
	Budget int
	// Roots are patterns of packages that are linked as a main package is.
	Roots []string
	Sinks []Sink
	// EntryPoints are qualified functions that callers reach directly.
	EntryPoints []string

	// rootFromDir is the root's path below Dir.
	rootFromDir string
	// lines holds the line of each list item, by key and value.
	lines map[[2]string]int
}

// Table overrides what is inferred about one table.
type Table struct {
	// Parent owns this table's rows, through the column Via.
	Parent, Via string
	Global      bool
	// Shared says that everyone may read the rows and refer to them.
	Shared bool
	// Private lists columns that no response may carry.
	Private []string
	// Secret lists columns whose values are credentials, and Public those that open a row to everyone.
	Secret, Public []string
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

// Line returns the line of an item in the list under key, or 0.
func (c *Config) Line(key, item string) int { return c.lines[[2]string{key, item}] }

// Errorf returns an error that names the file and a line in it.
func (c *Config) Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", cmp.Or(c.Path, FileName), line, fmt.Sprintf(format, args...))
}

// Caused reports whether err is a fault in the file. Every such error starts with the file's name.
func (c *Config) Caused(err error) bool {
	return err != nil && c.Path != "" && strings.HasPrefix(err.Error(), c.Path+":")
}

// CheckRules reports each name under disable that is not among the known rules.
func (c *Config) CheckRules(known []string) error {
	var errs []error
	for _, rule := range c.Disable {
		if !slices.Contains(known, rule) {
			errs = append(errs, c.Errorf(c.Line("disable", rule), "unknown rule %q", rule))
		}
	}
	return errors.Join(errs...)
}
