package rules

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

func idOnlyWrite() Rule {
	return Rule{
		Name: "id-only-write", Severity: finding.Warning,
		Summary: "an UPDATE or DELETE picks rows of an owned table by key alone",
		watch: func(p *pass) {
			for s := range trace.Each[*trace.Statement](p.fresh()) {
				for r := range authz.Reaches(s.Execution) {
					if changesRows(r.Ref) && (r.Ref.Table.Owned() || p.Schema.Blind) {
						p.checkKeyedWrite(s, r)
					}
				}
			}
		},
	}
}

func (p *pass) checkKeyedWrite(s *trace.Statement, r authz.Reach) {
	key := keyOf(r.Ref)
	if key == nil && !r.Ref.ByKey || namesOwner(r.Ref.Filter, true) || s.Supplier.Frame.Func.Generated() {
		return
	}
	if authz.PerTenant(s.Conn) {
		p.withdrawn[p.keyOf(s.Supplier.Place(), r.Ref.Table.Name)] = true
	}
	if p.exempt(s.Execution) {
		return
	}
	owner, column := ownerOf(r.Ref.Table), "key"
	if key != nil {
		column = key.Column
	}
	if added := p.addStatement(r, diagnosis{
		fmt.Sprintf("%s picks rows by %s alone, with no test of %s", action(r.Ref), column, owner),
		fmt.Sprintf("Add %s to the WHERE clause and bind the principal's value, so that the statement is safe whatever calls it.", owner),
	}); added != nil {
		correct(added, r)
		added.Claim = claim(finding.Unconfined, r)
	}
	if p.Entry != nil && key != nil {
		p.showEarlierCheck(s, r, key)
	}
}

// keyOf returns the predicate by which a reference picks its rows, or nil for a sweep.
func keyOf(ref *confine.Ref) *confine.KeyPredicate {
	for predicate := range authz.Predicates(ref.Filter) {
		if (predicate.Role == confine.Key || predicate.Role == confine.Parent) && predicate.Param != confine.NoParam {
			return predicate
		}
	}
	return nil
}

// namesOwner reports whether a filter confines by its form, whatever is bound to it. If lenient, what
// is not understood counts, and so do a credential and the parent key of a child.
func namesOwner(filter *confine.RowFilter, lenient bool) bool {
	confines := func(part *confine.RowFilter) bool { return namesOwner(part, lenient) }
	switch filter.Op {
	case confine.All:
		return slices.ContainsFunc(filter.Parts, confines)
	case confine.Any:
		return !slices.ContainsFunc(filter.Parts, func(part *confine.RowFilter) bool { return !confines(part) })
	case confine.Keyed:
		predicate := filter.Predicate
		return predicate.Role == confine.Owner || predicate.Role == confine.Session ||
			lenient && (predicate.Role == confine.Secret || predicate.Role == confine.Parent && len(predicate.Ref.Table.Owners) == 0)
	}
	return lenient && filter.Op != confine.Open
}

// showEarlierCheck adds to the finding the read that checked its key, since that check can go stale.
func (p *pass) showEarlierCheck(s *trace.Statement, r authz.Reach, key *confine.KeyPredicate) {
	reported := p.byKey[p.keyOf(s.Supplier.Place(), r.Ref.Table.Name)]
	const note = "the key is checked here, but the row can change hands before the write"
	if slices.ContainsFunc(reported.Path, func(step finding.Step) bool { return step.Note == note }) {
		return
	}
	p.at(s)
	if check := p.Prover.CheckOf(r.Variant.Values[key.Param], s.Execution); check != nil {
		reported.Path = append(reported.Path, finding.Step{Place: check.Supplier.Place(), Note: note})
	}
}
