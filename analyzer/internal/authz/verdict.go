package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/keys"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Verdict is the answer to a claim.
type Verdict uint8

// The verdicts, from the best to the worst.
const (
	// Proved says that solid facts show the claim on every path.
	Proved Verdict = iota
	// Undecided says that it takes a guess, or more work than the budget allows.
	Undecided
	// Violated says that it fails on some path, whatever is guessed.
	Violated
)

func (v Verdict) String() string { return [...]string{"proved", "undecided", "violated"}[v] }

// Judgement is a verdict with its reasons.
type Judgement struct {
	Verdict Verdict
	// Facts are those that the proof used.
	Facts []*Fact
	// Doubts are what an undecided claim hangs on. It needs them all.
	Doubts []*Doubt
	// Otherwise lists other sets of doubts, each of which would do as well.
	Otherwise [][]*Doubt
}

// Purpose is what a value or row is wanted for.
type Purpose bool

// The purposes. A public row may be read by anyone, but not written.
const (
	ToRead  Purpose = false
	ToWrite Purpose = true
)

// Claim is something that should hold on every path that leads to the present point.
type Claim struct {
	holds   func() flow.Paths
	purpose Purpose
	// excusable says that the claim need not hold for an operator.
	excusable bool
	// failed, if set, is called on the path on which the claim fails.
	failed func()
}

// ValueClaim is the claim that nothing in a value is the caller's unchecked choice or another tenant's data.
func (p *Prover) ValueClaim(v *flow.Value, purpose Purpose) Claim {
	return p.keyClaim(v, keys.Domain{}, purpose)
}

func (p *Prover) keyClaim(v *flow.Value, want keys.Domain, purpose Purpose) Claim {
	return Claim{holds: func() flow.Paths { return p.owned(v, want) }, purpose: purpose, excusable: true}
}

// RowsClaim is the claim that a reference has reached only the principal's rows.
func (p *Prover) RowsClaim(r statement.Reach, purpose Purpose) Claim {
	return Claim{holds: func() flow.Paths { return p.Or(p.rowOwned(r), p.skipped(r.Execution)) }, purpose: purpose, excusable: true}
}

// ResultClaim is the claim that all that a statement has read may be shown.
func (p *Prover) ResultClaim(e *statement.Execution) Claim {
	return Claim{excusable: true, holds: func() flow.Paths {
		return p.first(func() flow.Paths { return p.rowsOwned(e) }, func() flow.Paths { return p.readNothing(e) })
	}}
}

// StoreClaim is the claim that the owner or reference which a statement writes is the principal's.
func (p *Prover) StoreClaim(r statement.Reach, store confine.Store) Claim {
	e, t := r.Execution, r.Ref.Table
	return Claim{excusable: true, holds: func() flow.Paths {
		return p.first(
			func() flow.Paths { return p.Or(p.skipped(e), p.Outside(r.Variant.Decisions)) },
			func() flow.Paths { return p.owned(r.Variant.Values[store.Param], p.domainOf(t, store.Column)) },
			func() flow.Paths { return p.confines(e, r.Variant, store.Filter) },
			func() flow.Paths { return p.refusedByTrigger(e, store) },
			func() flow.Paths {
				if !t.IsPolymorphic(store.Column) {
					return flow.NoPaths
				}
				return p.guess(Authorized, p.doubtAt(causes.UnclearSQL, e.Supplier), e)
			})
	}}
}

// WherePresent restricts a claim to the paths on which a value holds some parts. It keeps in way, unless that is nil,
// how the value holds one on the path where the claim has last failed.
func (p *Prover) WherePresent(present *flow.Presence, c Claim, way *flow.Decisions) Claim {
	holds := c.holds
	c.holds = func() flow.Paths { return p.first(holds, func() flow.Paths { return p.Missing(present) }) }
	if way != nil {
		c.failed = func() { *way = p.WayOnExample(present) }
	}
	return c
}

// OperatorClaim is the claim that the caller runs the whole installation.
func (p *Prover) OperatorClaim() Claim { return Claim{holds: p.isOperator, purpose: ToWrite} }

