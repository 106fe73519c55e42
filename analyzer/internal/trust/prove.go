package trust

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/schema"
	"github.com/tenantvet/tenantvet/analyzer/internal/statement"
)

// goal is the claim that a value, or the rows of a reference, are the principal's.
type goal struct {
	value   *flow.Value
	variant *statement.Variant
	ref     *confine.Ref
	// filtered says that only some of the value's notes count.
	filtered bool
}

// attempt is a goal that is being proved, or that has failed with some arms fixed.
type attempt struct {
	goal
	forcing uint64
	failed  bool
}

func (l *Ledger) attempt(g goal, prove func() bool) bool {
	forcing := l.Forcing()
	for _, a := range l.attempts[l.proofStart:] {
		if a.goal == g && (!a.failed || a.forcing == forcing) {
			return false
		}
	}
	i := len(l.attempts)
	l.attempts = append(l.attempts, attempt{goal: g, forcing: forcing})
	if prove() {
		// What failed on the way may only have failed for want of this goal.
		l.attempts = l.attempts[:i]
		return true
	}
	l.attempts[i].failed = true
	return false
}

// Purpose is what a value or row is wanted for.
type Purpose bool

// The purposes. A public row may be read by anyone, but not written.
const (
	ToRead  Purpose = false
	ToWrite Purpose = true
)

func (l *Ledger) always(purpose Purpose, claim func() bool) bool {
	l.writing = bool(purpose)
	clear(l.anchored)
	if l.prove(claim) {
		return true
	}
	l.lookingBack = true
	defer func() { l.lookingBack = false }()
	return l.OnTheWay(func() bool { return l.prove(claim) })
}

// skipped reports whether the path has left a statement out. Unlike every other fact, that can stop
// being true, so an earlier state does not show it.
func (l *Ledger) skipped(e *statement.Execution) bool {
	return !l.lookingBack && l.Is(l.Load(&e.Ran), false)
}

// alwaysOrExcused lets an administrator off a claim. That is tried second, since it multiplies the
// paths to look at and is seldom needed.
func (l *Ledger) alwaysOrExcused(purpose Purpose, claim func() bool) bool {
	return l.always(purpose, claim) || l.administrator.HasNotes() && l.always(purpose, func() bool { return claim() || l.isAdministrator() })
}

// proofSteps bounds a proof, and speculationSteps one that is only tried to spare later ones.
const proofSteps, speculationSteps = 100_000, 10_000

func (l *Ledger) prove(claim func() bool) bool {
	// A proof has a bound of its own, and must not use up what the program may take.
	outer, steps := l.proofStart, l.Steps
	l.proofStart = len(l.attempts)
	bound := proofSteps
	if l.speculating {
		bound = speculationSteps
	}
	holds, exhausted := l.Always(bound, func() bool {
		l.attempts = l.attempts[:l.proofStart]
		return claim()
	})
	l.attempts = l.attempts[:l.proofStart]
	if l.proofStart, l.Steps = outer, steps; exhausted && l.speculating {
		return false
	}
	if exhausted {
		l.Exhausted++
	}
	return holds
}

// Checked reports whether, on every path that leads here, the value is tied to the principal or the
// caller is an administrator.
func (l *Ledger) Checked(v *flow.Value, purpose Purpose) bool {
	return l.alwaysOrExcused(purpose, func() bool { return l.owned(v) })
}

// Confined reports whether, on every path that leads here, the reference reached only the
// principal's rows or the caller is an administrator.
func (l *Ledger) Confined(e *statement.Execution, v *statement.Variant, ref *confine.Ref, purpose Purpose) bool {
	return e.Settled || l.alwaysOrExcused(purpose, func() bool {
		return l.Within(v.World, func() bool { return l.rowOwned(e, v, ref) }) || l.skipped(e)
	})
}

