package authz

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/intent"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Some statements reach foreign rows in a way that the program means, or may mean.

// Use is a read or write whose proof has failed.
type Use struct {
	statement.Reach
	// Cause is nil if none could be shown.
	Cause *Blame
	// CutShort says that the budget has ended the search for one.
	CutShort bool
	// Store is set if the fault is in a value that is written.
	Store *confine.Store
	// Start is where the handler sets out on the way to the statement.
	Start interp.Site
	// Route is the entry point's name.
	Route string
	// Sent says that the rows leave the process, and Apart that they go elsewhere with nothing of the request's.
	Sent, Apart bool
	// SignedIn reports whether the caller has, and MayBeGuarded that a sign-in which is not seen may lie before the route.
	SignedIn     func() bool
	MayBeGuarded bool
}

// Excuse revises the judgement of a use by what the program seems to mean.
func (p *Prover) Excuse(j Judgement, u Use) Judgement {
	e, cause := u.Execution, u.Cause
	byDesign := Judgement{Verdict: Proved, Facts: []*Fact{{Kind: Public, Site: e.Supplier}}}
	var d *Doubt
	switch {
	case cause == nil && u.CutShort:
		d = p.DoubtAboutProgram(causes.OutOfBudget)
	case cause == nil:
		d = p.doubtAt(causes.Unexplained, u.Start)
	case u.Ref.Access == confine.Read && p.isDirectory(u.Reach, cause):
		byName := cause.Predicate != nil && cause.Predicate.Role == confine.Login
		inTenant := u.Ref.Table.InTenant()
		if len(u.Variant.Verdict().Refs) > 1 && !byName || byName && (!e.Anonymous && !inTenant || u.Variant.Verdict().AlwaysRow) {
			return byDesign
		}
		if inTenant && !e.Anonymous && !slices.ContainsFunc(p.Schema.Tables, (*ownership.Table).IsMembership) {
			// Nobody can be of two tenants, so there is no reason to find another's people.
			return j
		}
		d = p.doubtAboutOpenTable(u.Ref.Table, e)
	case u.Store != nil && p.grants(u.Reach, u.Store.Column):
		return byDesign
	case u.Sent && u.Ref.Table.MayBeShared() != nil:
		d = p.doubtAboutOpenTable(u.Ref.Table.MayBeShared(), e)
	case cause.Execution == e && intent.ProbesName(u.Reach, cause.Predicate):
		return byDesign
	case cause.Chosen == nil && cause.Execution != nil && intent.PicksWithinTenant(cause.Reach):
		return j
	case cause.Chosen == nil && cause.Execution != nil:
		if intent.IsHousekeeping(cause.Reach) || intent.CountsTenants(cause.Reach) {
			return byDesign
		}
		d = cmp.Or(p.doubtAboutUnkeyed(cause.Reach, u.Sent && !u.Apart), p.doubtAboutLink(cause.Reach))
	}
	if d == nil {
		d = p.doubtAboutStep(u)
	}
	if d == nil && j.Verdict == Violated {
		// A use that hangs on a test of its own, such as whether the tenant is private, keeps that question.
		d = p.doubtAboutSite(u)
	}
	if d == nil && u.Sent && !p.Schema.HasTenants() && cause.Execution != nil {
		// A blog or a forum shows people's rows to anyone.
		d = p.doubtAboutOpenTable(cause.Ref.Table, cause.Execution)
		if d.anonymous = true; !d.relying[p.entry] && !u.MayBeGuarded && !u.SignedIn() {
			d.relying = with(d.relying, p.entry)
		}
	}
	switch {
	case d == nil || d.answer == no:
		return j
	case d.answer == yes:
		return byDesign
	case j.Verdict == Undecided:
		j.Otherwise = append(j.Otherwise, []*Doubt{d})
		return j
	}
	return Judgement{Verdict: Undecided, Doubts: []*Doubt{d}}
}

