package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/keys"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Blame is the first cause of a value or row not being the principal's.
type Blame struct {
	// Reach is the first reference that got to foreign rows. It is unset if the caller's value has
	// keyed no statement.
	statement.Reach
	// Predicate is where the caller's value keys that reference, or nil if no value does.
	Predicate *confine.KeyPredicate
	// Chosen is the caller's value, or nil.
	Chosen *flow.Value
}

// ChoosesOwner reports whether the caller's value says whose rows are wanted, rather than which.
func (b *Blame) ChoosesOwner() bool {
	return b.Predicate != nil && (b.Predicate.Role == confine.Owner || b.Predicate.Role == confine.Login && b.Predicate.Ref.Table.IsTenants())
}

// blamer follows a failed proof back along the rows that each keyed the next.
type blamer struct {
	*Prover
	purpose Purpose
	seen    map[statement.Reach]bool
	// visits counts the values that have been looked at, in all the walks of one search.
	visits int
}

func (p *Prover) blamer(purpose Purpose) *blamer {
	return &blamer{Prover: p, purpose: purpose, seen: map[statement.Reach]bool{}}
}

// BlameValue explains why a value is not Checked. It returns nil if no cause can be shown.
func (p *Prover) BlameValue(v *flow.Value, purpose Purpose) *Blame {
	return p.blamer(purpose).value(v, keys.Domain{}, true)
}

// BlameStore explains why a StoreClaim fails. It returns nil if no cause can be shown.
func (p *Prover) BlameStore(r statement.Reach, store confine.Store) (blame *Blame) {
	p.Within(r.Variant.Decisions, func() bool {
		value, want := r.Variant.Values[store.Param], p.domainOf(r.Ref.Table, store.Column)
		if blame = p.blamer(ToRead).value(value, want, true); blame == nil && p.misused(value, want, ToRead) {
			blame = &Blame{}
		}
		return true
	})
	return blame
}

// misused reports whether a value is the principal's, but is the key of something else.
func (p *Prover) misused(v *flow.Value, want keys.Domain, purpose Purpose) bool {
	return p.Checked(v, purpose) && !p.MayHold(p.keyClaim(v, want, purpose))
}

// BlameReach explains why a reference is not Confined. It returns nil if no cause can be shown.
func (p *Prover) BlameReach(r statement.Reach, purpose Purpose) *Blame {
	return p.blamer(purpose).reach(r)
}

// value looks for the caller's choice in a value, and if deep is set also in what picked its rows.
func (b *blamer) value(v *flow.Value, want keys.Domain, deep bool) (blame *Blame) {
	var parts []*flow.Value
	contents := b.ContentsOf(budget.Walk, v, origins.Untrusted, func(v *flow.Value) bool {
		if v.Kind == flow.Closure || v.Kind == flow.Native || v.Model == flow.Sentinel {
			return false
		}
		isSource := origins.IsComputed(v) || v.Kind == flow.Symbol && v.Source&origins.Untrusted != 0
		if isSource || v.IsPiece() {
			parts = append(parts, v)
		}
		return !isSource && v.Kind != flow.Derived
	})
	for _, part := range parts {
		if b.visits++; blame != nil || !b.Budget.Allows(budget.Blame, b.visits) {
			break
		}
		var way flow.Decisions
		if !b.MayHold(b.WherePresent(b.PresenceOf(contents, part), b.keyClaim(part, want, b.purpose), &way)) {
			b.Within(way, func() bool {
				blame = b.unchecked(part, want, deep)
				return true
			})
		}
	}
	return blame
}

// unchecked is value for a source, or a piece of split text, that is known not to be checked.
func (b *blamer) unchecked(v *flow.Value, want keys.Domain, deep bool) *Blame {
	c := statement.ColumnOfValue(v)
	switch {
	case origins.IsComputed(v):
		return b.value(flow.NewList(slices.DeleteFunc(slices.Clone(v.Whole().Args), isTrusted)...), keys.Domain{}, deep)
	case v.IsPiece() && b.MayHold(b.keyClaim(v.Parent(), want, b.purpose)):
		return &Blame{Chosen: b.Sources(v, true)[0]}
	case v.Source&origins.Untrusted == 0:
		return nil
	case c == nil:
		return b.choice(v, deep)
	}
	if !deep {
		return nil
	}
	for model := range v.Attachments {
		if earlier, ok := model.(blamed); ok && b.solid && earlier.purpose == b.purpose {
			return &earlier.Blame
		}
	}
	r, foreign := b.Foreign(c, b.purpose)
	if !foreign {
		return nil
	}
	blame := b.reach(r)
	if blame != nil && b.solid {
		b.Attach(v, blamed{*blame, b.purpose})
	}
	return blame
}

// blamed is attached to a column that takes a guess to prove. All the statements that it keys ask why.
type blamed struct {
	Blame
	purpose Purpose
}

func (blamed) IsModel() {}

func isTrusted(v *flow.Value) bool { return v.Has&origins.Untrusted == 0 }

// choice blames a caller's value, unless it was checked against an owner that is itself the caller's
// choice. Then that owner is the one fault.
func (b *blamer) choice(chosen *flow.Value, deep bool) *Blame {
	for f := range factsOf(chosen) {
		e := f.lookup
		if e == nil || !deep || b.Truth(e.Matched()) != flow.Yes {
			continue
		}
		for _, ref := range e.Variants[0].Verdict().Matched {
			if owner := b.owner(statement.Reach{Execution: e, Variant: e.Variants[0], Ref: ref}); owner != nil && owner.Chosen != chosen {
				return owner
			}
		}
	}
	return &Blame{Chosen: chosen}
}

