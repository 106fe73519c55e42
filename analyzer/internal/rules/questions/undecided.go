// Package questions reports what leaves accesses neither proved nor violated.
package questions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Undecided raises the questions that no failed proof does: about code and SQL that were not read, and
// about tables whose owners are not known. The checker asks the rest under the same name.
func Undecided() checker.Rule {
	return checker.Rule{
		Name: checker.UndecidedName, Severity: finding.Warning,
		Summary: "a question: something leaves accesses neither proved nor violated",
		Watch: func(p *checker.Pass) {
			if p.Entry == nil {
				return
			}
			for _, event := range p.NewEvents() {
				switch e := event.(type) {
				case *trace.CutOff:
					askOfCall(p, e)
				case *trace.Unreached:
					if added := askAt(p, e.Moment, causes.Unreached, "registers the handler"); added != nil {
						added.Provisos = []checker.Topic{{Name: harmlessCall}, {Name: harmlessCall, Subject: e.Handler.Name}}
					}
				case *trace.Statement:
					askOfStatement(p, e)
				}
			}
			for _, site := range p.Unsearched {
				if added := askAt(p, trace.Moment{At: p.Start, Site: site}, causes.OutOfBudget, "sends a value that is too large to search"); added != nil {
					added.LosesAll = true
				}
			}
		},
		Holds: holds,
		Finish: func(c *checker.Checker) {
			if c.Entries() == 0 && c.HasMain && !c.Focused {
				askForRoutes(c)
			}
		},
	}
}

// The provisos of a question.
const (
	// harmlessCall is a call that is given nothing to check. All but the first name a callee.
	harmlessCall = "harmless call"
	// The rest are uses of a table that shows no owner: by the principal's values, the caller's, or neither.
	confinedUse = "confined use"
	pickedUse   = "picked use"
	otherUse    = "other use"
)

func holds(c *checker.Checker, r *checker.Report) bool {
	use := r.Provisos[0].Name
	if use == harmlessCall {
		return slices.ContainsFunc(r.Provisos[1:], func(callee checker.Topic) bool { return !c.Served(callee.Subject) })
	}
	t, blind := cmp.Or(c.Schema.Table(r.Table), ownership.Stray(r.Table)), !c.Schema.HasOwners()
	switch guessed := c.Prover.GuessedOwner(t); {
	case guessed != nil && use == confinedUse:
		// The statement is safe whatever the answer.
		return false
	case strings.Contains(t.Name, "…") && (guessed != nil || !blind && use == pickedUse):
		r.Doubts[0] = c.Prover.DoubtAboutProgram(causes.UnreadSQL)
	case guessed != nil:
		r.Doubts[0] = guessed
	case !blind && use == pickedUse && t.Definition == nil:
		r.Doubts[0] = c.Prover.DoubtAboutProgram(causes.NoSchema)
	default:
		return blind
	}
	return true
}

// askAt raises a question about the whole program, at one of the places that it concerns. What only an
// operator reaches needs none.
func askAt(p *checker.Pass, at trace.Moment, cause causes.Cause, note string) *checker.Report {
	// The proof comes last, since one place can be cut off hundreds of times in a request.
	if p.At(at); p.HasPath(at.Site, at.Site.Place(), fmt.Sprint(cause)) || p.Privilege(at.Site) != "" || p.IsOperator() {
		return nil
	}
	return ask(p, at, cause, note)
}

func ask(p *checker.Pass, at trace.Moment, cause causes.Cause, note string) *checker.Report {
	if p.Entry.Backend && (cause == causes.OutOfBudget || cause == causes.UnreadSQL) {
		cause = causes.Unrouted
	}
	added := p.AddPathTo(at.Site, at.Site.Place(), fmt.Sprint(cause), note, checker.Diagnosis{})
	if added != nil {
		added.Statement, added.Doubts = at.Site.Place(), []*authz.Doubt{p.Prover.DoubtAboutProgram(cause)}
	}
	return added
}

