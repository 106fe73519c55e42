// Package audit reports what a check inferred and relied on, whether or not it found a fault.
package audit

import (
	"cmp"
	"io"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Formats maps the name of each format to its writer.
var Formats = map[string]func(*Audit, io.Writer) error{"text": (*Audit).Text, "json": (*Audit).JSON, "html": (*Audit).HTML}

// Audit is the whole report. Its files are relative to the project's root.
type Audit struct {
	Project    string       `json:"project"`
	Stats      report.Stats `json:"stats"`
	Tables     []Table      `json:"tables"`
	Entries    []Entry      `json:"entry_points"`
	Statements []Statement  `json:"statements"`
	Unreadable []Statement  `json:"unreadable"`
	// Questions has the first finding of each.
	Questions []finding.Finding `json:"questions"`
	// Unforced names the tables whose owning role bypasses their row security.
	Unforced     []string      `json:"unforced_tables"`
	Suppressions []Suppression `json:"suppressions"`
	Nolints      []Nolint      `json:"nolints"`
	// Problems says what could not be loaded.
	Problems []string `json:"problems,omitempty"`
	// All asks for the lists after the text's summary.
	All bool `json:"-"`
}

// Table says who owns a table's rows.
type Table struct {
	Name   string   `json:"name"`
	Owned  bool     `json:"owned"`
	Owners []string `json:"owner_columns,omitempty"`
	// Parent and Via lead to an owner column, if the table has none of its own.
	Parent      string `json:"parent,omitempty"`
	Via         string `json:"via,omitempty"`
	RowSecurity bool   `json:"row_security,omitempty"`
	Why         string `json:"why"`

	// root says that this is the table of tenants or users, keyed by its owner column.
	root bool
}

// Suppression is a directive.
type Suppression struct {
	finding.Place
	Kind directive.Kind `json:"kind"`
	// Names are the rules of an ignore, or the parameters of a guard.
	Names  []string `json:"names,omitempty"`
	Reason string   `json:"reason,omitempty"`
	Until  string   `json:"until,omitempty"`
	// Hides counts the findings that an ignore hides: one for each path, and one for a statement.
	Hides *int `json:"hides,omitempty"`
	// Problem says why the directive has no effect.
	Problem string `json:"problem,omitempty"`
}

// New describes the result of a check whose input asked for an audit. It keeps what lies in the
// files that covers accepts, and all tables. Of the statistics, it narrows those that count what it lists.
func New(root string, result *engine.Result, stats report.Stats, covers func(file string) bool) *Audit {
	a := &Audit{
		Tables: Tables(result.Schema), Stats: stats, Statements: []Statement{}, Unreadable: []Statement{},
		Questions: []finding.Finding{}, Unforced: []string{}, Suppressions: []Suppression{},
	}
	a.Entries = slices.DeleteFunc(entries(result), func(e Entry) bool { return !covers(e.Handler.File) })
	slices.SortStableFunc(a.Entries, func(x, y Entry) int { return cmp.Or(comparePlaces(x.Handler, y.Handler), cmp.Compare(x.Name, y.Name)) })
	for _, s := range result.Audit.Statements {
		text := syntax.Elide(s.SQL)
		if covers(s.File) && s.Problem != "" {
			a.Unreadable = append(a.Unreadable, Statement{Place: s.Place, SQL: text, Problem: s.Problem})
		} else if covers(s.File) {
			a.Statements = append(a.Statements, Statement{Place: s.Place, SQL: text, Verdicts: verdicts(s.Forms)})
		}
	}
	for _, fault := range finding.Faults(result.Findings) {
		if fault[0].IsQuestion() && slices.ContainsFunc(fault, func(f finding.Finding) bool { return covers(f.File) || f.Entry != "" && covers(f.Handler.File) }) {
			a.Questions = append(a.Questions, fault[0])
		}
	}
	for _, t := range confine.Unforced(result.Schema) {
		a.Unforced = append(a.Unforced, t.Name)
	}
	for _, d := range result.Audit.Directives {
		if covers(d.File) {
			a.Suppressions = append(a.Suppressions, suppression(d))
		}
	}
	slices.SortStableFunc(a.Suppressions, func(x, y Suppression) int { return comparePlaces(x.Place, y.Place) })
	a.Nolints = slices.DeleteFunc(nolints(root, result.Findings), func(n Nolint) bool { return !covers(n.File) })
	counts := count(a.Entries...)
	a.Stats.Proved, a.Stats.Violated, a.Stats.Undecided = counts.Proved, counts.Violated, counts.Undecided
	a.Stats.EntryPoints, a.Stats.Statements, a.Stats.Unreadable = len(a.Entries), len(a.Statements)+len(a.Unreadable), len(a.Unreadable)
	return a
}

func comparePlaces(a, b finding.Place) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }

func suppression(d *directive.Directive) Suppression {
	s := Suppression{Place: d.Place, Kind: d.Kind, Names: d.Names, Reason: d.Reason, Until: d.Until, Problem: d.Problem}
	if d.Kind == directive.Ignore {
		s.Hides = &d.Hidden
	}
	return s
}

// Tables says who owns each table of a schema.
func Tables(s *ownership.Schema) []Table {
	tables := []Table{}
	for _, t := range s.Tables {
		table := Table{
			Name: t.Name, Owned: t.Owned(), Owners: t.Owners, Why: t.Why, RowSecurity: t.Definition != nil && t.Definition.RowSecurity,
			root: t.IsTenants() && len(t.Owners) > 0 && slices.Contains(t.PrimaryKey, t.Owners[0]),
		}
		if t.Owned() && len(t.Owners) == 0 && len(t.Parents) > 0 {
			table.Parent, table.Via = t.Parents[0].Table.Name, t.Parents[0].Column
		}
		tables = append(tables, table)
	}
	return tables
}

// JSON writes one object.
func (a *Audit) JSON(w io.Writer) error { return report.WriteJSON(w, a) }
