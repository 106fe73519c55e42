package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// excused is the claim that a path need not be judged: it is assumed away, or is an operator's.
func (p *Prover) excused() flow.Paths {
	if !p.excusing {
		return flow.NoPaths
	}
	return p.first(func() flow.Paths { return p.someFact(p.assumptions, p.holds) }, p.isOperator)
}

func (p *Prover) assume(f Fact) {
	f.Kind = Assumed
	p.Attach(p.assumptions, &f)
}

// Suppose is told that the present path may not occur. What fails on it alone is a question about the site.
func (p *Prover) Suppose(cause causes.Cause, at interp.Site) {
	p.assume(Fact{Site: at, condition: p.Flag(), Doubt: p.doubtAt(cause, at)})
}

// SupposeCheck is Suppose for a path that has been let past middleware which is not understood.
func (p *Prover) SupposeCheck(g Gate) {
	p.assume(Fact{Site: g.Site, condition: p.Flag(), Doubt: p.doubtAboutCall(causes.UnfollowedCall, g)})
}

// Cached is told that a cache is being filled. It assumes away the paths that have looked in it, and leave
// out both this and the statement that loads the entry. A hit stands for the miss that stored it, and
// the miss is judged.
func (p *Prover) Cached(looked *flow.Value, loader *statement.Execution) {
	filled := new(flow.Cell)
	p.Store(filled, flow.True)
	p.assume(Fact{Site: loader.Supplier, condition: looked, skipped: []*flow.Cell{filled, &loader.Ran}, at: p.At})
}

// assumeOwnerSet is told of a value that is used as an owner. If the server supplies it, it is an ID
// whatever its name, and so is never empty.
func (p *Prover) assumeOwnerSet(v *flow.Value, at interp.Site) {
	for _, id := range p.Alternatives(p.Snapshot(v)) {
		if id.Has&origins.Untrusted == 0 && !id.NonZero && id.Touched() && p.Truth(id) != flow.Yes {
			p.assume(Fact{Site: at, condition: flow.Negate(id)})
		}
	}
}

// assumeOwnRow is told of a statement that loads the principal. One with no row would have the zero ID,
// and is not a case that programs are written for.
func (p *Prover) assumeOwnRow(e *statement.Execution) {
	ran := p.Flag()
	p.assume(Fact{Site: e.Supplier, condition: e.By(flow.Zero, ran, ran)})
}

// assumeNoZeroKey is told of a value that picks rows. A program puts zero in the place of a key so as to find none.
func (p *Prover) assumeNoZeroKey(e *statement.Execution, by *confine.KeyPredicate, key *flow.Value) {
	key = p.Snapshot(key)
	if t := by.Ref.Table; key.Kind != flow.Choice || !t.IsKey(by.Column) || !statement.LooksUp(e, t, by.Column) || !slices.Contains(p.Alternatives(key), flow.Zero) {
		return
	}
	found := e.By(p.Flag(), flow.Zero, flow.Zero)
	if odd := p.Map(key, func(v *flow.Value) *flow.Value {
		if v == flow.Zero {
			return found
		}
		return flow.Zero
	}); odd != nil {
		p.assume(Fact{Site: e.Supplier, condition: odd})
	}
}

// assumeKeySet is told of a key that a statement leaves out when it is zero. It is not, where an
// earlier statement has found a row by it.
func (p *Prover) assumeKeySet(key *flow.Value, at interp.Site) {
	key = p.Snapshot(key)
	if sources := p.Sources(key, false); len(sources) == 1 && key.Touched() && HasFacts(sources[0]) {
		p.assume(Fact{Site: at, condition: flow.Negate(key), foundBy: sources[0]})
	}
}
