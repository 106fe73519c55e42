// Package cockroach respells CockroachDB's DDL as PostgreSQL's.
package cockroach

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Respell returns a schema change without what only CockroachDB has, which says nothing of who owns a
// row. The result is empty where that is all of it. Lines stay as they were.
func Respell(text string) string {
	tokens := syntax.Tokens(text, syntax.Postgres)
	e := editor{words: map[int]string{}}
	kind := syntax.Find(tokens, "table", "index")
	if kind > 3 || kind == len(tokens) {
		return text
	}
	e.annotations(tokens)
	switch rest := tokens[kind+1:]; {
	case tokens[0].Is("alter") && slices.ContainsFunc(placements, func(words []string) bool { return findAll(rest, words...) < len(rest) }):
		return ""
	case tokens[kind].Is("index") && !tokens[0].Is("create"):
		if at := syntax.Find(rest, "@"); at > 0 && at < len(rest) { // table@index
			start := at - 1
			for start >= 2 && rest[start-1].Is(".") {
				start -= 2
			}
			e.drop(rest[start : at+1])
		}
	case tokens[kind].Is("index"):
		e.indexOptions(afterGroup(rest))
	case tokens[0].Is("create"):
		e.items(syntax.After(rest, syntax.Find(rest, "(")))
		if options := afterGroup(rest); syntax.TokenAt(options, 0).Is("locality", "interleave", "partition", "with") {
			e.drop(options)
		}
	default:
		e.alterations(rest)
	}
	words := make([]string, len(tokens))
	for i, t := range tokens {
		words[i] = e.word(t)
	}
	return syntax.Respell(text, tokens, words)
}

// placements are the changes that only say where rows are stored.
var placements = [][]string{
	{"configure", "zone"}, {"set", "locality"}, {"split", "at"}, {"unsplit"}, {"scatter"}, {"partition", "by"}, {"partition", "all"}, {"experimental_audit"},
}

// editor holds the new text of tokens, by their offset.
type editor struct{ words map[int]string }

func (e editor) word(t syntax.Token) string {
	if word, edited := e.words[t.Offset]; edited {
		return word
	}
	return t.Text
}

func (e editor) replace(tokens []syntax.Token, text string) {
	for _, t := range tokens {
		e.words[t.Offset], text = text, ""
	}
}

func (e editor) drop(tokens []syntax.Token) { e.replace(tokens, "") }

// findAll returns where the words stand in a row outside brackets, or the length of tokens.
func findAll(tokens []syntax.Token, words ...string) int {
	at := syntax.Find(tokens, words[0])
	for at < len(tokens) && !syntax.StartsWith(tokens[at:], words...) {
		at += 1 + syntax.Find(tokens[at+1:], words[0])
	}
	return at
}

// afterGroup returns what follows the first pair of brackets.
func afterGroup(tokens []syntax.Token) []syntax.Token {
	inside := syntax.After(tokens, syntax.Find(tokens, "("))
	return syntax.After(inside, syntax.Find(inside, ")"))
}

// annotations turns x:::type into a cast.
func (e editor) annotations(tokens []syntax.Token) {
	for i := range tokens {
		if syntax.StartsWith(tokens[i:], "::", ":") {
			e.drop(tokens[i+1 : i+2])
		}
	}
}

// items edits the list of CREATE TABLE, from after its bracket.
func (e editor) items(tokens []syntax.Token) {
	first := true
	for len(tokens) > 0 {
		size := syntax.ItemSize(tokens)
		switch item := tokens[:size]; {
		case isPlacement(item):
			e.drop(item)
		case size > 0:
			// Commas are written anew, so that none is left over from an item that is dropped.
			if e.item(item); !first {
				e.replace(item[:1], ", "+e.word(item[0]))
			}
			first = false
		default:
			return
		}
		if !syntax.TokenAt(tokens, size).Is(",") || syntax.TokenAt(tokens, size+1).Is(")", ",") {
			return
		}
		e.drop(tokens[size : size+1])
		tokens = tokens[size+1:]
	}
}

// isPlacement reports an index that is not unique, or a column family.
func isPlacement(item []syntax.Token) bool {
	rest := syntax.SkipWords(item, "inverted", "vector")
	open := syntax.Find(rest, "(")
	// A column of that name would have a size in its brackets.
	return syntax.TokenAt(rest, 0).Is("index", "family") && open <= 2 && open < len(rest) && syntax.TokenAt(rest, open+1).Kind != syntax.NumberToken
}

