package writes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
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
	return checker.Rule{
		Name: "id-only-write", Severity: finding.Warning,
		Summary: "an UPDATE or DELETE picks rows of an owned table by key alone",
		Holds:   conclude,
		Watch: func(p *checker.Pass) {
			for s := range trace.Each[*trace.Statement](p.NewEvents()) {
				for r := range statement.Reaches(s.Execution) {
					if checker.ChangesRows(r.Ref) && (r.Ref.Table.Owned() || p.Schema.Blind || mayLackOwners(p.Checker, r.Ref.Table)) {
						recordMove(p, r)
						checkKeyedWrite(p, s, r)
					}
				}
			}
		},
	}
}

// mayLackOwners reports whether a table is global only because no owner was found anywhere.
func mayLackOwners(c *checker.Checker, t *ownership.Table) bool {
	return !c.Schema.Blind && !c.Config.SingleTenant && !t.DeclaredGlobal() && !c.Schema.HasOwners()
}

// The topics of a table.
const (
	// moves is shown by a statement that can give a row another owner.
	moves = "rows change hands"
	// The rest say where entry points get a write's key from: the row that a credential has just found,
	// some other check, or none. checkedBy is shown at the statement that made such a check.
	found     = "key is found"
	checked   = "key is checked"
	checkedBy = "key is checked by"
	unchecked = "key is unchecked"
)

func recordMove(p *checker.Pass, r statement.Reach) {
	t := r.Ref.Table
	for _, store := range r.Ref.Stores {
		if checker.IsPrimaryOwner(r.Ref, store.Column) || len(t.Owners) == 0 && t.Role(store.Column) == ownership.Parent {
			p.Tell(checker.Observation{Topic: checker.Topic{Name: moves, Subject: t.Name}, Where: r.Execution.Supplier.Place()})
		}
	}
}

func checkKeyedWrite(p *checker.Pass, s *trace.Statement, r statement.Reach) {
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
		added.Provisos = []checker.Topic{{Name: moves, Subject: r.Ref.Table.Name}}
	}
	if key == nil {
		return
	}
	p.At(s)
	tell := func(name string, where finding.Place) {
		p.Tell(checker.Observation{Topic: checker.Topic{Name: name, Subject: r.Ref.Table.Name, At: s.Supplier.Place()}, Where: where})
	}
	switch value := r.Variant.Values[key.Param]; {
	case p.Prover.FoundByCredential(value, r.Ref.Table):
		tell(found, finding.Place{})
	case p.Entry == nil:
	case !s.Proved:
		tell(unchecked, finding.Place{})
	default:
		tell(checked, finding.Place{})
		if check := p.Prover.CheckOf(value, s.Execution); check != nil {
			tell(checkedBy, check.Supplier.Place())
		}
	}
}

// conclude says whether a finding stands, and adds what shows how its check can go stale.
func conclude(c *checker.Checker, report *checker.Report) bool {
	observed := func(name string) (finding.Place, bool) {
		return c.Observed(checker.Topic{Name: name, Subject: report.Table, At: report.Place})
	}
	_, isFound := observed(found)
	_, isChecked := observed(checked)
	_, isUnchecked := observed(unchecked)
	if isFound && !isChecked && !isUnchecked {
		return false
	}
	if t := c.Schema.Table(report.Table); t != nil && mayLackOwners(c, t) {
		// The question has the statements that routes reach already.
		report.Doubts = []*authz.Doubt{c.Prover.DoubtAboutProgram(causes.NoOwners)}
		return c.Entries() > 0 && !isChecked && !isUnchecked
	}
	if check, known := observed(checkedBy); known {
		report.Path = append(report.Path, finding.Step{Place: check, Note: "the key is checked here, before the write"})
	}
	move, isMoved := c.Observed(report.Provisos[0])
	if isMoved && move != report.Place {
		report.Path = append(report.Path, finding.Step{Place: move, Note: "this statement can give the row another owner in between"})
	}
	report.Dormant = isChecked && !isUnchecked && !isMoved
	return true
}

func describeKeyedWrite(r statement.Reach, key *confine.KeyPredicate) checker.Diagnosis {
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
	for predicate := range statement.Predicates(ref.Filter) {
		if (predicate.Role == confine.Key || predicate.Role == confine.Parent) && predicate.Param != confine.NoParam {
			return predicate
		}
	}
	return nil
}
