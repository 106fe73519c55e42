// Package trust decides whether a value or a row is the principal's on a path.
//
// As the program runs, the ledger notes against each caller-chosen value and each column what might
// tie it to the principal: a comparison, a statement that found a row, a guard. Nothing is decided
// then. A question is answered later by following the notes back to something trusted.
package trust

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/schema"
	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
	"github.com/tenantvet/tenantvet/analyzer/internal/statement"
)

// untrusted are the origins of the values that need a tie.
const untrusted = flow.FromCaller | flow.FromRow

// Ledger holds what is known about trust on each path.
type Ledger struct {
	*flow.State
	Schema *schema.Schema
	// Learned lists the columns that the program binds or compares to the principal.
	Learned []schema.Learned
	// SawPrincipal says that the program has a principal somewhere.
	SawPrincipal bool
	// Unproved counts the questions that were too hard, and were answered in the program's favour.
	Unproved int
	// OnPresumed is told when an answer rests on a call that could not be followed.
	OnPresumed func(interp.Site)

	// Each cell is true on the paths that have passed that kind of test.
	authenticated, permitted flow.Cell
	// administrator carries a note for each administrator test, and client one for each other
	// comparison of the principal with a constant.
	administrator, client *flow.Value
	question
}

// NewLedger returns a ledger that watches the state.
func NewLedger(s *flow.State, owners *schema.Schema) *Ledger {
	l := &Ledger{State: s, Schema: owners, administrator: flow.Unknown(), client: flow.Unknown()}
	s.OnAssume = l.assumed
	return l
}

// note is something that may tie a value to the principal.
type note struct {
	// condition must be true for the note to count.
	condition *flow.Value
	// peer, if set, is a value that the noted one equals, or a list that holds it.
	peer *flow.Value
	// witness, if set, is a statement that the value keyed. Such a note has no condition.
	witness *statement.Execution
	// skipped, if set, is a statement that the path must have gone past without running.
	skipped *skipped
	// public says that the tie only opens the row to reading.
	public bool
	// secret says that the tie is knowledge of a secret inside the noted column.
	secret bool
	// presumed is the call that is taken to be a check, though it could not be followed.
	presumed interp.Site
}

func (*note) IsModel() {}

// here turns a condition that already holds into one that holds only on the present path.
func (l *Ledger) here(condition *flow.Value) *flow.Value {
	if l.Truth(condition) == flow.Yes {
		return l.Flag()
	}
	return condition
}

// sources returns the caller-chosen values and columns that v is a form of. With through set, it
// also looks through computations that are not understood, such as a hash.
func (l *Ledger) sources(v *flow.Value, through bool) []*flow.Value {
	var found []*flow.Value
	l.Walk(v, untrusted, func(v *flow.Value) bool {
		switch {
		case v.Kind == flow.Symbol && v.Source&untrusted != 0:
			found = append(found, v)
			return false
		case v.Kind == flow.Derived:
			return through
		case v.Kind == flow.Closure || v.Kind == flow.Native || v.Kind >= flow.Length && v.Kind <= flow.Member:
			return false
		}
		return true
	})
	return found
}

// Guard notes that the values are the principal's wherever the condition holds.
func (l *Ledger) Guard(condition *flow.Value, values ...*flow.Value) {
	l.noteAll(values, false, &note{condition: condition})
}

// Presume is Guard for a call that only looks like a check.
func (l *Ledger) Presume(call interp.Site, condition *flow.Value, values ...*flow.Value) {
	l.noteAll(values, true, &note{condition: condition, presumed: call})
}

// Verify notes that, wherever the condition holds, the caller has shown knowledge of a secret that
// covers the values, as with a signature or a password.
func (l *Ledger) Verify(condition *flow.Value, values ...*flow.Value) {
	n := &note{condition: condition}
	l.noteAll(values, true, n)
	// A secret may be a member of a document in a column.
	for _, source := range l.sources(flow.NewList(values...), true) {
		if c := statement.ColumnOfValue(source); c != nil && IsSecretColumn(source) && source.Parent() != nil {
			for source.Parent() != nil {
				source = source.Parent()
			}
			l.Note(source, &note{condition: n.condition, secret: true})
		}
	}
}

