// Package authz decides whether a value or a row is the principal's on a path.
//
// As the program runs, the prover notes against each caller-chosen value and each column what might
// tie it to the principal: a comparison, a statement that found a row, a guard. Nothing is decided
// then. A question is answered later by following the notes back to something trusted.
package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// untrusted are the origins of the values that need a tie.
const untrusted = flow.FromCaller | flow.FromRow

// Prover holds what is known about trust on each path.
type Prover struct {
	*flow.State
	Schema *ownership.Schema
	// Learned lists the columns that the program binds or compares to the principal.
	Learned []ownership.Learned
	// SawPrincipal says that the program has a principal somewhere.
	SawPrincipal bool
	// Unproved counts the questions that were too hard, and were answered in the program's favour.
	Unproved int
	// OnPresumed is told when an answer rests on a call that could not be followed.
	OnPresumed func(interp.Site)

	// Each cell is true on the paths that have passed that kind of test.
	authenticated, signedIn, permitted flow.Cell
	// administrator carries a note for each administrator test, and client one for each other
	// comparison of the principal with a constant.
	administrator, client *flow.Value
	// counting carries a note for each comparison with the length of a list.
	counting *flow.Value
	// excusing says that the question in hand lets administrators off, and leaned that its answer does.
	excusing, leaned bool
	question
}

// NewProver returns a prover that watches the state.
func NewProver(s *flow.State, owners *ownership.Schema) *Prover {
	l := &Prover{State: s, Schema: owners, administrator: flow.Unknown(), client: flow.Unknown(), counting: flow.Unknown()}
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
	// piece, if set, is the one piece of the noted text that the tie is about.
	piece *flow.Value
	// skipped are true on the paths that have done things which this path must have left out.
	skipped []*flow.Cell
	// at is where other paths had done them, or where a length was compared.
	at *flow.Point
	// public says that the tie only opens the row to reading.
	public bool
	// secret says that the tie is knowledge of a secret inside the noted column.
	secret bool
	// presumed is the call that is taken to be a check, though it could not be followed.
	presumed interp.Site
}

func (*note) IsModel() {}

// here turns a condition that already holds into one that holds only on the present path.
func (l *Prover) here(condition *flow.Value) *flow.Value {
	if l.Truth(condition) == flow.Yes {
		return l.Flag()
	}
	return condition
}

// source is a caller-chosen value or a column, and the piece of it that is meant, if it was split.
type source struct {
	*flow.Value
	piece *flow.Value
}

// eachSource visits the caller-chosen values and columns that v is a form of. With through set, it
// also looks through computations that are not understood, such as a hash.
func (l *Prover) eachSource(v *flow.Value, through bool, visit func(source)) {
	l.eachSourceOf(nil, v, through, visit)
}

func (l *Prover) eachSourceOf(piece, v *flow.Value, through bool, visit func(source)) {
	l.Walk(v, untrusted, func(v *flow.Value) bool {
		switch {
		case v.Kind == flow.Symbol && v.Source&untrusted != 0:
			visit(source{v, piece})
			return false
		case piece == nil && !through && v.IsPiece():
			l.eachSourceOf(v, v.Parent(), false, visit)
			return false
		case v.Kind == flow.Derived:
			return through
		case v.Kind == flow.Closure || v.Kind == flow.Native || v.Kind >= flow.Length && v.Kind <= flow.Member:
			return false
		}
		return true
	})
}

func (l *Prover) sources(v *flow.Value, through bool) (found []*flow.Value) {
	l.eachSource(v, through, func(s source) { found = append(found, s.Value) })
	return found
}

// Guard notes that the values are the principal's wherever the condition holds.
func (l *Prover) Guard(condition *flow.Value, values ...*flow.Value) {
	l.noteAll(values, false, note{condition: l.here(condition)})
}

