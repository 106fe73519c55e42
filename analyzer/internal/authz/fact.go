package authz

import (
	"iter"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/keys"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Kind says what a fact shows.
type Kind uint8

// The kinds of fact.
const (
	// Authenticated says that a row is how the server knows who is calling.
	Authenticated Kind = iota
	// Equal says that a value equals another, or is in a list.
	Equal
	// Keyed says that a statement tests a column against a value.
	Keyed
	// FoundRow says that a statement found a row by a value.
	FoundRow
	// Authorized says that a check has let a value through.
	Authorized
	// KnowsSecret says that the caller has shown a secret that covers a value or a row.
	KnowsSecret
	// Public says that a row is open to everyone.
	Public
	// Operator says that the caller runs the whole installation.
	Operator
	// Assumed says that a path does not occur, or stands for another that is judged. It is no privilege.
	Assumed
)

func (k Kind) String() string {
	return [...]string{"authenticated", "equal", "keyed", "found-row", "authorized", "knows-secret", "public", "operator", "assumed"}[k]
}

// Basis says how a fact is known.
type Basis uint8

// The bases. The last two can raise a question, and can neither prove nor accuse.
const (
	// Derived is from the code or the schema, or from a name that is an unambiguous convention.
	Derived Basis = iota
	// Modelled is from what a library is known to do.
	Modelled
	// Declared is from a directive or the config.
	Declared
	Guessed
	// CutOff stands for work that the budget did not allow.
	CutOff
)

func (b Basis) String() string {
	return [...]string{"derived", "modelled", "declared", "guessed", "cut-off"}[b]
}

// Fact is something that may tie a value or a row to the principal. It is attached to its subject.
type Fact struct {
	Kind Kind
	Site interp.Site
	// Predicate is the test of a statement that the fact is about, if there is one.
	Predicate *confine.KeyPredicate
	// Doubt is what must be answered before the fact can be relied on, or nil.
	Doubt *Doubt

	basis Basis
	// condition is true on the paths where the fact holds. A FoundRow has none.
	condition *flow.Value
	// peer must be the principal's for the fact to count: the other side of an Equal, or the row that
	// holds an Operator's mark.
	peer *flow.Value
	// lookup is the statement of a FoundRow, or one that requires an Operator's mark.
	lookup *statement.Execution
	// piece, if set, is the one piece of split text that the fact is about.
	piece *flow.Value
	// domain says what an Authorized value is the key of.
	domain keys.Domain
	// skipped are true on the paths that have done things which this path must have left out.
	skipped []*flow.Cell
	// at is where other paths had done them, or where a length was compared.
	at *flow.Point
	// through, if set, is the computed value that was checked in place of the subject.
	through *flow.Value
	// unnamed says that a Public fact rests on a flag whose name says nothing.
	unnamed bool
	// foundBy is the key of an assumption that a row was found by a zero key.
	foundBy *flow.Value
}

// IsModel implements flow.Model.
func (*Fact) IsModel() {}

// Basis says how the fact is known.
func (f *Fact) Basis() Basis {
	switch d := f.Doubt; {
	case d == nil:
		return f.basis
	case d.answer == yes:
		return Declared
	case d.cutOff:
		return CutOff
	}
	return Guessed
}

// factsOf iterates over the facts about a value, oldest first.
func factsOf(v *flow.Value) iter.Seq[*Fact] {
	return func(yield func(*Fact) bool) {
		for model := range v.Attachments {
			if f, ok := model.(*Fact); ok && !yield(f) {
				return
			}
		}
	}
}

func anyFact(v *flow.Value, test func(*Fact) bool) bool {
	for f := range factsOf(v) {
		if test(f) {
			return true
		}
	}
	return false
}

// HasFacts reports whether the program has done anything that might tie a value to the principal.
func HasFacts(v *flow.Value) bool { return anyFact(v, func(*Fact) bool { return true }) }
