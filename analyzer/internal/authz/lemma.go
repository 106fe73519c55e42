package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/intent"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/keys"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// A service passes the same few IDs to statement after statement, and what is once the principal's
// stays so. Each is therefore proved early, while the proof is short, and recorded as a lemma.

// lemma is attached to a value, or to the count of a statement's rows, that has been proved.
type lemma struct {
	// proved is true on the paths that have made the proof.
	proved  *flow.Value
	domain  keys.Domain
	purpose Purpose
	// facts are those that the proof used, so the lemma has their basis.
	facts []*Fact
	// holds is what was last found of proved, and where.
	holds bool
	where flow.Situation
}

// isKnown reports whether every path that leads here has proved a lemma.
func (p *Prover) isKnown(m *lemma) bool {
	if m.where != p.Situation() {
		m.holds, m.where = p.Truth(m.proved) == flow.Yes, p.Situation()
	}
	return m.holds
}

func (*lemma) IsModel() {}

// tooCostly is attached where a lemma has run out of steps. A later try would meet more paths still.
type tooCostly struct{}

func (tooCostly) IsModel() {}

// unproved is attached each time that a lemma is wanted and is not made.
type unproved struct{}

func (unproved) IsModel() {}

// isWorthTrying is true for the first few lemmas that are wanted of a value, and then ever more rarely. A check
// comes soon or not at all, and each try costs more than the last.
func isWorthTrying(subject *flow.Value) bool {
	failures := 0
	for model := range subject.Attachments {
		if model == (unproved{}) {
			failures++
		}
	}
	return failures < 4 || failures&(failures-1) == 0
}

func isExcuse(f *Fact) bool { return f.Kind == Operator || f.Kind == Assumed }

// isSolid reports whether a proof needs no guess and no excuse.
func isSolid(facts []*Fact) bool {
	return !slices.ContainsFunc(facts, func(f *Fact) bool { return isExcuse(f) || f.Doubt != nil && f.Doubt.answer != yes })
}

// lemmaOf returns the latest lemma about a value that holds here and passes the test, or nil.
func (p *Prover) lemmaOf(v *flow.Value, want keys.Domain, purpose Purpose, usable func(*Fact) bool) (found *lemma) {
	for model := range v.Attachments {
		m, ok := model.(*lemma)
		if ok && (m.purpose == ToWrite || purpose == ToRead) && (m.domain.Unnamed() == want.Unnamed() || want == keys.Domain{}) && !slices.ContainsFunc(m.facts, func(f *Fact) bool { return !usable(f) }) && p.isKnown(m) {
			found = m
		}
	}
	return found
}

// recall reports whether a lemma that the present proof may use covers the value, and uses it.
func (p *Prover) recall(v *flow.Value, want keys.Domain) bool {
	m := p.lemmaOf(v, want, Purpose(p.writing), func(f *Fact) bool { return p.admits(f.Doubt) && (p.excusing || !isExcuse(f)) })
	if m != nil {
		p.used = append(p.used, m.facts...)
	}
	return m != nil
}

// recallRows is recall for all the rows of a statement.
func (p *Prover) recallRows(e *statement.Execution) bool {
	if e.Proved {
		p.used = append(p.used, p.FactsOf(e)...)
		return true
	}
	return p.recall(e.Count, keys.Domain{})
}

// FactsOf returns the facts by which a statement was proved when it ran.
func (p *Prover) FactsOf(e *statement.Execution) (facts []*Fact) {
	for model := range e.Count.Attachments {
		if m, ok := model.(*lemma); ok && m.purpose == ToWrite && isSolid(m.facts) {
			return m.facts
		}
	}
	return nil
}

// establish tries to prove a claim about a value or a statement's count, and records it if it holds. It
// reports whether it does so solidly.
func (p *Prover) establish(subject *flow.Value, want keys.Domain, c Claim) bool {
	if m := p.lemmaOf(subject, want, c.purpose, func(*Fact) bool { return true }); m != nil && len(doubtsOf(m.facts)) == 0 {
		return isSolid(m.facts)
	}
	if subject.Carries(tooCostly{}) {
		return false
	}
	defer func(before admission) { p.admission = before }(p.admission)
	var o outcome
	if p.wary = true; isWorthTrying(subject) {
		if o = p.try(budget.Lemma, c); !o.holds && !o.exhausted && p.wouldRead {
			// A public row keys as many reads as a private one.
			c.purpose = ToRead
			p.establish(subject, want, c)
		}
	}
	if o.exhausted {
		p.Attach(subject, tooCostly{})
	}
	if !o.holds {
		p.Attach(subject, unproved{})
		return false
	}
	if len(doubtsOf(o.facts)) > 0 {
		p.Solidly(func() {
			if solid := p.try(budget.Lemma, c); solid.holds {
				o = solid
			}
		})
	}
	p.Attach(subject, &lemma{proved: p.Flag(), domain: want, purpose: c.purpose, facts: o.facts})
	return isSolid(o.facts)
}

