package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Executed notes a statement against the values that key it.
func (l *Prover) Executed(e *statement.Execution) {
	e.Anonymous = !l.SurelyAuthenticated()
	keys, signsIn := l.readPredicates(e)
	for _, v := range e.Variants {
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
	e.Proved = shown || hasUnseenScope(e) || l.establish(e.Count, func() flow.Paths { return l.rowsOwned(e) })
}

// readPredicates notes the owners that a statement binds. It returns the values that key it, and whether one
// is a credential that says who the caller is.
func (l *Prover) readPredicates(e *statement.Execution) (keys []*flow.Value, signsIn bool) {
	for r := range Reaches(e) {
		for predicate := range Predicates(r.Ref.Filter) {
			if predicate.Param == confine.NoParam {
				continue
			}
			value := r.Variant.Values[predicate.Param]
			signsIn = signsIn || l.credentialOf(e, r.Variant, predicate) == identifying && value.Has&flow.FromCaller != 0 && r.Ref.Access != confine.Insert
			if predicate.Role == confine.Owner {
				l.notePrincipal(value)
				l.noteOwnerID(value)
				ownRow := predicate.Ref.Table.IsTenants() || r.Ref.OneRow && predicate.Ref.Table.NamesPerson(predicate.Column)
				e.Identifies = e.Identifies || ownRow && value.Has&flow.FromPrincipal != 0
			}
			if !slices.Contains(keys, value) {
				keys = append(keys, value)
			}
		}
	}
	return keys, signsIn
}

// created notes that a key which a plain INSERT has just taken names a row of the caller's.
func (l *Prover) created(e *statement.Execution, v *statement.Variant) {
	insert, ok := v.Body.(*syntax.Insert)
	if refs := v.Verdict().Refs; ok && len(refs) == 1 && !insert.Replace && len(insert.Conflicts) == 0 && len(refs[0].Table.PrimaryKey) == 1 {
		for _, store := range refs[0].Stores {
			isOwn := refs[0].Table.IsTenants() || refs[0].Table.Role(store.Column) == ownership.Key
			if store.Column == refs[0].Table.PrimaryKey[0] && store.Param != confine.NoParam && isOwn && !l.keyedWrite(v.Values[store.Param], e) {
				l.Guard(e.By(flow.True, flow.True, flow.Zero), v.Values[store.Param])
			}
		}
	}
}

// keyedWrite reports whether a value has keyed another write, which may be what made the key free.
func (l *Prover) keyedWrite(key *flow.Value, except *statement.Execution) bool {
	return l.Holds(key, func(v *flow.Value) bool {
		return anyNote(v, func(n *note) bool {
			return n.witness != nil && n.witness != except && n.witness.Variants[0].Writes() && !n.witness.Proved
		})
	})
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
	for r := range Reaches(e) {
		for part := range Parts(r.Ref.Filter) {
			if part.Op == confine.Unknown {
				return true
			}
		}
	}
	return false
}
