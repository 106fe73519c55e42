package replay

import (
	"fmt"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
)

// The most rows and routes of a proof, and values of a row, that its text shows.
const (
	maxShownRows   = 4
	maxShownRoutes = 3
	maxShownValues = 8
)

var dialectNames = map[string]string{"postgres": "PostgreSQL", "mysql": "MySQL", "sqlite": "the program's SQLite"}

// Text describes a proof for a person, in indented lines.
func (p Proof) Text() string {
	var out strings.Builder
	line := func(label, text string) { fmt.Fprintf(&out, "  %-9s%s\n", label, report.Harmless(text)) }
	lines := func(label, prefix string, texts []string) {
		for _, text := range texts {
			line(label, prefix+text)
			label = ""
		}
	}
	out.WriteString("  " + string(p.Outcome) + ": " + report.Harmless(p.Reason) + "\n")
	if p.Exposure != "" {
		exposure := exposureWords[p.Exposure]
		if len(p.Routes) > 0 {
			exposure += ": " + strings.Join(shortened(p.Routes, maxShownRoutes), ", ")
		}
		line("risk:", exposure)
	}
	if p.Demo != "" {
		line("demo:", p.Demo+"  (in a clone of tenantvet)")
	}
	lines("ran:", "| ", p.SQL)
	if p.TranslatedFrom != "" {
		line("", "translated from "+dialectNames[p.TranslatedFrom])
	}
	var rows []string
	for _, row := range p.Rows {
		rows = append(rows, row.String())
	}
	lines("rows:", "", shortened(rows, maxShownRows))
	if c := p.Control; c != nil {
		line("control:", c.String())
		lines("", "| ", c.SQL)
	}
	lines("note:", "", p.Notes)
	if p.File != "" {
		line("script:", p.File)
	}
	return out.String()
}

func shortened(items []string, most int) []string {
	if len(items) <= most+1 {
		return items
	}
	return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
}

// String describes a row in one line.
func (r Row) String() string {
	values := make([]string, len(r.Values))
	for i, v := range r.Values {
		if values[i] = v.Column + "=" + v.Value; v.Was != "" {
			values[i] += " (was " + v.Was + ")"
		}
	}
	return strings.TrimSpace(r.Effect+" "+r.Table) + ": " + strings.Join(shortened(values, maxShownValues), ", ")
}

// String says in one line how the control came out.
func (c Control) String() string {
	stops, works := "the attempt on tenant 2 fails", "tenant 1's own call works"
	if !c.Stops {
		stops = "tenant 2 is STILL reached"
	}
	if !c.Works {
		works = "tenant 1's own call does NOT work"
	}
	return "with " + c.Fix + ", " + stops + " and " + works
}