func (p *Prover) establishRows(e *statement.Execution) bool {
	return e.Proved || p.establish(e.Count, keys.Domain{}, Claim{holds: func() flow.Paths { return p.rowsOwned(e) }, purpose: ToWrite, excusable: true})
}

// subjectOf returns what the lemmas about a key are attached to.
func (p *Prover) subjectOf(v *flow.Value) *flow.Value {
	for v = p.Snapshot(v); v.Kind == flow.Converted && len(v.Args) == 1 || v.Name == flow.Pointee && v.Source == 0 && v.Parent() != nil; {
		v = p.Snapshot(v.Args[0])
	}
	return v
}

// establishKey reports whether a value is solidly the principal's by now, and records that if so.
func (p *Prover) establishKey(v *flow.Value, want keys.Domain) bool {
	if v = p.subjectOf(v); v.Has&(origins.Untrusted|flow.FromHeap) == 0 {
		return true
	}
	if m := p.lemmaOf(v, want, ToWrite, func(*Fact) bool { return true }); m != nil && isSolid(m.facts) {
		return true
	}
	for _, e := range p.Readers(v, false) {
		p.establishRows(e)
	}
	return p.establish(v, want, p.keyClaim(v, want, ToWrite))
}

// maxLookups is how many statements are kept as ways to do without a guess.
const maxLookups = 8

// awaitsOnlyAnswers reports whether a key is the principal's but for a question, and has keyed many statements
// that do not show so. Every proof that does without the guess would try one more.
func (p *Prover) awaitsOnlyAnswers(k key) bool {
	v, lookups := p.subjectOf(k.value), 0
	for f := range factsOf(v) {
		if isFoundRow(f) {
			lookups++
		}
	}
	return lookups >= maxLookups && p.lemmaOf(v, k.domain, ToWrite, func(f *Fact) bool { return !isExcuse(f) && (f.Doubt == nil || !f.Doubt.Cause.MayBeRefuted()) }) != nil
}

// IsPlainlyChecked reports whether a short proof shows all in a value to be the principal's.
func (p *Prover) IsPlainlyChecked(v *flow.Value) (checked bool) {
	p.Solidly(func() { checked = p.try(budget.Lemma, p.ValueClaim(v, ToWrite)).holds })
	return checked
}

// MayBeForeign reports whether no answer is known to prove a statement's rows.
func (p *Prover) MayBeForeign(e *statement.Execution) bool {
	return !e.Proved && p.lemmaOf(e.Count, keys.Domain{}, ToRead, func(*Fact) bool { return true }) == nil
}

// Share is told of a value that is kept with the request, for the code that comes later. Its rows are
// proved here, once for all the routes.
//
// A row that was picked by a credential or the principal, and by no other choice of the caller's, is
// how the server knows who is calling, whether or not its statement is understood.
func (p *Prover) Share(v *flow.Value) {
	for _, e := range p.Readers(v, false) {
		if !p.establishRows(e) && (e.Anonymous || intent.DescribesCaller(e)) && p.isPickedByServer(e) {
			// The lemma serves only where every path has come this way.
			kept := &Fact{Kind: Authenticated, Site: e.Supplier, condition: p.Flag()}
			p.Attach(e.Count, kept)
			p.Attach(e.Count, &lemma{proved: kept.condition, purpose: ToWrite, facts: []*Fact{kept}})
		}
	}
}

func (p *Prover) isPickedByServer(e *statement.Execution) bool {
	chosen := func(v *flow.Value) bool {
		return v.Source == flow.FromCaller && (!credentials.IsCarried(v) || ownership.OwnerLikeName(v.Name))
	}
	seen := []*statement.Execution{e}
	for i := 0; i < len(seen); i++ {
		values := origins.ArgumentsOf(seen[i])
		if p.Holds(values, chosen) {
			return false
		}
		for _, earlier := range p.Readers(values, true) {
			if !earlier.Proved && !slices.Contains(seen, earlier) {
				seen = append(seen, earlier)
			}
		}
	}
	return true
}
