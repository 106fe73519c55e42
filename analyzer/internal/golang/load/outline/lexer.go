package outline

import "bytes"

// lexer splits Go source just far enough to match brackets and find names. It is many times faster
// than go/scanner, and accepts anything.
type lexer struct {
	src []byte
	// The current token is src[start:end]. Each byte of an operator is a token by itself.
	start, end int
	// kind is word, literal, eof or the punctuation itself.
	kind byte
	// gap is what came before the token: 0, ' ' or '\n'.
	gap byte
}

const (
	eof     = 0
	word    = 'w'
	literal = '"'
)

var wordByte = func() (table [256]bool) {
	for c := range table {
		table[c] = c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

func (l *lexer) text() []byte { return l.src[l.start:l.end] }

func (l *lexer) is(keyword string) bool { return string(l.text()) == keyword }

// next moves on by one token, and reports whether there is one.
func (l *lexer) next() bool {
	l.start = l.skipGap(l.end)
	if l.start >= len(l.src) {
		l.start, l.end, l.kind = len(l.src), len(l.src), eof
		return false
	}
	l.end = l.start + 1
	switch l.kind = l.src[l.start]; {
	case wordByte[l.kind]:
		l.kind = word
		for l.end < len(l.src) && wordByte[l.src[l.end]] {
			l.end++
		}
	case l.kind == '"' || l.kind == '\'' || l.kind == '`':
		l.kind, l.end = literal, l.literalEnd(l.start)
	}
	return true
}

func (l *lexer) skipGap(i int) int {
	l.gap = 0
	for i < len(l.src) {
		end := i + 1
		switch l.src[i] {
		case ' ', '\t', '\r':
		case '\n':
			l.gap = '\n'
		case '/':
			if end = l.commentEnd(i); end == i {
				return i
			}
			if bytes.IndexByte(l.src[i:end], '\n') >= 0 {
				l.gap = '\n'
			}
		default:
			return i
		}
		if i = end; l.gap == 0 {
			l.gap = ' '
		}
	}
	return i
}

// commentEnd returns where the comment at the slash i ends, or i if there is none.
func (l *lexer) commentEnd(i int) int {
	switch rest := l.src[i+1:]; {
	case len(rest) > 0 && rest[0] == '/':
		return l.after(i+2, "\n")
	case len(rest) > 0 && rest[0] == '*':
		return l.after(i+2, "*/")
	}
	return i
}

func (l *lexer) literalEnd(i int) int {
	quote := l.src[i]
	if quote == '`' {
		return l.after(i+1, "`")
	}
	for i++; i < len(l.src); i++ {
		switch l.src[i] {
		case '\\':
			i++
		case quote, '\n':
			return i + 1
		}
	}
	return len(l.src)
}

func (l *lexer) after(from int, closer string) int {
	if i := bytes.Index(l.src[from:], []byte(closer)); i >= 0 {
		return from + i + len(closer)
	}
	return len(l.src)
}

// skipBraces moves from an opening brace to the one that closes it.
func (l *lexer) skipBraces() {
	i := l.end
	for depth := 1; depth > 0 && i < len(l.src); {
		switch l.src[i] {
		case '{':
			depth++
		case '}':
			depth--
		case '"', '\'', '`':
			i = l.literalEnd(i) - 1
		case '/':
			i = max(l.commentEnd(i)-1, i)
		}
		i++
	}
	l.start, l.end, l.kind = i-1, i, '}'
}
