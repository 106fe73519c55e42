package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Subject is what the rules are applied to.
type Subject struct {
	Rules      []Rule
	Program    *program.Program
	Config     *config.Config
	Schema     *ownership.Schema
	Reader     *statement.Reader
	Directives *directive.Set
	// IsHandler recognises the signature of an entry point.
	IsHandler func(*program.Func) bool
	// Served reports, after the last trace, whether any entry point has run the named function.
	Served func(name string) bool
	// HasMain says that the module has a main, which could have registered every handler.
	HasMain bool
	// Whole says that the program is all there is, so that a directive can be known to hide nothing.
	Whole bool
	// Focused says that only one package is reported on, so that the schema's own faults are left out.
	Focused bool

	// weaknesses are those of the schema's row security, once a rule has asked.
	weaknesses, servicePolicies []confine.Weakness
}

// Checker gathers reports: those of one trace, or the merged results of all.
type Checker struct {
	*Subject
	Prover *authz.Prover

	current *Rule
	reports []*Report
	byKey   map[key]*Report
	// checks holds, for a statement, a place where some entry point checks its key.
	checks map[finding.Place]finding.Place
	merged
}

// merged is what only the checker of the whole program has.
type merged struct {
	// accesses are those of each entry point, and questions what the released reports hang on.
	accesses  [][]accessRecord
	questions []question
	// withdrawn holds the findings that some trace has shown to be wrong.
	withdrawn map[key]bool
	observed  map[Topic]finding.Place
	repairs   repairs
	// safeWays counts the entry points that reach a statement by each call, and do no harm.
	safeWays map[finding.Place]int
}

func (s *Subject) newChecker(prover *authz.Prover) *Checker {
	return &Checker{Subject: s, Prover: prover, byKey: map[key]*Report{}, checks: map[finding.Place]finding.Place{}}
}

// Merger returns the checker of the whole program. Its prover follows no path, and only weighs doubts.
func (s *Subject) Merger() *Checker {
	c := s.newChecker(authz.NewProver(flow.NewState(), s.Program, s.Schema, s.Directives))
	c.withdrawn, c.observed, c.safeWays = map[key]bool{}, map[Topic]finding.Place{}, map[finding.Place]int{}
	c.repairs = repairs{
		records: map[finding.Place][]*siteRecord{}, sites: map[finding.Place]*repairSite{},
		confined: map[string][]confinedAt{}, opened: map[reference][]finding.Place{},
	}
	return c
}

// key is the identity of a finding within one run.
type key struct {
	Rule string
	At   finding.Place
	// About and Detail tell apart the findings at one place.
	About  finding.Place
	Detail string
}

// Report is a finding that directives have not yet been applied to.
type Report struct {
	finding.Finding
	key key
	// Directives are those that cover some step of the finding, whichever rules they name.
	Directives []*directive.Directive
	// Doubts, if there are any, make the report a question unless the program or the user removes them.
	Doubts []*authz.Doubt
	// otherwise lists other sets of doubts, each of which can take their place.
	otherwise [][]*authz.Doubt
	// server holds the doubt whether strangers can reach the entry point at all, if there is one.
	server []*authz.Doubt
	placement
	// crosses says that the report is of a Violation.
	crosses bool
	// verdict and accepted are set on release. An accepted report is hidden by a directive or the config.
	verdict  authz.Verdict
	accepted bool
	// Provisos are for the rule's Holds.
	Provisos []Topic
	// LostReads are the statements whose rows go out of sight with a question. LosesAll says that
	// code does, which may come to any of the entry point's statements in another way.
	LostReads []finding.Place
	LosesAll  bool
}

// Hidden reports whether a directive hides the finding.
func (r *Report) Hidden() bool {
	return slices.ContainsFunc(r.Directives, func(d *directive.Directive) bool { return d.Hides(r.Rule) })
}

// Pass is the checker at work on one trace.
type Pass struct {
	*Checker
	*trace.Trace
	// Unsearched lists the responses that were too large to search for foreign rows.
	Unsearched []interp.Site

	violated     map[approach][]*Violation
	observations []Observation
	withdrawals  []key
	safeWays     []finding.Place
}

// NewPass returns a pass over a trace that the prover has followed.
func (s *Subject) NewPass(prover *authz.Prover, t *trace.Trace) *Pass {
	return &Pass{Checker: s.newChecker(prover), Trace: t, violated: map[approach][]*Violation{}}
}

// Check applies the rules to the trace.
func (p *Pass) Check() *Result {
	defer p.Prover.Pause()()
	for s := range trace.Each[*trace.Statement](p.NewEvents()) {
		// A bad directive is reported even where there is nothing to hide.
		p.DirectivesIn(s.Execution)
	}
	if p.Entry != nil {
		p.reportViolations()
		p.recordChecks()
	}
	p.each(func(r *Rule) {
		if r.Watch != nil {
			r.Watch(p)
		}
	})
	return p.result()
}

// IsOperator reports whether the caller is proved to be an operator at the present point.
func (p *Pass) IsOperator() (proved bool) {
	p.Prover.Solidly(func() { proved = p.Prover.MayBeOperator() })
	return proved
}

// UnlessOperator returns whether a finding that only an operator is let off stands at the present point,
// and the doubts that it hangs on.
func (p *Pass) UnlessOperator() (doubts []*authz.Doubt, stands bool) {
	j := p.Prover.Judge(p.Prover.OperatorClaim())
	return j.Doubts, j.Verdict != authz.Proved
}

func (c *Checker) each(do func(*Rule)) {
	for i := range c.Rules {
		c.current = &c.Rules[i]
		do(c.current)
	}
}

// NewEvents returns the events that no earlier trace has shown.
func (p *Pass) NewEvents() []trace.Event { return p.Events[p.Fresh:] }

// At moves the prover to the moment of an event.
func (p *Pass) At(event trace.Event) { p.Prover.At = event.When().At }

func (c *Checker) keyOf(at finding.Place, detail string) key {
	return key{Rule: c.current.Name, At: at, Detail: detail}
}

// Add reports a finding of the current rule. It returns nil if that was reported before.
func (c *Checker) Add(at finding.Place, detail string, d Diagnosis) *Report {
	return c.add(c.keyOf(at, detail), d)
}

func (c *Checker) add(k key, d Diagnosis) *Report {
	if c.byKey[k] != nil {
		return nil
	}
	r := &Report{key: k, Directives: c.Directives.Covering(directive.Ignore, k.At)}
	r.Finding = finding.Finding{
		Rule: k.Rule, Severity: c.current.Severity, Message: d.Message, Advice: d.Advice, Place: k.At, Path: []finding.Step{},
	}
	c.byKey[k], c.reports = r, append(c.reports, r)
	return r
}

// Rule returns the name of the rule that is running.
func (c *Checker) Rule() string { return c.current.Name }

// Reported returns what a rule has reported at a place, or nil.
func (c *Checker) Reported(rule string, at finding.Place, detail string) *Report {
	return c.byKey[key{Rule: rule, At: at, Detail: detail}]
}

// Withdraw takes back a finding of the running rule, whether or not it has been made yet.
func (p *Pass) Withdraw(at finding.Place, detail string) {
	p.withdrawals = append(p.withdrawals, p.keyOf(at, detail))
}
