// Package statement turns the abstract text and arguments of a database call into parsed statements
// whose placeholders are bound to values.
package statement

import (
	"maps"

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

	texts map[string]*reading
	// asked lists the texts that have been asked for since TakeTexts.
	asked []*reading
	// mapped holds the tables that the program's structs describe.
	mapped map[string]*catalog.Table
	// migrated marks those whose columns the program creates.
	migrated map[string]bool
}

type reading struct {
	text   string
	parsed []*Parsed
	err    error
	asked  bool
}

// Form names a statement: the whole text that it came from, with its comments, and its place among those there.
type Form struct {
	Source string
	Index  int
}

// Parsed is a statement with its verdict.
type Parsed struct {
	*syntax.Statement
	Form

	reader    *Reader
	verdict   *confine.Verdict
	judgedFor *ownership.Schema
	// tables are the names that were looked up to reach the verdict.
	tables map[string]bool
	// places finds the verdict's outputs by name.
	places    map[string]int
	tests     []Test
	corrected map[*confine.Ref]string
}

// Verdict returns what the statement can reach under the reader's present schema.
func (p *Parsed) Verdict() *confine.Verdict {
	if schema := p.reader.Schema; p.judgedFor != schema {
		outer := schema.Lookups
		if p.tables = nil; outer != nil {
			p.tables = map[string]bool{}
			schema.Lookups = p.tables
			defer func() { schema.Lookups = outer }()
		}
		p.verdict, p.judgedFor, p.places, p.corrected = confine.Judge(p.Statement, schema), schema, nil, nil
	}
	return p.verdict
}

// Corrected returns the statement with a test of the primary owner of one of its references, or "" if
// there is no such text.
func (p *Parsed) Corrected(ref *confine.Ref) string {
	verdict := p.Verdict()
	text, known := p.corrected[ref]
	if !known {
		if c, ok := confine.Correct(p.Statement, verdict, ref); ok {
			text = c.SQL
		}
		if p.corrected == nil {
			p.corrected = map[*confine.Ref]string{}
		}
		p.corrected[ref] = text
	}
	return text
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
	known := r.reading(text)
	if !known.asked {
		known.asked, r.asked = true, append(r.asked, known)
	}
	return known.parsed, known.err
}

func (r *Reader) reading(text string) *reading {
	known := r.texts[text]
	if known == nil {
		statements, err := syntax.Parse(text, r.Dialects...)
		if standard := syntax.WithStandardQuotes(text); err != nil && standard != text {
			// Mappers take backquotes in every dialect, and send the database's own.
			if again, failed := syntax.Parse(standard, r.Dialects...); failed == nil {
				statements, err = again, nil
			}
		}
		known = &reading{text: text, err: err}
		for i, s := range statements {
			known.parsed = append(known.parsed, &Parsed{Statement: s, Form: Form{text, i}, reader: r})
		}
		if r.texts == nil {
			r.texts = map[string]*reading{}
		}
		r.texts[text] = known
		r.All = append(r.All, statements...)
	}
	return known
}

// Statement returns the statement of a form.
func (r *Reader) Statement(f Form) *Parsed { return r.reading(f.Source).parsed[f.Index] }

// TakeTexts returns the texts that have been read since it was last called. It adds to the schema's
// Lookups those behind their verdicts, which may have been reached before.
func (r *Reader) TakeTexts() (texts []string) {
	for _, known := range r.asked {
		known.asked, texts = false, append(texts, known.text)
		for _, p := range known.parsed {
			if p.judgedFor == r.Schema && r.Schema.Lookups != nil {
				maps.Copy(r.Schema.Lookups, p.tables)
			}
		}
	}
	r.asked = nil
	return texts
}

// Replay has the effect of reading some texts again.
func (r *Reader) Replay(texts []string) {
	for _, text := range texts {
		r.reading(text)
	}
}
