package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Repairs gathers, for each call that supplies SQL, what all traces agree on about mending it.
type Repairs map[finding.Place]*repairSite

type repairSite struct {
	function *program.Func
	variant  *statement.Variant
	// textArg is the argument of the call that holds the SQL, or -1.
	textArg int
	// uneditable says why the call's text cannot be edited.
	uneditable string
	// open has the references that lack an owner test, and confined those that have some test of who is calling.
	open     map[string]*openAccess
	confined []*confine.Ref
	// ways holds the functions by which entry points have reached the statement. Each maps to whether
	// it was the handler.
	ways  map[*program.Func]bool
	count *finding.CountTest
	// normalMiss says why the write may be meant to miss on some route, and normalMissAlone why it may in its function.
	normalMiss, normalMissAlone string
	// counted says that the count of rows decides some caller's answer.
	counted, inTool bool
}

// gatherRepairs is given the findings that the trace has added.
func (p *Pass) gatherRepairs(added []*Report) {
	var earlier []*trace.Statement
	for i, event := range p.Events {
		s, ok := event.(*trace.Statement)
		if !ok || len(s.Variants) == 0 {
			continue
		}
		if i >= p.Fresh {
			p.gatherRepair(s, earlier, p.Events[i+1:], added)
		}
		earlier = append(earlier, s)
	}
}

func (p *Pass) gatherRepair(s *trace.Statement, earlier []*trace.Statement, later []trace.Event, added []*Report) {
	site := p.repairSiteOf(s.Execution)
	if p.Entry != nil {
		site.inTool = site.inTool || p.Entry.Tool != nil
		handler := p.HandlerFrame(s.Supplier)
		for _, call := range Chain(s.Supplier, handler) {
			site.ways[call.Frame.Func] = call.Frame == handler
		}
	}
	for r := range authz.Reaches(s.Execution) {
		if !r.Ref.Table.Owned() || r.Ref.Access == confine.Insert {
			continue
		}
		if testsCaller(r.Ref) && !slices.Contains(site.confined, r.Ref) {
			site.confined = append(site.confined, r.Ref)
		}
		a := site.open[r.Ref.Table.Name]
		if isOpen(r.Ref) && (a == nil || a.ref.Access == confine.Read && r.Ref.Access != confine.Read) {
			a = newOpenAccess(r)
			site.open[r.Ref.Table.Name] = a
		}
		if s.OnlyPrepared {
			continue
		}
		v := &visit{Pass: p, Reach: r, earlier: earlier, later: later}
		if p.At(s); p.Entry != nil && isOpen(r.Ref) && r.Ref.Access == a.ref.Access {
			v.gatherOptions(site, a, added)
		}
		if ChangesRows(r.Ref) && site.count != nil {
			v.gatherMisses(site)
		}
	}
}

func (v *visit) gatherOptions(site *repairSite, a *openAccess, added []*Report) {
	tested := v.weighOptions(a, added)
	for _, o := range a.options {
		if site.uneditable == "" && o.objection == "" && (!o.searched || len(o.spellings) > 0) {
			o.agree(v.spell(v.Execution.Supplier, o, tested[o]))
		}
	}
}

func (v *visit) gatherMisses(site *repairSite) {
	if v.Entry != nil {
		site.normalMiss = cmp.Or(site.normalMiss, v.normalMiss())
		return
	}
	site.normalMissAlone = cmp.Or(site.normalMissAlone, v.normalMiss())
	site.counted = site.counted || v.End != nil && v.UseOfOutcome(v.Execution, v.later) == Decides
}

