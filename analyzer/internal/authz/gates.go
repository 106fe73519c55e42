package authz

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// A gate is a test that a path must pass, and that depends both on the principal and on a key or its
// row. One that is not understood becomes a guessed fact on the paths that pass it. So a gate whose
// failure does not refuse covers nothing, and one that clears an access is found by proving again.

// Gate is a call that was not followed.
type Gate struct {
	Site interp.Site
	// Callee is its qualified name, and FirstParty says that the program declares it.
	Callee     string
	FirstParty bool
	// CutOff says that it was left out to bound the work.
	CutOff bool
	// KnowsCaller says that it is given the principal, or a context.
	KnowsCaller bool
}

func (p *Prover) doubtAboutCall(cause causes.Cause, g Gate) (d *Doubt) {
	switch {
	case g.Callee == "" || strings.Contains(g.Callee, "$"):
		d = p.doubtAt(cause, g.Site)
	case g.FirstParty:
		d = p.doubtAbout(cause, g.Callee, Declaration, g.Site)
	default:
		d = p.doubtAbout(cause, g.Callee, Outside, g.Site)
	}
	if g.CutOff && d.answer == unanswered && !startsLikeCheck(program.ShortName(g.Callee)) {
		// Nothing but the budget sets this call apart from any other of the program's.
		return p.DoubtAboutProgram(causes.OutOfBudget)
	}
	d.cutOff = d.cutOff || g.CutOff
	return d
}

// startsLikeCheck is true of authorize and isMember, and false of a function that only works on access or members.
func startsLikeCheck(name string) bool {
	return conventions.Check.Matches(name) && (conventions.Question.Matches(name) || conventions.Check.Matches(naming.Words(name)[0]))
}

// MayAuthorize records that a call may check the values wherever it succeeds.
func (p *Prover) MayAuthorize(g Gate, success *flow.Value, values ...*flow.Value) {
	if p.Holds(flow.NewList(values...), isForeignToPrincipal) {
		p.recordThrough(Fact{Kind: Authorized, Site: g.Site, condition: p.here(success), Doubt: p.doubtAboutCall(causes.UnfollowedCall, g)}, values...)
	}
}

// MayTie records a test that is not understood, and that may tie a value to the principal where it holds.
func (p *Prover) MayTie(at interp.Site, condition, v *flow.Value) {
	p.record(Fact{Kind: Authorized, Site: at, condition: condition, Doubt: p.doubtAt(causes.UnclearTest, at)}, v)
}

// unclearTest records a test that holds, of the principal against something that a row holds or that
// the caller sent. It may speak for the keys by which the row was found.
func (p *Prover) unclearTest(condition, subject *flow.Value) {
	var tested []*flow.Value
	for _, source := range p.Sources(subject, true) {
		c := statement.ColumnOfValue(source)
		switch {
		case !isForeignToPrincipal(source):
		case c == nil && condition.Kind == flow.Derived:
			tested = append(tested, source)
		case c != nil && (condition.Kind == flow.Derived || !isKeyOfOwnedRow(source)):
			tested = append(tested, source.Whole(), origins.ArgumentsOf(c.Execution))
		}
	}
	if at := p.siteOf(condition); len(tested) > 0 && at.Frame != nil {
		p.recordThrough(Fact{Kind: Authorized, Site: at, condition: condition, Doubt: p.doubtAt(causes.UnclearTest, at)}, tested...)
	}
}

// isKeyOfOwnedRow reports whether a value is an owner or a key, a comparison of which is understood.
func isKeyOfOwnedRow(v *flow.Value) bool {
	source, plain := statement.PlainSource(v)
	role := ownership.None
	if plain && source.Ref.Table.Owned() {
		role = source.Ref.Table.Role(source.Column)
	}
	return role == ownership.Owner || role == ownership.Parent || role == ownership.Key
}

