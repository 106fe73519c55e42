package checker

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/amend"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// An owner test must keep every request that the program's own checks allow. Each entry point that
// reaches a statement therefore rules out the tests that its check does not imply.

// openAccess is a statement's use of a table with no owner test.
type openAccess struct {
	parsed *statement.Parsed
	ref    *confine.Ref
	// options has the primary owner first.
	options []*option
	routes  []route
}

// option is an owner test that could be added.
type option struct {
	amend.Owner
	optionFacts
}

type optionFacts struct {
	// Objection says why the test could lock out a caller whom the program lets in. If that is another
	// check, CheckAt is its place, which is spelt out only when traces are merged.
	Objection string
	CheckAt   finding.Place
	// FromRow says that on some route the value to bind is the one that the check read from the row.
	FromRow bool
	// Spellings are the ways to write the value that all routes so far agree on, once Searched is set.
	Spellings []finding.Spelling
	Searched  bool
}

// route is one entry point's way to an open access.
type route struct {
	Name string
	// Reports are the violations on it. There are none if it is checked, or open by design.
	Reports []key
	// Unknown says that there is no report, and no proof either.
	Unknown bool
}

func (a *openAccess) object(reason string) {
	for _, o := range a.options {
		o.object(reason)
	}
}

func (o *option) object(reason string) {
	if o.Objection == "" {
		o.Objection = reason
	}
}

// visit is an entry point's run of a statement.
type visit struct {
	*Pass
	statement.Reach
	// earlier are the statements that the request may have run before it, and later all that follows it.
	earlier []*trace.Statement
	later   []trace.Event
}

// weighOptions rules out the tests that would break this entry point. It returns, for each of the others,
// the value that the test must be given, or nil where the principal's will do.
func (v *visit) weighOptions(a *openAccess, editable bool) map[*option]*flow.Value {
	var reports []*Report
	for _, report := range v.reports {
		if report.Entry != "" && report.Claim != nil && report.Statement == v.Execution.Supplier.Place() && report.Table == v.Ref.Table.Name && report.Claim.Kind == finding.Reaches {
			reports = append(reports, report)
		}
	}
	way := route{Name: v.EntryName(), Reports: keysOf(reports)}
	values := map[*option]*flow.Value{}
	switch {
	case v.Exempt(v.Execution):
		a.object(way.Name + " runs the statement on a privileged path")
	case v.IsPublic() && v.Ref.Access == confine.Read:
		a.object(way.Name + " is public")
	case slices.ContainsFunc(reports, (*Report).Hidden):
		a.object("a directive lets " + way.Name + " reach other owners' rows")
	case len(reports) > 0:
		for _, o := range a.options[1:] {
			o.object(way.Name + " has no check of " + o.String())
		}
		// Where only advice hangs on it, the first run of the statement speaks for the rest.
		if a.options[0].Objection == "" && (editable || len(a.routes) == 0) && v.Prover.Bypass(v.Reach) != nil {
			a.object(way.Name + " lets some callers past its check")
		}
	case v.Ref.Access == confine.Read && !v.Execution.Proved:
		// Such reads are many, and a proof that fails is costly.
		way.Unknown = true
		a.object(way.Name + " checks the row only after the statement, if at all")
	default:
		j := v.judgeWrite(v.Execution, v.later, v.Prover.RowsClaim(v.Reach, authz.Purpose(v.Ref.Access != confine.Read)))
		if way.Unknown = j.Verdict != authz.Proved; way.Unknown {
			a.object(way.Name + " is not known to check the row before the statement")
		}
		for _, o := range a.options {
			if o.Objection == "" {
				values[o] = v.valueChecked(o, j.Facts)
			}
		}
	}
	for _, o := range a.options {
		if o.Objection == "" {
			o.Objection = v.changedEarlier(o)
		}
	}
	a.routes = append(a.routes, way)
	return values
}

// valueChecked returns the one value that the proof shows the option's column to hold. If there is none, it objects.
func (v *visit) valueChecked(o *option, facts []*authz.Fact) *flow.Value {
	if slices.ContainsFunc(facts, func(f *authz.Fact) bool { return f.Kind == authz.Operator }) {
		o.object(v.EntryName() + " also lets an operator in")
		return nil
	}
	value, other := v.soleTest(o, facts)
	if value != nil && other == nil && v.leadsToRow(o) {
		return value
	}
	// Whatever lets the caller in, the row has the tenant that was read from it.
	if read := v.readFromRow(o); read != nil {
		o.FromRow = true
		return read
	}
	if other != nil && other.Site.Frame != nil {
		o.Objection, o.CheckAt = v.EntryName()+" is let in by the check", other.Site.Place()
	}
	o.object(fmt.Sprintf("%s is let in with no test of the row's %s", v.EntryName(), o))
	return nil
}

