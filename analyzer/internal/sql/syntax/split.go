package syntax

import "strings"

// Piece is the text of one statement, from its first token to its last.
type Piece struct {
	Text   string
	Offset int
}

// Split cuts a script into statements. It keeps the bodies of triggers and routines whole, follows
// MySQL's DELIMITER, and leaves out psql's backslash commands and the data of COPY.
func Split(text string, d Dialect) []Piece {
	s := splitter{scanner: scanner{text: text, dialect: d}}
	s.takeAll()
	// A BEGIN that never ends was a name, and must not hide the rest of the script.
	if s.current.depth > 0 {
		s.pos, s.current, s.flat = s.current.first.Offset, openPiece{}, true
		s.takeAll()
	}
	s.finish()
	return s.pieces
}

type splitter struct {
	scanner
	pieces []Piece
	// delimiter is empty while it is the semicolon.
	delimiter string
	current   openPiece
	// flat says that every semicolon ends a statement.
	flat bool
}

type openPiece struct {
	first, last Token
	// creates is the kind of object that a CREATE makes, once that is known.
	creates string
	// depth counts the open blocks, and brackets the open brackets of a routine.
	depth, brackets int
}

func (s *splitter) takeAll() {
	for t := s.code(); t.Kind != 0; t = s.code() {
		s.take(t)
	}
}

func (s *splitter) take(t Token) {
	switch {
	case s.current.first.Kind == 0 && t.Is("delimiter"):
		s.delimiter = strings.TrimSpace(s.restOfLine())
		if s.delimiter == ";" {
			s.delimiter = ""
		}
	case s.delimiter != "":
		s.takeDelimited(t)
	case t.Is(";") && (s.current.depth <= 0 || s.flat):
		s.finish()
	case t.Is(`\`) && s.dialect != MySQL && s.current.first.Kind == 0:
		s.restOfLine()
	case t.Is(`\`) && s.dialect != MySQL && strings.HasPrefix(s.text[s.pos:], "g"): // \g and \gexec send the statement
		s.restOfLine()
		s.finish()
	default:
		s.current.nest(t)
		s.current.add(t)
		if t.Is("stdin") && s.current.first.Is("copy") {
			s.current.creates = "data"
		}
	}
}

// takeDelimited also finds a delimiter that is glued to a word, as in END$$.
func (s *splitter) takeDelimited(t Token) {
	at := -1
	if t.Kind != StringToken && t.Kind != NameToken {
		at = strings.Index(s.text[t.Offset:min(t.End()+len(s.delimiter)-1, len(s.text))], s.delimiter)
	}
	if at < 0 {
		s.current.add(t)
		return
	}
	if t.Text = t.Text[:at]; at > 0 {
		s.current.add(t)
	}
	s.pos = t.End() + len(s.delimiter)
	s.finish()
}

func (s *splitter) restOfLine() string {
	start := s.pos
	s.pos += span(s.text[start:], func(c byte) bool { return c != '\n' })
	return s.text[start:s.pos]
}

func (s *splitter) finish() {
	if p := s.current; p.first.Kind != 0 {
		s.pieces = append(s.pieces, Piece{s.text[p.first.Offset:p.last.End()], p.first.Offset})
	}
	if s.current.creates == "data" {
		s.pos += sizeThrough(s.text[s.pos:], 0, "\n\\.")
	}
	s.current = openPiece{}
}

func (p *openPiece) add(t Token) {
	if p.first.Kind == 0 {
		p.first = t
	}
	p.last = t
}

// nest tracks the only places where a semicolon does not end a statement.
func (p *openPiece) nest(t Token) {
	switch p.creates {
	case "":
		if p.first.Is("create") && t.Is("trigger", "function", "procedure", "event", "rule", "table", "view", "index", "policy", "type") {
			p.creates = strings.ToLower(t.Text)
		}
	case "rule":
		p.depth += bracketStep(t)
	case "trigger", "function", "procedure", "event":
		switch p.brackets += bracketStep(t); {
		case p.last.Is(".") || p.brackets > 0:
		case p.last.Is("end") && t.Is("if", "loop", "while", "repeat"):
			p.depth++ // that END closed something that was never counted
		case t.Is("begin") || t.Is("case") && !p.last.Is("end"):
			p.depth++
		case t.Is("end"):
			p.depth--
		}
	}
}