// grants reports whether an INSERT gives the group in a column some right to a row of the principal's, which
// belongs to no such group. The group is then data, as an invited member is.
func (p *Prover) grants(r statement.Reach, column string) bool {
	t := r.Ref.Table
	if r.Ref.Access != confine.Insert || !conventions.Group.Matches(column) || t.IsMembership() ||
		!conventions.Right.Matches(t.Name) && !slices.ContainsFunc(t.Columns, conventions.Right.Matches) {
		return false
	}
	return slices.ContainsFunc(r.Ref.Stores, func(s confine.Store) bool {
		granted := t.Reference(s.Column)
		return t.Role(s.Column) == ownership.Parent && granted != nil && !granted.IsTenants() && !granted.Has(column) &&
			s.Param != confine.NoParam && p.Checked(r.Variant.Values[s.Param], ToWrite)
	})
}

// doubtAboutStep returns the doubt whether a use is part of signing in, which must look at a tenant's rows
// and keep a log before it knows who is calling. No step may change a row, or add a member, on the caller's word.
func (p *Prover) doubtAboutStep(u Use) *Doubt {
	t := u.Ref.Table
	harmless := u.Ref.Access == confine.Read || u.Ref.Access == confine.Insert && !t.IsUsers() && !t.IsMembership()
	if !conventions.SetupRoute.Matches(u.Route) && (!harmless || !conventions.SignInRoute.Matches(u.Route)) || !u.Execution.Anonymous || u.SignedIn() {
		return nil
	}
	// The routes are one question, and each handler has its own answer.
	if own := p.doubtAbout(causes.SignInStep, program.Outermost(u.Start.Frame.Func.Name), Declaration, u.Start); own.answer != unanswered {
		return own
	}
	return p.DoubtAboutProgram(causes.SignInStep)
}

// doubtAboutSite returns the doubt whether a tenant that is found by the request's host shows some rows to anyone, as its
// page for signing in must.
func (p *Prover) doubtAboutSite(u Use) *Doubt {
	cause := u.Cause
	if cause == nil || cause.Chosen == nil || cause.Execution == nil || !intent.FindsTenant(cause.Reach) || cause.Chosen.Name != "Host" ||
		u.Ref.Access != confine.Read && u.Ref.Access != confine.Insert || u.SignedIn() {
		return nil
	}
	return p.doubtAt(causes.LoginLookup, cause.Execution.Supplier)
}

// ServedAt is told where the server of the present request starts, in a program that has several.
func (p *Prover) ServedAt(listener interp.Site) { p.Server = p.doubtAt(causes.InnerServer, listener) }

// isDirectory reports whether a read only finds a person, who belongs to no one tenant or is looked for by name.
func (p *Prover) isDirectory(r statement.Reach, cause *Blame) bool {
	t := r.Ref.Table
	byName := cause.Predicate != nil && cause.Predicate.Role == confine.Login && cause.Execution == r.Execution
	return t.IsUsers() && (byName || !t.InTenant() && p.Schema.HasTenants()) || byName && r.Variant.Verdict().AlwaysRow
}

// doubtAboutUnkeyed returns the doubt about a reference that no key of the caller's picks, or nil if
// it is plainly open.
func (p *Prover) doubtAboutUnkeyed(r statement.Reach, sent bool) *Doubt {
	e := r.Execution
	if intent.FindsTenant(r) {
		return p.doubtAt(causes.LoginLookup, e.Supplier)
	}
	switch condition := cmp.Or(p.unusualKey(r), p.joinByID(r)); {
	case condition != nil, intent.DropsServersFilter(r), r.Ref.Access == confine.Upsert:
		return p.doubtAboutSQL(e, condition)
	case !r.Variant.Writes() && len(r.Variant.Params) == 0 && conventions.Settings.Matches(r.Variant.Verdict().Refs[0].Table.Name):
		return p.doubtAboutOpenTable(r.Ref.Table, e)
	case r.Ref.Access == confine.Read && r.Variant.Writes() && len(r.Variant.Verdict().Refs) > 2:
		return p.doubtAt(causes.UnclearSQL, e.Supplier)
	case r.Ref.Access == confine.Read && !sent && origins.ArgumentsOf(e).Has&flow.FromCaller == 0:
		if intent.IsKeyedInOtherForm(r) {
			return p.doubtAboutSQL(e, nil)
		}
		// Rows that are listed only to be worked through may be a job's, whatever started it.
		return p.doubtAt(causes.Sweep, e.Supplier)
	}
	return nil
}

