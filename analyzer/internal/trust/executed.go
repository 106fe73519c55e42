package trust

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/schema"
	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
	"github.com/tenantvet/tenantvet/analyzer/internal/statement"
)

// Executed notes a statement against the values that key it.
func (l *Ledger) Executed(e *statement.Execution) {
	e.Anonymous = !l.SurelyAuthenticated()
	var keys []*flow.Value
	signsIn := false
	for _, v := range e.Variants {
		for _, ref := range v.Verdict().Refs {
			for pin := range Pins(ref.Limit) {
				if pin.Param == confine.NoParam {
					continue
				}
				value := v.Values[pin.Param]
				signsIn = signsIn || l.credentialOf(e, v, pin) == identifying && value.Has&flow.FromCaller != 0 && ref.Access != confine.Insert
				if value.Has&flow.FromPrincipal != 0 && pin.Role == confine.Owner {
					l.notePrincipal(value)
					e.Identifies = e.Identifies || pin.Ref.Table.IsTenants() || ref.OneRow && pin.Ref.Table.NamesPerson(pin.Column)
				}
				if pin.Role == confine.Owner {
					l.noteOwnerID(value)
				}
				if !slices.Contains(keys, value) {
					keys = append(keys, value)
				}
			}
		}
		l.learn(v)
		l.created(e, v)
	}
	l.noteAll(slices.DeleteFunc(keys, l.settle), false, note{witness: e})
	if e.Unbound && e.Args != nil && l.Current(e.Args).Has&flow.FromPrincipal != 0 {
		l.Presume(e.Site, e.By(l.Flag(), flow.Zero, flow.Zero), e.Args)
	}
	if !e.Anonymous && readsOwnUser(e) {
		// A principal with no row would have the zero ID, and is not a case that programs are written for.
		ran := l.Flag()
		l.Promote(e.By(flow.Zero, ran, ran))
	}
	shown := (e.Anonymous || readsSessions(e)) && l.searchesByCredential(e)
	if (signsIn || shown) && len(e.Variants[0].Verdict().Outputs) > 0 {
		e.Identifies = e.Identifies || e.Anonymous
		l.Authenticate()
	}
	e.Settled = shown || hasUnseenScope(e) || l.establish(e.Count, func() flow.Paths { return l.rowsOwned(e) })
}

// created notes that a key which a plain INSERT has just taken names a row of the caller's.
func (l *Ledger) created(e *statement.Execution, v *statement.Variant) {
	insert, ok := v.Body.(*sqltree.Insert)
	if refs := v.Verdict().Refs; ok && len(refs) == 1 && !insert.Replace && len(insert.Conflicts) == 0 && len(refs[0].Table.PrimaryKey) == 1 {
		for _, store := range refs[0].Stores {
			isOwn := refs[0].Table.IsTenants() || refs[0].Table.Role(store.Column) == schema.Key
			if store.Column == refs[0].Table.PrimaryKey[0] && store.Param != confine.NoParam && isOwn && !l.keyedWrite(v.Values[store.Param], e) {
				l.Guard(e.By(flow.True, flow.True, flow.Zero), v.Values[store.Param])
			}
		}
	}
}

// keyedWrite reports whether a value has keyed another write, which may be what made the key free.
func (l *Ledger) keyedWrite(key *flow.Value, except *statement.Execution) bool {
	return l.Holds(key, func(v *flow.Value) bool {
		return anyNote(v, func(n *note) bool {
			return n.witness != nil && n.witness != except && n.witness.Variants[0].Writes() && !n.witness.Settled
		})
	})
}

// Pins iterates over the pins of a limit.
func Pins(limit *confine.Limit) func(yield func(*confine.Pin) bool) {
	return func(yield func(*confine.Pin) bool) {
		for part := range Parts(limit) {
			if part.Op == confine.Pinned && !yield(part.Pin) {
				return
			}
		}
	}
}

// Parts iterates over a limit and those inside it, each once.
func Parts(limit *confine.Limit) func(yield func(*confine.Limit) bool) {
	return func(yield func(*confine.Limit) bool) {
		if limit == nil {
			return
		}
		queue := []*confine.Limit{limit}
		for i := 0; i < len(queue) && yield(queue[i]); i++ {
			for _, part := range queue[i].Parts {
				if !slices.Contains(queue, part) {
					queue = append(queue, part)
				}
			}
		}
	}
}

// readsOwnUser reports whether a statement only loads the principal from the table of users.
func readsOwnUser(e *statement.Execution) bool {
	return e.Identifies && !slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool {
		refs := v.Verdict().Refs
		return v.Writes() || len(v.Params) != 1 || len(refs) != 1 || !refs[0].Table.IsUsers() || !refs[0].OneRow
	})
}

// hasUnseenScope reports whether a statement has a condition that is made from the principal in a way
// that cannot be read. The form without it is taken for one that the program never runs.
func hasUnseenScope(e *statement.Execution) bool {
	if flow.NewList(e.Gaps...).Has&flow.FromPrincipal == 0 {
		return false
	}
	for _, v := range e.Variants {
		for _, ref := range v.Verdict().Refs {
			for part := range Parts(ref.Limit) {
				if part.Op == confine.Unknown {
					return true
				}
			}
		}
	}
	return false
}