// MayIdentify reports whether a value holds a part of the principal that can tell one caller from another.
func (p *Prover) MayIdentify(v *flow.Value) (found bool) {
	p.Search(v, flow.FromPrincipal, func(v *flow.Value) bool {
		if v.Kind == flow.Symbol && v.Has&flow.FromPrincipal != 0 && v.Source != 0 {
			incidental := conventions.Incidental.Matches(v.Name) || conventions.SharedList.Matches(v.Name)
			found = found || !incidental || conventions.Permission.Matches(v.Name) || flow.LooksLikeID(v.Name)
			return false
		}
		return !found && v.Kind != flow.Length
	})
	return found
}

// IdentifiesApart is MayIdentify for a member of a value that holds nothing of another's.
func (p *Prover) IdentifiesApart(v *flow.Value) (found bool) {
	p.Search(v, flow.FromPrincipal, func(v *flow.Value) bool {
		if v.Kind != flow.Symbol && v.Kind != flow.Derived && v.Kind != flow.Converted && v.Kind != flow.Concat {
			return !found
		}
		found = found || p.MayIdentify(v) && !p.Holds(v, isForeignToPrincipal)
		return false
	})
	return found
}

// asked is attached to the count of a statement that puts a question about the principal and some keys
// to the database, where the rows that it reads do not show the answer.
type asked struct{}

func (asked) IsModel() {}

// recordUnreadTests records the ways in which a statement may test the principal without any predicate
// showing it: in text that is not known, inside a document, or in a table that has no owner.
func (p *Prover) recordUnreadTests(e *statement.Execution) {
	arguments := origins.ArgumentsOf(e)
	if e.Unbound && e.Args != nil {
		arguments = p.Current(e.Args)
	}
	personal := (arguments.Has|flow.NewList(e.Gaps...).Has)&flow.FromPrincipal != 0
	if !personal && !p.Holds(arguments, isTestedTenant) {
		return
	}
	unseen := personal && e.Unbound || hasUnseenScope(e)
	for _, v := range e.Variants {
		if test, ok := p.unreadTestOfPrincipal(v); ok {
			e.Unread = append(e.Unread, statement.Tested{Variant: v, Test: test})
		}
	}
	if !unseen && len(e.Unread) == 0 {
		if slices.ContainsFunc(e.Variants, p.computesForPrincipal) {
			p.Attach(e.Count, asked{})
		}
		return
	}
	f := Fact{Kind: Authorized, Site: e.Supplier, condition: flow.True, Doubt: p.doubtAboutUnread(e)}
	p.Attach(e.Count, asked{})
	if rows := f; unseen && len(e.Variants) > 0 {
		p.Attach(e.Count, &rows)
	}
	if len(e.Variants) == 0 || !e.Variants[0].Verdict().AlwaysRow {
		f.condition = e.By(p.Flag(), flow.Zero, flow.Zero)
		p.recordThrough(f, arguments)
	}
}

// answerTest records a test of what such a statement has answered.
func (p *Prover) answerTest(condition *flow.Value, holds bool) {
	operands := []*flow.Value{condition}
	if condition.Kind == flow.Equal || condition.Kind == flow.Less {
		operands = condition.Args
	}
	if !holds && condition.Kind != flow.Less {
		return
	}
	for _, column := range p.Sources(flow.NewList(operands...), false) {
		c := statement.ColumnOfValue(column)
		if c == nil || !c.Count.Carries(asked{}) {
			continue
		}
		if source, plain := c.Plain(); !plain || !source.Ref.Table.Owned() {
			p.recordThrough(Fact{Kind: Authorized, Site: c.Supplier, condition: p.Flag(), Doubt: p.doubtAboutUnread(c.Execution)}, origins.ArgumentsOf(c.Execution))
		}
	}
}

