package authz

import (
	"slices"
	"testing"
	"time"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

// request drives a prover by hand, as the interpreter would.
type request struct {
	*Prover
	t       *testing.T
	reader  *statement.Reader
	org, id *flow.Value
}

func newRequest(t *testing.T, cfg *config.Config) *request {
	schema := schematest.Infer(t, `
		CREATE TABLE orgs (id bigint PRIMARY KEY);
		CREATE TABLE docs (id bigint PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, title text);
		CREATE TABLE boards (id bigint PRIMARY KEY, org_id bigint NOT NULL REFERENCES orgs, title text);`, nil)
	code := program.New(nil)
	p := NewProver(flow.NewState(), code, schema, directive.Collect(code, cfg, nil, time.Time{}))
	p.Budget.Scale = cfg.Budget
	return &request{
		Prover: p, t: t, reader: &statement.Reader{Schema: schema, Dialects: []syntax.Dialect{syntax.Postgres}},
		org: p.Principal("org_id"), id: flow.Source(flow.FromCaller, "id"),
	}
}

func (r *request) run(sql string, args ...*flow.Value) *statement.Execution {
	e := r.reader.Execute(r.State, statement.Request{Text: flow.Text(sql), Args: flow.NewList(args...)})
	r.Executed(e)
	return e
}

// check goes on only where the caller's ID names a row of the table in the principal's organisation.
func (r *request) check(table string) *flow.Value {
	r.Assume(r.run("SELECT 1 FROM "+table+" WHERE id = $1 AND org_id = $2", r.id, r.org).Matched(), true)
	return flow.Zero
}

// ask goes on only where a call that is not followed says yes.
func (r *request) ask(callee string) *flow.Value {
	allowed := flow.Unknown()
	r.MayAuthorize(Gate{Callee: callee}, allowed, r.id)
	r.Assume(allowed, true)
	return flow.Zero
}

func (r *request) either(a, b func() *flow.Value) { r.If(flow.Unknown(), a, b) }

func nothing() *flow.Value { return flow.Zero }

// expect judges the deletion of a document by the caller's ID alone.
func (r *request) expect(verdict Verdict, doubts ...string) Judgement {
	r.t.Helper()
	e := r.run("DELETE FROM docs WHERE id = $1", r.id)
	j := r.Judge(r.RowsClaim(statement.Reach{Execution: e, Variant: e.Variants[0], Ref: e.Variants[0].Verdict().Refs[0]}, ToWrite))
	var names []string
	for _, d := range j.Doubts {
		names = append(names, d.Name)
	}
	if slices.Sort(names); j.Verdict != verdict || !slices.Equal(names, doubts) {
		r.t.Errorf("got %v with doubts %q, want %v with %q", j.Verdict, names, verdict, doubts)
	}
	return j
}

func TestAProofReturnsTheFactsThatItUsed(t *testing.T) {
	r := newRequest(t, &config.Config{})
	r.ask("policy.Allows")
	r.check("docs")
	facts := r.expect(Proved).Facts
	if !slices.ContainsFunc(facts, (*Fact).TestsOwner) || slices.ContainsFunc(facts, func(f *Fact) bool { return f.Basis() != Derived }) {
		t.Errorf("want the owner test and no guess among %d facts", len(facts))
	}
}

func TestVerdicts(t *testing.T) {
	docs := func(r *request) func() *flow.Value { return func() *flow.Value { return r.check("docs") } }
	asking := func(r *request, callee string) func() *flow.Value { return func() *flow.Value { return r.ask(callee) } }
	for name, test := range map[string]func(*request){
		"no check":                 func(r *request) { r.expect(Violated) },
		"a check of another table": func(r *request) { r.check("boards"); r.expect(Violated) },
		"a check on one branch":    func(r *request) { r.either(docs(r), nothing); r.expect(Violated) },
		"a check on each branch":   func(r *request) { r.either(docs(r), docs(r)); r.expect(Proved) },
		"a gate":                   func(r *request) { r.ask("a.Allows"); r.expect(Undecided, "a.Allows") },
		"a gate on one branch":     func(r *request) { r.either(asking(r, "a.Allows"), nothing); r.expect(Violated) },
		"a gate beside a check":    func(r *request) { r.either(asking(r, "a.Allows"), docs(r)); r.expect(Undecided, "a.Allows") },
		"either of two gates":      func(r *request) { r.ask("a.Allows"); r.ask("b.Allows"); r.expect(Undecided, "a.Allows") },
		"a gate on each branch": func(r *request) {
			r.either(asking(r, "a.Allows"), asking(r, "b.Allows"))
			r.expect(Undecided, "a.Allows", "b.Allows")
		},
		"a miss that is passed over": func(r *request) {
			r.run("SELECT 1 FROM docs WHERE id = $1 AND org_id = $2", r.id, r.org)
			r.expect(Violated)
		},
		"an operator or a check": func(r *request) {
			r.either(func() *flow.Value { r.Promote(interp.Site{}, Declared, flow.True); return flow.Zero }, docs(r))
			r.expect(Proved)
		},
	} {
		t.Run(name, func(t *testing.T) { test(newRequest(t, &config.Config{})) })
	}
}

func TestAnAnswerDoesWhatTheQuestionSaid(t *testing.T) {
	for verdict, cfg := range map[Verdict]*config.Config{Proved: {Guards: []string{"a.Allows"}}, Violated: {NoChecks: []string{"a.Allows"}}} {
		r := newRequest(t, cfg)
		r.ask("a.Allows")
		r.expect(verdict)
	}
}

// A proof that runs out of steps is a question, and a larger budget gives the verdict.
func TestTheBudgetTurnsAVerdictIntoAQuestion(t *testing.T) {
	for _, test := range []struct {
		spent  int
		scale  int
		want   Verdict
		doubts []string
	}{{0, 1, Proved, nil}, {24_000_000, 1, Undecided, []string{""}}, {24_000_000, 10, Proved, nil}} {
		r := newRequest(t, &config.Config{Budget: test.scale})
		r.ProofSteps = test.spent
		var checkOnSomeBranch func(depth int) *flow.Value
		checkOnSomeBranch = func(depth int) *flow.Value {
			if depth == 0 {
				return r.check("docs")
			}
			deeper := func() *flow.Value { return checkOnSomeBranch(depth - 1) }
			return r.If(flow.Unknown(), deeper, deeper)
		}
		checkOnSomeBranch(5)
		r.expect(test.want, test.doubts...)
	}
}
