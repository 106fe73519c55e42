package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// assumed records what a path learns from the outcome of a test.
func (l *Prover) assumed(condition *flow.Value, holds bool) {
	if condition.Kind == flow.Equal || condition.Kind == flow.Less {
		l.noteCounting(condition)
	}
	if condition.Has&(untrusted|flow.FromPrincipal) == 0 {
		return
	}
	if condition.Kind == flow.Less {
		l.levelTest(condition, holds)
	}
	subject, against := Operands(condition)
	if holds && against != nil && !against.IsConstant() {
		l.related(condition, subject, against)
		l.related(condition, against, subject)
		if l.comparesSecret(subject, against) || l.comparesSecret(against, subject) {
			return
		}
	}
	l.publicMark(subject, against, holds)
	if holds && (l.isListedOperator(subject, against) || l.isListedOperator(against, subject)) {
		l.Promote(condition)
	}
	if subject.Has&(flow.FromPrincipal|flow.FromRow) != 0 && (against == nil || against.Has&untrusted == 0) {
		l.principalTest(condition, holds)
	}
}

// Operands returns what a condition tests, and what it compares that with, if anything.
func Operands(condition *flow.Value) (subject, against *flow.Value) {
	if condition.Kind != flow.Equal && condition.Kind != flow.Member {
		return condition, nil
	}
	subject, against = condition.Args[0], condition.Args[1]
	if subject.Has&(untrusted|flow.FromPrincipal|flow.FromHeap) == 0 {
		return against, subject
	}
	return subject, against
}

func (l *Prover) related(condition, v, peer *flow.Value) {
	l.noteAll([]*flow.Value{v}, false, note{condition: condition, peer: peer})
	for _, source := range l.sources(v, false) {
		if plain, ok := statement.PlainSource(source); ok {
			l.learnColumn(plain.Ref.Table, plain.Column, peer)
			if plain.Ref.Table.Role(plain.Column) == ownership.Owner {
				l.noteOwnerID(peer)
			}
		}
	}
	l.notePrincipal(peer)
}

// noteCounting notes a comparison of a number with the length of one of the caller's lists.
func (l *Prover) noteCounting(condition *flow.Value) {
	for _, operand := range condition.Args {
		if operand.Kind == flow.Length && operand.Has&(untrusted|flow.FromHeap) != 0 {
			l.Attach(l.counting, &note{condition: l.Flag(), at: l.At})
			return
		}
	}
}

// Holds reports whether a value is, or was computed from, one that matches.
func (l *Prover) Holds(v *flow.Value, match func(*flow.Value) bool) bool {
	return slices.ContainsFunc(l.sources(v, true), match)
}

var closedName = naming.New(`(?i)private|hidden|secret|internal|restricted|personal`)

// isOpenMark is the claim that a public mark is tested against a value that the server chose, and
// that is not known to mean "private".
func (l *Prover) isOpenMark(column string, v *flow.Value) flow.Paths {
	return l.Where(v, func(v *flow.Value) flow.Paths {
		if v = l.Known(l.Snapshot(v)); !v.IsConstant() {
			return flow.PathsIf(v.Has&flow.FromCaller == 0)
		}
		if v.Kind == flow.String || v.Name != "" {
			return flow.PathsIf(!closedName.MatchString(v.Name))
		}
		return flow.PathsIf(v.NonZero != closedName.MatchString(column))
	})
}

// publicMark notes a test that finds a row open to everyone.
func (l *Prover) publicMark(subject, against *flow.Value, holds bool) {
	if subject.Has&flow.FromRow == 0 || against != nil && !against.IsConstant() {
		return
	}
	for _, source := range l.sources(subject, false) {
		plain, ok := statement.PlainSource(source)
		if !ok || plain.Ref.Table.Role(plain.Column) != ownership.PublicMark {
			continue
		}
		name := plain.Column
		if against != nil {
			name = against.Name
		}
		if holds != closedName.MatchString(name) {
			l.Attach(source, &note{condition: l.Flag(), public: true})
		}
	}
}
