package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Marks that open a row to everyone.

// opens is the claim that a predicate on a public mark lets no row through that the caller may not have.
func (p *Prover) opens(e *statement.Execution, v *statement.Variant, predicate *confine.KeyPredicate) flow.Paths {
	t, role := predicate.Ref.Table, predicate.Ref.Table.Role(predicate.Column)
	unnamed := role == ownership.None && t.IsFlag(predicate.Column)
	return p.first(
		func() flow.Paths { return p.refusedAfterwards(e, predicate) },
		func() flow.Paths {
			if role == ownership.Owner {
				return p.ownerless(e, flow.AllPaths)
			}
			// Any other flag is a filter like the rest, unless it stands in for the owner test or for a sign-in.
			if !p.isReading() || unnamed && !e.NoSignIn && !(statement.Reach{Ref: predicate.Ref}).HasOr() {
				return flow.NoPaths
			}
			mark := &Fact{Kind: Public, Site: e.Supplier, Predicate: predicate}
			if unnamed || role == ownership.PublicMark && t.Openness(predicate.Column) != conventions.Fact {
				mark.Doubt = p.doubtAboutColumn(causes.PublicMark, t, predicate.Column, e)
			}
			if predicate.Param == confine.NoParam {
				return p.use(mark, flow.AllPaths)
			}
			return p.use(mark, p.isOpenValue(predicate.Column, v.Values[predicate.Param]))
		})
}

// refusedAfterwards is the claim that the program has read the mark, and found that the row lacks it.
func (p *Prover) refusedAfterwards(e *statement.Execution, predicate *confine.KeyPredicate) flow.Paths {
	return flow.Some(e.Columns(), func(column *flow.Value) flow.Paths {
		if source, plain := statement.PlainSource(column); !plain || source.Ref != predicate.Ref || source.Column != predicate.Column {
			return flow.NoPaths
		}
		opensWhenZero := predicate.Ref.Table.Role(predicate.Column) == ownership.Owner || conventions.Closed.Matches(predicate.Column)
		return p.Is(column, opensWhenZero)
	})
}

// isOpenValue is the claim that a public mark is tested against a value that the server chose, and
// that is not known to mean "private".
func (p *Prover) isOpenValue(column string, v *flow.Value) flow.Paths {
	return p.Where(v, func(v *flow.Value) flow.Paths {
		if v = p.Known(p.Snapshot(v)); !v.IsConstant() {
			return flow.PathsIf(v.Has&flow.FromCaller == 0)
		}
		if v.Kind == flow.String || v.Name != "" {
			return flow.PathsIf(!conventions.Closed.Matches(v.Name))
		}
		return flow.PathsIf(v.NonZero != conventions.Closed.Matches(column))
	})
}

// markTest records a test that finds a row open to everyone, or may do so.
func (p *Prover) markTest(subject, against *flow.Value, holds bool) {
	if subject.Has&flow.FromRow == 0 || subject.Has&flow.FromPrincipal != 0 || against != nil && !against.IsConstant() {
		return
	}
	for _, column := range p.Sources(subject, false) {
		source, plain := statement.PlainSource(column)
		if !plain || !source.Ref.Table.Owned() {
			continue
		}
		t, name := source.Ref.Table, source.Column
		strength := t.Openness(name)
		switch {
		case strength != conventions.None && against != nil:
			name = against.Name
		case strength != conventions.None:
		case against != nil:
			continue
		case !holds && conventions.Password.Of(name) == conventions.Fact && !t.IsUsers(),
			holds && conventions.ShareTable.Matches(name) && t.Secrecy(name) != conventions.None:
			// A row may be open by its link until its owner sets a password, or once its owner has shared it.
			p.Attach(column, &Fact{Kind: Public, Site: p.branch, condition: p.Flag(), Doubt: p.doubtAt(causes.PublicMark, p.branch)})
			continue
		case !t.LacksMark() || !p.isFlag(column) || conventions.Status.Matches(name):
			continue
		}
		if holds == conventions.Closed.Matches(name) {
			continue
		}
		mark := &Fact{Kind: Public, Site: p.branch, condition: p.Flag(), unnamed: strength == conventions.None}
		if strength != conventions.Fact {
			mark.Doubt = p.doubtAboutColumn(causes.PublicMark, t, source.Column, statement.ColumnOfValue(column).Execution)
		}
		p.Attach(column, mark)
	}
}

// mayStandIn reports whether a flag of a statement's rows could take the place of a sign-in or of an owner
// test that the program makes. Where it makes neither, the flag is a filter like any other.
func mayStandIn(e *statement.Execution) bool {
	return e.Anonymous || slices.ContainsFunc(e.Columns(), func(column *flow.Value) bool {
		return isKeyOfOwnedRow(column) && (HasFacts(column) || slices.ContainsFunc(slices.Collect(column.Parts), HasFacts))
	})
}
