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
	for _, f := range r.leading() {
		fmt.Fprintf(&out, "::%s file=%s,line=%d,col=%d,title=tenantvet %s::%s\n", f.Severity,
			escapeProperty.Replace(Harmless(r.from(repository, f.File))), f.Line, max(f.Column, 1), f.Rule,
			escapeMessage.Replace(r.explanation(f, repository)))
	}
	out.WriteString(Harmless(r.Stats.Coverage()) + "\n")
	_, err := io.WriteString(w, out.String())
	return err
}

// explanation is a finding's message and details, as lines of plain text.
func (r *Report) explanation(f finding.Finding, dir string) string {
	lines := []string{Harmless(f.Message)}
	for _, d := range r.details(f, dir) {
		lines = append(lines, strings.TrimSpace(d.label+" "+Harmless(d.text)))
	}
	return strings.Join(lines, "\n")
}
