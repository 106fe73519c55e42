package writes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// IDOnlyWrite reports the statements that are safe only as long as every caller checks first.
func IDOnlyWrite() checker.Rule {
	w := keyedWrites{uses: map[*checker.Report]*keyUses{}, moves: map[*ownership.Table]finding.Place{}}
	return checker.Rule{
		Name: "id-only-write", Severity: finding.Warning,
		Summary: "an UPDATE or DELETE picks rows of an owned table by key alone",
		Watch: func(p *checker.Pass) {
			for s := range trace.Each[*trace.Statement](p.NewEvents()) {
				for r := range authz.Reaches(s.Execution) {
					if checker.ChangesRows(r.Ref) && (r.Ref.Table.Owned() || p.Schema.Blind) {
						w.recordMove(r)
						w.check(p, s, r)
					}
				}
			}
		},
	}
}

// keyedWrites holds what all the traces together show of the writes.
type keyedWrites struct {
	uses map[*checker.Report]*keyUses
	// moves holds, for a table whose rows can change hands, a statement that does it.
	moves map[*ownership.Table]finding.Place
}

// keyUses says where the entry points get a write's key from.
type keyUses struct {
	// found says from the row that a credential has just found, and checked from some other check.
	found, checked, unchecked bool
	// check is the statement that first made such a check.
	check finding.Place
}

func (w keyedWrites) recordMove(r authz.Reach) {
	t := r.Ref.Table
	for _, store := range r.Ref.Stores {
		if _, known := w.moves[t]; !known && (checker.IsPrimaryOwner(r.Ref, store.Column) || len(t.Owners) == 0 && t.Role(store.Column) == ownership.Parent) {
			w.moves[t] = r.Execution.Supplier.Place()
		}
	}
}

func (w keyedWrites) check(p *checker.Pass, s *trace.Statement, r authz.Reach) {
	key, fn := keyOf(r.Ref), s.Supplier.Frame.Func
	if key == nil && !r.Ref.ByKey || checker.NamesOwner(r.Ref.Filter, true) || fn.Generated() || isTestHelper(fn) {
		return
	}
	if authz.PerTenant(s.Conn) {
		p.Withdraw(s.Supplier.Place(), r.Ref.Table.Name)
	}
	if p.Exempt(s.Execution) {
		return
	}
	if added := p.AddStatement(r, describeKeyedWrite(r, key)); added != nil {
		checker.Correct(added, r)
		added.Claim = checker.Claim(finding.Unconfined, r)
		w.uses[added] = &keyUses{}
		added.Holds = func() bool { return w.conclude(added, r.Ref.Table) }
	}
	if key == nil {
		return
	}
	p.At(s)
	uses, value := w.uses[p.Reported(p.Rule(), s.Supplier.Place(), r.Ref.Table.Name)], r.Variant.Values[key.Param]
	switch {
	case p.Prover.FoundByCredential(value, r.Ref.Table):
		uses.found = true
	case p.Entry == nil:
	case !s.Proved:
		uses.unchecked = true
	default:
		uses.checked = true
		if uses.check.File == "" {
			if check := p.Prover.CheckOf(value, s.Execution); check != nil {
				uses.check = check.Supplier.Place()
			}
		}
	}
}

// conclude says whether a finding stands, and adds what shows how its check can go stale.
func (w keyedWrites) conclude(report *checker.Report, t *ownership.Table) bool {
	uses := w.uses[report]
	if uses.found && !uses.checked && !uses.unchecked {
		return false
	}
	move, moves := w.moves[t]
	if uses.check.File != "" {
		report.Path = append(report.Path, finding.Step{Place: uses.check, Note: "the key is checked here, before the write"})
	}
	if moves && move != report.Place {
		report.Path = append(report.Path, finding.Step{Place: move, Note: "this statement can give the row another owner in between"})
	}
	report.Dormant = uses.checked && !uses.unchecked && !moves
	return true
}

func describeKeyedWrite(r authz.Reach, key *confine.KeyPredicate) checker.Diagnosis {
	owner, by := checker.OwnerOf(r.Ref.Table), "key"
	if key != nil {
		by = key.Column
	}
	if testsOneColumn(r.Variant) {
		by += " alone"
	}
	return checker.Diagnosis{
		Message: fmt.Sprintf("%s picks rows by %s, with no test of %s", checker.Action(r.Ref), by, owner),
		Advice:  fmt.Sprintf("Add %s to the WHERE clause and bind the principal's value, so that the statement is safe whatever calls it.", owner),
	}
}

func testsOneColumn(v *statement.Variant) bool {
	var where syntax.Expr
	switch body := v.Body.(type) {
	case *syntax.Update:
		where = body.Where
	case *syntax.Delete:
		where = body.Where
	}
	columns := 0
	syntax.Walk(where, func(n syntax.Node) bool {
		if _, ok := n.(*syntax.Column); ok {
			columns++
		}
		return true
	})
	return columns == 1
}

// isTestHelper reports whether a function is given a test's handle, so that no server calls it.
func isTestHelper(fn *program.Func) bool {
	return slices.ContainsFunc(fn.Params, func(param ir.Var) bool {
		return strings.HasPrefix(fn.Package.Type(param.Type).Base().Name, "testing.")
	})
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
