// Package finding defines what tenantvet reports.
package finding

import (
	"cmp"
	"slices"
)

// Severity is the level of a finding.
type Severity string

// The levels: an error is a way across the boundary, and a warning is a missing defence.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Reaches reports whether the level is the given minimum or above. An empty minimum admits all.
func (s Severity) Reaches(minimum Severity) bool { return s == Error || minimum != Error }

// Place is a position in a Go or SQL file.
type Place struct {
	// File is slash-separated, and relative to the project's root until a report rewrites it.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty"`
	// Function is the enclosing declared function. In a SQL file it is the table, view, function
	// or query concerned.
	Function string `json:"function"`
}

// Step is one step on the way from an entry point to a statement.
type Step struct {
	Place
	Note string `json:"note"`
}

// Finding is one fault.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Place
	// Entry names the route or tool of a path-level finding.
	Entry string `json:"entry,omitempty"`
	Table string `json:"table,omitempty"`
	SQL   string `json:"sql,omitempty"`
	// Advice says in one sentence how to mend the fault.
	Advice string `json:"advice,omitempty"`
	// CorrectedSQL is the statement with its missing predicate.
	CorrectedSQL string `json:"corrected_sql,omitempty"`
	// Query is where a generator's input holds the statement.
	Query *Place `json:"query,omitempty"`
	// Answers are the two ways to answer a question.
	Answers *Answers `json:"answers,omitempty"`
	// Fault is shared by the findings that one edit would clear, or that hang on one question.
	Fault string `json:"fault"`
	// Cause is where that fault starts, or what the question is about.
	Cause *Step `json:"cause,omitempty"`
	// Dormant says that a write by key is checked on every path, and that its rows never change owner.
	Dormant     bool   `json:"dormant,omitempty"`
	Fingerprint string `json:"fingerprint"`
	Path        []Step `json:"path"`

	// Handler is the function of the entry point.
	Handler Place `json:"-"`
	// Router is the folder of the code that registers the entry point.
	Router string `json:"-"`
	// Subjects has one item, except that a question has one for each access of the route that hangs on it.
	Subjects []Subject `json:"-"`
	// Writes says that the statement changes rows.
	Writes bool `json:"-"`
	// Unrouted says that the entry point's registration was not found.
	Unrouted bool `json:"-"`
	// Statement is the call that supplies the SQL.
	Statement Place `json:"-"`
	// Dialect is the name of the dialect that SQL was read in.
	Dialect string `json:"-"`
	// Claim is set where the fault is in what the statement does.
	Claim *Claim `json:"-"`
	// Principals lists the ways to spell, at Statement, the principal's value for the owner column.
	Principals []Spelling `json:"-"`
	// Repair says how to mend Statement. It and Principals are only set on request.
	Repair *Repair `json:"-"`
}

// Answers says what to write in answer to a question.
type Answers struct {
	Yes string `json:"yes"`
	No  string `json:"no"`
}

// Faults groups findings by their fault, in the order of first appearance. Within a group, an error
// comes before a warning, and a write before a read.
func Faults(findings []Finding) (faults [][]Finding) {
	index := map[string]int{}
	for _, f := range findings {
		if i, ok := index[f.Fault]; ok && f.Fault != "" {
			faults[i] = append(faults[i], f)
		} else {
			index[f.Fault], faults = len(faults), append(faults, []Finding{f})
		}
	}
	for _, fault := range faults {
		slices.SortStableFunc(fault, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.Severity, b.Severity), b.harm()-a.harm()) })
	}
	return faults
}

func (f *Finding) harm() int {
	if f.Writes {
		return 1
	}
	return 0
}

// Spelling leads to a value from a variable or call in a function's source.
type Spelling struct {
	// Variable is a parameter or local variable. If it is empty, the value starts at the result
	// with index Result of the call at Call, which is positioned like summary.Instr.Pos.
	Variable string
	Call     Place
	Result   int
	// Fields are selected from that, in order.
	Fields []string
}
