package rules

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func ignoredZeroRows() Rule {
	return Rule{
		Name: "ignored-zero-rows", Severity: finding.Warning,
		Summary: "a confined write of one row reports success when no row matched",
		watch: func(p *pass) {
			if p.Root == nil || p.End == nil {
				return
			}
			for i, event := range p.Events {
				if s, ok := event.(*trace.Statement); ok && !s.OnlyPrepared && !s.Supplier.Frame.Func.Generated() {
					p.checkCount(s, p.Events[i+1:])
				}
			}
		},
	}
}

func (p *pass) checkCount(s *trace.Statement, later []trace.Event) {
	for r := range authz.Reaches(s.Execution) {
		if !p.shouldMatch(r) {
			continue
		}
		switch p.useOfOutcome(s.Execution, later) {
		case decides:
			p.withdrawn[p.keyOf(s.Supplier.Place(), r.Ref.Table.Name)] = true
		case dropped:
			if added := p.addStatement(r, diagnosis{
				fmt.Sprintf("%s may match no row, and its caller is told the same as when it does", action(r.Ref)),
				countAdvice(r),
			}); added != nil {
				added.Claim = claim(finding.Misses, r)
			}
		}
		return
	}
}

// shouldMatch reports whether a write is of one row that it names, among the principal's.
func (p *pass) shouldMatch(r authz.Reach) bool {
	ref := r.Ref
	predicates := slices.Collect(authz.Predicates(ref.Filter))
	return changesRows(ref) && ref.OneRow && ref.Table.Owned() && namesOwner(ref.Filter, false) && len(predicates) > 1 &&
		(ref.Access != confine.Delete || !p.Config.IdempotentDeletes) && !p.exempt(r.Execution) &&
		!slices.ContainsFunc(predicates, func(predicate *confine.KeyPredicate) bool { return predicate.Role == confine.Secret })
}

// use is what a function does with the outcome of a statement.
type use uint8

const (
	dropped use = iota
	// passedOn leaves the outcome to the callers.
	passedOn
	decides
)

func (p *pass) useOfOutcome(e *statement.Execution, later []trace.Event) use {
	const both = 1<<statement.Found | 1<<statement.NoRow
	for _, event := range later {
		p.at(event)
		if live := p.Prover.Live(e.Outcome) & both; live != 0 && live != both {
			return decides
		}
		if r, ok := event.(*trace.Response); ok && p.differs(e, r.Value) {
			return decides
		}
	}
	p.Prover.At = p.End
	results := []*flow.Value{p.Result}
	if p.Result.Kind == flow.Tuple {
		results = p.Result.Args
	}
	found := dropped
	for i, result := range results {
		switch {
		case i >= len(p.Root.Results) || !p.differs(e, result):
		case p.PassedOn && !p.Root.Package.Type(p.Root.Results[i]).IsError():
			found = passedOn
		default:
			return decides
		}
	}
	if slices.ContainsFunc(p.Arguments, func(arg *flow.Value) bool { return p.differs(e, p.Prover.Read(arg)) }) {
		return decides
	}
	return found
}

// differs reports whether a value shows if a row matched.
func (p *pass) differs(e *statement.Execution, v *flow.Value) (shows bool) {
	l := p.Prover
	var leaves [2][]*flow.Value
	for arm := range leaves {
		l.Within(e.Outcome.On(arm), func() bool {
			var complete bool
			leaves[arm], complete = l.Leaves(v, l.Load(&e.Ran))
			shows = shows || !complete
			return true
		})
	}
	l.Walk(v, flow.FromRow, func(v *flow.Value) bool {
		c := statement.ColumnOfValue(v)
		shows = shows || v == e.Count || c != nil && c.Execution == e
		return !shows
	})
	return shows || !flow.SameValues(leaves[statement.Found], leaves[statement.NoRow])
}

func countAdvice(r authz.Reach) string {
	advice := "Test the count of affected rows, and answer \"not found\" when it is 0."
	if r.Execution.Site.Frame.Func.Generated() {
		advice = "Declare the query :execrows or :one, and answer \"not found\" when no row matched."
	}
	if r.Variant.Dialect == syntax.MySQL && r.Ref.Access == confine.Update {
		advice += " MySQL counts changed rows, so set clientFoundRows=true, or an UPDATE that changes nothing will look like a miss."
	}
	return advice
}