func (p *Pass) repairSiteOf(e *statement.Execution) *repairSite {
	site := p.Repairs[e.Supplier.Place()]
	if site == nil {
		site = &repairSite{function: e.Supplier.Frame.Func, variant: e.Variants[0], open: map[string]*openAccess{}, ways: map[*program.Func]bool{}}
		p.Repairs[e.Supplier.Place()] = site
		switch {
		case e.Site.Frame.Func.Generated():
			site.uneditable = "the statement is in generated code"
		case e.Prepared.Frame != nil:
			site.uneditable = "the statement is prepared apart from where it runs"
		case e.Supplier.Instr.Detail == nil:
			site.uneditable = notLiteral
		default:
			site.count, site.textArg = p.countTest(e.Supplier, site.variant), textArgument(e.Supplier)
		}
	}
	if len(e.Gaps) > 0 || slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool { return v.Parsed != site.variant.Parsed }) {
		site.uneditable = cmp.Or(site.uneditable, "the statement's text is put together at run time")
	}
	return site
}

const notLiteral = "the call does not take the SQL and then its values"

// isOpen reports whether a reference matters and has no owner test.
func isOpen(ref *confine.Ref) bool {
	return ref.Table.Owned() && ref.Access != confine.Insert && (ref.Access != confine.Read || ref.Exposed) && !NamesOwner(ref.Filter, false)
}

func testsCaller(ref *confine.Ref) bool {
	for predicate := range authz.Predicates(ref.Filter) {
		if predicate.Role == confine.Owner {
			return true
		}
	}
	return false
}

// unseenCaller names a function that calls the statement and that no entry point runs, such as a job.
func (site *repairSite) unseenCaller() (name string) {
	ways := site.ways
	if len(ways) == 0 {
		ways = map[*program.Func]bool{site.function: false}
	}
	for fn, isHandler := range ways {
		for _, caller := range fn.Callers {
			if _, seen := ways[caller]; !seen && !isHandler && (name == "" || caller.Declared < name) {
				name = caller.Declared
			}
		}
	}
	return name
}

// repair holds a finding's advice to what the program allows, and says how to mend it or why that is not sure.
func (c *Checker) repair(f *finding.Finding) {
	site := c.Repairs[f.Statement]
	if site == nil {
		return
	}
	f.Repair = &finding.Repair{Text: site.variant.Source}
	if f.Rule == "ignored-zero-rows" {
		if site.meantToMiss() != "" {
			f.Advice += " If a miss is no failure here, leave it, and say so in a directive."
		}
		f.Repair.Count, f.Repair.Refusal = site.sureCount()
		return
	}
	a := site.open[f.Table]
	if a == nil || f.Claim == nil {
		return
	}
	f.Repair.Routes = c.sortRoutes(a)
	o, objection := c.choose(a, f)
	if advise(f, a, o, objection); !takesOwnerTest(f.Rule) {
		return
	}
	if f.Repair.Refusal = objection; objection != "" {
		f.Repair.Refusal = "a test of " + o.String() + " could lock callers out: " + objection
		return
	}
	if f.Repair.Predicate, f.Repair.Refusal = c.predicate(site, a, o); f.Repair.Predicate == nil {
		return
	}
	f.Principals = o.spellings
	if ChangesRows(a.ref) && a.ref.OneRow && !site.counted && (a.ref.Access != confine.Delete || !c.Config.IdempotentDeletes) {
		f.Repair.Count, f.Repair.Refusal = site.sureCount()
	}
}

func takesOwnerTest(rule string) bool {
	return rule == "id-only-write" || rule == "unchecked-id" || rule == "unscoped-query"
}

// choose returns the first test that breaks no caller, or else the primary one and what speaks against it.
func (c *Checker) choose(a *openAccess, f *finding.Finding) (o *option, objection string) {
	accesses := []*openAccess{a}
	if f.Query != nil {
		// Each caller of a generated query has a site of its own, and an edit of the query is for them all.
		for _, site := range c.Repairs {
			if other := site.open[f.Table]; other != nil && other != a && other.ref == a.ref {
				accesses = append(accesses, other)
			}
		}
	}
	unchecked := len(a.routes) == 0
	for _, access := range accesses {
		unchecked = len(c.sortRoutes(access).Unchecked) > 0 || unchecked
	}
	for i, o := range a.options {
		reason := o.objection
		for _, other := range accesses[1:] {
			if found := other.options[i].objection; o.objection == "" && found != "" && (reason == "" || found < reason) {
				reason = found
			}
		}
		if reason == "" && unchecked && i == 0 {
			reason = c.sharedBeyond(o, a.ref)
		}
		if reason == "" && (i == 0 || !unchecked) {
			return o, ""
		}
		objection = cmp.Or(objection, reason)
	}
	return a.options[0], objection
}

