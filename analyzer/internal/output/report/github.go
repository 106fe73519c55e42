package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub writes workflow commands, which GitHub Actions shows as annotations.
func (r *Report) GitHub(w io.Writer) error {
	var out strings.Builder
	repository := r.repository()
	for _, problem := range r.Problems {
		fmt.Fprintf(&out, "::error title=tenantvet::%s\n", escapeMessage.Replace(Harmless(problem)))
	}
	for _, fault := range finding.ByUrgency(r.Findings) {
		f, at := fault[0], fault[0].EditAt()
		file, column := Harmless(r.from(repository, at.File)), max(at.Column, 1)
		// GitHub shows ten annotations of a level. The log has the rest, but only their messages.
		message := fmt.Sprintf("%s:%d:%d: %s", file, at.Line, column, r.explanation(fault, repository, usual, " ["+f.Rule+"]"))
		fmt.Fprintf(&out, "::%s file=%s,line=%d,col=%d,title=tenantvet %s::%s\n",
			f.Severity, escapeProperty.Replace(file), at.Line, column, f.Rule, escapeMessage.Replace(message))
	}
	out.WriteString(Harmless(r.Stats.Coverage()) + "\n")
	_, err := io.WriteString(w, out.String())
	return err
}

// explanation is a fault's message, with a suffix, and its details, as lines of plain text.
func (r *Report) explanation(fault []finding.Finding, dir string, d depth, suffix string) string {
	lines := []string{Harmless(fault[0].Message) + suffix}
	for _, d := range r.details(fault, dir, d) {
		lines = append(lines, strings.TrimSpace(d.label+" "+Harmless(d.text)))
	}
	return strings.Join(lines, "\n")
}
