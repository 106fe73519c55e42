package sqltree

import (
	"errors"
	"fmt"
	"strings"
)

// Text past these limits is refused before any parser sees it.
const (
	// MaxSize is the most bytes of text that Parse reads.
	MaxSize = 256 << 10
	// MaxNesting is the deepest that brackets and CASE may nest.
	MaxNesting = 32
	// maxAmbiguous is the deepest that "((SELECT" may nest. The PostgreSQL parser reads each level twice.
	maxAmbiguous = 8
)

// Dialects lists every dialect, the most common first.
func Dialects() []Dialect { return []Dialect{Postgres, SQLite, MySQL} }

// Error says why text could not be read.
type Error struct {
	// Line counts from 1 in the parsed text.
	Line    int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Parse reads text, which may hold several statements, in the first of the dialects that accepts
// all of it, or of all dialects if none is given. The error is an *Error, that of the first dialect.
func Parse(text string, dialects ...Dialect) ([]*Statement, error) {
	if len(text) > MaxSize {
		return nil, &Error{1, fmt.Sprintf("the SQL is longer than %d bytes", MaxSize)}
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		return nil, &Error{lineAt(text, at), "the SQL contains a NUL byte"}
	}
	if len(dialects) == 0 {
		dialects = Dialects()
	}
	var first error
	for _, d := range dialects {
		statements, err := parseAs(text, d, 0)
		if err == nil {
			return statements, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

// parseAs reads text that is quoted inside level routine bodies.
func parseAs(text string, d Dialect, level int) ([]*Statement, *Error) {
	var statements []*Statement
	r := rewriter{dialect: d}
	for _, piece := range Split(text, d) {
		statement := &Statement{Dialect: d, Text: piece.Text, Offset: piece.Offset}
		if err := statement.read(&r, level); err != nil {
			err.Line += lineAt(text, piece.Offset) - 1
			return nil, err
		}
		statements = append(statements, statement)
	}
	return statements, nil
}

func (s *Statement) read(r *rewriter, level int) (failure *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = &Error{1, fmt.Sprintf("the %s parser failed: %v", s.Dialect, cause)}
		}
	}()
	tokens := Tokens(s.Text, s.Dialect)
	if err := checkNesting(s.Text, tokens); err != nil {
		return err
	}
	source := r.rewrite(s.Text, tokens)
	s.Params = source.params

	var err error
	switch s.Dialect {
	case Postgres:
		s.Body, err = parsePostgres(source, level)
	case SQLite:
		s.Body, err = parseSQLite(source)
	case MySQL:
		s.Body, err = parseMySQL(source)
	default:
		err = fmt.Errorf("unknown dialect %q", s.Dialect)
	}
	if err != nil {
		if !errors.As(err, &failure) {
			failure = &Error{1, err.Error()}
		}
		return failure
	}
	if s.Body == nil {
		s.Body = &Other{Verb: firstWord(s.Text)}
	}
	if HasHole(s.Text) && hasHoleAlias(s.Body) {
		return &Error{1, "text after a table's name is unknown"}
	}
	return nil
}

func checkNesting(text string, tokens []Token) *Error {
	brackets, cases := 0, 0
	var ambiguous []int // the depth of each open "((SELECT"
	for i, t := range tokens {
		// Stray closers must not buy depth for what follows.
		if t.Kind == WordToken {
			cases = max(cases+nestingStep(t), 0)
		} else {
			brackets = max(brackets+bracketStep(t), 0)
		}
		if last := len(ambiguous) - 1; last >= 0 && brackets < ambiguous[last] {
			ambiguous = ambiguous[:last]
		}
		if tokenAt(tokens, i-2).Is("(") && tokenAt(tokens, i-1).Is("(") && t.Is("select", "with", "values", "table") {
			ambiguous = append(ambiguous, brackets)
		}
		if len(ambiguous) > maxAmbiguous {
			return &Error{lineAt(text, t.Offset), fmt.Sprintf("the SQL nests ((SELECT deeper than %d levels", maxAmbiguous)}
		}
		if brackets+cases > MaxNesting {
			return &Error{lineAt(text, t.Offset), fmt.Sprintf("the SQL nests deeper than %d levels", MaxNesting)}
		}
	}
	return nil
}

// hasHoleAlias finds a hole that parsed as an alias. It may really be a WHERE clause or a join.
func hasHoleAlias(body Body) bool {
	found := false
	Walk(body, func(n Node) bool {
		switch n := n.(type) {
		case *Table:
			found = found || HasHole(n.Alias)
		case *Derived:
			found = found || HasHole(n.Alias)
		case *TableFunc:
			found = found || HasHole(n.Alias)
		}
		return !found
	})
	return found
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:max(0, min(offset, len(text)))], "\n")
}