// askOfCall asks about a call that was left out. It need not if the call is given nothing that needs a
// check, and the callee's own statements are judged on some other way.
func askOfCall(p *checker.Pass, call *trace.CutOff) {
	if !p.Schema.HasOwners() {
		return
	}
	added := askAt(p, call.Moment, causes.OutOfBudget, "is not followed")
	if added == nil {
		return
	}
	added.LosesAll = !call.CalleesKnown || len(call.Callees) > 0
	for _, column := range p.Prover.ColumnsIn(call.Inputs) {
		added.LostReads = append(added.LostReads, statement.ColumnOfValue(column).Supplier.Place())
	}
	if call.CalleesKnown && p.Prover.IsProved(p.Prover.ValueClaim(call.Inputs, authz.ToWrite)) {
		added.Provisos = []checker.Topic{{Name: harmlessCall}}
		for _, fn := range call.Callees {
			added.Provisos = append(added.Provisos, checker.Topic{Name: harmlessCall, Subject: fn.Name})
		}
	}
}

func askOfStatement(p *checker.Pass, s *trace.Statement) {
	supplied := trace.Moment{At: s.At, Site: s.Supplier}
	switch {
	case s.OnlyPrepared || p.Exempt(s.Execution):
	case s.Problem != nil:
		if mayReachRows(s.Draft) && p.Schema.HasOwners() {
			if added := askAt(p, supplied, causes.UnreadSQL, "runs SQL that could not be read: "+s.Problem.Error()); added != nil {
				added.SQL = checker.Display(syntax.Elide(s.Draft))
			}
		}
	default:
		if _, owned := checker.FirstOwned(s); owned && s.Truncated {
			askAt(p, supplied, causes.OutOfBudget, "runs a statement that has more forms than were judged")
		}
		for r := range statement.Reaches(s.Execution) {
			if askOfSchema(p, supplied, r); !r.Ref.Table.Owned() && !r.Ref.Table.DeclaredGlobal() && !p.Config.SingleTenant {
				askOfOwner(p, supplied, r)
			}
		}
	}
}

// mayReachRows is false of text that starts as a command which reads and changes no rows.
func mayReachRows(draft string) bool {
	tokens := syntax.Tokens(draft[:min(len(draft), 200)], "")
	return len(tokens) == 0 || !tokens[0].Is("create", "alter", "drop", "grant", "revoke", "set", "reset", "show", "pragma", "vacuum",
		"analyze", "savepoint", "release", "rollback", "begin", "commit", "listen", "unlisten", "notify", "lock", "refresh", "comment")
}

// askOfOwner asks about a table that shows no owner, if the rest of the program leaves that in doubt.
func askOfOwner(p *checker.Pass, at trace.Moment, r statement.Reach) {
	values := flow.NewList(r.Variant.Values...)
	var picks, confined bool
	for _, test := range r.Variant.Tests() {
		picks = picks || values.Args[test.Param].Has&flow.FromCaller != 0
		confined = confined || values.Args[test.Param].Has&flow.FromPrincipal != 0
	}
	blind := !p.Schema.HasOwners()
	harmless := confined || !picks && len(r.Variant.Tests()) > 0 || !r.Ref.Exposed && !checker.ChangesRows(r.Ref)
	// Where no owner is known, nothing shows a statement to be harmless, nor an administrator to be an operator.
	if p.At(at); !blind && (harmless || p.IsOperator()) || p.Prover.IsCredentialLookup(r.Execution) {
		return
	}
	added := ask(p, at, causes.NoOwners, "runs the statement")
	if added == nil {
		return
	}
	p.Attach(added, r)
	use := otherUse
	if confined {
		use = confinedUse
	} else if picks {
		use = pickedUse
	}
	added.Provisos = []checker.Topic{{Name: use}}
}

// startsServer matches the calls by which a library starts to serve.
var startsServer = naming.New(`\.ListenAndServe\w*$|(?i:http|web|rest|rpc|server|lambda)[\w.]*\.(Run|Start|Serve|Listen|Spin)\w*$`)

// askForRoutes asks about the first server that listens, in a program that has owned tables.
func askForRoutes(c *checker.Checker) {
	for _, fn := range c.Program.Funcs {
		for in := range fn.Instrs {
			if in.Op == ir.Call && startsServer.MatchString(in.Name) && c.Program.Func(in.Name) == nil && c.Schema.HasOwners() {
				added := c.Add(fn.Place(in.Pos), "", checker.Diagnosis{})
				added.Doubts = []*authz.Doubt{c.Prover.DoubtAboutProgram(causes.NoRoutes)}
				return
			}
		}
	}
}
