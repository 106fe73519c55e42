package syntax

import (
	"errors"
	"fmt"
	"strings"
)

// Dialects lists every dialect, the most common first.
func Dialects() []Dialect { return []Dialect{Postgres, SQLite, MySQL} }

// Error says why text could not be read.
type Error struct {
	// Line counts from 1 in the parsed text.
	Line    int
	Message string
	// Truncated says that the text ended before the statement did.
	Truncated bool
}

func (e *Error) Error() string { return e.Message }

// Parse reads text, which may hold several statements, in the first of the dialects that accepts
// all of it, or of all dialects if none is given. The error is an *Error, that of the first dialect.
func Parse(text string, dialects ...Dialect) ([]*Statement, error) {
	if len(text) > MaxSize {
		return nil, &Error{Line: 1, Message: fmt.Sprintf("the SQL is longer than %d bytes", MaxSize)}
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		return nil, &Error{Line: lineAt(text, at), Message: "the SQL contains a NUL byte"}
	}
	if len(dialects) == 0 {
		dialects = Dialects()
	}
	var first error
	for _, d := range dialects {
		statements, err := parseAs(text, d)
		if err == nil {
			return statements, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

// ParsePiece is Parse for a piece that Split has cut. Under MySQL's DELIMITER, the body of a trigger or
// routine can hold semicolons with no BEGIN around them.
func ParsePiece(text string, d Dialect) ([]*Statement, error) {
	if d == MySQL && len(text) <= MaxSize {
		if body := readByTokens(text, Tokens(text, d), d); body != nil && firstWord(text) == "create" {
			return []*Statement{{Dialect: d, Text: text, Body: body}}, nil
		}
	}
	return Parse(text, d)
}

func parseAs(text string, d Dialect) ([]*Statement, *Error) {
	var statements []*Statement
	r := rewriter{dialect: d}
	for _, piece := range Split(text, d) {
		statement := &Statement{Dialect: d, Text: piece.Text, Offset: piece.Offset}
		if err := statement.read(&r); err != nil {
			err.Line += lineAt(text, piece.Offset) - 1
			return nil, err
		}
		statements = append(statements, statement)
	}
	return statements, nil
}

func (s *Statement) read(r *rewriter) (failure *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = &Error{Line: 1, Message: fmt.Sprintf("the %s parser failed: %v", s.Dialect, cause)}
		}
	}()
	tokens := Tokens(s.Text, s.Dialect)
	if err := checkNesting(s.Text, tokens); err != nil {
		return err
	}
	if s.Body = readByTokens(s.Text, tokens, s.Dialect); s.Body != nil {
		return nil
	}
	source := r.rewrite(s.Text, tokens)
	s.Params = source.params

	var err error
	switch s.Dialect {
	case Postgres:
		s.Body, err = parsePostgres(source)
	case SQLite:
		s.Body, err = parseSQLite(source)
	case MySQL:
		s.Body, err = parseMySQL(source)
	default:
		err = fmt.Errorf("unknown dialect %q", s.Dialect)
	}
	if err != nil {
		if !errors.As(err, &failure) {
			failure = &Error{Line: 1, Message: err.Error()}
		}
		return failure
	}
	if s.Body == nil {
		s.Body = &Other{Verb: firstWord(s.Text)}
	}
	if HasHole(s.Text) && hasHoleAlias(s.Body) {
		return &Error{Line: 1, Message: "text after a table's name is unknown"}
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
