package catalog

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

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
func needOf(text string, d syntax.Dialect) need {
	head := syntax.Head(text, d, 20)
	if len(head) == 0 {
		return skipped
	}
	postgres := d == syntax.Postgres
	switch verb := head[0]; {
	case verb.Is("create", "alter", "drop", "rename"):
		at := slices.IndexFunc(head, func(t syntax.Token) bool {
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
		case head[at].Is("trigger"), d == syntax.MySQL && head[at].Is("function", "procedure"):
			return optional
		case head[at].Is("function", "procedure", "event"):
			return skipped
		}
	case postgres && verb.Is("do", "grant", "revoke", "set", "reset"):
		if verb.Is("do") || !swallows(text) {
			return optional
		}
	case !syntax.LooksLikeSQL(verb.Text) && len(head) > 3 && head[1].Is(modelledKinds...) && head[3].Is("(", "add", "on", "if", "not"):
		return required // a misspelt verb
	case strings.ContainsFunc(verb.Text, isInvisible) && verb.Kind != syntax.StringToken:
		return required // text pasted from a page or a terminal
	}
	if swallows(text) {
		return required
	}
	return skipped
}

// isNeedless reports whether a script changes no schema, in whichever dialect it is read.
func isNeedless(s *script) bool {
	return !slices.ContainsFunc(syntax.Dialects(), func(d syntax.Dialect) bool {
		return slices.ContainsFunc(syntax.Split(s.text, d), func(piece syntax.Piece) bool { return needOf(piece.Text, d) != skipped })
	})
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

var (
	// columnType matches the types that most tables have one of, and that prose has none of.
	columnType = regexp.MustCompile(`(?i)\w["` + "`" + `\]]? ((big|small|tiny)?(int|serial)\d?|integer|(var)?char|(long)?text|uuid|bool|boolean|timestamp|timestamptz|datetime|jsonb?|blob|bytea|numeric|decimal)\b`)
	// definite matches the starts of statements that need no column's type to be told from prose.
	definite = regexp.MustCompile(`(?i)^(create policy \S+ on .*\(|create (or replace )?view \S+ as select |alter table \S+ (enable|force) row )`)
	// withColumns matches those that do.
	withColumns = regexp.MustCompile(`(?i)^(create table (if not exists )?[^ (]+ ?\(|alter table (if exists )?\S+ add )`)
	// loose matches signs of prose or of a placeholder, which DDL has only inside quotes.
	loose = regexp.MustCompile(`\.\.\.|[{$@?#…]|[^:]:[^:]|\b__\w|<\w+>`)
)

// surelyDDL tells a whole schema change, however faulty, from a fragment, a message or a template.
func surelyDDL(text string, d syntax.Dialect) bool {
	code := withoutStrings(text, d)
	return (definite.MatchString(code) || withColumns.MatchString(code) && columnType.MatchString(code)) && !loose.MatchString(code)
}

// withoutStrings is Compact, with every string left empty.
func withoutStrings(text string, d syntax.Dialect) string {
	var code strings.Builder
	end := 0
	for _, t := range syntax.Tokens(text, d) {
		if t.Offset > end && end > 0 {
			code.WriteByte(' ')
		}
		if end = t.End(); t.Kind == syntax.StringToken && t.Text[0] != '"' {
			t.Text = "''"
		}
		code.WriteString(t.Text)
	}
	return code.String()
}