// soleTest returns the value that the facts compare the option's column with, and a fact that lets the
// caller in by some other means, if there is one.
func (v *visit) soleTest(o *option, facts []*authz.Fact) (value *flow.Value, other *authz.Fact) {
	var rest []*authz.Fact
	for _, f := range facts {
		values := v.valuesTested(o, f)
		if len(values) == 0 && !v.isStep(f) {
			rest = append(rest, f)
		}
		for _, tested := range values {
			if value != nil && !v.same(value, tested) {
				return nil, f
			}
			value = tested
		}
	}
	if value != nil && len(rest) > 0 {
		// What shows the value to be the principal's, such as a membership, is no second way in.
		basis := v.Prover.Judge(v.Prover.ValueClaim(value, authz.ToWrite)).Facts
		rest = slices.DeleteFunc(rest, func(f *authz.Fact) bool {
			return slices.ContainsFunc(basis, func(b *authz.Fact) bool {
				return b.Kind == f.Kind && b.Site.Instr == f.Site.Instr && b.Predicate == f.Predicate
			})
		})
	}
	if len(rest) == 0 {
		return value, nil
	}
	// The earlier ones tend to be about the sign-in, and not about the row.
	return value, slices.MaxFunc(rest, func(a, b *authz.Fact) int { return v.position(a) - v.position(b) })
}

// position orders the facts about statements by when those ran, and puts any other last.
func (v *visit) position(f *authz.Fact) int {
	if i := slices.IndexFunc(v.earlier, func(s *trace.Statement) bool { return s.Supplier.Instr == f.Site.Instr }); i >= 0 {
		return i
	}
	return len(v.earlier)
}

// isStep reports whether a fact only leads from one row to another, and lets nobody in by itself.
func (v *visit) isStep(f *authz.Fact) bool {
	switch f.Kind {
	case authz.FoundRow, authz.Assumed, authz.Authenticated:
		return true
	case authz.Keyed:
		// A key of the server's own choosing is trusted whoever owns its row.
		return f.Predicate != nil && isKey(f.Predicate) && !slices.ContainsFunc(v.boundTo(f, f.Predicate), func(key *flow.Value) bool {
			return key.Has&(flow.FromCaller|flow.FromRow|flow.FromHeap) == 0
		})
	}
	return false
}

func isKey(p *confine.KeyPredicate) bool {
	return (p.Role == confine.Key || p.Role == confine.Parent) && p.Param != confine.NoParam
}

// valuesTested returns what a fact shows the option's column to equal.
func (v *visit) valuesTested(o *option, f *authz.Fact) (values []*flow.Value) {
	switch {
	case f.Kind == authz.Keyed && f.Predicate != nil && f.Predicate.Role == confine.Owner:
		if o.isTestedBy(f.Predicate) {
			return v.boundTo(f, f.Predicate)
		}
		// Of several tests that must all hold, the proof names only one.
		if filter := f.Predicate.Ref.Filter; o.follows(filter) {
			for predicate := range statement.Predicates(filter) {
				if o.isTestedBy(predicate) {
					values = append(values, v.boundTo(f, predicate)...)
				}
			}
		}
	case f.Kind == authz.Equal && f.Site.Frame != nil && f.Site.Frame.Register(f.Site.Instr) != nil:
		test := flow.Elementary(f.Site.Frame.Register(f.Site.Instr))
		for i, operand := range test.Args {
			if test.Kind == flow.Equal && o.isColumn(v.bare(operand)) {
				return []*flow.Value{test.Args[1-i]}
			}
		}
	}
	return values
}

func (o *option) isTestedBy(p *confine.KeyPredicate) bool {
	return p.Ref.Table == o.Table && p.Column == o.Column && p.Role == confine.Owner && p.Param != confine.NoParam && !p.Many
}

// follows reports whether every row that a filter lets through has passed the option's test.
func (o *option) follows(filter *confine.RowFilter) bool {
	return filter != nil && filter.Confines(func(l *confine.RowFilter) bool { return l.Op == confine.Keyed && o.isTestedBy(l.Predicate) })
}

func (o *option) isColumn(v *flow.Value) bool {
	source, plain := statement.PlainSource(v)
	return plain && source.Ref.Table == o.Table && source.Column == o.Column
}

// boundTo returns the values of a predicate in each run of a fact's statement. One fact stands for them all.
func (v *visit) boundTo(f *authz.Fact, predicate *confine.KeyPredicate) (values []*flow.Value) {
	collect := func(e *statement.Execution) {
		for _, variant := range e.Variants {
			if e.Supplier.Instr == f.Site.Instr && slices.Contains(variant.Verdict().Refs, predicate.Ref) {
				values = append(values, variant.Values[predicate.Param])
			}
		}
	}
	for _, s := range v.earlier {
		collect(s.Execution)
	}
	collect(v.Execution)
	return values
}

// bare strips the conversions from a value.
func (p *Pass) bare(v *flow.Value) *flow.Value {
	for v = p.Prover.Snapshot(v); v.Kind == flow.Converted && len(v.Args) == 1; {
		v = p.Prover.Snapshot(v.Args[0])
	}
	return v
}

func (p *Pass) same(a, b *flow.Value) bool { return p.bare(a) == p.bare(b) }

