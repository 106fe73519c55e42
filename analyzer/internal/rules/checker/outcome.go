package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// use is what a function does with the outcome of a statement.
type use uint8

const (
	Dropped use = iota
	// passedOn leaves the outcome to the callers.
	passedOn
	Decides
)

func (p *Pass) UseOfOutcome(e *statement.Execution, later []trace.Event) use {
	const both = 1<<statement.Found | 1<<statement.NoRow
	for _, event := range later {
		p.At(event)
		if live := p.Prover.Live(e.Outcome) & both; live != 0 && live != both {
			return Decides
		}
		if r, ok := event.(*trace.Response); ok && p.differs(e, r.Value) {
			return Decides
		}
	}
	p.Prover.At = p.End
	results := []*flow.Value{p.Result}
	if p.Result.Kind == flow.Tuple {
		results = p.Result.Args
	}
	found := Dropped
	for i, result := range results {
		switch {
		case i >= len(p.Root.Results) || !p.differs(e, result):
		case p.PassedOn && !p.Root.Package.Type(p.Root.Results[i]).IsError():
			found = passedOn
		default:
			return Decides
		}
	}
	if slices.ContainsFunc(p.Arguments, func(arg *flow.Value) bool { return p.differs(e, p.Prover.Read(arg)) }) {
		return Decides
	}
	return found
}

// differs reports whether a value shows if a row matched.
func (p *Pass) differs(e *statement.Execution, v *flow.Value) (shows bool) {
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
