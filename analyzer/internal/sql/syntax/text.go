package syntax

import "strings"

// WithLineFeeds turns each carriage return that ends a line by itself into a line feed, so that
// lines are counted as an editor shows them. Offsets stay as they were.
func WithLineFeeds(text string) string { return lineEnds.Replace(text) }

var lineEnds = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")

// Comments returns the comments of text, with their -- or /* marks.
func Comments(text string) []Token {
	var comments []Token
	s := scanner{text: text}
	for t := s.next(); t.Kind != 0; t = s.next() {
		if t.Kind == CommentToken {
			comments = append(comments, t)
		}
	}
	return comments
}

// Normalize gives texts that differ only in comments, spacing, the case of bare words
// or a final semicolon the same result. It is for fingerprints, and need not be valid SQL.
func Normalize(text string) string {
	var parts []string
	for _, t := range Tokens(text, "") {
		if t.Kind == WordToken {
			t.Text = strings.ToLower(t.Text)
		}
		parts = append(parts, strings.ReplaceAll(t.Text, "\r\n", "\n"))
	}
	return strings.TrimSuffix(strings.Join(parts, " "), " ;")
}

// Compact drops comments and folds each run of space between tokens into one.
func Compact(text string) string {
	var out strings.Builder
	end := 0
	for i, t := range Tokens(text, "") {
		if i > 0 && t.Offset > end {
			out.WriteByte(' ')
		}
		out.WriteString(t.Text)
		end = t.End()
	}
	return out.String()
}

// LooksLikeSQL reports whether text starts, after comments and parentheses, with a statement's verb.
func LooksLikeSQL(text string) bool {
	return verbs[firstWord(text)]
}

var verbs = wordSet(`select insert update delete replace merge with values truncate set reset call do copy
	create alter drop rename grant revoke comment refresh begin start commit rollback savepoint release
	lock explain analyze vacuum reindex pragma show listen unlisten notify declare`)

func firstWord(text string) string {
	s := scanner{text: text}
	t := s.code()
	for t.Is("(") {
		t = s.code()
	}
	return strings.ToLower(t.Text)
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// Quote puts s between marks, and doubles those inside it.
func Quote(s, mark string) string { return mark + strings.ReplaceAll(s, mark, mark+mark) + mark }

// WithStandardQuotes returns the text with double quotes round the names that have backquotes.
func WithStandardQuotes(text string) string {
	if !strings.Contains(text, "`") {
		return text
	}
	standard := []byte(text)
	for _, t := range Tokens(text, Postgres) {
		if t.Kind == NameToken && t.Text[0] == '`' && !strings.Contains(t.Text, `"`) {
			standard[t.Offset], standard[t.End()-1] = '"', '"'
		}
	}
	return string(standard)
}