// leadsToRow reports whether the row that was checked is the one that the option tests, and not another of
// its table: the other end of a transfer, or the original of a copy.
func (v *visit) leadsToRow(o *option) bool {
	t, keyed := v.Ref.Table, false
	for predicate := range statement.Predicates(v.Ref.Filter) {
		if !isKey(predicate) {
			continue
		}
		keyed = keyed || len(o.Via) > 0 && predicate.Ref == v.Ref && predicate.Column == o.Via[0].Column
		source, plain := statement.PlainSource(v.bare(v.Variant.Values[predicate.Param]))
		if plain && source.Ref.Table == t && source.Column != predicate.Column || predicate.Ref.Table.Reference(predicate.Column) == t && predicate.Ref == v.Ref {
			return false
		}
	}
	for i, link := range o.Via {
		twin := slices.ContainsFunc(t.Parents, func(l ownership.Link) bool { return l.Table == link.Table && l.Column != link.Column })
		if twin && (i > 0 || !keyed) {
			return false
		}
		t = link.Table
	}
	return true
}

// readFromRow returns the option's column as the request has read it from the statement's own row, or nil.
func (v *visit) readFromRow(o *option) *flow.Value {
	if len(o.Via) > 0 || o.IsPerson() || amend.MayBeNull(o.Table, o.Column) {
		return nil
	}
	for found := range v.lookups {
		for _, column := range found.Execution.Columns() {
			if source, _ := statement.PlainSource(column); source.Ref == found.Ref && o.isColumn(column) {
				return column
			}
		}
	}
	return nil
}

// lookups iterates over the earlier references that have found the statement's one row, on every path here.
func (v *visit) lookups(yield func(statement.Reach) bool) {
	for _, s := range v.earlier {
		if v.Prover.Live(s.Outcome) != 1<<statement.Found || v.Prover.Truth(v.Prover.Load(&s.Ran)) != flow.Yes || len(s.Variants) != 1 {
			continue
		}
		for r := range statement.Reaches(s.Execution) {
			if r.Ref.Table == v.Ref.Table && slices.Contains(r.Variant.Verdict().Matched, r.Ref) && v.picksRowOf(r) && !yield(r) {
				return
			}
		}
	}
}

// picksRowOf reports whether the statement's key is that of another reference, or was read from it.
func (v *visit) picksRowOf(other statement.Reach) bool {
	for column, key := range uniqueKeys(v.Reach) {
		source, plain := statement.PlainSource(v.bare(key))
		if plain && source.Ref == other.Ref && source.Column == column && statement.ColumnOfValue(v.bare(key)).Execution == other.Execution {
			return true
		}
		if earlier := uniqueKeys(other)[column]; earlier != nil && v.same(key, earlier) {
			return true
		}
	}
	return false
}

// uniqueKeys returns, by column, the values that each pick a reference's one row.
func uniqueKeys(r statement.Reach) map[string]*flow.Value {
	keys := map[string]*flow.Value{}
	for p := range statement.Predicates(r.Ref.Filter) {
		required := r.Ref.Filter.Confines(func(l *confine.RowFilter) bool { return l.Predicate == p })
		if p.Ref == r.Ref && p.Param != confine.NoParam && !p.Many && required && (p.Role == confine.Key || r.Ref.Table.IsUnique(p.Column)) {
			keys[p.Column] = r.Variant.Values[p.Param]
		}
	}
	return keys
}

// changedEarlier objects to a test of what the request itself may have removed or handed on by now.
func (v *visit) changedEarlier(o *option) string {
	for _, s := range v.earlier {
		for w := range statement.Reaches(s.Execution) {
			t, changes := v.Ref.Table, func(t *ownership.Table, column string) bool {
				return w.Ref.Table == t && w.Ref.Access != confine.Insert && slices.ContainsFunc(w.Ref.Stores, func(s confine.Store) bool { return s.Column == column })
			}
			changed := changes(o.Table, o.Column) || w.Ref.Access == confine.Delete && o.Passes(w.Ref.Table)
			for _, link := range o.Via {
				changed, t = changed || changes(t, link.Column), link.Table
			}
			if changed {
				return fmt.Sprintf("%s has by then run the %s, which a test of %s depends on", v.EntryName(), Action(w.Ref), o)
			}
		}
	}
	return ""
}

// sortRoutes tells the routes that are open from those that are checked, once all doubts are weighed.
func (c *Checker) sortRoutes(a *openAccess) (routes finding.Routes) {
	for _, way := range a.routes {
		worst := authz.Proved
		if way.Unknown {
			worst = authz.Undecided
		}
		for _, report := range c.reportsOf(way.Reports) {
			undecided := *report
			worst = max(worst, c.decide(&undecided))
		}
		list := [...]*[]string{authz.Proved: &routes.Checked, authz.Undecided: &routes.Undecided, authz.Violated: &routes.Unchecked}[worst]
		if !slices.Contains(*list, way.Name) {
			*list = append(*list, way.Name)
		}
		if worst != authz.Violated && len(way.Reports) > 0 {
			a.object("what lets " + way.Name + " in hangs on a question")
		}
	}
	return routes
}
