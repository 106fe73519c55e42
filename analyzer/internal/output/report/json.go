package report

import (
	"encoding/json"
	"io"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// Relocated returns the findings with errors first, and with files relative to the working directory.
func (r *Report) Relocated() []finding.Finding {
	findings := orEmpty(r.ordered())
	for i := range findings {
		f := &findings[i]
		f.File = r.from(r.Dir, f.File)
		f.Path = append([]finding.Step{}, f.Path...)
		for j := range f.Path {
			f.Path[j].File = r.from(r.Dir, f.Path[j].File)
		}
		if f.Cause != nil {
			cause := *f.Cause
			cause.File = r.from(r.Dir, cause.File)
			f.Cause = &cause
		}
		if f.Query != nil {
			query := *f.Query
			query.File = r.from(r.Dir, query.File)
			f.Query = &query
		}
	}
	return findings
}

// JSON writes one object.
func (r *Report) JSON(w io.Writer) error {
	stats := r.Stats
	stats.OwnerColumns = orEmpty(stats.OwnerColumns)
	return WriteJSON(w, struct {
		Findings []finding.Finding `json:"findings"`
		Stats    Stats             `json:"stats"`
		Problems []string          `json:"problems,omitempty"`
	}{r.Relocated(), stats, r.Problems})
}

// WriteJSON writes a value as every JSON output of the command is written.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// orEmpty makes a nil list come out as [] and not as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