// emptinessTest records that a count of a tenant's people is found to be zero. Whoever comes first may
// be meant to have such a tenant.
func (p *Prover) emptinessTest(condition *flow.Value, holds bool) {
	count := condition
	if condition.Kind == flow.Less && condition.Args[0] == flow.Zero {
		count = condition.Args[1]
	}
	c := statement.ColumnOfValue(count)
	if holds || c == nil || len(c.Variants) != 1 || c.Output(c.Variants[0]) < 0 || origins.ArgumentsOf(c.Execution).Has&flow.FromPrincipal != 0 {
		return
	}
	output := c.Variants[0].Verdict().Outputs[c.Output(c.Variants[0])]
	if !output.Plain && slices.ContainsFunc(output.Sources, func(s confine.Source) bool { return s.Ref.Table.IsUsers() || s.Ref.Table.IsMembership() }) &&
		!slices.ContainsFunc(c.Variants[0].Tests(), func(test statement.Test) bool { return slices.ContainsFunc(test.Columns, conventions.Login.Matches) }) {
		f := Fact{Kind: Authorized, Site: p.branch, condition: p.Flag(), Doubt: p.doubtAt(causes.UnclearTest, p.branch)}
		p.recordThrough(f, origins.ArgumentsOf(c.Execution))
		p.Attach(c.Count, &f)
	}
}

// hasUnseenScope reports whether a statement has a condition that is made from the principal in a way
// that cannot be read. The form without it may be one that the program never runs.
func hasUnseenScope(e *statement.Execution) bool {
	if flow.NewList(e.Gaps...).Has&flow.FromPrincipal == 0 {
		return false
	}
	for r := range statement.Reaches(e) {
		for part := range statement.Parts(r.Ref.Filter) {
			if part.Op == confine.Unknown {
				return true
			}
		}
	}
	return false
}

// unreadTestOfPrincipal returns the test in which a statement sets the principal against a column, or gives it to
// a function of the database's, where no predicate or stored value accounts for that.
func (p *Prover) unreadTestOfPrincipal(v *statement.Variant) (statement.Test, bool) {
	read := map[int]bool{}
	for _, ref := range v.Verdict().Refs {
		for predicate := range statement.Predicates(ref.Filter) {
			read[predicate.Param] = read[predicate.Param] || predicate.Ref.Table.Owned()
		}
		for _, store := range ref.Stores {
			read[store.Param] = true
		}
	}
	for _, test := range v.Tests() {
		switch value := v.Values[test.Param]; {
		case read[test.Param]:
		case value.Has&flow.FromCaller == 0 && p.MayIdentify(value), test.Exact && isTestedTenant(p.Snapshot(value)) && p.Checked(value, ToWrite):
			return test, true
		}
	}
	return statement.Test{}, false
}

// isTestedTenant reports whether a statement has looked a caller's value up in a tenant column.
func isTestedTenant(v *flow.Value) bool { return v.Carries(tenantID{}) }

// tenantID is attached to such a value.
type tenantID struct{}

func (tenantID) IsModel() {}

// testedUnread is the claim that such a test confines a form of a statement. A form that lacks it counts only
// where the principal's value is empty, which the program may know that it never is.
func (p *Prover) testedUnread(r statement.Reach) flow.Paths {
	e := r.Execution
	return some(p, e.Unread, func(test statement.Tested) flow.Paths {
		paths := flow.AllPaths
		if test.Variant != r.Variant {
			paths = p.Is(test.Variant.Values[test.Param], false)
		}
		return p.use(&Fact{Kind: Authorized, Site: e.Supplier, Doubt: p.doubtAboutUnread(e)}, paths)
	})
}

// computesForPrincipal reports whether a read works out a level or a label from several tables, one of
// which it picks by the principal. A count or an EXISTS is understood, and is not meant.
func (p *Prover) computesForPrincipal(v *statement.Variant) bool {
	verdict := v.Verdict()
	return !v.Writes() && len(verdict.Refs) > 1 &&
		slices.ContainsFunc(verdict.Outputs, func(o confine.Output) bool { return !o.Plain && len(o.Matched) == 0 && len(o.Narrowed) == 0 }) &&
		slices.ContainsFunc(v.Tests(), func(test statement.Test) bool { return p.MayIdentify(v.Values[test.Param]) })
}
