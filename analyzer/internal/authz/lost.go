package authz

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
)

// lost is attached to what stands for the result of a call that the budget has left out.
type lost struct{ knowsCaller bool }

func (lost) IsModel() {}

// MayReplace records that a call, which is no mere conversion, may return something other than what
// the caller chose.
func (p *Prover) MayReplace(g Gate, result *flow.Value) {
	if result.Kind == flow.Derived && origins.IsComputed(result) && !HasFacts(result) {
		p.Attach(result, &Fact{Kind: Authorized, Site: g.Site, condition: flow.True, Doubt: p.doubtAboutCall(causes.LostValue, g)})
	}
	p.MayKeepBack(g, result)
}

// MayKeepBack records that the result of a call which the budget has left out may lack some of its inputs.
func (p *Prover) MayKeepBack(g Gate, result *flow.Value) {
	if g.CutOff && (result.Kind == flow.Derived || result.Kind == flow.Converted) {
		p.Attach(result, lost{g.KnowsCaller})
	}
}

// WhereSent is WherePresent for what leaves the process. A call that was left out may have kept a row back: by who is
// calling, or because it lies deep in what the call was given. One that works on the row itself passes some of it on, though
// perhaps not in the one field of its result that is sent.
func (p *Prover) WhereSent(present *flow.Presence, c Claim, way *flow.Decisions) Claim {
	c = p.WherePresent(present, c, way)
	sure := present.Avoiding(func(v *flow.Value) bool {
		return v.Carries(lost{true}) || v.Whole().Carries(lost{false}) && (v.Parent() != nil || !present.IsNear(v))
	})
	if holds := c.holds; sure != nil {
		keptBack := &Fact{Kind: Assumed, Doubt: p.DoubtAboutProgram(causes.OutOfBudget)}
		c.holds = func() flow.Paths {
			return p.first(holds, func() flow.Paths { return p.use(keptBack, p.Missing(sure)) })
		}
	}
	return c
}
