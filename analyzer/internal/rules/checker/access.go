package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/wording"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Protection sums up the facts that keep an access within the tenant.
type Protection string

// The protections.
const (
	Reported      Protection = "finding"
	Suppressed    Protection = "suppressed"
	Unproven      Protection = "unproven"
	Exempt        Protection = "privileged"
	Administrator Protection = "administrator"
	Public        Protection = "public"
	Afterwards    Protection = "afterwards"
	ServersKey    Protection = "server-key"
	Credential    Protection = "credential"
	CheckedKey    Protection = "checked-key"
	NewRow        Protection = "new-row"
	Database      Protection = "database"
	OwnerTest     Protection = "owner"
)

// Access is an entry point's use of an owned table in one statement.
type Access struct {
	Table      string     `json:"table"`
	Write      bool       `json:"write"`
	Verdict    string     `json:"verdict"`
	Protection Protection `json:"protection"`
	// Detail names the column, the rule or the question.
	Detail    string        `json:"detail,omitempty"`
	Statement finding.Place `json:"statement"`
	// Check is where the key was checked, if it was.
	Check finding.Place `json:"check,omitzero"`
	// Facts are those that the proof used.
	Facts []Fact `json:"facts,omitempty"`
}

// Fact is one step of a proof.
type Fact struct {
	Kind  string `json:"kind"`
	Basis string `json:"basis"`
	// Column is the one that a statement tests, if the fact is about that.
	Column string `json:"column,omitempty"`
	finding.Place
}

// listAccesses lists what an entry point does after its middleware, and whatever else it has reports on.
func (p *Pass) listAccesses() (accesses []accessRecord) {
	find := func(at finding.Place, table string, write bool) (a *Access, isNew bool) {
		i := slices.IndexFunc(accesses, func(a accessRecord) bool { return a.Statement == at && a.Table == table && a.Write == write })
		if i < 0 {
			accesses = append(accesses, accessRecord{Access: Access{Table: table, Write: write, Statement: at}})
			return &accesses[len(accesses)-1].Access, true
		}
		return &accesses[i].Access, false
	}
	for s := range trace.Each[*trace.Statement](p.Events[min(p.Entry.Own, len(p.Events)):]) {
		for r := range statement.Reaches(s.Execution) {
			if s.OnlyPrepared || !r.Ref.Table.Owned() || r.Ref.Access == confine.Read && !r.Ref.Exposed {
				continue
			}
			if a, isNew := find(s.Supplier.Place(), r.Ref.Table.Name, r.Ref.Access != confine.Read); isNew {
				p.At(s)
				p.protect(a, r)
			}
		}
	}
	for _, r := range p.reports {
		if r.Entry == "" || r.Statement.File == "" || r.Severity != finding.Error && r.Rule != UndecidedName {
			continue
		}
		i := slices.IndexFunc(accesses, func(a accessRecord) bool { return a.Statement == r.Statement && a.Table == r.Table })
		if i < 0 {
			i, accesses = len(accesses), append(accesses, accessRecord{Access: Access{Table: r.Table, Write: r.Writes, Statement: r.Statement}})
		}
		accesses[i].Reports = append(accesses[i].Reports, r.key)
		for j, other := range accesses {
			// A read is reported once, so nothing has shown that its other tables go unused.
			joined := r.crosses && !r.Writes && other.Statement == r.Statement
			unused := !other.Write && other.Protection == Afterwards && (joined || slices.Contains(r.LostReads, other.Statement))
			if j != i && (unused || r.LosesAll && needsBudget(r.Doubts)) {
				accesses[j].Reports = append(other.Reports, r.key)
			}
		}
	}
	return accesses
}

// Accesses returns those of each entry point in turn. It is valid after Findings.
func (c *Checker) Accesses() [][]Access {
	all := make([][]Access, len(c.accesses))
	for i, accesses := range c.accesses {
		all[i] = []Access{}
		for _, a := range accesses {
			// What has no owned table is an access only while a question hangs over it.
			if a.conclude(c.reportsOf(a.Reports)); a.Verdict != authz.Proved.String() || c.Schema.Table(a.Table) != nil && c.Schema.Table(a.Table).Owned() {
				all[i] = append(all[i], a.Access)
			}
		}
	}
	return all
}

