package catalog

import (
	"slices"
	"sort"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// script is SQL text and where it came from: a whole file, or one string of a Go file.
type script struct {
	file string
	text string
	// lines is sorted by offset.
	lines []lineStart
	// inexact says that the program runs some other text: it replaces parts, or adds them under conditions.
	inexact bool
}

type lineStart struct{ offset, line int }

func sqlScript(file, text string) *script {
	s := &script{file: file, text: text}
	s.mapLines(0, text, 1, true)
	return s
}

// mapLines says that the text at offset starts on a line of the file. Its line breaks are the file's too if multiline is set.
func (s *script) mapLines(offset int, text string, line int, multiline bool) {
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

// lineOf returns the file's line for a line of the piece, which counts from 1.
func (s *script) lineOf(piece syntax.Piece, line int) int {
	offset := piece.Offset
	for text := range strings.Lines(piece.Text) {
		if line--; line <= 0 {
			break
		}
		offset += len(text)
	}
	return s.lineAt(offset)
}

// commentsOf returns the comments of pieces[i]: from the line after the piece before, to the end of its own last line.
func (s *script) commentsOf(pieces []syntax.Piece, i int) []Comment {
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
	for _, c := range syntax.Comments(s.text[start:boundary(i)]) {
		comments = append(comments, Comment{c.Text, s.lineAt(start + c.Offset)})
	}
	return comments
}

// origin keeps, of the comments before a piece, those that no blank line parts from it.
func (s *script) origin(pieces []syntax.Piece, i int) Origin {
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
