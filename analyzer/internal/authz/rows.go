package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/keys"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Claims about the rows that a statement reaches.

func (p *Prover) rowsOwned(e *statement.Execution) flow.Paths {
	return p.eachForm(e, func(v *statement.Variant) flow.Paths {
		return flow.Each(p.State, v.Verdict().Refs, func(ref *confine.Ref) flow.Paths {
			return p.reachOwned(statement.Reach{Execution: e, Variant: v, Ref: ref})
		})
	})
}

// eachForm is the claim that something holds for all forms of a statement. It can fail only for one that the
// example takes, so that comes first.
func (p *Prover) eachForm(e *statement.Execution, claim func(*statement.Variant) flow.Paths) flow.Paths {
	if len(e.Variants) > 2 {
		if i := slices.IndexFunc(e.Variants, func(v *statement.Variant) bool { return p.ExampleTakes(v.Decisions) }); i > 0 && claim(e.Variants[i]) == flow.NoPaths {
			return flow.NoPaths
		}
	}
	return flow.Each(p.State, e.Variants, claim)
}

// reachOwned is rowOwned, except that a new row is nobody else's.
func (p *Prover) reachOwned(r statement.Reach) flow.Paths {
	if r.Ref.Access == confine.Insert {
		return flow.AllPaths
	}
	return p.rowOwned(r)
}

// rowOwned is the claim that the rows of a reference are the principal's wherever the statement takes
// that form: because it said so, or because the program has since compared what it read.
func (p *Prover) rowOwned(r statement.Reach) flow.Paths {
	e, t := r.Execution, r.Ref.Table
	if !t.Owned() || t.Shared() && p.isReading() || PerTenant(e.Conn) || p.recallRows(e) {
		return flow.AllPaths
	}
	return p.attempt(goal{variant: r.Variant, ref: r.Ref}, func() flow.Paths {
		return p.first(
			func() flow.Paths { return p.rowTied(r) },
			func() flow.Paths { return p.Outside(r.Variant.Decisions) },
			func() flow.Paths { return p.ownedEarlier(r) },
			func() flow.Paths { return p.someFact(e.Count, p.holds) },
			func() flow.Paths { return p.testedUnread(r) })
	})
}

// rowTied is the claim that a reference's filter, or what is known of a column that was read, ties its rows.
func (p *Prover) rowTied(r statement.Reach) flow.Paths {
	return p.first(func() flow.Paths { return p.confines(r.Execution, r.Variant, r.Ref.Filter) }, func() flow.Paths {
		return some(p, r.Execution.Columns(), func(column *flow.Value) flow.Paths { return p.vouches(column, r) })
	})
}

// ownedEarlier is the claim that a statement repeats one whose rows are the principal's.
func (p *Prover) ownedEarlier(r statement.Reach) flow.Paths {
	earlier := r.Execution.Repeats
	if earlier == nil {
		return flow.NoPaths
	}
	same := earlier.Variants[slices.Index(r.Execution.Variants, r.Variant)]
	return p.both(p.Is(p.Load(&earlier.Ran), true), func() flow.Paths { return p.rowOwned(statement.Reach{Execution: earlier, Variant: same, Ref: r.Ref}) })
}

// PerTenant reports whether a connection was chosen by the principal, as with a database per tenant.
func PerTenant(conn *flow.Value) bool {
	conn = statement.Request{Conn: conn}.Connection()
	return conn != nil && conn.Source == 0 && conn.Has&(flow.FromPrincipal|origins.Untrusted) != 0
}

