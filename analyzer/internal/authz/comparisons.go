package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// placed is attached to a comparison, which may be tested far from where it is made.
type placed struct{ interp.Site }

func (placed) IsModel() {}

func (p *Prover) compared(condition *flow.Value) {
	if condition.Has&(flow.FromPrincipal|flow.FromRow) != 0 {
		p.unplaced = append(p.unplaced, condition)
	}
}

// Place is told of each instruction once it has run, and its result.
func (p *Prover) Place(at interp.Site, result *flow.Value) {
	if result.Kind == flow.Derived && result.Has&flow.FromPrincipal != 0 && !result.HasAttachments() {
		p.unplaced = append(p.unplaced, result)
	}
	for _, condition := range p.unplaced {
		p.Attach(condition, placed{at})
	}
	p.unplaced = p.unplaced[:0]
}

func (p *Prover) siteOf(condition *flow.Value) interp.Site {
	for model := range condition.Attachments {
		if at, ok := model.(placed); ok && at.Instr.Pos.Line != 0 {
			return at.Site
		}
	}
	return p.branch
}

// assumed records what a path learns from the outcome of a test.
func (p *Prover) assumed(condition *flow.Value, holds bool) {
	if condition.Kind == flow.Equal || condition.Kind == flow.Less {
		p.recordCounting(condition)
	}
	if condition.Has&(origins.Untrusted|flow.FromPrincipal) == 0 {
		if outcome := condition; isSetting(condition) {
			if !holds {
				outcome = flow.Negate(condition)
			}
			p.recordSetting(outcome)
		}
		return
	}
	if condition.Has&flow.FromRow != 0 {
		p.answerTest(condition, holds)
		p.emptinessTest(condition, holds)
	}
	if holds || condition.Kind == flow.Less {
		p.replyTest(condition)
	}
	if condition.Kind == flow.Less {
		p.levelTest(condition, holds)
		return
	}
	subject, against := flow.Operands(condition)
	switch {
	case !holds:
	case against != nil && !against.IsConstant():
		for _, pair := range p.equalParts(condition, subject, against) {
			p.related(condition, pair.A, pair.B, pair.Muddled)
			p.related(condition, pair.B, pair.A, pair.Muddled)
		}
		if p.comparesSecret(condition, subject, against) || p.comparesSecret(condition, against, subject) {
			return
		}
		p.listedOperator(condition, subject, against)
		p.listedOperator(condition, against, subject)
	case condition.Kind == flow.Derived && condition.Model == (Predicate{}) && p.MayIdentify(condition):
		p.unclearTest(condition, condition)
	}
	p.markTest(subject, against, holds)
	if subject.Has&(flow.FromPrincipal|flow.FromRow) != 0 && (against == nil || against.Has&origins.Untrusted == 0) {
		p.principalTest(condition, holds)
	}
}

// Predicate is the Model of the answer of a library function that only relates its arguments, such as
// strings.HasPrefix.
type Predicate struct{}

// IsModel implements flow.Model.
func (Predicate) IsModel() {}

// equalParts returns what a test that holds shows to be equal. Each field of a struct is a key of its own kind.
func (p *Prover) equalParts(condition, subject, against *flow.Value) []flow.Counterparts {
	if condition.Kind != flow.Equal {
		return []flow.Counterparts{{A: subject, B: against}}
	}
	return p.Counterparts(subject, against)
}

// related records that a value equals its peer. Where they are muddled, it is not known which of their parts do.
func (p *Prover) related(condition, v, peer *flow.Value, muddled bool) {
	at := p.siteOf(condition)
	p.record(Fact{Kind: Equal, Site: at, condition: condition, peer: peer}, v)
	for _, source := range p.Sources(v, false) {
		if plain, ok := statement.PlainSource(source); ok {
			p.learnColumn(plain.Ref.Table, plain.Column, peer)
			if plain.Ref.Table.Role(plain.Column) == ownership.Owner {
				p.assumeOwnerSet(peer, at)
			}
		}
	}
	if v.Has&flow.FromRow == 0 || p.Holds(v, mayNameOwner) {
		p.reliesOn(peer)
	}
	if v.Has&(flow.FromRow|flow.FromHeap) != 0 && peer.Has&flow.FromCaller == 0 && p.MayIdentify(peer) {
		p.unclearTest(condition, v)
	}
	if muddled && at.Frame != nil && p.MayIdentify(peer) && p.Holds(v, isForeignToPrincipal) {
		p.MayTie(at, condition, v)
	}
}

// mayNameOwner is false of a column that is only data of an owned row, and of what is made from one.
func mayNameOwner(v *flow.Value) bool {
	source, plain := statement.PlainSource(v)
	return plain && (!source.Ref.Table.Owned() || source.Ref.Table.Role(source.Column) != ownership.None)
}

// ComparedStandIn records a comparison with an identity that is a constant on some paths, as it is where
// sign-in is switched off. A test against a constant would show nothing by itself.
func (p *Prover) ComparedStandIn(at interp.Site, equal, x, y *flow.Value) {
	if x.Has&flow.FromPrincipal != 0 {
		x, y = y, x
	}
	if y.Kind != flow.Choice || y.Has&(flow.FromPrincipal|flow.FromCaller) != flow.FromPrincipal || x.Has&origins.Untrusted == 0 || !p.MayIdentify(y) {
		return
	}
	if slices.ContainsFunc(p.Alternatives(y), func(id *flow.Value) bool { return id.Has&flow.FromUnknown == 0 && id.NonZero }) {
		p.record(Fact{Kind: Equal, Site: at, condition: equal, peer: y}, x)
	}
}

// recordCounting records a comparison of a number with the length of one of the caller's lists.
func (p *Prover) recordCounting(condition *flow.Value) {
	for _, operand := range condition.Args {
		if operand.Kind == flow.Length && operand.Has&(origins.Untrusted|flow.FromHeap) != 0 {
			p.Attach(p.counting, &Fact{Kind: Equal, Site: p.branch, condition: p.Flag(), at: p.At})
			return
		}
	}
}