// VerifySecrets is Verify for those of a call's arguments that are made from a stored secret.
func (l *Ledger) VerifySecrets(condition *flow.Value, args []*flow.Value) {
	for _, arg := range args {
		if arg.Kind != flow.Record && l.Holds(arg, IsSecretColumn) {
			l.Verify(condition, arg)
		}
	}
}

func (l *Ledger) noteAll(values []*flow.Value, through bool, n *note) {
	n.condition = l.here(n.condition)
	for _, v := range values {
		for _, source := range l.sources(v, through) {
			l.Note(source, n)
		}
	}
}

// Authenticate records that the path has established a principal.
func (l *Ledger) Authenticate() {
	l.SawPrincipal = true
	l.Admit()
}

// Guess is the Model of a value that is taken to be the principal's only because no code was seen to
// set it. It is trusted, but does not show that the program has a principal.
type Guess struct{}

// IsModel implements flow.Model.
func (Guess) IsModel() {}

// notePrincipal records that the program has a principal, if a value that it relies on shows so.
func (l *Ledger) notePrincipal(v *flow.Value) {
	if !l.SawPrincipal && v.Has&flow.FromPrincipal != 0 {
		l.Walk(v, flow.FromPrincipal, func(v *flow.Value) bool {
			l.SawPrincipal = l.SawPrincipal || v.Source == flow.FromPrincipal && v.Model != Guess{}
			return !l.SawPrincipal
		})
	}
}

// Admit takes the path to be behind authentication, though none was seen.
func (l *Ledger) Admit() { l.Store(&l.authenticated, flow.True) }

// Principal returns a new value that the server has established as identity.
func (l *Ledger) Principal(name string) *flow.Value {
	l.Authenticate()
	v := flow.Source(flow.FromPrincipal, name)
	v.NonZero = flow.LooksLikeID(name)
	return v
}

// SurelyAuthenticated reports whether every path that leads here has established a principal.
func (l *Ledger) SurelyAuthenticated() bool { return l.Truth(l.Load(&l.authenticated)) == flow.Yes }

// Executed notes a statement against the values that key it.
func (l *Ledger) Executed(e *statement.Execution) {
	e.Anonymous = !l.SurelyAuthenticated()
	var noted []*flow.Value
	credential := false
	for _, v := range e.Variants {
		for _, ref := range v.Verdict().Refs {
			for pin := range Pins(ref.Limit) {
				if pin.Param == confine.NoParam {
					continue
				}
				value := v.Values[pin.Param]
				isCredential := pin.Role == confine.Secret || l.isSessionKey(v, pin) || pin.Role == confine.Login && e.Anonymous && pin.Ref.Table.IsUsers()
				credential = credential || isCredential && value.Has&flow.FromCaller != 0 && ref.Access != confine.Insert
				if value.Has&flow.FromPrincipal != 0 && pin.Role == confine.Owner {
					l.notePrincipal(value)
					e.Identifies = e.Identifies || pin.Ref.Table.IsTenants() || ref.OneRow && pin.Ref.Table.NamesPerson(pin.Column)
				}
				if l.settle(value) {
					continue
				}
				for _, source := range l.sources(value, false) {
					if !slices.Contains(noted, source) {
						noted = append(noted, source)
						l.Note(source, &note{witness: e})
					}
				}
			}
		}
		l.learn(v)
		l.created(e, v)
	}
	shown := e.Anonymous && l.searchesByCredential(e)
	if (credential || shown) && len(e.Variants[0].Verdict().Outputs) > 0 {
		e.Identifies = e.Identifies || e.Anonymous
		l.Authenticate()
	}
	e.Settled = shown || l.settleRows(e)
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

func anyNote(v *flow.Value, test func(*note) bool) bool {
	for model := range v.Notes {
		if n, ok := model.(*note); ok && test(n) {
			return true
		}
	}
	return false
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