// Hanging is a question, by its findings' Fault, as it concerns one entry point.
type Hanging struct{ Fault, Entry string }

// Undecided returns the statements that hang on each question. It is valid after Findings.
func (c *Checker) Undecided() map[Hanging][]finding.Subject {
	subjects := map[Hanging][]finding.Subject{}
	for _, q := range c.questions {
		for _, r := range q.reports {
			h, s := Hanging{q.ID(), r.Entry}, finding.Subject{Statement: r.Statement, Table: r.Table, SQL: r.SQL}
			if !slices.Contains(subjects[h], s) {
				subjects[h] = append(subjects[h], s)
			}
		}
	}
	return subjects
}

// conclude gives an access the worst verdict of the reports on it.
func (a *Access) conclude(reports []*Report) {
	worst := &Report{}
	for _, r := range reports {
		if r.verdict > worst.verdict || r.verdict == worst.verdict && !r.accepted {
			worst = r
		}
	}
	if a.Verdict = worst.verdict.String(); worst.verdict == authz.Proved {
		return
	}
	a.Protection, a.Detail, a.Check, a.Facts = Reported, worst.Rule, finding.Place{}, nil
	if worst.verdict == authz.Undecided {
		a.Protection, a.Detail = Unproven, wording.Of(worst.Doubts[0]).Text
	}
	if worst.accepted {
		a.Protection = Suppressed
	}
}

// protect says why an access is safe, if it is, by the facts that prove it where it runs.
func (p *Pass) protect(a *Access, r statement.Reach) {
	switch {
	case authz.PerTenant(r.Execution.Conn):
		a.Protection = Database
	case p.Exempt(r.Execution):
		a.Protection = Exempt
	case r.Ref.Access == confine.Insert:
		a.Protection = NewRow
	case !a.Write && r.Ref.Table.Shared():
		a.Protection = Public
	default:
		facts := p.Prover.Reasons(p.Prover.RowsClaim(r, authz.Purpose(a.Write)))
		if a.Protection = Afterwards; len(facts) > 0 {
			a.summarize(facts, r)
		} else if p.IsPublic() && !a.Write {
			a.Protection = Public
		}
	}
}

func (a *Access) summarize(facts []*authz.Fact, r statement.Reach) {
	a.Protection = ServersKey
	var test *confine.KeyPredicate
	for _, f := range facts {
		if f.Site.Frame == nil {
			continue
		}
		shown := Fact{Kind: f.Kind.String(), Basis: f.Basis().String(), Place: f.Site.Place()}
		if f.Predicate != nil {
			shown.Column = f.Predicate.Ref.Table.Name + "." + f.Predicate.Column
		}
		if !slices.Contains(a.Facts, shown) {
			a.Facts = append(a.Facts, shown)
		}
		switch own := f.Site == r.Execution.Supplier; {
		case own && f.Predicate != nil && slices.Contains(r.Variant.Verdict().Refs, f.Predicate.Ref) && (test == nil || f.Predicate.Role < test.Role):
			test, a.Detail = f.Predicate, shown.Column
		case f.Kind == authz.Operator:
			a.Protection = Administrator
		case f.Kind == authz.FoundRow || f.Kind == authz.Equal || f.Kind == authz.Authorized:
			a.Check = shown.Place
		}
	}
	if a.Protection == ServersKey && test != nil && (a.Check.File != "" || test.Param == confine.NoParam || r.Variant.Values[test.Param].Has&(flow.FromCaller|flow.FromPrincipal|flow.FromRow|flow.FromHeap) != 0) {
		a.Protection = predicateProtections[test.Role]
	}
}

var predicateProtections = map[confine.Role]Protection{
	confine.Owner: OwnerTest, confine.Session: Database, confine.Parent: CheckedKey, confine.Key: CheckedKey,
	confine.Secret: Credential, confine.Login: Credential, confine.Public: Public,
}
