package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

// statement is a schema change and where it stands.
type statement struct {
	*sqltree.Statement
	origin Origin
}

// parse fills in the file's statements and errors.
func (f *file) parse() {
	if f.isGo() {
		for _, s := range goScripts(f.path, f.text) {
			s.text = keepUpHalf(s.text)
			statements, _ := s.parse(f.dialects)
			f.statements = append(f.statements, statements...)
		}
		return
	}
	f.statements, f.errs = sqlScript(f.path, fillTemplates(keepUpHalf(f.text))).parse(f.dialects)
}

// parse uses the first dialect that reads the whole script, or else the one that fails least.
func (s *script) parse(dialects []sqltree.Dialect) (best []statement, bestErrs []error) {
	fewest := 0
	for i, d := range dialects {
		statements, errs, failures := s.parseAs(d)
		if i == 0 || failures < fewest && len(statements) > len(best) {
			best, bestErrs, fewest = statements, errs, failures
		}
		if fewest == 0 {
			break
		}
	}
	return best, bestErrs
}

// parseAs counts templated statements among the failures, but gives no error for them.
func (s *script) parseAs(d sqltree.Dialect) (statements []statement, errs []error, failures int) {
	pieces := sqltree.Split(s.text, d)
	for i, piece := range pieces {
		need := needOf(piece.Text, d)
		if need == skipped {
			continue
		}
		parsed, err := sqltree.Parse(piece.Text, d)
		for _, p := range parsed {
			statements = append(statements, statement{p, s.origin(pieces, i)})
		}
		syntax, failed := errors.AsType[*sqltree.Error](err)
		if !failed || need == optional {
			continue
		}
		failures++
		if !leftoverTemplate.MatchString(sqltree.Compact(piece.Text)) {
			message, _, _ := strings.Cut(syntax.Message, "\n")
			errs = append(errs, fmt.Errorf("%s:%d: cannot read this statement as %s: %.200s", s.file, s.lineAt(piece.Offset)+syntax.Line-1, d, message))
		}
	}
	return statements, errs, failures
}

// need says how much a statement matters to the catalog.
type need int

const (
	skipped need = iota
	optional
	required
)

var (
	// swallowed finds DDL inside another statement, where a semicolon or closing quote is missing.
	swallowed = regexp.MustCompile(`(?im)^(create\s+(table|policy)|alter\s+table)\s`)

	modelledKinds = []string{"table", "view", "policy"}
	postgresKinds = []string{"function", "procedure", "type", "role", "user", "schema"}
	ignoredKinds  = []string{
		"trigger", "event", "extension", "sequence", "database", "domain", "aggregate", "operator", "cast", "collation",
		"publication", "subscription", "privileges", "rule", "server", "statistics", "tablespace", "language", "search",
		"system", "owned", "group", "wrapper", "method", "conversion",
	}
)

// needOf sorts a statement by its first words, so that seed data and indexes cost no parse.
func needOf(text string, d sqltree.Dialect) need {
	head := sqltree.Head(text, d, 20)
	if len(head) == 0 {
		return skipped
	}
	postgres := d == sqltree.Postgres
	switch verb := head[0]; {
	case verb.Is("create", "alter", "drop", "rename"):
		at := slices.IndexFunc(head, func(t sqltree.Token) bool {
			return t.Is("index") || t.Is(modelledKinds...) || t.Is(postgresKinds...) || t.Is(ignoredKinds...)
		})
		switch {
		case at < 0 || head[at].Is(modelledKinds...):
			return required
		case head[at].Is("index"):
			if !verb.Is("create") || head[1].Is("unique") {
				return required
			}
		case postgres && head[at].Is("function", "procedure"):
			return required
		case postgres && head[at].Is(postgresKinds...):
			return optional
		case head[at].Is("function", "procedure", "trigger", "event"):
			return skipped
		}
	case postgres && verb.Is("do", "grant", "revoke", "set", "reset"):
		if verb.Is("do") || !swallows(text) {
			return optional
		}
	case !sqltree.LooksLikeSQL(verb.Text) && len(head) > 3 && head[1].Is(modelledKinds...) && head[3].Is("(", "add", "on", "if", "not"):
		return required // a misspelt verb
	case strings.ContainsFunc(verb.Text, isInvisible) && verb.Kind != sqltree.StringToken:
		return required // text pasted from a page or a terminal
	}
	if swallows(text) {
		return required
	}
	return skipped
}

func isInvisible(r rune) bool { return !unicode.IsPrint(r) }

func swallows(text string) bool {
	for line := range strings.Lines(text) {
		if first := line[0] | 0x20; (first == 'c' || first == 'a') && swallowed.MatchString(line) {
			return true
		}
	}
	return false
}