// item edits a column or a constraint.
func (e editor) item(tokens []syntax.Token) {
	if syntax.TokenAt(tokens, 0).Is("constraint") {
		tokens = syntax.After(tokens, 1)
	}
	switch open := syntax.Find(tokens, "("); {
	case len(tokens) == 0 || tokens[0].Is("foreign", "check"):
	case tokens[0].Is("primary", "unique") && open < len(tokens):
		options := afterGroup(tokens)
		switch {
		case syntax.Find(options, "where") < len(options):
			e.replace(tokens, "CHECK (true)") // a partial index is no key
			return
		case syntax.StartsWith(tokens, "unique", "index") && open == 3:
			e.replace(tokens[:3], "CONSTRAINT "+tokens[2].Text+" UNIQUE")
		case tokens[0].Is("unique"):
			e.drop(tokens[1:open])
		}
		for _, part := range syntax.Items(tokens[open+1:]) {
			// A primary key has no expressions. In Cassandra, brackets there group columns.
			if !tokens[0].Is("primary") || !part[0].Is("(") {
				e.replace(part, keyColumn(part))
			}
		}
		e.drop(options)
	default:
		e.column(tokens[1:])
	}
}

// keyColumn returns the column in "name DESC" or "lower(name)".
func keyColumn(part []syntax.Token) string {
	for i, t := range part {
		if t.Kind != syntax.SymbolToken && !syntax.TokenAt(part, i+1).Is("(") {
			return t.Text
		}
	}
	return part[0].Text
}

var columnClauses = strings.Fields("not null default primary unique references check constraint collate family create generated")

func (e editor) column(tokens []syntax.Token) {
	for _, words := range [][]string{{"not", "visible"}, {"using", "hash"}, {"without", "index"}} {
		if at := findAll(tokens, words...); at < len(tokens) {
			e.drop(tokens[at : at+2])
		}
	}
	if at := findAll(tokens, "on", "update"); at < syntax.Find(tokens, "references") && at+2 < len(tokens) {
		e.drop(tokens[at : at+3+syntax.Find(tokens[at+3:], columnClauses...)])
	}
	if at := min(syntax.Find(tokens, "family"), syntax.Find(tokens, "create")); at > 0 && at < len(tokens) {
		name := syntax.SkipWords(tokens[at:], "create", "if", "not", "exists", "family")
		e.drop(tokens[at : len(tokens)-len(name)+min(1, syntax.Find(name, columnClauses...))])
	}
	if at := findAll(tokens, "as", "("); at < len(tokens) && !syntax.TokenAt(tokens, at-1).Is("always") {
		e.replace(tokens[at:at+1], "GENERATED ALWAYS AS")
	}
}

// indexOptions edits what follows the columns of CREATE INDEX.
func (e editor) indexOptions(tokens []syntax.Token) {
	if syntax.TokenAt(tokens, 0).Is("storing", "covering", "using", "partition", "interleave", "not") {
		e.drop(tokens[:syntax.Find(tokens, "where")])
	}
	if at := findAll(tokens, "not", "visible"); at == len(tokens)-2 && at >= 0 {
		e.drop(tokens[at:])
	}
}

// alterations edits the actions of ALTER TABLE.
func (e editor) alterations(tokens []syntax.Token) {
	name := syntax.SkipWords(tokens, "if", "exists", "only")
	for _, action := range syntax.Items(tokens[syntax.Find(tokens, "add", "alter"):]) {
		switch {
		case syntax.StartsWith(action, "alter", "primary", "key", "using", "columns"):
			// The old key stays unique, but nothing here can name its columns.
			e.item(action[1:])
			e.replace(action[:5], "DROP CONSTRAINT "+syntax.Quote(name[max(0, syntax.Find(name, "add", "alter")-1)].Name()+"_pkey", `"`)+", ADD PRIMARY KEY")
		case action[0].Is("add"):
			e.item(syntax.SkipWords(action[1:], "column", "if", "not", "exists"))
		case findAll(action, "on", "update") < len(action) || action[len(action)-1].Is("visible"):
			e.replace(action, "SET WITHOUT CLUSTER") // an action that changes nothing
		}
	}
}