// doubtAboutLink returns the doubt whether a column by which the caller picks rows holds random values, as
// that of a share link does. The schema need not make it unique.
func (p *Prover) doubtAboutLink(r statement.Reach) *Doubt {
	t := r.Ref.Table
	for _, test := range r.Variant.Tests() {
		if test.Exact && len(test.Columns) == 1 && t.MayBeRandom(test.Columns[0]) && r.Variant.Values[test.Param].Has&flow.FromCaller != 0 && r.Execution.Anonymous {
			return p.doubtAboutColumn(causes.RandomColumn, t, test.Columns[0], r.Execution)
		}
	}
	return nil
}

// unusualKey returns the test by which a statement picks rows by something that is named like a key, in a way
// that gives no predicate: an element of an array, a JSON member or an outside system's ID. The value
// must not be the caller's unchecked choice.
func (p *Prover) unusualKey(r statement.Reach) syntax.Expr {
	keyed := map[string]bool{}
	for _, ref := range r.Variant.Verdict().Refs {
		for predicate := range statement.Predicates(ref.Filter) {
			keyed[predicate.Column] = true
		}
	}
	for _, test := range r.Variant.Tests() {
		named := slices.ContainsFunc(test.Literals, conventions.KeyLike.Matches) || slices.ContainsFunc(test.Columns, func(column string) bool {
			return conventions.KeyLike.Matches(column) && !keyed[column] && !r.Ref.Table.UniquePerOwner(column)
		})
		if source, plain := statement.PlainSource(p.Snapshot(r.Variant.Values[test.Param])); plain && test.Exact && len(test.Columns) == 1 && !keyed[test.Columns[0]] {
			// A value that is unique in its own table may be a key that the schema does not declare here.
			from := source.Ref.Table
			named = named || from != r.Ref.Table && test.Columns[0] == source.Column && (from.HoldsUUID(source.Column) || from.IsUnique(source.Column))
		}
		if named && (r.Execution.Anonymous || p.Checked(r.Variant.Values[test.Param], ToRead)) {
			return test.Condition
		}
	}
	return nil
}

// joinByID returns the test by which a reference is matched with a confined one by a column that is named
// like an ID, and that the schema shows neither to be a key nor to be unique only within a tenant.
func (p *Prover) joinByID(r statement.Reach) (join syntax.Expr) {
	isID := func(e syntax.Expr) bool {
		c, ok := e.(*syntax.Column)
		t := r.Ref.Table
		return ok && r.Ref.MayHold(c) && !slices.Contains(t.PrimaryKey, c.Name) &&
			t.Reference(c.Name) == nil && !slices.Contains(t.Owners, c.Name) &&
			strings.HasSuffix(strings.ToLower(c.Name), "id") && !t.UniquePerOwner(c.Name)
	}
	syntax.Walk(r.Variant.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Op:
			if join == nil && n.Name == syntax.OpEq && slices.ContainsFunc(n.Args, isID) {
				join = n
			}
		case *syntax.Quantified:
			if join == nil && isID(n.Left) {
				join = n
			}
		}
		return join == nil
	})
	verdict := r.Variant.Verdict()
	if join == nil || !slices.ContainsFunc(verdict.Refs, func(ref *confine.Ref) bool {
		// The optional side of an outer join limits nothing on the other.
		limits := slices.Contains(verdict.Matched, ref) || !slices.Contains(verdict.Matched, r.Ref)
		return limits && ref.Table.Owned() && p.Satisfied(r.Execution, r.Variant, ref.Filter)
	}) {
		return nil
	}
	return join
}
