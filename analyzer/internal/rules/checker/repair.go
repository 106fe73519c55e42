package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// repairSite is what one trace shows, or all agree on, about mending a call that supplies SQL.
type repairSite struct {
	parsed *statement.Parsed
	siteFacts
	// open has the references that lack an owner test, and confined those that have some test of who is calling.
	open     map[string]*openAccess
	confined []confinedRef
}

type siteFacts struct {
	// Function makes the call.
	Function string
	// TextArg is the argument of the call that holds the SQL, or -1.
	TextArg int
	// Uneditable says why the call's text cannot be edited.
	Uneditable string
	// Ways holds the functions by which entry points have reached the statement. Each maps to whether
	// it was the handler.
	Ways  map[string]bool
	Count *finding.CountTest
	// NormalMiss says why the write may be meant to miss on some route, and NormalMissAlone why it may in its function.
	NormalMiss, NormalMissAlone string
	// Counted says that the count of rows decides some caller's answer.
	Counted, InTool bool
}

// gatherRepairs returns what the trace's findings, and those of others, need in order to say how to mend them.
func (p *Pass) gatherRepairs() (records []*siteRecord) {
	var earlier []*trace.Statement
	var places []finding.Place
	sites := map[finding.Place]*repairSite{}
	for i, event := range p.Events {
		s, ok := event.(*trace.Statement)
		if !ok || len(s.Variants) == 0 {
			continue
		}
		if at := s.Supplier.Place(); i >= p.Fresh {
			if sites[at] == nil {
				sites[at], places = p.newRepairSite(s.Execution), append(places, at)
			}
			p.gatherRepair(sites[at], s, earlier, p.Events[i+1:])
		}
		earlier = append(earlier, s)
	}
	for _, at := range places {
		records = append(records, sites[at].record(at))
	}
	return records
}

func (p *Pass) gatherRepair(site *repairSite, s *trace.Statement, earlier []*trace.Statement, later []trace.Event) {
	if len(s.Gaps) > 0 || slices.ContainsFunc(s.Variants, func(v *statement.Variant) bool { return v.Parsed != site.parsed }) {
		site.Uneditable = cmp.Or(site.Uneditable, builtAtRunTime)
	}
	if p.Entry != nil {
		site.InTool = site.InTool || p.Entry.Tool != nil
		handler := p.HandlerFrame(s.Supplier)
		for _, call := range Chain(s.Supplier, handler) {
			site.Ways[call.Frame.Func.Name] = call.Frame == handler
		}
	}
	for r := range statement.Reaches(s.Execution) {
		if !r.Ref.Table.Owned() || r.Ref.Access == confine.Insert {
			continue
		}
		ref := referenceTo(r.Variant.Parsed, r.Ref)
		if testsCaller(r.Ref) && !slices.ContainsFunc(site.confined, func(other confinedRef) bool { return other.Ref == ref }) {
			site.confined = append(site.confined, confinedRef{ref, ownersPassed(r.Ref.Filter)})
		}
		var a *openAccess
		if isOpen(r.Ref) {
			a = site.openAccess(r.Variant.Parsed, r.Ref)
		}
		if s.OnlyPrepared {
			continue
		}
		v := &visit{Pass: p, Reach: r, earlier: earlier, later: later}
		if p.At(s); p.Entry != nil && a != nil && r.Ref.Access == a.ref.Access {
			v.gatherOptions(site, a)
		}
		if ChangesRows(r.Ref) && site.Count != nil {
			v.gatherMisses(site)
		}
	}
}

// openAccess returns the access that stands for a reference's table: the first write, or else the first read.
func (site *repairSite) openAccess(parsed *statement.Parsed, ref *confine.Ref) *openAccess {
	a := site.open[ref.Table.Name]
	if a == nil || a.ref.Access == confine.Read && ref.Access != confine.Read {
		a = &openAccess{parsed: parsed, ref: ref}
		for _, owner := range confine.OwnersOf(ref) {
			a.options = append(a.options, &option{Owner: owner})
		}
		site.open[ref.Table.Name] = a
	}
	return a
}

func (v *visit) gatherOptions(site *repairSite, a *openAccess) {
	tested := v.weighOptions(a, site.Uneditable == "")
	for _, o := range a.options {
		if site.Uneditable == "" && o.Objection == "" && (!o.Searched || len(o.Spellings) > 0) {
			o.agree(v.spell(v.Execution.Supplier, o, tested[o]))
		}
	}
}

func (v *visit) gatherMisses(site *repairSite) {
	if v.Entry != nil {
		site.NormalMiss = cmp.Or(site.NormalMiss, v.normalMiss())
		return
	}
	site.NormalMissAlone = cmp.Or(site.NormalMissAlone, v.normalMiss())
	site.Counted = site.Counted || v.End != nil && v.UseOfOutcome(v.Execution, v.later) == Decides
}

