package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// maxSQLLines is how much of a statement is shown from each of its ends.
const maxSQLLines = 8

// Harmless spells out the characters with which users' text could steer a terminal or a log:
// controls, line breaks and the marks that reverse direction.
func Harmless(text string) string {
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(text, string(utf8.RuneError)) {
		switch {
		case r == '\t':
			out.WriteByte(' ')
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	// GitHub Actions obeys its older form of command anywhere in a line.
	return strings.ReplaceAll(out.String(), "##[", `##\[`)
}

// detail is one line below a finding's message. A line that goes on from the last has no label.
type detail struct{ label, text string }

// depth says how much is told of a fault.
type depth uint8

const (
	// brief leaves out the path and the SQL, and pathless the path.
	brief depth = iota
	pathless
	usual
	// whole cuts no list short.
	whole
)

// details tells of a fault's most harmful statement, then its other statements, then its routes.
func (r *Report) details(fault []finding.Finding, dir string, d depth) (details []detail) {
	add := func(label string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				details, label = append(details, detail{label, line}), ""
			}
		}
	}
	few := func(items []string, noun string) []string {
		if d == whole {
			return items
		}
		return Few(items, fewItems, noun)
	}
	at := func(place finding.Place) string { return fmt.Sprintf("%s:%d ", r.from(dir, place.File), place.Line) }
	f := fault[0]
	if f.Cause != nil && !f.IsQuestion() && f.Cause.Place != f.Statement {
		add("cause:", f.Cause.Note)
	}
	add("entry:", f.Entry)
	if d >= usual {
		var steps []string
		for _, step := range f.Path {
			steps = append(steps, at(step.Place)+StepText(step))
		}
		add("path:", steps...)
	}
	if f.Query != nil && d > brief {
		add("query:", at(*f.Query)+f.Query.Function)
	}
	if f.CorrectedSQL == "" && d > brief {
		add("sql:", sqlLines(f.SQL)...)
	}
	if f.IsQuestion() {
		add("yes:", f.Answers.Yes)
		add("no:", f.Answers.No)
	} else {
		add("fix:", append([]string{f.Advice}, sqlLines(f.CorrectedSQL)...)...)
	}
	var others []string
	for _, other := range finding.OtherStatements(fault) {
		others = append(others, at(cmp.Or(other.Statement, other.Place))+other.Message+" ["+other.Rule+"]")
	}
	add("also:", few(others, "statement")...)
	if routes := finding.Entries(fault); len(routes) > 1 && d > brief {
		add("routes:", few(routes, "route")...)
	}
	return details
}

// StepText describes a step of a path.
func StepText(step finding.Step) string {
	if step.Note == "" || step.Function == "" {
		return step.Function + step.Note
	}
	return step.Function + ": " + step.Note
}

// sqlLines keeps a statement's lines apart, since one of them may end in a comment. The bar before
// each keeps a CI runner from taking it for a command.
func sqlLines(sql string) (lines []string) {
	for line := range strings.Lines(sql) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, "| "+line)
		}
	}
	if hidden := len(lines) - 2*maxSQLLines; hidden > 1 {
		lines[maxSQLLines] = fmt.Sprintf("  (%d more lines)", hidden)
		lines = append(lines[:maxSQLLines+1], lines[maxSQLLines+hidden:]...)
	}
	return lines
}
