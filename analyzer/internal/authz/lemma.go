package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// A service passes the same few IDs to statement after statement, and what is once the principal's
// stays so. Each is therefore proved early, while the proof is short, and recorded as a lemma.

// lemma is the Model of a note that records a proof.
type lemma struct {
	// proved is true on the paths that have made the proof.
	proved *flow.Value
	// excused says that the proof lets administrators off.
	excused bool
}

func (*lemma) IsModel() {}

// decided reports whether a lemma that the question in hand may use covers the value.
func (l *Prover) settled(v *flow.Value) bool {
	for model := range v.Attachments {
		if m, ok := model.(*lemma); ok && (l.excusing || !m.excused) && l.Truth(m.proved) == flow.Yes {
			l.leaned = l.leaned || m.excused
			return true
		}
	}
	return false
}

// rowsSettled reports whether all the rows of a statement have been proved on the way here.
func (l *Prover) rowsSettled(e *statement.Execution) bool { return e.Proved || l.settled(e.Count) }

// establish tries to prove a claim about a value or a statement's count, and records it if it holds. It
// reports whether it does so with no administrator let off.
func (l *Prover) establish(subject *flow.Value, claim func() flow.Paths) bool {
	l.excusing, l.leaned = true, false
	defer func() { l.excusing = false }()
	if l.settled(subject) {
		return !l.leaned
	}
	if holds, exhausted := l.try(lemmaSteps, ToWrite, claim); !holds || exhausted {
		return false
	}
	l.Attach(subject, &lemma{l.Flag(), l.leaned})
	return !l.leaned
}

func (l *Prover) settleRows(e *statement.Execution) bool {
	return e.Proved || l.establish(e.Count, l.orExcused(func() flow.Paths { return l.rowsOwned(e) }))
}

// decide reports whether a value is the principal's by now, and records that if so.
func (l *Prover) settle(v *flow.Value) bool {
	for v = l.Snapshot(v); v.Kind == flow.Converted && len(v.Args) == 1 || v.Name == flow.Pointee && v.Source == 0 && v.Parent() != nil; {
		v = l.Snapshot(v.Args[0])
	}
	if c := statement.ColumnOfValue(v); v.Has&(untrusted|flow.FromHeap) == 0 || c != nil && l.rowsSettled(c.Execution) || l.settled(v) {
		return true
	}
	for _, e := range l.readers(v) {
		l.settleRows(e)
	}
	return l.establish(v, l.orExcused(func() flow.Paths { return l.owned(v) }))
}

// readers returns the statements that a value's columns come from.
func (l *Prover) readers(v *flow.Value) (readers []*statement.Execution) {
	for _, source := range l.sources(v, false) {
		if c := statement.ColumnOfValue(source); c != nil && !slices.Contains(readers, c.Execution) {
			readers = append(readers, c.Execution)
		}
	}
	return readers
}

// Share is told of a value that is kept with the request, for the code that comes later. Its rows are
// proved here, once for all the routes.
//
// A row that was picked by a credential or the principal, and by no other choice of the caller's, is
// how the server knows who is calling, whether or not that is understood.
func (l *Prover) Share(v *flow.Value) {
	for _, e := range l.readers(v) {
		if !l.settleRows(e) && (e.Anonymous || describesCaller(e)) && l.isPickedByServer(e) {
			l.Attach(e.Count, &lemma{proved: l.Flag()})
		}
	}
}

// describesCaller reports whether a statement takes the principal, or reads only the table of tenants.
func describesCaller(e *statement.Execution) bool {
	return slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool {
		refs := v.Verdict().Refs
		return flow.NewList(v.Values...).Has&flow.FromPrincipal != 0 || len(refs) == 1 && refs[0].Table.IsTenants()
	})
}

func (l *Prover) isPickedByServer(e *statement.Execution) bool {
	chosen := func(v *flow.Value) bool {
		return v.Source == flow.FromCaller && (!isCarriedCredential(v) || ownership.OwnerLikeName(v.Name))
	}
	seen := []*statement.Execution{e}
	for i := 0; i < len(seen); i++ {
		for _, v := range seen[i].Variants {
			values := flow.NewList(v.Values...)
			if l.Holds(values, chosen) {
				return false
			}
			for _, earlier := range l.readers(values) {
				if !earlier.Proved && !slices.Contains(seen, earlier) {
					seen = append(seen, earlier)
				}
			}
		}
	}
	return true
}