func (p *Pass) newRepairSite(e *statement.Execution) *repairSite {
	site := &repairSite{parsed: e.Variants[0].Parsed, open: map[string]*openAccess{}}
	site.Function, site.Ways = e.Supplier.Frame.Func.Name, map[string]bool{}
	switch {
	case e.Site.Frame.Func.Generated():
		site.Uneditable = "the statement is in generated code"
	case e.Prepared.Frame != nil:
		site.Uneditable = "the statement is prepared apart from where it runs"
	case e.Supplier.Instr.Detail == nil:
		site.Uneditable = notLiteral
	default:
		site.Count, site.TextArg = p.countTest(e.Supplier, e.Variants[0]), textArgument(e.Supplier)
	}
	return site
}

const (
	notLiteral     = "the call does not take the SQL and then its values"
	builtAtRunTime = "the statement's text is put together at run time"
)

// isOpen reports whether a reference matters and has no owner test.
func isOpen(ref *confine.Ref) bool {
	return ref.Table.Owned() && ref.Access != confine.Insert && (ref.Access != confine.Read || ref.Exposed) && !NamesOwner(ref.Filter, false)
}

func testsCaller(ref *confine.Ref) bool {
	for predicate := range statement.Predicates(ref.Filter) {
		if predicate.Role == confine.Owner {
			return true
		}
	}
	return false
}

// unseenCaller names a function that calls the statement and that no entry point runs, such as a job.
func (site *repairSite) unseenCaller(p *program.Program) (name string) {
	ways := site.Ways
	if len(ways) == 0 {
		ways = map[string]bool{site.Function: false}
	}
	for fn, isHandler := range ways {
		for _, caller := range p.Func(fn).Callers {
			if _, seen := ways[caller.Name]; !seen && !isHandler && (name == "" || caller.Declared < name) {
				name = caller.Declared
			}
		}
	}
	return name
}

// repair holds a finding's advice to what the program allows, and says how to mend it or why that is not sure.
func (c *Checker) repair(f *finding.Finding) {
	site := c.siteAt(f.Statement)
	if site == nil {
		return
	}
	f.Repair = &finding.Repair{Text: site.parsed.Source}
	if f.Rule == "ignored-zero-rows" {
		if site.meantToMiss() != "" {
			f.Advice += " If a miss is no failure here, leave it, and say so in a directive."
		}
		f.Repair.Count, f.Repair.Refusal = site.sureCount(c.Program)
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
	f.Principals = o.Spellings
	if ChangesRows(a.ref) && a.ref.OneRow && !site.Counted && (a.ref.Access != confine.Delete || !c.Config.IdempotentDeletes) {
		f.Repair.Count, f.Repair.Refusal = site.sureCount(c.Program)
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
		for _, at := range c.repairs.opened[referenceTo(a.parsed, a.ref)] {
			if other := c.siteAt(at).open[f.Table]; other != nil && other != a && other.ref == a.ref {
				accesses = append(accesses, other)
			}
		}
	}
	unchecked := len(a.routes) == 0
	for _, access := range accesses {
		unchecked = len(c.sortRoutes(access).Unchecked) > 0 || unchecked
	}
	for i, o := range a.options {
		reason := o.Objection
		for _, other := range accesses[1:] {
			if found := other.options[i].Objection; o.Objection == "" && found != "" && (reason == "" || found < reason) {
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
		if corrected, ok := confine.CorrectBy(a.parsed.Statement, a.parsed.Verdict(), a.ref, o.Owner); ok && f.SQL == Display(a.parsed.Text) {
			f.CorrectedSQL = Display(corrected.SQL)
		}
	}
	switch {
	case !takesOwnerTest(f.Rule):
	case o.FromRow && f.Entry == "":
		f.Advice = fmt.Sprintf("Add %s to the WHERE clause and bind the value that the check read, so that the write misses if the row has changed hands.", o)
	case o != a.options[0]:
		f.Advice = fmt.Sprintf("Add %s to the WHERE clause and bind the value that the earlier check tests it against.", o)
	case o.String() != OwnerOf(a.ref.Table):
		f.Advice = fmt.Sprintf("Test %s in the statement, and bind the principal's value.", o)
	}
}

// predicate returns the edit that confines the whole statement by an option, or why there is none.
func (c *Checker) predicate(site *repairSite, a *openAccess, o *option) (_ *finding.Predicate, refusal string) {
	if site.Uneditable != "" {
		return nil, site.Uneditable
	}
	v := site.parsed
	corrected, ok := confine.CorrectBy(v.Statement, v.Verdict(), a.ref, o.Owner)
	if ok {
		parsed, err := syntax.Parse(corrected.SQL, v.Dialect)
		ok = err == nil && !slices.ContainsFunc(confine.Judge(parsed[0], c.Schema).Refs, isOpen)
	}
	switch caller := site.unseenCaller(c.Program); {
	case site.TextArg < 0:
		return nil, notLiteral
	case !ok || a.ref.Table.IsTenants() || o.Table.AllOwners || a.ref.Access == confine.Upsert:
		return nil, "no one added test confines the statement"
	case len(a.routes) == 0:
		return nil, "no entry point reaches the statement, so its principal is not known"
	case caller != "":
		return nil, caller + " runs the statement too, and no entry point gives it a principal"
	case len(o.Spellings) == 0:
		return nil, "no one variable holds the principal's " + o.Column + " there, on every route"
	}
	predicate := &finding.Predicate{Column: o.String(), TextArg: site.TextArg, Name: corrected.Param.Name, Index: corrected.ArgIndex}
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