// advise replaces the rule's own advice, which is to test the primary owner, where that would be wrong.
func advise(f *finding.Finding, a *openAccess, o *option, objection string) {
	if objection != "" {
		advice := "Test in the statement all that gives a caller the row."
		if f.Entry != "" {
			advice = "Check on this route that the caller may have the row."
		}
		if f.CorrectedSQL = ""; takesOwnerTest(f.Rule) {
			f.Advice = fmt.Sprintf("%s A test of %s alone could lock callers out: %s.", advice, o, objection)
		}
		return
	}
	if o != a.options[0] && f.CorrectedSQL != "" {
		f.CorrectedSQL = ""
		if corrected, ok := confine.CorrectBy(a.variant.Statement, a.variant.Verdict(), a.ref, o.Owner); ok && f.SQL == Display(a.variant.Text) {
			f.CorrectedSQL = Display(corrected.SQL)
		}
	}
	switch {
	case !takesOwnerTest(f.Rule):
	case o.fromRow && f.Entry == "":
		f.Advice = fmt.Sprintf("Add %s to the WHERE clause and bind the value that the check read, so that the write misses if the row has changed hands.", o)
	case o != a.options[0]:
		f.Advice = fmt.Sprintf("Add %s to the WHERE clause and bind the value that the earlier check tests it against.", o)
	case o.String() != OwnerOf(a.ref.Table):
		f.Advice = fmt.Sprintf("Test %s in the statement, and bind the principal's value.", o)
	}
}

// predicate returns the edit that confines the whole statement by an option, or why there is none.
func (c *Checker) predicate(site *repairSite, a *openAccess, o *option) (_ *finding.Predicate, refusal string) {
	if site.uneditable != "" {
		return nil, site.uneditable
	}
	v := site.variant
	corrected, ok := confine.CorrectBy(v.Statement, v.Verdict(), a.ref, o.Owner)
	if ok {
		parsed, err := syntax.Parse(corrected.SQL, v.Dialect)
		ok = err == nil && !slices.ContainsFunc(confine.Judge(parsed[0], c.Schema).Refs, isOpen)
	}
	switch caller := site.unseenCaller(); {
	case site.textArg < 0:
		return nil, notLiteral
	case !ok || a.ref.Table.IsTenants() || o.Table.AllOwners || a.ref.Access == confine.Upsert:
		return nil, "no one added test confines the statement"
	case len(a.routes) == 0:
		return nil, "no entry point reaches the statement, so its principal is not known"
	case caller != "":
		return nil, caller + " runs the statement too, and no entry point gives it a principal"
	case len(o.spellings) == 0:
		return nil, "no one variable holds the principal's " + o.Column + " there, on every route"
	}
	predicate := &finding.Predicate{Column: o.String(), TextArg: site.textArg, Name: corrected.Param.Name, Index: corrected.ArgIndex}
	for _, param := range v.Params {
		predicate.Bound = max(predicate.Bound, param.Position)
	}
	for _, edit := range corrected.Edits {
		predicate.Insertions = append(predicate.Insertions, finding.Insertion{Offset: v.Offset + edit.Offset, Text: edit.Text})
	}
	return predicate, ""
}

// textArgument finds the SQL in a call that ends with it and then its values, of any type. It returns -1 for any other call.
func textArgument(call interp.Site) (index int) {
	in := call.Instr
	types := in.Detail.ArgTypes
	if len(types) < 2 || call.Frame.Type(types[len(types)-2]).Kind != ir.String {
		return -1
	}
	values := call.Frame.Type(types[len(types)-1])
	if in.Detail.Variadic {
		values = values.Elem
	}
	if index = len(types) - 2; in.Op != ir.Call || in.Of != 0 {
		index--
	}
	if values.Kind != ir.Interface || len(values.Methods) > 0 {
		return -1
	}
	return index
}
