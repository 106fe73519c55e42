package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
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
		if isLogging(event) {
			continue
		}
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
	l.Search(v, flow.FromRow, func(v *flow.Value) bool {
		c := statement.ColumnOfValue(v)
		shows = shows || v == e.Count || c != nil && c.Execution == e
		return !shows
	})
	return shows || !flow.SameValues(leaves[statement.Found], leaves[statement.NoRow]) || p.negatesOutcome(e, v)
}

// negatesOutcome reports whether a value holds a condition, such as "err != ErrNoRows", that is one
// value on every path but is true for just one of a match and a miss.
func (p *Pass) negatesOutcome(e *statement.Execution, v *flow.Value) bool {
	var negations []*flow.Value
	p.Prover.Search(v, flow.FromUnknown, func(v *flow.Value) bool {
		if v.Kind == flow.Not {
			negations = append(negations, v)
		}
		return v.Kind != flow.Not && v.Kind != flow.Symbol && v.Kind != flow.Closure && v.Kind != flow.Native
	})
	return slices.ContainsFunc(negations, func(v *flow.Value) bool { return p.TellsApart(e, statement.NoRow, v) })
}

// TellsApart reports whether a condition has one truth where a statement found a row, and the other
// where it had the given outcome.
func (p *Pass) TellsApart(e *statement.Execution, outcome int, condition *flow.Value) bool {
	l := p.Prover
	truthOn := func(arm int) (truth flow.Truth) {
		l.Within(e.Outcome.On(arm), func() bool {
			// Unlike Truth, this leaves out the arms of later joins that the outcome rules out.
			leaves, complete := l.Leaves(flow.Elementary(condition), flow.True)
			for _, leaf := range leaves {
				truth |= l.Truth(leaf)
			}
			if !complete {
				truth = flow.Maybe
			}
			return true
		})
		return truth
	}
	found, other := truthOn(statement.Found), truthOn(outcome)
	return found == flow.Yes && other == flow.No || found == flow.No && other == flow.Yes
}

var (
	logMethod = naming.New(`^(Trace|Debug|Info|Notice|Warn|Warning|Print|Log)(f|ln|w|j|Context)?$`)
	logType   = naming.New(`[lL]ogger$`)
)

// isLogging reports whether an event is a call of a logger that has no model, which tells the caller nothing.
func isLogging(event trace.Event) bool {
	call, ok := event.(*trace.Unfollowed)
	if !ok {
		return false
	}
	in := call.Site.Instr
	return logMethod.MatchString(call.Name) || in != nil && (in.Op == ir.Call || in.Op == ir.Invoke) && logType.MatchString(call.Site.Frame.Type(in.Of).Base().Name)
}
