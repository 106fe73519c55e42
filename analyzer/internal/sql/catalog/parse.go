package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog/cockroach"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// statement is a schema change and where it stands.
type statement struct {
	*syntax.Statement
	origin Origin
}

// reading is what parsing some text gave.
type reading struct {
	statements []statement
	errs       []error
	// unread names the tables that the text creates with columns that it does not spell out.
	unread []syntax.Name
	// parsed and failures count the statements that the parser took and refused.
	parsed, failures int
}

// parse fills in the file's reading.
func (f *file) parse() {
	scripts := f.scripts
	if isDeclared(f.path) {
		f.parseDeclarations()
	} else if !f.isGo() {
		scripts = []*script{sqlScript(f.path, fillTemplates(keepUpHalf(f.text)))}
		// CockroachDB has more syntax than is known here, so its tables are read column by column if need be.
		scripts[0].inexact = cockroachWord.MatchString(f.path)
	}
	for _, s := range scripts {
		r := f.read(s)
		f.statements, f.errs, f.unread = append(f.statements, r.statements...), append(f.errs, r.errs...), append(f.unread, r.unread...)
	}
}

// read uses the first dialect that reads the whole script, or else the one that fails least.
func (f *file) read(s *script) (best reading) {
	for i, d := range f.dialects {
		if r := f.readAs(s, d); i == 0 || r.failures < best.failures && r.parsed > best.parsed {
			best = r
		}
		if best.failures == 0 {
			return best
		}
	}
	// Code may hold DDL for a database that nothing else points to. SQLite is too lax to vouch for it.
	for _, d := range []syntax.Dialect{syntax.Postgres, syntax.MySQL} {
		if len(best.errs) > 0 && !f.strict && !slices.Contains(f.dialects, d) {
			if r := f.readAs(s, d); r.failures == 0 {
				return r
			}
		}
	}
	return best
}

func (f *file) readAs(s *script, d syntax.Dialect) (r reading) {
	pieces := syntax.Split(s.text, d)
	for i, piece := range pieces {
		need := needOf(piece.Text, d)
		if need == skipped {
			continue
		}
		parsed, err := syntax.ParsePiece(piece.Text, d)
		r.parsed += len(parsed)
		if failure, failed := errors.AsType[*syntax.Error](err); failed && need == required {
			r.failures++
			if respelled, ok := f.readOtherwise(piece.Text, d); ok {
				parsed = respelled
			} else if !f.silent {
				parsed = r.refused(s, piece, d, failure, f.strict)
			}
		}
		for _, p := range parsed {
			if create, ok := p.Body.(*syntax.CreateTable); ok && hidesItsOwner(create) {
				r.unread = append(r.unread, create.Name)
			} else {
				r.statements = append(r.statements, statement{p, s.origin(pieces, i)})
			}
		}
	}
	return r
}

var cockroachWord = regexp.MustCompile(`(?i)cockroach|crdb`)

// readOtherwise reads a statement that its file's dialect refuses as CockroachDB's or, since some migrations
// are adapted to each database as they run, as another dialect's.
func (f *file) readOtherwise(text string, refused syntax.Dialect) ([]*syntax.Statement, bool) {
	if respelled := cockroach.Respell(text); respelled != text && refused == syntax.Postgres {
		if parsed, err := syntax.Parse(respelled, refused); err == nil {
			return parsed, true
		}
	}
	if f.silent || !f.strict {
		return nil, false
	}
	others := []syntax.Dialect{syntax.Postgres, syntax.MySQL}
	// SQLite is lax enough to take another dialect's mistake for something else.
	if countMarks(strings.ToLower(text), dialectMarks[syntax.SQLite]) > 0 {
		others = append(others, syntax.SQLite)
	}
	parsed, err := syntax.Parse(text, others...)
	return parsed, err == nil
}

// hidesItsOwner reports a table that has unknown columns, and none that could tie it to another.
// In the catalog it would pass for global. Outside it, it gets the columns that statements name.
func hidesItsOwner(t *syntax.CreateTable) bool {
	return !t.Temporary && !syntax.HasHole(t.Name.Name) &&
		slices.ContainsFunc(t.Columns, func(c Column) bool { return syntax.HasHole(c.Name) }) &&
		!slices.ContainsFunc(t.Columns, func(c Column) bool { return strings.HasSuffix(c.Name, "_id") }) &&
		!slices.ContainsFunc(t.Constraints, func(c syntax.Constraint) bool { return c.Kind == syntax.ForeignKey })
}

// refused notes an error for a statement that does not parse, or returns what can be saved of a template.
// Strict says that the script is known to be DDL, and so holds no prose or fragments.
func (r *reading) refused(s *script, piece syntax.Piece, d syntax.Dialect, failure *syntax.Error, strict bool) []*syntax.Statement {
	saved, isTable := syntax.Salvage(piece.Text, d)
	template := s.inexact || leftoverTemplate.MatchString(withoutStrings(piece.Text, d))
	// What follows a table's columns may be anything, but not more DDL whose semicolon is missing.
	_, rest, _ := strings.Cut(piece.Text, "\n")
	whole := saved.Exact && !swallows(rest)
	creates := syntax.Head(piece.Text, d, 1)[0].Is("create")
	switch {
	case !template && (strict || !whole && !failure.Truncated && surelyDDL(piece.Text, d)):
		message, _, _ := strings.Cut(failure.Message, "\n")
		r.errs = append(r.errs, fmt.Errorf("%s:%d: cannot read this statement as %s: %.200s", s.file, s.lineOf(piece, failure.Line), d, message))
	case saved.Statement != nil && (saved.Exact || (template || creates) && columnType.MatchString(piece.Text)):
		return []*syntax.Statement{saved.Statement}
	case isTable && creates && (template || columnType.MatchString(piece.Text)):
		r.unread = append(r.unread, saved.Table)
	}
	return nil
}
