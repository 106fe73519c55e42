package catalog

import (
	"regexp"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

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
	leftoverTemplate = regexp.MustCompile(`%(\[\d+\])?[svdq]\b|[\s(=]:['"]?[a-zA-Z_]|\{\w+\}|` + syntax.Hole)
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
	return syntax.Hole
}
