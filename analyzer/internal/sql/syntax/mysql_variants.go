package syntax

import (
	"slices"
	"strings"
)

// mysqlSpellings returns other ways to write a schema change that the parser has refused: without
// what only MariaDB has, and then also as ANSI_QUOTES reads it. Lines stay as they were.
func mysqlSpellings(text string) []string {
	tokens := Tokens(text, MySQL)
	if !TokenAt(tokens, 0).Is("create", "alter", "drop") {
		return nil
	}
	words := each(tokens, func(t Token) string { return t.Text })
	if slices.ContainsFunc(tokens[:min(len(tokens), 5)], func(t Token) bool { return t.Is("table") }) {
		dropMariaDB(tokens, words)
	}
	plain := Respell(text, tokens, words)
	for i, word := range words {
		if len(word) > 1 && word[0] == '"' {
			words[i] = Quote(strings.ReplaceAll(word[1:len(word)-1], `""`, `"`), "`")
		}
	}
	return slices.Compact([]string{text, plain, Respell(text, tokens, words)})[1:]
}

// mariaDBClauses say nothing that the tree keeps.
var mariaDBClauses = each([]string{
	"add system versioning", "with system versioning", "without system versioning", "generated always as row start",
	"generated always as row end", "not ignored",
}, strings.Fields)

// dropMariaDB edits words, which holds the text of each token of a CREATE or ALTER TABLE.
func dropMariaDB(tokens []Token, words []string) {
	depth := 0
	for i, t := range tokens {
		depth += bracketStep(t)
		before, next := TokenAt(tokens, i-1), TokenAt(tokens, i+1)
		for _, clause := range mariaDBClauses {
			if StartsWith(tokens[i:], clause...) {
				clear(words[i : i+len(clause)])
			}
		}
		switch startsItem := before.Is("(", ",", "add", "column", "modify", "exists"); {
		case i == 1 && StartsWith(tokens[i:], "or", "replace"):
			clear(words[i : i+2])
		case t.Is(",") && depth == 1:
			// A key WITHOUT OVERLAPS is unique only at one moment.
			item := tokens[i+1 : i+1+ItemSize(tokens[i+1:])]
			if StartsWith(item, "period", "for") || len(item) > 3 && StartsWith(item[len(item)-3:], "without", "overlaps") {
				clear(words[i : i+1+len(item)])
			}
		case t.Is("uuid", "inet4", "inet6") && !startsItem && !before.Is("change", "after", "key", "index") && !next.Is("(", "uuid"):
			words[i] = "char(39)"
		case t.Is("persistent") && before.Is(")"):
			words[i] = "stored"
		case t.Is("ignored") && before.Is(")"), t.Is("compressed") && !startsItem && !before.Is("="):
			words[i] = ""
		case depth == 0 && next.Is("=") && TokenAt(tokens, i+2).Kind == StringToken && (t.Kind != WordToken || strings.Contains(t.Text, "_")):
			clear(words[i : i+3]) // a storage engine's own option, as a dump writes it
		}
	}
}

// Respell returns text with each token replaced by its word.
func Respell(text string, tokens []Token, words []string) string {
	var out strings.Builder
	end := 0
	for i, t := range tokens {
		out.WriteString(text[end:t.Offset] + words[i])
		end = t.End()
	}
	return out.String()
}
