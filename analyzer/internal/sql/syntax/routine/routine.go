// Package routine reads the bodies of stored routines, in SQL, PL/pgSQL and MySQL's own language,
// into one small form of control flow.
//
// It goes by tokens, because the real compilers want the types of variables, and so a catalog.
package routine

import (
	"iter"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Kind says what a Step does.
type Kind uint8

// The kinds of step.
const (
	// Run runs Statement, and puts its first row in Into.
	Run Kind = iota
	// Yield adds the rows of Statement to the result or, with none, the values of the output arguments.
	Yield
	// Return ends the routine, and Raise ends it with an error.
	Return
	Raise
	// If runs Then where Statement, which is SELECT test, is true, and otherwise Else. With no
	// Statement either may run, as with a block and its exception handler.
	If
	// Loop runs Then any number of times: once for each row of Statement, if there is one, with the row in Into.
	Loop
	// Block runs Then once.
	Block
	// Leave ends the Block, or this round of the Loop, that has its Label, or else the innermost Loop.
	Leave
	// Unread is SQL that is made at run time or does not parse, or a body in another language.
	Unread
)

// Found is the variable that says whether the last statement matched a row.
const Found = "found"

// Step is one statement of a body. An expression x stands as SELECT x.
type Step struct {
	Kind      Kind
	Statement *syntax.Statement
	// Into names variables, or a record's field as "record.field".
	Into []string
	// Strict says that no row is an error.
	Strict bool
	// Assignment says that the step is no query, and so leaves Found as it was.
	Assignment bool
	// Using selects the values of the placeholders of a statement that EXECUTE runs.
	Using *syntax.Statement
	// Inexact says that what runs may differ from Statement: it has holes, or a variable holds its text.
	Inexact    bool
	Label      string
	Then, Else []Step
}

// Body is what a routine does.
type Body struct {
	Steps []Step
	// Atomic says that an error undoes everything that the routine has done.
	Atomic bool
	// Resumes says that a handler lets the routine carry on after an error.
	Resumes bool
	// VariablesFirst says that a bare name means a variable even where a column has it too.
	VariablesFirst bool
}

// Read reads the body of a function or procedure.
func Read(f *syntax.CreateFunction) Body {
	switch f.Language {
	case "plpgsql":
		return ReadBlock(f.Source)
	case "mysql":
		r := newReader(f.Source, syntax.MySQL)
		steps := r.all()
		return Body{Steps: steps, Resumes: r.resumes, VariablesFirst: true}
	case "sql":
		return readSQL(f)
	}
	return Body{Steps: []Step{{Kind: Unread}}}
}

// ReadBlock reads PL/pgSQL.
func ReadBlock(text string) Body {
	r := newReader(text, syntax.Postgres)
	steps := r.all()
	return Body{Steps: steps, Atomic: !r.commits, VariablesFirst: r.variablesFirst}
}

func readSQL(f *syntax.CreateFunction) Body {
	body := Body{Atomic: true}
	for _, statement := range f.Inline {
		body.Steps = append(body.Steps, Step{Statement: statement})
	}
	body.Steps = append(body.Steps, newReader("", syntax.Postgres).statements(f.Source)...)
	if last := len(body.Steps) - 1; last >= 0 && body.Steps[last].Kind == Run {
		body.Steps[last].Kind = Yield
	}
	return body
}

// All iterates over the steps and those inside them, in the order of the text.
func All(steps []Step) iter.Seq[*Step] {
	return func(yield func(*Step) bool) { walk(steps, yield) }
}

func walk(steps []Step, yield func(*Step) bool) bool {
	for i := range steps {
		if s := &steps[i]; !yield(s) || !walk(s.Then, yield) || !walk(s.Else, yield) {
			return false
		}
	}
	return true
}

// Has reports whether any of the steps, or one inside them, is of one of the kinds.
func Has(steps []Step, kinds ...Kind) bool {
	for s := range All(steps) {
		if slices.Contains(kinds, s.Kind) {
			return true
		}
	}
	return false
}

// Statements returns the body's statements without their control flow.
func (b Body) Statements() []*syntax.Statement { return b.collect(false) }

// Conditions returns the tests of the body's branches.
func (b Body) Conditions() []*syntax.Statement { return b.collect(true) }

func (b Body) collect(conditions bool) []*syntax.Statement {
	var statements []*syntax.Statement
	for s := range All(b.Steps) {
		if s.Statement != nil && (s.Kind == If) == conditions {
			statements = append(statements, s.Statement)
		}
	}
	return statements
}

// Query returns the body's statement if it is one query and no more, or nil.
func (b Body) Query() *syntax.Statement {
	var only *syntax.Statement
	for s := range All(b.Steps) {
		if s.Kind == Unread || s.Inexact || s.Statement != nil && (only != nil || s.Kind == If) {
			return nil
		} else if s.Statement != nil {
			only = s.Statement
		}
	}
	if only == nil {
		return nil
	}
	if _, reads := only.Body.(*syntax.Select); !reads {
		return nil
	}
	return only
}
