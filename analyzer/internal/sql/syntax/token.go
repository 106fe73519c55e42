package syntax

import (
	"slices"
	"strings"
)

// TokenKind classifies a token.
type TokenKind uint8

// The kinds of token. A placeholder is a SymbolToken followed by a word or number.
const (
	WordToken    TokenKind = iota + 1 // a keyword or bare name
	NameToken                         // a quoted name
	StringToken                       // in single or dollar quotes, or MySQL's double quotes
	NumberToken                       // digits, with any fraction or exponent
	SymbolToken                       // one character, or :: or @@
	CommentToken                      // without the line's end
)

// Token is a piece of SQL text. An unterminated string or comment runs to the end of the text.
type Token struct {
	Kind   TokenKind
	Text   string
	Offset int
}

// End is the offset just past the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

// Name returns the identifier that the token spells, as the tree has it.
func (t Token) Name() string { return strings.ToLower(strings.Trim(t.Text, "\"`[]")) }

// Is reports whether the token is one of the given symbols or, in any case, bare words.
func (t Token) Is(texts ...string) bool {
	return slices.ContainsFunc(texts, func(s string) bool {
		return len(s) == len(t.Text) && strings.EqualFold(s, t.Text)
	})
}

// Tokens returns the tokens of text, without its comments. An empty dialect accepts the quoting of all.
func Tokens(text string, d Dialect) []Token {
	return Head(text, d, len(text))
}

// Head returns at most the first n of Tokens, without reading the rest.
func Head(text string, d Dialect, n int) []Token {
	tokens := make([]Token, 0, min(n, len(text)/4+1))
	s := scanner{text: text, dialect: d}
	for len(tokens) < n {
		t := s.code()
		if t.Kind == 0 {
			break
		}
		tokens = append(tokens, t)
	}
	return tokens
}

type scanner struct {
	text    string
	pos     int
	dialect Dialect
}

const byteOrderMark = "\ufeff"

// code returns the next token that is no comment.
func (s *scanner) code() Token {
	for {
		if t := s.next(); t.Kind != CommentToken {
			return t
		}
	}
}

// next returns the zero token at the end.
func (s *scanner) next() Token {
	for s.pos < len(s.text) {
		switch c := s.text[s.pos]; {
		case c == ' ' || '\t' <= c && c <= '\r':
			s.pos++
		case strings.HasPrefix(s.text[s.pos:], byteOrderMark):
			s.pos += len(byteOrderMark)
		default:
			kind, size := s.measure(s.text[s.pos:])
			t := Token{kind, s.text[s.pos : s.pos+size], s.pos}
			s.pos += size
			return t
		}
	}
	return Token{}
}

func (s *scanner) measure(rest string) (TokenKind, int) {
	mysql := s.dialect == MySQL
	switch c := rest[0]; {
	case c|0x20 == 'e' && strings.HasPrefix(rest[1:], "'") && !mysql && s.dialect != SQLite:
		return StringToken, 1 + quotedSize(rest[1:], true)
	case isLetter(c):
		return WordToken, span(rest, func(c byte) bool { return isLetter(c) || isDigit(c) || c == '$' })
	case isDigit(c):
		return NumberToken, numberSize(rest)
	case c == '\'' || c == '"' && mysql:
		return StringToken, quotedSize(rest, mysql)
	case c == '"' || c == '`':
		return NameToken, quotedSize(rest, false)
	case c == '[' && s.dialect == SQLite:
		return NameToken, sizeThrough(rest, 1, "]")
	case c == '$' && !mysql && s.dialect != SQLite:
		if tag := dollarTag(rest); tag != "" {
			return StringToken, sizeThrough(rest, len(tag), tag)
		}
	case strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "@@"):
		return SymbolToken, 2
	}
	if size := s.commentSize(rest); size > 0 {
		return CommentToken, size
	}
	return SymbolToken, 1
}

func (s *scanner) commentSize(rest string) int {
	mysql := s.dialect == MySQL
	switch {
	case strings.HasPrefix(rest, "--") || mysql && rest[0] == '#':
		return span(rest, func(c byte) bool { return c != '\n' && c != '\r' })
	// MySQL runs what is inside /*!50001 ... */, so only the marks are comments. No server has version 999999.
	case mysql && strings.HasPrefix(rest, "/*!") && !strings.HasPrefix(rest, "/*!999999"):
		return 3 + span(rest[3:], isDigit)
	case mysql && strings.HasPrefix(rest, "*/") && !strings.HasPrefix(rest, "*/*"):
		return 2
	case !strings.HasPrefix(rest, "/*"):
		return 0
	case s.dialect == Postgres:
		return nestedCommentSize(rest)
	}
	return sizeThrough(rest, 2, "*/")
}

func nestedCommentSize(rest string) int {
	depth := 0
	for i := 0; i+1 < len(rest); i++ {
		switch rest[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(rest)
}

func quotedSize(rest string, backslashEscapes bool) int {
	for i := 1; i < len(rest); i++ {
		switch {
		case rest[i] == '\\' && backslashEscapes:
			i++
		case rest[i] != rest[0]:
		case i+1 < len(rest) && rest[i+1] == rest[0]:
			i++
		default:
			return i + 1
		}
	}
	return len(rest)
}

func numberSize(rest string) int {
	return span(rest, func(c byte) bool { return isDigit(c) || isLetter(c) || c == '.' })
}

// dollarTag returns the $tag$ that rest starts with, if any.
func dollarTag(rest string) string {
	n := 1 + span(rest[1:], func(c byte) bool { return isLetter(c) || isDigit(c) })
	if n == len(rest) || rest[n] != '$' || isDigit(rest[1]) {
		return ""
	}
	return rest[:n+1]
}

func sizeThrough(rest string, from int, closer string) int {
	if i := strings.Index(rest[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(rest)
}

func span(s string, accept func(byte) bool) int {
	for i := range len(s) {
		if !accept(s[i]) {
			return i
		}
	}
	return len(s)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
