// Package statement turns the abstract text and arguments of a database call into parsed statements
// whose placeholders are bound to values.
package statement

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Reader parses and judges each distinct text once.
type Reader struct {
	Schema   *ownership.Schema
	Dialects []syntax.Dialect
	// All lists every statement that was read, in order.
	All []*syntax.Statement

	texts map[string]reading
	// mapped holds the tables that the program's structs describe.
	mapped map[string]*catalog.Table
}

type reading struct {
	parsed []*Parsed
	err    error
}

// Parsed is a statement with its verdict.
type Parsed struct {
	*syntax.Statement
	// Source is the whole text that the statement came from, with its comments.
	Source string

	reader    *Reader
	verdict   *confine.Verdict
	judgedFor *ownership.Schema
	// places finds the verdict's outputs by name.
	places map[string]int
	tests  []Test
}

// Verdict returns what the statement can reach under the reader's present schema.
func (p *Parsed) Verdict() *confine.Verdict {
	if p.judgedFor != p.reader.Schema {
		p.verdict, p.judgedFor, p.places = confine.Judge(p.Statement, p.reader.Schema), p.reader.Schema, nil
	}
	return p.verdict
}

// Writes reports whether the statement changes any table.
func (p *Parsed) Writes() bool {
	for _, ref := range p.Verdict().Refs {
		if ref.Access != confine.Read {
			return true
		}
	}
	return false
}

func (r *Reader) parse(text string) ([]*Parsed, error) {
	known, ok := r.texts[text]
	if !ok {
		var statements []*syntax.Statement
		statements, known.err = syntax.Parse(text, r.Dialects...)
		for _, s := range statements {
			known.parsed = append(known.parsed, &Parsed{Statement: s, Source: text, reader: r})
		}
		if r.texts == nil {
			r.texts = map[string]reading{}
		}
		r.texts[text] = known
		r.All = append(r.All, statements...)
	}
	return known.parsed, known.err
}
