package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/intent"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// WatchSignIn returns a function to call once the request has passed some middleware. If that has signed the caller
// in, is named like an operator's and has tested no role, then its sign-in may be one that only operators have.
func (p *Prover) WatchSignIn() (passed func(Gate)) {
	tests := func() int {
		return len(slices.Collect(factsOf(p.attributes))) + len(slices.Collect(factsOf(p.operators)))
	}
	signIns, before := p.signIns, tests()
	return func(g Gate) {
		name := program.ShortName(g.Callee)
		if p.signIns > signIns && tests() == before && p.operatorStrength([]string{name}, true) != conventions.None && p.SurelyAuthenticated() {
			p.Attach(p.operators, &Fact{Kind: Operator, Site: g.Site, condition: p.Flag(), Doubt: p.doubtAboutCall(causes.OperatorMark, g)})
		}
	}
}

// recordRequiredMark records a read that finds the principal's own row only if that has what may be an operator's mark.
func (p *Prover) recordRequiredMark(e *statement.Execution) {
	if len(e.Variants) != 1 || !e.Proved {
		return
	}
	v := e.Variants[0]
	mark, ref := intent.RequiredMark(v, p.Schema.HasTenants())
	// That a tenant has an operator says nothing of the caller.
	isPersonal := func(test statement.Test) bool {
		return p.MayIdentify(v.Values[test.Param]) && !slices.ContainsFunc(test.Columns, func(column string) bool {
			return ref.Table.Role(column) == ownership.Owner && !ref.Table.NamesPerson(column)
		})
	}
	if ref == nil || !slices.ContainsFunc(v.Tests(), isPersonal) {
		return
	}
	p.Attach(p.operators, &Fact{
		Kind: Operator, Site: e.Supplier, condition: p.here(e.By(flow.True, flow.Zero, flow.Zero)), lookup: e,
		Doubt: p.doubtAbout(causes.OperatorMark, mark, Outside, e.Supplier),
	})
}

// matchedMark is the claim that such a read has matched. One that counts returns a row in any case.
func (p *Prover) matchedMark(e *statement.Execution) flow.Paths {
	if !e.Variants[0].Verdict().AlwaysRow {
		return flow.AllPaths
	}
	return some(p, e.Columns(), p.positive)
}
