package catalog

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

// script is SQL text and where it came from: a whole file, or one string of a Go file.
type script struct {
	file string
	text string
	// lines is sorted by offset.
	lines []lineStart
}

type lineStart struct{ offset, line int }

func sqlScript(file, text string) *script {
	s := &script{file: file}
	s.append(text, 1, true)
	return s
}

// append adds text that starts on a line of the file. Its line breaks are the file's too if multiline is set.
func (s *script) append(text string, line int, multiline bool) {
	offset := len(s.text)
	s.text += text
	for part := range strings.Lines(text) {
		s.lines = append(s.lines, lineStart{offset, line})
		if offset += len(part); multiline {
			line++
		}
	}
}

func (s *script) lineAt(offset int) int {
	next := sort.Search(len(s.lines), func(i int) bool { return s.lines[i].offset > offset })
	return s.lines[max(next-1, 0)].line
}

// commentsOf returns the comments of pieces[i]: from the line after the piece before, to the end of its own last line.
func (s *script) commentsOf(pieces []sqltree.Piece, i int) []Comment {
	boundary := func(i int) int {
		end, limit := pieces[i].Offset+len(pieces[i].Text), len(s.text)
		if i+1 < len(pieces) {
			limit = pieces[i+1].Offset
		}
		if at := strings.IndexByte(s.text[end:limit], '\n'); at >= 0 {
			return end + at
		}
		return limit
	}
	start := 0
	if i > 0 {
		start = boundary(i - 1)
	}
	var comments []Comment
	for _, c := range sqltree.Comments(s.text[start:boundary(i)]) {
		comments = append(comments, Comment{c.Text, s.lineAt(start + c.Offset)})
	}
	return comments
}

// origin keeps, of the comments before a piece, those that no blank line parts from it.
func (s *script) origin(pieces []sqltree.Piece, i int) Origin {
	o := Origin{File: s.file, Line: s.lineAt(pieces[i].Offset), Comments: s.commentsOf(pieces, i)}
	top := o.Line
	for j, c := range slices.Backward(o.Comments) {
		if c.Line+strings.Count(c.Text, "\n") < top-1 {
			o.Comments = o.Comments[j+1:]
			break
		}
		top = min(top, c.Line)
	}
	return o
}

var (
	upMark        = regexp.MustCompile(`(?i)^--\s*(\+goose\s+up|\+migrate\s+up|migrate:up|!ups)\b`)
	downMark      = regexp.MustCompile(`(?i)^--\s*((\+goose\s+down|\+migrate\s+down|migrate:down|!downs|//@undo)\b|-- create above / drop below)`)
	statementMark = regexp.MustCompile(`(?i)^--\s*(\+(goose|migrate)\s+statementend|bun:split|> statement-breakpoint|changeset\s)`)
)

// keepUpHalf blanks the part of a migration that undoes it, and ends a statement where a tool's mark does.
// Offsets stay as they were.
func keepUpHalf(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	down := false
	for line := range strings.Lines(text) {
		ends := false
		if comment := strings.TrimLeft(line, " \t\ufeff"); strings.HasPrefix(comment, "--") {
			down = downMark.MatchString(comment) || down && !upMark.MatchString(comment)
			ends = statementMark.MatchString(comment)
		}
		switch {
		case down:
			out.WriteString(blank(line))
		case ends:
			out.WriteString(";" + blank(line)[1:])
		default:
			out.WriteString(line)
		}
	}
	return out.String()
}

func blank(line string) string {
	content := strings.TrimSuffix(line, "\n")
	return strings.Repeat(" ", len(content)) + line[len(content):]
}

var (
	templateAction  = regexp.MustCompile(`\{\{.*?\}\}|\$\{\w[^}\n]*\}|\{%.*?%\}|<%.*?%>`)
	templateControl = regexp.MustCompile(`^(\{%|\{\{-?\s*(if|else|end|range|with|template|define|block|/\*|\$\w+\s*:=))`)
	// leftoverTemplate matches format verbs and psql's variables.
	leftoverTemplate = regexp.MustCompile(`%(\[\d+\])?[svdq]\b|[\s(=]:['"]?[a-zA-Z_]|\{\w+\}|` + sqltree.Hole)
)

// fillTemplates turns the values of a template into holes, and drops its control flow.
func fillTemplates(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if strings.Contains(line, "{") || strings.Contains(line, "<%") {
			line = templateAction.ReplaceAllStringFunc(line, fillAction)
		}
		out.WriteString(line)
	}
	return out.String()
}

func fillAction(action string) string {
	if templateControl.MatchString(action) {
		return ""
	}
	return sqltree.Hole
}