// owner finds a caller's value that a row's owner was tested against, in SQL or in Go.
func (b *blamer) owner(r statement.Reach) (blame *Blame) {
	try := func(predicate *confine.KeyPredicate, v *flow.Value) bool {
		if blame = b.value(v, keys.Domain{}, false); blame != nil {
			blame.Reach, blame.Predicate = r, predicate
		}
		return blame != nil
	}
	for predicate := range statement.Predicates(r.Ref.Filter) {
		if predicate.Role == confine.Owner && predicate.Param != confine.NoParam && try(predicate, r.Variant.Values[predicate.Param]) {
			return blame
		}
	}
	for _, column := range r.Execution.Columns() {
		plain, ok := statement.PlainSource(column)
		if ok && plain.Ref == r.Ref && slices.Contains(r.Ref.Table.Owners, plain.Column) {
			compared := func(f *Fact) bool {
				return f.Kind == Equal && b.Truth(f.condition) == flow.Yes && try(&confine.KeyPredicate{Ref: r.Ref, Column: plain.Column, Param: confine.NoParam}, f.peer)
			}
			if anyFact(column, compared) || anyFact(b.Part(column, flow.Pointee), compared) {
				return blame
			}
		}
	}
	return nil
}

// Foreign returns a reference by which a column may hold another tenant's data.
func (p *Prover) Foreign(c *statement.Column, purpose Purpose) (statement.Reach, bool) {
	for _, v := range c.Variants {
		for _, source := range c.Sources(v) {
			if r := (statement.Reach{Execution: c.Execution, Variant: v, Ref: source.Ref}); source.Ref.Access != confine.Insert && !p.Confined(r, purpose) {
				return r, true
			}
		}
	}
	return statement.Reach{}, false
}

func (b *blamer) reach(r statement.Reach) (blame *Blame) {
	if b.seen[r] {
		return nil
	}
	b.seen[r] = true
	predicates := slices.DeleteFunc(slices.Collect(statement.Predicates(r.Ref.Filter)), func(p *confine.KeyPredicate) bool {
		return p.Param == confine.NoParam || p.Role == confine.Public
	})
	// An owner that the caller chose is the worse fault, so it is looked for first.
	slices.SortStableFunc(predicates, func(a, b *confine.KeyPredicate) int { return int(a.Role) - int(b.Role) })
	b.Within(r.Variant.Decisions, func() bool {
		misused := false
		for _, predicate := range predicates {
			value := r.Variant.Values[predicate.Param]
			if blame = b.value(value, b.wantedBy(predicate), true); blame == nil {
				misused = misused || b.misused(value, b.wantedBy(predicate), b.purpose)
				continue
			}
			if blame.Execution == nil {
				blame.Reach, blame.Predicate = r, predicate
			}
			return true
		}
		if (len(predicates) == 0 || r.HasOr() || misused) && !b.MayHold(b.filterClaim(r.Execution, r.Variant, r.Ref.Filter, b.purpose)) {
			blame = &Blame{Reach: r}
		}
		return true
	})
	return blame
}

// CheckOf returns the statement, other than the given one, that loaded or checked a value which is
// Checked. It returns nil if there is none.
func (p *Prover) CheckOf(v *flow.Value, other *statement.Execution) *statement.Execution {
	if !p.MayHold(Claim{holds: func() flow.Paths { return p.owned(v, keys.Domain{}) }, purpose: ToWrite}) {
		return nil
	}
	for _, source := range p.Sources(v, false) {
		if c := statement.ColumnOfValue(source); c != nil {
			return c.Execution
		}
		for f := range factsOf(source) {
			if f.lookup != nil && f.lookup != other && p.Truth(p.Load(&f.lookup.Ran)) != flow.No {
				return f.lookup
			}
		}
	}
	return nil
}

// FirstLoad returns the first read that has surely found a row of an owned table by the blamed value. If it
// were confined, the value would be checked.
func (p *Prover) FirstLoad(b *Blame) (statement.Reach, bool) {
	if b.Chosen == nil || b.ChoosesOwner() {
		return statement.Reach{}, false
	}
	for f := range factsOf(b.Chosen) {
		if e := f.lookup; e != nil && !e.Variants[0].Writes() && p.Truth(e.Matched()) == flow.Yes && p.Truth(p.Load(&e.Ran)) == flow.Yes {
			for _, ref := range e.Variants[0].Verdict().Matched {
				if r := (statement.Reach{Execution: e, Variant: e.Variants[0], Ref: ref}); ref.Table.Owned() && !p.Confined(r, ToRead) {
					return r, true
				}
			}
		}
	}
	return statement.Reach{}, false
}

// WouldCheck returns a wanted, confined read by the blamed value, such that the claim fails only where that has found
// no row. It returns nil if there is none.
func (p *Prover) WouldCheck(b *Blame, c Claim, wanted func(*statement.Execution) bool) *statement.Execution {
	if b.Chosen == nil {
		return nil
	}
	for f := range factsOf(b.Chosen) {
		e := f.lookup
		if e == nil || !e.Proved || e.Variants[0].Writes() || !wanted(e) {
			continue
		}
		unlessMissed := c
		unlessMissed.holds = func() flow.Paths {
			return p.first(func() flow.Paths { return p.Or(p.ended(e, statement.NoRow), p.ended(e, statement.Failed)) }, c.holds)
		}
		if p.MayHold(unlessMissed) {
			return e
		}
	}
	return nil
}
