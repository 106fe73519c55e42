package audit

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
)

//go:embed page.html
var pageSource string

// page is the audit as the template wants it.
type page struct {
	*Audit
	Drawings   []drawing
	Global     []Table
	Counts     Counts
	Violations []use
	Blocks     []block
	Uses       []tableUse
	Idle       []Entry
	Files      []statementFile
}

// statementFile holds the statements of one file. Open counts those with an open verdict.
type statementFile struct {
	Name       string
	Statements []Statement
	Open       int
}

// HTML writes one page that has no script and loads nothing.
func (a *Audit) HTML(w io.Writer) error {
	p := page{Audit: a, Drawings: a.drawings(), Counts: count(a.Entries...), Violations: a.violations(), Uses: a.tableUses(), Files: a.statementFiles()}
	p.Blocks, p.Idle = a.blocks()
	p.Global = slices.DeleteFunc(slices.Clone(a.Tables), func(t Table) bool { return t.Owned })
	anchors := map[finding.Place]int{}
	for i, s := range a.Statements {
		anchors[s.Place] = i + 1
	}
	tmpl, err := template.New("page").Funcs(template.FuncMap{
		"place": place, "worstFirst": worstFirst, "count": naming.Count, "join": strings.Join, "visible": report.Harmless,
		"tableAnchor": func(name string) int { return slices.IndexFunc(a.Tables, func(t Table) bool { return t.Name == name }) },
		// A statement that is unread, or outside the packages asked for, has no anchor, which is 0.
		"anchor": func(at finding.Place) int { return anchors[at] },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	return tmpl.Execute(w, p)
}

func (a *Audit) statementFiles() (files []statementFile) {
	for _, s := range a.Statements {
		if len(files) == 0 || files[len(files)-1].Name != s.File {
			files = append(files, statementFile{Name: s.File})
		}
		f := &files[len(files)-1]
		if f.Statements = append(f.Statements, s); slices.ContainsFunc(s.Verdicts, func(v Verdict) bool { return v.Limit == "open" }) {
			f.Open++
		}
	}
	return files
}