// vouches is the claim that what is known of one column shows its row to be the principal's.
func (p *Prover) vouches(column *flow.Value, r statement.Reach) flow.Paths {
	if !column.Touched() {
		return flow.NoPaths
	}
	c := statement.ColumnOfValue(column)
	identifying := slices.Contains(r.Ref.Checks, c.Output(r.Variant)) || c.Output(r.Variant) < 0
	source, plain := c.Plain()
	counts := func(f *Fact) bool {
		switch {
		case f.unnamed:
			return mayStandIn(r.Execution)
		case identifying:
			return true
		case f.Kind == Equal:
			return sameRow(c, r) && plain && p.namesAddressee(source, f.peer)
		case f.Kind == FoundRow:
			// A row may be read along with one that it is joined to, as a reply is with its thread.
			return !sameRow(c, r) && isKeyColumn(c, r.Variant) && p.isReading()
		}
		return f.Kind == Public || f.Kind == KnowsSecret || f.Doubt != nil && sameRow(c, r)
	}
	want := p.domainOfValue(column)
	return p.first(
		func() flow.Paths { return p.tied(column, want, counts) },
		func() flow.Paths {
			switch {
			case !identifying || !plain:
				return flow.NoPaths
			case source.Ref.Table.Role(source.Column) == ownership.Owner && p.Is(column, false) != flow.NoPaths:
				return p.ownerless(r.Execution, p.Is(column, false))
			}
			// A row whose key or owner is found to be a constant is the server's own choice.
			return p.both(p.IsKnown(column), func() flow.Paths { return p.Is(column, true) })
		},
		func() flow.Paths {
			return some(p, slices.Collect(column.Parts), func(part *flow.Value) flow.Paths {
				switch {
				case part.Name == flow.Pointee || part.Name == flow.AnyElement:
					return p.tied(part, want, counts)
				case ownership.OwnerLikeName(part.Name) && sameRow(c, r):
					// A document in a column may say whose the row is.
					return p.tied(part, keys.Domain{}, nil)
				}
				return flow.NoPaths
			})
		})
}

// ownerless is the claim that the paths, on which a row has no owner, are safe. Anyone may read such a
// row. Whether anyone may change it is not known.
func (p *Prover) ownerless(e *statement.Execution, paths flow.Paths) flow.Paths {
	f := &Fact{Kind: Public, Site: e.Supplier}
	if p.writing && paths != flow.NoPaths {
		f.Doubt = p.doubtAt(causes.Ownerless, e.Supplier)
	}
	return p.use(f, paths)
}

// namesAddressee reports whether a column names the person that a row is for, and is compared with a
// person's own name or ID.
func (p *Prover) namesAddressee(column confine.Source, peer *flow.Value) bool {
	id := p.symbolOf(peer)
	if id == nil {
		return peer.Has&(flow.FromPrincipal|flow.FromCaller) == flow.FromPrincipal && column.Ref.Table.Role(column.Column) == ownership.Login
	}
	if !conventions.Login.Matches(id.Name) && !flow.LooksLikeID(id.Name) && column.Ref.Table.Role(column.Column) != ownership.Login {
		return false
	}
	source, plain := statement.PlainSource(id)
	if id.Has&flow.FromPrincipal != 0 || !plain || source.Ref.Table.Owned() {
		return id.Has&flow.FromPrincipal != 0 || plain && source.Ref.Table.IsUsers()
	}
	// Any row of a global table counts as the principal's, so what picked this one must be.
	return conventions.Login.Matches(source.Column) && p.owned(origins.ArgumentsOf(statement.ColumnOfValue(id).Execution), keys.Domain{}) != flow.NoPaths
}

func isKeyColumn(c *statement.Column, v *statement.Variant) bool {
	sources := c.Sources(v)
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(s confine.Source) bool { return s.Ref.Table.Role(s.Column) != ownership.Key })
}

func sameRow(c *statement.Column, r statement.Reach) bool {
	return slices.ContainsFunc(c.Sources(r.Variant), func(s confine.Source) bool { return s.Ref == r.Ref })
}

