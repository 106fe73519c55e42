package writes

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

func IdOnlyWrite() checker.Rule {
	return checker.Rule{
		Name: "id-only-write", Severity: finding.Warning,
		Summary: "an UPDATE or DELETE picks rows of an owned table by key alone",
		Watch: func(p *checker.Pass) {
			for s := range trace.Each[*trace.Statement](p.NewEvents()) {
				for r := range authz.Reaches(s.Execution) {
					if checker.ChangesRows(r.Ref) && (r.Ref.Table.Owned() || p.Schema.Blind) {
						checkKeyedWrite(p, s, r)
					}
				}
			}
		},
	}
}

func checkKeyedWrite(p *checker.Pass, s *trace.Statement, r authz.Reach) {
	key := keyOf(r.Ref)
	if key == nil && !r.Ref.ByKey || checker.NamesOwner(r.Ref.Filter, true) || s.Supplier.Frame.Func.Generated() {
		return
	}
	if authz.PerTenant(s.Conn) {
		p.Withdraw(s.Supplier.Place(), r.Ref.Table.Name)
	}
	if p.Exempt(s.Execution) {
		return
	}
	owner, column := checker.OwnerOf(r.Ref.Table), "key"
	if key != nil {
		column = key.Column
	}
	if added := p.AddStatement(r, checker.Diagnosis{
		Message: fmt.Sprintf("%s picks rows by %s alone, with no test of %s", checker.Action(r.Ref), column, owner),
		Advice:  fmt.Sprintf("Add %s to the WHERE clause and bind the principal's value, so that the statement is safe whatever calls it.", owner),
	}); added != nil {
		checker.Correct(added, r)
		added.Claim = checker.Claim(finding.Unconfined, r)
	}
	if p.Entry != nil && key != nil {
		showEarlierCheck(p, s, r, key)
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

// showEarlierCheck adds to the finding the read that checked its key, since that check can go stale.
func showEarlierCheck(p *checker.Pass, s *trace.Statement, r authz.Reach, key *confine.KeyPredicate) {
	reported := p.Reported(p.Rule(), s.Supplier.Place(), r.Ref.Table.Name)
	const note = "the key is checked here, but the row can change hands before the write"
	if slices.ContainsFunc(reported.Path, func(step finding.Step) bool { return step.Note == note }) {
		return
	}
	p.At(s)
	if check := p.Prover.CheckOf(r.Variant.Values[key.Param], s.Execution); check != nil {
		reported.Path = append(reported.Path, finding.Step{Place: check.Supplier.Place(), Note: note})
	}
}
