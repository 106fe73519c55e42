package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Repairs gathers, for each call that supplies SQL, what all traces agree on about mending it.
type Repairs map[finding.Place]*repairSite

type repairSite struct {
	variant *statement.Variant
	// varies says that the call runs more than one statement.
	varies bool
	// open is the reference that lacks an owner test, and predicate that test. Both may be nil.
	open      *confine.Ref
	predicate *finding.Predicate
	count     *finding.CountTest
	// counted says that the count of rows decides some caller's answer.
	counted, inTool bool
	principals
}

// gatherRepairs is given the findings that the trace has added.
func (p *Pass) gatherRepairs(added []*Report) {
	for i, event := range p.NewEvents() {
		s, ok := event.(*trace.Statement)
		if !ok || len(s.Variants) == 0 {
			continue
		}
		site := p.Repairs[s.Supplier.Place()]
		if site == nil {
			site = p.newRepairSite(s.Execution)
			p.Repairs[s.Supplier.Place()] = site
		}
		site.varies = site.varies || len(s.Gaps) > 0 || slices.ContainsFunc(s.Variants, func(v *statement.Variant) bool { return v.Parsed != site.variant.Parsed })
		switch {
		case site.varies:
		case p.Entry != nil:
			site.inTool = site.inTool || p.Entry.Tool != nil
			if site.predicate != nil {
				p.gatherPrincipals(site, s, added)
			}
		case p.End != nil && site.open != nil && ChangesRows(site.open) && !s.OnlyPrepared:
			site.counted = site.counted || p.UseOfOutcome(s.Execution, p.NewEvents()[i+1:]) == Decides
		}
	}
}

func (p *Pass) newRepairSite(e *statement.Execution) *repairSite {
	v := e.Variants[0]
	site := &repairSite{variant: v, varies: e.Supplier.Frame.Func.Generated() || e.Prepared.Frame != nil}
	if site.varies || e.Supplier.Instr.Detail == nil {
		return site
	}
	site.count = p.countTest(e.Supplier, v)
	if site.open = openRef(v.Verdict()); site.open != nil {
		site.predicate = p.predicate(e.Supplier, v, site.open)
	}
	return site
}

// openRef returns a reference that matters and has no owner test: the one written, if there is one.
func openRef(verdict *confine.Verdict) (open *confine.Ref) {
	for _, ref := range verdict.Refs {
		if ref.Table.Owned() && !NamesOwner(ref.Filter, false) && (ChangesRows(ref) || open == nil && ref.Exposed && ref.Access == confine.Read) {
			open = ref
		}
	}
	return open
}

// predicate returns the one owner test that confines the whole statement, or nil.
func (p *Pass) predicate(call interp.Site, v *statement.Variant, ref *confine.Ref) *finding.Predicate {
	if ref.Table.IsTenants() || ownerTable(ref.Table).AllOwners {
		return nil
	}
	c, ok := confine.Correct(v.Statement, v.Verdict(), ref)
	textArg, takesValues := textArgument(call)
	if !ok || !takesValues {
		return nil
	}
	if corrected, err := syntax.Parse(c.SQL, v.Dialect); err != nil || openRef(confine.Judge(corrected[0], p.Schema)) != nil {
		return nil
	}
	predicate := &finding.Predicate{Column: c.Column, TextArg: textArg, Name: c.Param.Name, Index: c.ArgIndex}
	for _, param := range v.Params {
		predicate.Bound = max(predicate.Bound, param.Position)
	}
	for _, edit := range c.Edits {
		predicate.Insertions = append(predicate.Insertions, finding.Insertion{Offset: v.Offset + edit.Offset, Text: edit.Text})
	}
	return predicate
}

// ownerTable returns the table, or the ancestor of it, that has an owner column.
func ownerTable(t *ownership.Table) *ownership.Table {
	for len(t.Owners) == 0 {
		t = t.Parents[0].Table
	}
	return t
}

