package report

import (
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

func (r *Report) details(f finding.Finding, dir string) (details []detail) {
	add := func(label string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				details, label = append(details, detail{label, line}), ""
			}
		}
	}
	add("entry:", f.Entry)
	steps := make([]string, len(f.Path))
	for i, step := range f.Path {
		steps[i] = fmt.Sprintf("%s:%d %s", r.from(dir, step.File), step.Line, StepText(step))
	}
	add("path:", steps...)
	if f.Query != nil {
		add("query:", fmt.Sprintf("%s:%d %s", r.from(dir, f.Query.File), f.Query.Line, f.Query.Function))
	}
	if f.CorrectedSQL == "" {
		add("sql:", sqlLines(f.SQL)...)
	}
	if f.Answers != nil {
		add("yes:", f.Answers.Yes)
		add("no:", f.Answers.No)
		return details
	}
	add("fix:", append([]string{f.Advice}, sqlLines(f.CorrectedSQL)...)...)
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
