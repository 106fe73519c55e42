package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Each function that returns flow.Paths makes a claim, and gives paths on which it holds.

// skipped is the claim that a statement was left out.
func (l *Prover) skipped(e *statement.Execution) flow.Paths { return l.Is(l.Load(&e.Ran), false) }

func (l *Prover) readNothing(e *statement.Execution) flow.Paths {
	return l.Or(l.skipped(e), l.Outside(e.Outcome.On(statement.Found)))
}

func (l *Prover) isAdministrator() flow.Paths {
	return l.attempt(goal{value: l.administrator}, func() flow.Paths { return l.someNote(l.administrator, l.holds) })
}

func (l *Prover) someNote(v *flow.Value, test func(*note) flow.Paths) flow.Paths {
	paths := flow.NoPaths
	anyNote(v, func(n *note) bool {
		paths = test(n)
		return paths != flow.NoPaths
	})
	return paths
}

// holds is the claim that a note other than a witness counts.
func (l *Prover) holds(n *note) flow.Paths {
	if n.public && l.writing || n.skipped != nil && !l.IsPast(n.at) {
		return flow.NoPaths
	}
	paths := l.Is(n.condition, true)
	if n.peer != nil {
		paths = l.both(paths, func() flow.Paths { return l.owned(n.peer) })
	}
	for _, done := range n.skipped {
		paths = l.both(paths, func() flow.Paths { return l.Is(l.Load(done), false) })
	}
	if paths != flow.NoPaths && n.presumed.Frame != nil {
		l.presumed = append(l.presumed, n.presumed)
	}
	return paths
}

// owned is the claim that nothing in the value is the caller's choice or another tenant's data.
func (l *Prover) owned(v *flow.Value) flow.Paths {
	if v.Has&(untrusted|flow.FromHeap) == 0 || l.settled(v) {
		return flow.AllPaths
	}
	return l.attempt(goal{value: v}, func() flow.Paths {
		paths := flow.NoPaths
		switch v.Kind {
		case flow.Choice:
			return l.Across(v, l.owned)
		case flow.Symbol:
			return l.symbolOwned(v)
		case flow.Object, flow.Pointer:
			if content := l.Read(v); content != v {
				return l.owned(content)
			}
			return flow.AllPaths
		case flow.Concat:
			// A key that starts with the principal's ID is the principal's.
			if v.Args[0].Has&flow.FromPrincipal != 0 {
				paths = l.owned(v.Args[0])
			}
		case flow.Converted:
			paths = l.IsKnown(v)
		case flow.Boxed, flow.List, flow.Append, flow.Record, flow.Tuple, flow.Sum:
		default:
			return flow.AllPaths
		}
		return either(paths, func() flow.Paths { return flow.Each(l.State, flow.Inside(v), l.owned) })
	})
}

func (l *Prover) symbolOwned(v *flow.Value) flow.Paths {
	c, paths := statement.ColumnOfValue(v), flow.NoPaths
	switch {
	case v.IsPiece():
		return l.both(l.owned(v.Parent()), func() flow.Paths { return l.pieceOwned(v) })
	case v.Source&untrusted == 0 && v.Parent() != nil:
		return l.owned(v.Parent())
	case v.Source&untrusted == 0, c == nil && v.Source == flow.FromRow, c != nil && l.rowsSettled(c.Execution):
		return flow.AllPaths
	case c != nil:
		paths = either(l.columnOwned(c), func() flow.Paths { return l.readNothing(c.Execution) })
	}
	for whole := v; whole != nil && paths == flow.NoPaths; whole = whole.Parent() {
		paths = either(l.Or(paths, l.IsKnown(whole)), func() flow.Paths { return l.tied(whole, nil) })
	}
	// A pointer or list is as good as what it holds.
	for _, name := range [...]string{flow.Pointee, flow.AnyElement} {
		if part := v.Recall(name, nil); part != nil {
			paths = either(paths, func() flow.Paths { return l.Or(l.Is(part, false), l.tied(part, nil)) })
		}
	}
	return paths
}

// pieceOwned is the claim that split text is not the principal's merely by a test of another piece.
func (l *Prover) pieceOwned(piece *flow.Value) flow.Paths {
	fits := func(n *note) bool { return n.piece == nil || n.piece == piece || n.piece.Parent() != piece.Parent() }
	return flow.Each(l.State, l.sources(piece.Parent(), false), func(whole *flow.Value) flow.Paths {
		if whole.Source != flow.FromCaller || !anyNote(whole, func(n *note) bool { return !fits(n) }) {
			return flow.AllPaths
		}
		return either(l.IsKnown(piece), func() flow.Paths { return l.tied(whole, fits) })
	})
}

// tied is the claim that a note which passes the filter ties the symbol.
func (l *Prover) tied(v *flow.Value, filter func(*note) bool) flow.Paths {
	return l.someNote(v, func(n *note) flow.Paths {
		switch {
		case filter != nil && !filter(n):
			return flow.NoPaths
		case n.witness != nil:
			return l.witnessed(v, n.witness)
		}
		return l.holds(n)
	})
}

func (l *Prover) columnOwned(c *statement.Column) flow.Paths {
	return flow.Each(l.State, c.Variants, func(v *statement.Variant) flow.Paths {
		return flow.Each(l.State, c.Sources(v), func(source confine.Source) flow.Paths { return l.reachOwned(c.Execution, v, source.Ref) })
	})
}

