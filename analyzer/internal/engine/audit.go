package engine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Audit is what a check saw, whether or not it was at fault.
type Audit struct {
	Statements []*Statement
	Entries    []Entry
	Directives []*directive.Directive
}

// Statement is one call that supplies SQL.
type Statement struct {
	finding.Place
	SQL string
	// Problem says why the SQL could not be read.
	Problem string
	// Forms are the statements that the call can run.
	Forms []*statement.Parsed
}

// Entry is one entry point.
type Entry struct {
	// Name is what findings call it.
	Name    string
	Handler finding.Place
	// Registration is the call that registers it, if that was found.
	Registration finding.Place
	// Unregistered says that the handler was found by its signature alone.
	Unregistered bool
	Accesses     []checker.Access
	// Middleware, Principal and Calls are set only for an audit. Principal lists where the caller is identified.
	Middleware []finding.Place
	Principal  []finding.Step
	// Calls gives the calls that lead to each statement.
	Calls map[finding.Place][]finding.Place
	// SignIns gives the weakest demand for a sign-in before each statement.
	SignIns map[finding.Place]finding.SignIn
}

type auditor struct {
	Audit
	byPlace map[finding.Place]*Statement
	checker *checker.Checker
}

func (a *auditor) observe(t *trace.Trace) {
	if t.Entry != nil {
		a.Entries = append(a.Entries, describeEntry(&checker.Pass{Checker: a.checker, Trace: t}))
	}
	for s := range trace.Each[*trace.Statement](t.Events[t.Fresh:]) {
		at := s.Supplier.Place()
		known := a.byPlace[at]
		if known == nil {
			known = &Statement{Place: at}
			if s.Problem != nil {
				known.SQL, known.Problem = syntax.Compact(s.Draft), s.Problem.Error()
			}
			a.byPlace[at], a.Statements = known, append(a.Statements, known)
		}
		if len(s.Variants) > 0 && s.Problem == nil && (known.SQL == "" || known.Problem != "") {
			known.SQL, known.Problem = syntax.Compact(s.Variants[0].Text), ""
		}
		for _, v := range s.Variants {
			if len(known.Forms) < maxForms && !slices.Contains(known.Forms, v.Parsed) {
				known.Forms = append(known.Forms, v.Parsed)
			}
		}
	}
}

// maxForms bounds the forms that are kept of a statement that is built from many optional parts.
const maxForms = 64

func (a *auditor) finish(directives *directive.Set) Audit {
	slices.SortFunc(a.Statements, func(x, y *Statement) int { return comparePlaces(x.Place, y.Place) })
	a.Directives = directives.All
	return a.Audit
}