// Satisfied reports whether one part of a statement's limit confines by itself.
func (l *Ledger) Satisfied(e *statement.Execution, v *statement.Variant, part *confine.Limit) bool {
	return l.always(ToRead, func() bool { return l.Within(v.World, func() bool { return l.limits(e, v, part) }) })
}

// Administrator reports whether every path that leads here has passed an administrator test.
func (l *Ledger) Administrator() bool { return l.always(ToWrite, l.isAdministrator) }

func (l *Ledger) isAdministrator() bool { return anyNote(l.administrator, l.holds) }

// holds reports whether a note other than a witness counts.
func (l *Ledger) holds(n *note) bool {
	holds := (!n.public || !l.writing) && l.Is(n.condition, true) && (n.peer == nil || l.owned(n.peer)) &&
		(n.skipped == nil || l.At.After(n.skipped.at) && l.skipped(n.skipped.Execution))
	if holds && n.presumed.Frame != nil && l.OnPresumed != nil {
		l.OnPresumed(n.presumed)
	}
	return holds
}

// Bypass returns a test of the principal that lets some path here past a check that the other paths
// pass, as in "member || other". It returns nil if there is none.
func (l *Ledger) Bypass(r Reach) (test *flow.Value) {
	anyNote(l.client, func(n *note) bool {
		passed := func() bool { return l.Is(n.condition, true) }
		if r.Execution != nil && !l.always(ToRead, passed) && l.always(ToRead, func() bool {
			return passed() || l.rowOwned(r.Execution, r.Variant, r.Ref) || l.isAdministrator()
		}) {
			test = n.condition
		}
		return test != nil
	})
	return test
}

// owned reports whether nothing in the value is the caller's choice or another tenant's data.
func (l *Ledger) owned(v *flow.Value) bool {
	if v.Has&(untrusted|flow.FromHeap) == 0 {
		return true
	}
	if v = l.Resolve(v); v.HasNotes() && l.settled(v) || v.Kind == flow.Choice && l.EachArm(v, ownedFor[l.writing], l.ownedAlways) {
		return true
	}
	return l.Every(v, func(v *flow.Value) bool {
		if v.HasNotes() && l.settled(v) {
			return true
		}
		switch v.Kind {
		case flow.Symbol:
			return l.symbolOwned(v)
		case flow.Object, flow.Pointer:
			content := l.Read(v)
			return content == v || l.attempt(goal{value: v}, func() bool { return l.owned(content) })
		case flow.Concat:
			// A key that starts with the principal's ID is the principal's.
			if v.Args[0].Has&flow.FromPrincipal != 0 && l.owned(v.Args[0]) {
				return true
			}
		case flow.Converted:
			if l.Known(v) != v || l.Is(v, false) {
				return true
			}
		case flow.Boxed, flow.List, flow.Append, flow.Record, flow.Tuple, flow.Sum:
		default:
			return true
		}
		return !slices.ContainsFunc(flow.Inside(v), func(part *flow.Value) bool { return !l.owned(part) })
	})
}

var ownedFor = map[bool]string{false: "(readable)", true: "(writable)"}

func (l *Ledger) ownedAlways(v *flow.Value) bool {
	return l.prove(func() bool { return l.owned(v) })
}

func (l *Ledger) symbolOwned(v *flow.Value) bool {
	if v.Source&untrusted == 0 {
		return v.Parent() == nil || l.owned(v.Parent())
	}
	if c := statement.ColumnOfValue(v); c != nil && (l.rowsSettled(c.Execution) || l.columnOwned(c)) || c == nil && v.Source == flow.FromRow {
		return true
	}
	for whole := v; whole != nil; whole = whole.Parent() {
		if l.tied(whole, nil) || l.Is(whole, false) || l.Known(whole) != whole {
			return true
		}
	}
	// A pointer or list is as good as what it holds.
	for _, name := range [...]string{flow.Pointee, flow.AnyElement} {
		if part := v.Recall(name, nil); part != nil && (l.tied(part, nil) || l.Is(part, false)) {
			return true
		}
	}
	return false
}

