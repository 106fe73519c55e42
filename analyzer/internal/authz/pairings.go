package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Keys that have no owner, and that the program uses only where a row pairs them with the principal.

// pairing is attached to such a key, once a statement has looked for it beside the principal.
type pairing struct {
	lookup *statement.Execution
	statement.Binding
}

func (pairing) IsModel() {}

func pairingsIn(e *statement.Execution, all []statement.Binding) (found []pairing) {
	for _, b := range all {
		target := b.Table.Reference(b.Column)
		if target != nil && target.Owned() || b.Value.Has&origins.Untrusted == 0 {
			continue
		}
		if slices.ContainsFunc(all, func(person statement.Binding) bool {
			return person.Table == b.Table && b.Table.NamesPerson(person.Column) && person.Value.Has&flow.FromPrincipal != 0 &&
				(target != nil || b.Table.MayListMembers(person.Column, b.Column))
		}) {
			found = append(found, pairing{e, b})
		}
	}
	return found
}

func (p *Prover) recordPairings(e *statement.Execution, all []statement.Binding) {
	for _, pair := range pairingsIn(e, all) {
		for _, key := range p.Sources(pair.Value, false) {
			p.Attach(key, pair)
		}
	}
}

// pairingsOf returns the look-ups that a value has keyed, or that have read it back.
func (p *Prover) pairingsOf(value *flow.Value) (found []pairing) {
	for _, key := range p.Sources(value, false) {
		for model := range key.Attachments {
			if pair, ok := model.(pairing); ok {
				found = append(found, pair)
			}
		}
		if source, plain := statement.PlainSource(key); plain {
			e := statement.ColumnOfValue(key).Execution
			found = append(found, slices.DeleteFunc(pairingsIn(e, e.Variants[0].Bindings()), func(pair pairing) bool {
				return pair.Table != source.Ref.Table || pair.Column != source.Column || e.Variants[0].Writes()
			})...)
		}
	}
	return found
}

// learnGate finds a key that is used only where it is paired with the principal. It is that of a table with no
// owner, or else of something that has no table, and is known by its column's name.
func (p *Prover) learnGate(b statement.Binding, writes bool) {
	target := b.Table.KeyedTable(b.Column)
	if target != nil && target.Owned() || target == nil && b.Table.InTenant() {
		return
	}
	for _, pair := range p.pairingsOf(b.Value) {
		if pair.Table == b.Table || pair.Table.Reference(pair.Column) != target || target == nil && pair.Column != b.Column {
			continue
		}
		if !p.try(budget.Lemma, Claim{excusable: true, holds: func() flow.Paths { return p.foundSome(pair.lookup) }}).holds || p.MayBeOperator() {
			continue
		}
		p.addLearned(ownership.Learned{Table: pair.Table.Name, Column: pair.Column, Gates: true, OfRead: !writes})
		if target == nil && !b.Table.Owned() {
			// It stays a guess where the schema does not take it for the tenant.
			p.addFilled(b.Table.Name, b.Column)
		}
	}
}

// foundSome is the claim that a statement has found a row, or has counted some.
func (p *Prover) foundSome(e *statement.Execution) flow.Paths {
	return p.both(p.ended(e, statement.Found), func() flow.Paths {
		return p.Or(flow.PathsIf(!e.Variants[0].Verdict().AlwaysRow), flow.Some(e.Columns(), p.positive))
	})
}