func (l *Prover) rowsOwned(e *statement.Execution) flow.Paths {
	return flow.Each(l.State, e.Variants, func(v *statement.Variant) flow.Paths {
		return flow.Each(l.State, v.Verdict().Refs, func(ref *confine.Ref) flow.Paths { return l.reachOwned(e, v, ref) })
	})
}

// reachOwned is rowOwned, except that a new row is nobody else's.
func (l *Prover) reachOwned(e *statement.Execution, v *statement.Variant, ref *confine.Ref) flow.Paths {
	if ref.Access == confine.Insert {
		return flow.AllPaths
	}
	return l.rowOwned(e, v, ref)
}

// rowOwned is the claim that the rows of a reference are the principal's wherever the statement takes
// that form: because it said so, or because the program has since compared what it read.
func (l *Prover) rowOwned(e *statement.Execution, v *statement.Variant, ref *confine.Ref) flow.Paths {
	if !ref.Table.Owned() || !l.writing && ref.Table.Shared() || l.rowsSettled(e) || PerTenant(e.Conn) {
		return flow.AllPaths
	}
	return l.attempt(goal{variant: v, ref: ref}, func() flow.Paths {
		paths := either(l.confines(e, v, ref.Filter), func() flow.Paths {
			return flow.Some(e.Columns(), func(column *flow.Value) flow.Paths { return l.vouches(column, v, ref) })
		})
		return either(paths, func() flow.Paths { return l.Outside(v.Decisions) })
	})
}

// PerTenant reports whether a connection was chosen by the principal, as with a database per tenant.
func PerTenant(conn *flow.Value) bool {
	conn = statement.Request{Conn: conn}.Connection()
	return conn != nil && conn.Source == 0 && conn.Has&(flow.FromPrincipal|untrusted) != 0
}

// vouches is the claim that what is known of one column shows its row to be the principal's.
func (l *Prover) vouches(column *flow.Value, v *statement.Variant, ref *confine.Ref) flow.Paths {
	if !column.Touched() {
		return flow.NoPaths
	}
	c := statement.ColumnOfValue(column)
	identifying := slices.Contains(ref.Checks, c.Output(v)) || c.Output(v) < 0
	filter := func(n *note) bool {
		switch {
		case identifying:
			return true
		case n.peer != nil:
			return n.peer.Has&flow.FromPrincipal != 0 && l.sameRow(c, v, ref)
		case n.witness != nil:
			// A row may be read along with one that it is joined to, as a reply is with its thread.
			return !l.writing && !l.sameRow(c, v, ref) && isKeyColumn(c, v)
		}
		return n.public || n.secret || IsSecretColumn(column)
	}
	paths := l.tied(column, filter)
	if plain, ok := c.Plain(); ok && plain.Ref.Table.Role(plain.Column) == ownership.Owner && !l.writing && identifying {
		paths = l.Or(paths, l.Is(column, false))
	}
	for part := range column.Parts {
		switch {
		case paths != flow.NoPaths || !part.HasAttachments():
		case part.Name == flow.Pointee || part.Name == flow.AnyElement:
			paths = l.Or(paths, l.tied(part, filter))
		case ownership.OwnerLikeName(part.Name) && l.sameRow(c, v, ref):
			// A document in a column may say whose the row is.
			paths = l.Or(paths, l.tied(part, nil))
		}
	}
	return paths
}

func isKeyColumn(c *statement.Column, v *statement.Variant) bool {
	sources := c.Sources(v)
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(s confine.Source) bool { return s.Ref.Table.Role(s.Column) != ownership.Key })
}

func (l *Prover) sameRow(c *statement.Column, v *statement.Variant, ref *confine.Ref) bool {
	return slices.ContainsFunc(c.Sources(v), func(s confine.Source) bool { return s.Ref == ref })
}

// confines is the claim that a formula restricts rows to the principal's.
func (l *Prover) confines(e *statement.Execution, v *statement.Variant, filter *confine.RowFilter) flow.Paths {
	if l.Steps++; filter == nil || l.Exhausted() {
		return flow.NoPaths
	}
	part := func(part *confine.RowFilter) flow.Paths { return l.confines(e, v, part) }
	switch filter.Op {
	case confine.All:
		return flow.Some(filter.Parts, part)
	case confine.Any:
		return flow.Each(l.State, filter.Parts, part)
	case confine.Keyed:
		return l.predicates(e, v, filter.Predicate)
	case confine.IfZero:
		value := v.Values[filter.Param]
		return l.Or(l.Is(value, true), flow.PathsIf(value.Has&untrusted == 0 && value.Has&flow.FromUnknown != 0 && value.Kind != flow.Choice))
	case confine.IfSet:
		value := v.Values[filter.Param]
		return l.Or(l.Is(value, false), flow.PathsIf(value.Has&flow.FromUnknown != 0 && value.Has&flow.FromCaller == 0))
	}
	return flow.PathsIf(filter.Op == confine.Unknown)
}

func (l *Prover) predicates(e *statement.Execution, v *statement.Variant, predicate *confine.KeyPredicate) flow.Paths {
	switch {
	case predicate.Role == confine.Public && l.writing:
		return flow.NoPaths
	case predicate.Role == confine.Public && predicate.Param != confine.NoParam:
		return l.isOpenMark(predicate.Column, v.Values[predicate.Param])
	case predicate.Param == confine.NoParam || l.credentialOf(e, v, predicate) != noCredential:
		return flow.AllPaths
	}
	return either(l.owned(v.Values[predicate.Param]), func() flow.Paths { return l.vacant(v.Values[predicate.Param], predicate) })
}