// tied reports whether a note that passes the filter ties the symbol.
func (l *Ledger) tied(v *flow.Value, filter func(*note) bool) bool {
	return v.HasNotes() && l.mayBeTied(v) && l.attempt(goal{value: v, filtered: filter != nil}, func() bool {
		return anyNote(v, func(n *note) bool {
			if filter != nil && !filter(n) {
				return false
			}
			if n.witness != nil {
				return l.witnessed(v, n.witness)
			}
			return l.holds(n)
		})
	})
}

func (l *Ledger) columnOwned(c *statement.Column) bool {
	for _, v := range c.Variants {
		for _, source := range c.Sources(v) {
			if source.Ref.Access != confine.Insert && !l.Within(v.World, func() bool { return l.rowOwned(c.Execution, v, source.Ref) }) {
				return false
			}
		}
	}
	return true
}

// rowOwned reports whether the rows of a reference are the principal's: because the statement said
// so, or because the program has since compared what it read.
func (l *Ledger) rowOwned(e *statement.Execution, v *statement.Variant, ref *confine.Ref) bool {
	if l.rowsSettled(e) || !ref.Table.Owned() || PerTenant(e.Conn) {
		return true
	}
	return l.attempt(goal{variant: v, ref: ref}, func() bool {
		return l.limits(e, v, ref.Limit) || slices.ContainsFunc(e.Columns(), func(column *flow.Value) bool {
			return l.vouches(column, v, ref)
		})
	})
}

// PerTenant reports whether a connection was chosen by the principal, as with a database per tenant.
func PerTenant(conn *flow.Value) bool {
	conn = statement.Request{Conn: conn}.Connection()
	return conn != nil && conn.Source == 0 && conn.Has&(flow.FromPrincipal|untrusted) != 0
}

// vouches reports whether what is known of one column shows its row to be the principal's.
func (l *Ledger) vouches(column *flow.Value, v *statement.Variant, ref *confine.Ref) bool {
	if !column.Touched() {
		return false
	}
	c := statement.ColumnOfValue(column)
	identifying := slices.Contains(ref.Checks, c.Output(v)) || c.Output(v) < 0
	if plain, ok := c.Plain(); ok && plain.Ref.Table.Role(plain.Column) == schema.Owner && !l.writing && identifying && l.Is(column, false) {
		return true
	}
	filter := func(n *note) bool {
		switch {
		case n.settled:
			return false
		case identifying:
			return true
		case n.peer != nil:
			return n.peer.Has&flow.FromPrincipal != 0 && l.sameRow(c, v, ref)
		}
		return n.witness == nil && (n.public || n.secret || IsSecretColumn(column))
	}
	if l.tied(column, filter) {
		return true
	}
	for part := range column.Parts {
		// A document in a column may say whose the row is.
		isOwner := part.HasNotes() && schema.OwnerLikeName(part.Name) && l.sameRow(c, v, ref)
		if isOwner && l.tied(part, nil) || (part.Name == flow.Pointee || part.Name == flow.AnyElement) && l.tied(part, filter) {
			return true
		}
	}
	return false
}

func (l *Ledger) sameRow(c *statement.Column, v *statement.Variant, ref *confine.Ref) bool {
	return slices.ContainsFunc(c.Sources(v), func(s confine.Source) bool { return s.Ref == ref })
}

// limits reports whether a formula restricts rows to the principal's.
func (l *Ledger) limits(e *statement.Execution, v *statement.Variant, limit *confine.Limit) bool {
	if limit == nil || !l.Spend() {
		return limit != nil
	}
	switch limit.Op {
	case confine.All:
		return slices.ContainsFunc(limit.Parts, func(p *confine.Limit) bool { return l.limits(e, v, p) })
	case confine.Any:
		return !slices.ContainsFunc(limit.Parts, func(p *confine.Limit) bool { return !l.limits(e, v, p) })
	case confine.Pinned:
		return l.pins(e, v, limit.Pin)
	case confine.IfZero:
		value := v.Values[limit.Param]
		return l.Is(value, true) || value.Has&untrusted == 0 && value.Has&flow.FromUnknown != 0 && value.Kind != flow.Choice
	case confine.IfSet:
		value := v.Values[limit.Param]
		return l.Is(value, false) || value.Has&flow.FromUnknown != 0 && value.Has&flow.FromCaller == 0
	}
	return limit.Op == confine.Unknown
}

