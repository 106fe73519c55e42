package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// Entry is a route or tool, with what it does to owned tables.
type Entry struct {
	Name         string          `json:"name"`
	Handler      finding.Place   `json:"handler"`
	Registration finding.Place   `json:"registration,omitzero"`
	Unregistered bool            `json:"unregistered,omitempty"`
	Middleware   []finding.Place `json:"middleware,omitempty"`
	// Principal lists the places that find out who is calling.
	Principal []finding.Step `json:"principal,omitempty"`
	Accesses  []Access       `json:"accesses"`
}

// Access is an access with the reason for its verdict.
type Access struct {
	checker.Access
	Reason string         `json:"reason"`
	SignIn finding.SignIn `json:"sign_in,omitempty"`
	// Cause is the place to edit, or the one that a question is about.
	Cause   *finding.Step    `json:"cause,omitempty"`
	Answers *finding.Answers `json:"answers,omitempty"`

	// calls lead from the request to the statement.
	calls []finding.Place
}

// The verdicts.
var (
	proved    = authz.Proved.String()
	undecided = authz.Undecided.String()
	violated  = authz.Violated.String()
)

// reasons words what proves an access.
var reasons = map[checker.Protection]string{
	checker.Exempt:        "the function or connection is marked privileged",
	checker.Administrator: "only an operator gets here",
	checker.Public:        "the rows or the entry point are public",
	checker.Afterwards:    "what it finds is not used, or only once it is checked",
	checker.ServersKey:    "the caller does not choose its key",
	checker.Credential:    "the caller shows a credential",
	checker.CheckedKey:    "its key is checked",
	checker.NewRow:        "the new row has no unchecked owner or reference",
	checker.Database:      "the database keeps tenants apart",
	checker.OwnerTest:     "it tests the owner",
}

// entries describes the entry points of a result, in its order.
func entries(result *engine.Result) []Entry {
	byEntry := map[string][]*finding.Finding{}
	for i, f := range result.Findings {
		byEntry[f.Entry] = append(byEntry[f.Entry], &result.Findings[i])
	}
	all := []Entry{}
	for _, e := range result.Audit.Entries {
		entry := Entry{e.Name, e.Handler, e.Registration, e.Unregistered, e.Middleware, e.Principal, []Access{}}
		for _, a := range e.Accesses {
			access := Access{Access: a, SignIn: e.SignIns[a.Statement], calls: e.Calls[a.Statement]}
			access.explain(byEntry[e.Name])
			entry.Accesses = append(entry.Accesses, access)
		}
		all = append(all, entry)
	}
	return all
}

// explain gives the reason for the verdict, from the findings of the entry point if there is need.
func (a *Access) explain(findings []*finding.Finding) {
	if a.Verdict == proved {
		if a.Reason = cmp.Or(reasons[a.Protection], "the rest of the program removes the doubt about it"); a.Detail != "" {
			a.Reason += " (" + a.Detail + ")"
		}
		if a.Protection == checker.CheckedKey && a.Check.File != "" {
			a.Reason += " at " + place(a.Check)
		}
		return
	}
	a.Reason = a.Detail
	if a.Protection == checker.Suppressed {
		a.Reason = "accepted by a directive or the config: " + a.Detail
		return
	}
	for _, f := range findings {
		about := slices.ContainsFunc(f.Subjects, func(s finding.Subject) bool { return s.Statement == a.Statement && s.Table == a.Table })
		if about && a.Verdict == violated && f.Rule == a.Detail {
			a.Reason, a.Cause = f.Message+" ["+f.Rule+"]", f.Cause
			return
		} else if about && a.Verdict == undecided && f.IsQuestion() && strings.HasPrefix(f.Message, a.Detail) {
			a.Cause, a.Answers = f.Cause, f.Answers
			return
		}
	}
}

// Action says what is done to which table.
func (a Access) Action() string {
	switch {
	case a.Table == "":
		return "code that was not read"
	case a.Write:
		return "write " + a.Table
	}
	return "read " + a.Table
}

func (a Access) String() string {
	return fmt.Sprintf("%-10s %s at %s: %s", a.Verdict, a.Action(), place(a.Statement), a.Reason)
}

// worstFirst orders accesses by verdict, and keeps the order in which they run within one.
func worstFirst(accesses []Access) []Access {
	accesses = slices.Clone(accesses)
	slices.SortStableFunc(accesses, func(x, y Access) int { return rank(x.Verdict) - rank(y.Verdict) })
	return accesses
}

func rank(verdict string) int { return slices.Index([]string{violated, undecided, proved}, verdict) }

// Counts holds how many accesses have each verdict.
type Counts struct{ Proved, Violated, Undecided int }

// Total is the number of accesses.
func (c Counts) Total() int { return c.Proved + c.Violated + c.Undecided }

func (c *Counts) add(accesses ...Access) {
	for _, a := range accesses {
		switch a.Verdict {
		case proved:
			c.Proved++
		case violated:
			c.Violated++
		default:
			c.Undecided++
		}
	}
}

func count(entries ...Entry) (c Counts) {
	for _, e := range entries {
		c.add(e.Accesses...)
	}
	return c
}

// factTexts word the kinds of fact.
var factTexts = map[string]string{
	authz.Authenticated.String(): "says who is calling",
	authz.Equal.String():         "compares the value with one that is the principal's",
	authz.Keyed.String():         "tests a column",
	authz.FoundRow.String():      "must have found a row by the value",
	authz.Authorized.String():    "is a check that accepts the value",
	authz.KnowsSecret.String():   "shows that the caller knows a secret",
	authz.Public.String():        "finds the row open to everyone",
	authz.Operator.String():      "finds that the caller is an operator",
	authz.Assumed.String():       "rules out a path",
}

// describeFact says in a line what a fact shows, and where.
func describeFact(f checker.Fact) string {
	text := cmp.Or(factTexts[f.Kind], f.Kind)
	if f.Kind == authz.Keyed.String() && f.Column != "" {
		text = "tests " + f.Column
	} else if f.Column != "" {
		text += " (" + f.Column + ")"
	}
	if f.Basis != authz.Derived.String() {
		text += ", " + f.Basis
	}
	return place(f.Place) + " " + f.Function + " " + text
}