// Judge gives a claim one of the three verdicts.
func (p *Prover) Judge(c Claim) Judgement {
	defer func(before admission) { p.admission = before }(p.admission)
	p.wary, p.passedOver = true, false
	watched, settings := p.watchSettings(c)
	o := p.try(budget.Proof, watched)
	if !o.holds && !o.exhausted && p.passedOver {
		p.wary = false
		o = p.try(budget.Proof, watched)
	}
	if !o.holds && !o.exhausted && len(*settings) > 0 {
		o = p.tryBypasses(c, *settings)
	}
	switch {
	case o.exhausted:
		return Judgement{Verdict: Undecided, Doubts: []*Doubt{p.DoubtAboutProgram(causes.OutOfBudget)}}
	case !o.holds:
		return Judgement{Verdict: Violated}
	case len(doubtsOf(o.facts)) > 0:
		return p.withFewestDoubts(c, o)
	}
	return Judgement{Verdict: Proved, Facts: o.facts}
}

// Reasons returns the facts that prove a claim, given only the guesses that the rest of the program can confirm.
func (p *Prover) Reasons(c Claim) []*Fact {
	defer func(before admission) { p.admission = before }(p.admission)
	p.solid = true
	o := p.try(budget.Lemma, c)
	if !o.holds && !o.exhausted {
		p.confirmable = true
		o = p.try(budget.Lemma, c)
	}
	if !o.holds {
		return nil
	}
	return o.facts
}

// withFewestDoubts proves a claim again without each of its doubts, so that each that is left is a cause.
func (p *Prover) withFewestDoubts(c Claim, o outcome) (j Judgement) {
	var needed []*Doubt
	for {
		open := slices.DeleteFunc(doubtsOf(o.facts), func(d *Doubt) bool { return slices.Contains(needed, d) })
		if len(open) == 0 {
			break
		}
		last := open[len(open)-1]
		p.barred = append(p.barred, last)
		without := p.try(budget.Proof, c)
		if without.holds && !slices.Contains(doubtsOf(without.facts), last) {
			j.Otherwise, o = append(j.Otherwise, doubtsOf(o.facts)), without
			continue
		}
		p.barred, needed = p.barred[:len(p.barred)-1], append(needed, last)
		if without.exhausted {
			// No path has been found on which the claim fails without it.
			j.Otherwise = append(j.Otherwise, []*Doubt{p.DoubtAboutProgram(causes.OutOfBudget)})
		}
	}
	if j.Doubts = doubtsOf(o.facts); len(j.Doubts) == 0 {
		return Judgement{Verdict: Proved, Facts: o.facts}
	}
	j.Verdict, j.Facts = Undecided, o.facts
	// A gate that is not understood is the likeliest check, so it stays the first choice.
	if i := slices.IndexFunc(j.Otherwise, isLoneGate); i >= 0 {
		j.Doubts, j.Otherwise[i] = j.Otherwise[i], j.Doubts
	}
	return j
}

func isLoneGate(doubts []*Doubt) bool {
	return len(doubts) == 1 && doubts[0].Cause < causes.OperatorMark
}

// MayHold reports whether a claim is not violated. Within Solidly, it reports whether it is proved.
func (p *Prover) MayHold(c Claim) bool {
	o := p.try(budget.Proof, c)
	return o.holds || o.exhausted && !p.solid
}

// IsProved reports whether a claim holds with no guess.
func (p *Prover) IsProved(c Claim) (proved bool) {
	p.Solidly(func() { proved = p.MayHold(c) })
	return proved
}

// Settles reports whether a yes to each of the doubts would prove a claim.
func (p *Prover) Settles(doubts []*Doubt, c Claim) bool {
	defer func(before admission) { p.admission = before }(p.admission)
	p.granted = doubts
	return p.IsProved(c)
}

// Checked is MayHold for a ValueClaim.
func (p *Prover) Checked(v *flow.Value, purpose Purpose) bool {
	return p.MayHold(p.ValueClaim(v, purpose))
}

// Confined is MayHold for a RowsClaim.
func (p *Prover) Confined(r statement.Reach, purpose Purpose) bool {
	return r.Execution.Proved || p.MayHold(p.RowsClaim(r, purpose))
}

// MayBeOperator is MayHold for the OperatorClaim.
func (p *Prover) MayBeOperator() bool { return HasFacts(p.operators) && p.MayHold(p.OperatorClaim()) }

// Satisfied reports whether one part of a statement's filter may confine a read by itself.
func (p *Prover) Satisfied(e *statement.Execution, v *statement.Variant, part *confine.RowFilter) bool {
	return p.MayHold(p.filterClaim(e, v, part, ToRead))
}

func (p *Prover) filterClaim(e *statement.Execution, v *statement.Variant, part *confine.RowFilter, purpose Purpose) Claim {
	return Claim{holds: func() flow.Paths { return p.Or(p.confines(e, v, part), p.Outside(v.Decisions)) }, purpose: purpose}
}