// Presume is Guard for a call that only looks like a check.
func (l *Prover) Presume(call interp.Site, condition *flow.Value, values ...*flow.Value) {
	l.noteAll(values, true, note{condition: l.here(condition), presumed: call})
}

// Verify notes that, wherever the condition holds, the caller has shown knowledge of a secret that
// covers the values, as with a signature or a password.
func (l *Prover) Verify(condition *flow.Value, values ...*flow.Value) {
	n := note{condition: l.here(condition)}
	l.noteAll(values, true, n)
	// A secret may be a member of a document in a column.
	for _, source := range l.sources(flow.NewList(values...), true) {
		if c := statement.ColumnOfValue(source); c != nil && IsSecretColumn(source) && source.Parent() != nil {
			l.Attach(rootOf(source), &note{condition: n.condition, secret: true})
		}
	}
}

// VerifySecrets is Verify for those of a call's arguments that are made from a stored secret.
func (l *Prover) VerifySecrets(condition *flow.Value, args []*flow.Value) {
	for _, arg := range args {
		if arg.Kind != flow.Record && l.Holds(arg, IsSecretColumn) {
			l.Verify(condition, arg)
		}
	}
}

// noteAll attaches a note to the sources of the values.
func (l *Prover) noteAll(values []*flow.Value, through bool, n note) {
	var noted []source
	for _, v := range values {
		l.eachSource(v, through, func(s source) {
			if !slices.Contains(noted, s) {
				noted = append(noted, s)
				own := n
				own.piece = s.piece
				l.Attach(s.Value, &own)
			}
		})
	}
}

// Authenticate records that the path has established a principal.
func (l *Prover) Authenticate() {
	l.SawPrincipal = true
	l.Admit()
	l.Store(&l.signedIn, flow.True)
}

// Guess is the Model of a value that is taken to be the principal's only because no code was seen to
// set it. It is trusted, but does not show that the program has a principal.
type Guess struct{}

// IsModel implements flow.Model.
func (Guess) IsModel() {}

// notePrincipal records that the program has a principal, if a value that it relies on shows so.
func (l *Prover) notePrincipal(v *flow.Value) {
	if !l.SawPrincipal && v.Has&flow.FromPrincipal != 0 {
		l.Walk(v, flow.FromPrincipal, func(v *flow.Value) bool {
			l.SawPrincipal = l.SawPrincipal || v.Source == flow.FromPrincipal && v.Model != Guess{}
			return !l.SawPrincipal
		})
	}
}

// Admit takes the path to be behind authentication, though none was seen.
func (l *Prover) Admit() { l.Store(&l.authenticated, flow.True) }

// Principal returns a new value that the server has established as identity.
func (l *Prover) Principal(name string) *flow.Value {
	l.Authenticate()
	v := flow.Source(flow.FromPrincipal, name)
	v.NonZero = flow.LooksLikeID(name)
	return v
}

// Session is Principal for what a session holds, which a stranger has too, though empty.
func (l *Prover) Session(name string) *flow.Value {
	signedIn := l.Load(&l.signedIn)
	defer l.Store(&l.signedIn, signedIn)
	return l.Principal(name)
}

// SurelySignedIn reports whether every path that leads here has a principal that is more than a session.
func (l *Prover) SurelySignedIn() bool { return l.Truth(l.Load(&l.signedIn)) == flow.Yes }

// SurelyAuthenticated reports whether every path that leads here has established a principal.
func (l *Prover) SurelyAuthenticated() bool { return l.Truth(l.Load(&l.authenticated)) == flow.Yes }

func anyNote(v *flow.Value, test func(*note) bool) bool {
	for model := range v.Attachments {
		if n, ok := model.(*note); ok && test(n) {
			return true
		}
	}
	return false
}

var defaultName = naming.New(`(?i)default|fallback`)

// NamesDefault reports whether a field or variable is named like a value to fall back on.
func NamesDefault(name string) bool { return defaultName.MatchString(name) }