func (l *Ledger) pins(e *statement.Execution, v *statement.Variant, pin *confine.Pin) bool {
	switch {
	case pin.Role == confine.Public:
		return !l.writing && (pin.Param == confine.NoParam || l.isOpenMark(pin.Column, v.Values[pin.Param]))
	case l.isFree(e, v, pin):
		return true
	}
	return l.owned(v.Values[pin.Param])
}

// isFree reports whether a pin confines whatever its value is: it is a literal, or a credential.
func (l *Ledger) isFree(e *statement.Execution, v *statement.Variant, pin *confine.Pin) bool {
	return pin.Param == confine.NoParam || pin.Role == confine.Secret || pin.Role == confine.Login && e.Anonymous || l.isSessionKey(v, pin) || l.isHandshakeKey(e, v, pin)
}

// witnessed reports whether a statement has found a row of the principal's by the symbol.
func (l *Ledger) witnessed(symbol *flow.Value, e *statement.Execution) bool {
	shownBy := func(matched func(*statement.Variant) []*confine.Ref) bool {
		return !slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool {
			return !l.Within(v.World, func() bool {
				return slices.ContainsFunc(matched(v), func(ref *confine.Ref) bool {
					return ref.Table.Owned() && ref.Access != confine.Insert && l.keyedBy(symbol, v, ref) && l.rowOwned(e, v, ref)
				})
			})
		})
	}
	if l.Took(e.Outcome, statement.Found) && shownBy(func(v *statement.Variant) []*confine.Ref { return v.Verdict().Matched }) {
		return true
	}
	return slices.ContainsFunc(e.Columns(), func(column *flow.Value) bool {
		matched := func(v *statement.Variant) []*confine.Ref {
			if i := statement.ColumnOfValue(column).Output(v); i >= 0 && !v.Verdict().Outputs[i].Plain {
				return v.Verdict().Outputs[i].Matched
			}
			return nil
		}
		return column.Touched() && len(matched(e.Variants[0])) > 0 && l.positive(column) && shownBy(matched)
	})
}

// positive reports whether a count or EXISTS was found to be other than zero, or to equal what the
// program expected.
func (l *Ledger) positive(column *flow.Value) bool {
	return l.Is(column, true) || anyNote(column, func(n *note) bool { return n.peer != nil && l.Is(n.condition, true) })
}

func (l *Ledger) keyedBy(symbol *flow.Value, v *statement.Variant, ref *confine.Ref) bool {
	for pin := range Pins(ref.Limit) {
		if pin.Param != confine.NoParam && l.Every(v.Values[pin.Param], func(value *flow.Value) bool { return l.formOf(value, symbol) }) {
			return true
		}
	}
	return false
}

// formOf reports whether a value is the symbol in some form.
func (l *Ledger) formOf(v, symbol *flow.Value) bool {
	if v.Kind == flow.Symbol && v.Source&untrusted != 0 {
		return v == symbol
	}
	if v.Has&(untrusted|flow.FromHeap) == 0 || v.Kind == flow.Derived {
		return false
	}
	parts := flow.Inside(v)
	if v.Kind == flow.Object || v.Kind == flow.Pointer {
		parts = []*flow.Value{l.Read(v)}
	}
	return slices.ContainsFunc(parts, func(part *flow.Value) bool {
		return l.Every(part, func(part *flow.Value) bool { return l.formOf(part, symbol) })
	})
}