// confines is the claim that a filter restricts rows to the principal's.
func (p *Prover) confines(e *statement.Execution, v *statement.Variant, filter *confine.RowFilter) flow.Paths {
	if p.Steps++; filter == nil || p.Exhausted() {
		return flow.NoPaths
	}
	part := func(part *confine.RowFilter) flow.Paths { return p.confines(e, v, part) }
	switch filter.Op {
	case confine.All:
		return some(p, filter.Parts, part)
	case confine.Any:
		return flow.Each(p.State, filter.Parts, part)
	case confine.Keyed:
		return p.keyed(e, v, filter.Predicate)
	case confine.IfZero:
		return p.isSet(v.Values[filter.Param])
	case confine.IfSet:
		return p.armClosed(e, v.Values[filter.Param])
	case confine.Unknown:
		if v.Verdict().Unclear == nil && len(e.Gaps) == 0 && slices.ContainsFunc(v.Verdict().Refs, hasRowSecurity) {
			return p.guess(Keyed, p.doubtAbout(causes.UnclearPolicy, RowSecurity, Outside, e.Supplier), e)
		}
		return p.guess(Keyed, p.doubtAboutSQL(e, v.Verdict().Unclear), e)
	case confine.Tested:
		if value := v.Values[filter.Param]; value.Has&flow.FromCaller == 0 && p.MayIdentify(value) {
			return p.guess(Keyed, p.doubtAboutSQL(e, v.TestOf(filter.Param)), e)
		}
	}
	return flow.NoPaths
}

// isSet is the claim that a value is not zero. The key by which a row of the principal's was found never is.
func (p *Prover) isSet(value *flow.Value) flow.Paths {
	servers := value.Has&origins.Untrusted == 0 && value.Has&flow.FromUnknown != 0 && value.Kind != flow.Choice
	return p.first(func() flow.Paths { return p.Or(p.Is(value, true), flow.PathsIf(servers)) }, func() flow.Paths {
		return p.Where(value, func(key *flow.Value) flow.Paths { return p.tied(p.Snapshot(key), keys.Domain{}, isFoundRow) })
	})
}

// armClosed is the claim that a parameter which opens a statement to all rows is off, or is on only for
// an operator.
func (p *Prover) armClosed(e *statement.Execution, value *flow.Value) flow.Paths {
	return p.first(func() flow.Paths { return p.Is(value, false) }, func() flow.Paths {
		if value.Has&flow.FromUnknown == 0 || value.Has&flow.FromCaller != 0 {
			return flow.NoPaths
		}
		subject, against := flow.Operands(flow.Elementary(p.Snapshot(value)))
		if mark, ok := p.operatorMark(subject, against, e.Supplier); ok {
			return p.use(&mark, flow.AllPaths)
		}
		return p.guess(Operator, p.doubtAt(causes.UnclearSQL, e.Supplier), e)
	})
}

// keyed is the claim that a predicate picks only rows that the caller may have.
func (p *Prover) keyed(e *statement.Execution, v *statement.Variant, predicate *confine.KeyPredicate) flow.Paths {
	if predicate.Role == confine.Public {
		return p.opens(e, v, predicate)
	}
	test := &Fact{Kind: Keyed, Site: e.Supplier, Predicate: predicate}
	if predicate.Role == confine.Session {
		return p.use(test, p.inSession(e, v))
	}
	isName := predicate.Role == confine.Secret || predicate.Role == confine.Login
	if predicate.Param == confine.NoParam || v.Values[predicate.Param].Has&flow.FromUnknown == 0 {
		// A constant key is the server's own choice of a row. A constant is no secret.
		return p.use(test, flow.PathsIf(!isName || predicate.Ref.Table.IsUnique(predicate.Column)))
	}
	value, shown := v.Values[predicate.Param], p.credentialOf(e, v, predicate)
	knows := func() flow.Paths {
		return p.use(&Fact{Kind: KnowsSecret, Site: e.Supplier, Predicate: predicate, Doubt: shown.doubt}, flow.PathsIf(shown.opens))
	}
	if shown.isSolid() {
		return knows()
	}
	return p.first(
		func() flow.Paths { return p.use(test, p.owned(value, p.wantedBy(predicate))) },
		func() flow.Paths { return p.vacant(value, predicate) },
		knows)
}