// textArgument finds the SQL in a call that ends with it and then its values, of any type.
func textArgument(call interp.Site) (index int, ok bool) {
	in := call.Instr
	types := in.Detail.ArgTypes
	if len(types) < 2 || call.Frame.Type(types[len(types)-2]).Kind != ir.String {
		return 0, false
	}
	values := call.Frame.Type(types[len(types)-1])
	if in.Detail.Variadic {
		values = values.Elem
	}
	if index = len(types) - 2; in.Op != ir.Call || in.Of != 0 {
		index--
	}
	return index, index >= 0 && values.Kind == ir.Interface && len(values.Methods) == 0
}

// countTest returns nil unless the call yields a result and an error, and a count of 0 can only
// mean that the row is missing or foreign.
func (p *Pass) countTest(call interp.Site, v *statement.Variant) *finding.CountTest {
	var where syntax.Expr
	switch body := v.Body.(type) {
	case *syntax.Update:
		where = body.Where
	case *syntax.Delete:
		where = body.Where
	}
	i := slices.IndexFunc(v.Verdict().Refs, ChangesRows)
	results := call.Frame.Type(call.Instr.Type).Members()
	if i < 0 || len(results) != 2 || !results[1].IsError() || !testsOnlyKeys(where, v.Verdict().Refs[i].Table) {
		return nil
	}
	fn := call.Frame.Func
	test := &finding.CountTest{
		ResultType: results[0].Name, Handler: p.IsHandler(fn),
		OnlyChanged: v.Dialect == syntax.MySQL && v.Verdict().Refs[i].Access == confine.Update,
	}
	for _, id := range fn.Results {
		test.Zeros, test.Fails = append(test.Zeros, zeroOf(fn.Package.Type(id))), fn.Package.Type(id).IsError()
	}
	return test
}

// testsOnlyKeys is false of a condition such as "status = 'open'", which a second call is meant to miss.
func testsOnlyKeys(where syntax.Expr, t *ownership.Table) bool {
	only := where != nil
	if only {
		syntax.Walk(where, func(n syntax.Node) bool {
			if c, ok := n.(*syntax.Column); ok && t.Role(c.Name) == ownership.None {
				only = only && slices.ContainsFunc(t.Uniques, func(key []string) bool { return slices.Contains(key, c.Name) })
			}
			_, isSubquery := n.(*syntax.Select)
			return !isSubquery
		})
	}
	return only
}

func zeroOf(t *program.Type) string {
	switch t.Kind {
	case ir.Bool:
		return "false"
	case ir.Int, ir.Float:
		return "0"
	case ir.String:
		return `""`
	case ir.Pointer, ir.Slice, ir.Map, ir.Chan, ir.Interface, ir.Signature:
		return "nil"
	}
	return ""
}

// repair puts on a finding the way to mend it, if there is a sure one.
func (c *Checker) repair(f *finding.Finding) {
	site := c.Repairs[f.Statement]
	if site == nil || site.varies {
		return
	}
	repair := &finding.Repair{Text: site.variant.Source}
	needsCount := true
	switch f.Rule {
	case "ignored-zero-rows":
	case "id-only-write", "unchecked-id", "unscoped-query":
		if f.Principals = site.spellings(); len(f.Principals) == 0 || f.CorrectedSQL == "" {
			return
		}
		repair.Predicate = site.predicate
		ref := site.open
		needsCount = ChangesRows(ref) && ref.OneRow && !site.counted && (ref.Access != confine.Delete || !c.Config.IdempotentDeletes)
	default:
		return
	}
	if needsCount {
		if repair.Count = site.count; site.count == nil {
			return
		}
		site.count.InTool = site.inTool
	}
	f.Repair = repair
}

// meantToCross reports whether the trace may reach other owners' rows by design, so that an owner
// test would break it.
func (p *Pass) meantToCross(r authz.Reach, added []*Report) bool {
	reported := false
	for _, report := range added {
		if report.Statement == r.Execution.Supplier.Place() && report.Entry != "" {
			if reported = true; report.Hidden() {
				return true
			}
		}
	}
	if p.Exempt(r.Execution) || p.IsPublic() || p.Prover.MayBeOperator() {
		return true
	}
	if reported || p.Prover.Satisfied(r.Execution, r.Variant, r.Ref.Filter) {
		return false
	}
	// A read that is no fault is judged afterwards, and a write is let through as an administrator's.
	return !ChangesRows(r.Ref) || p.Prover.Confined(r, authz.ToWrite)
}
