package authz

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/keys"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Each function that returns flow.Paths makes a claim, and gives paths on which it holds.

// skipped is the claim that a statement was left out.
func (p *Prover) skipped(e *statement.Execution) flow.Paths { return p.Is(p.Load(&e.Ran), false) }

func (p *Prover) readNothing(e *statement.Execution) flow.Paths {
	return p.Or(p.skipped(e), p.Outside(e.Outcome.On(statement.Found)))
}

// guess is the claim that a doubt about a statement is answered with yes.
func (p *Prover) guess(kind Kind, d *Doubt, e *statement.Execution) flow.Paths {
	return p.use(&Fact{Kind: kind, Site: e.Supplier, Doubt: d}, flow.AllPaths)
}

// holds is the claim that a fact about a whole path counts.
func (p *Prover) holds(f *Fact) flow.Paths { return p.holdsAs(f, keys.Domain{}) }

// holdsAs is the claim that a fact other than a FoundRow ties its subject as a key of the domain.
func (p *Prover) holdsAs(f *Fact, want keys.Domain) flow.Paths {
	if f.Kind == Public && !p.isReading() || f.skipped != nil && !p.IsPast(f.at) {
		return flow.NoPaths
	}
	paths := p.both(p.Is(f.condition, true), func() flow.Paths { return p.fits(f.domain, want, f.Site) })
	if f.peer != nil {
		paths = p.both(paths, func() flow.Paths { return p.owned(f.peer, want) })
	}
	if f.Kind == Operator && f.lookup != nil {
		paths = p.both(paths, func() flow.Paths { return p.matchedMark(f.lookup) })
	}
	if f.foundBy != nil {
		paths = p.both(paths, func() flow.Paths { return p.tied(f.foundBy, keys.Domain{}, isFoundRow) })
	}
	for _, done := range f.skipped {
		paths = p.both(paths, func() flow.Paths { return p.Is(p.Load(done), false) })
	}
	return paths
}

func isFoundRow(f *Fact) bool { return f.Kind == FoundRow }

// owned is the claim that nothing in the value is the caller's choice or another tenant's data, when it
// is used as a key of the domain.
func (p *Prover) owned(v *flow.Value, want keys.Domain) flow.Paths {
	if v.Has&(origins.Untrusted|flow.FromHeap) == 0 {
		if want.Kind == keys.Tenant && p.domainOfValue(v.Unboxed()).Kind == keys.Person && !want.UUID {
			return flow.NoPaths
		}
		return flow.AllPaths
	}
	if p.recall(v, want) {
		return p.wholly(v)
	}
	return p.attempt(goal{value: v, domain: want.Unnamed()}, func() flow.Paths {
		part := func(v *flow.Value) flow.Paths { return p.owned(v, want) }
		switch v.Kind {
		case flow.Choice:
			return p.Across(v, part)
		case flow.Symbol:
			return p.symbolOwned(v, want)
		case flow.Derived:
			return p.computedOwned(v, want)
		case flow.Object, flow.Pointer:
			if content := p.Read(v); content != v {
				return part(content)
			}
			return flow.AllPaths
		case flow.Concat:
			// A key that starts with the principal's ID is the principal's.
			if v.Args[0].Has&flow.FromPrincipal != 0 {
				if paths := p.owned(v.Args[0], keys.Domain{}); paths != flow.NoPaths {
					return paths
				}
			}
		case flow.Converted:
			if paths := p.IsKnown(v); paths != flow.NoPaths {
				return paths
			}
		case flow.Boxed, flow.List, flow.Append, flow.Record, flow.Tuple, flow.Sum:
		default:
			return flow.AllPaths
		}
		return flow.Each(p.State, flow.Inside(v), part)
	})
}

// computedOwned is owned for what unknown code has returned. It is as good as all its inputs.
func (p *Prover) computedOwned(v *flow.Value, want keys.Domain) flow.Paths {
	// A caller who picks a credential cannot pick its digest.
	if !origins.IsComputed(v) || v.IsDigest() && !p.Holds(v, func(input *flow.Value) bool { return !credentials.IsCarried(input) }) {
		return flow.AllPaths
	}
	return p.first(
		func() flow.Paths { return p.Or(p.IsKnown(v), p.tied(v, want, nil)) },
		func() flow.Paths {
			return flow.Each(p.State, v.Args, func(input *flow.Value) flow.Paths {
				if input.Has&origins.Untrusted == 0 {
					return flow.AllPaths
				}
				return p.owned(input, keys.Domain{})
			})
		})
}

func (p *Prover) symbolOwned(v *flow.Value, want keys.Domain) flow.Paths {
	c := statement.ColumnOfValue(v)
	switch {
	case v.IsPiece():
		return p.both(p.owned(v.Parent(), want), func() flow.Paths { return p.pieceOwned(v, want) })
	case v.Source&origins.Untrusted == 0 && v.Name == flow.AnyElement && v.Parent().Kind == flow.Converted:
		return p.owned(v.Parent(), want)
	case v.Source&origins.Untrusted == 0 && v.Parent() != nil:
		return p.first(func() flow.Paths { return p.tied(v, want, nil) }, func() flow.Paths { return p.owned(v.Parent(), keys.Domain{}) })
	case v.Source&origins.Untrusted == 0, c == nil && v.Source == flow.FromRow:
		return flow.AllPaths
	}
	return p.first(
		func() flow.Paths { return p.columnOwned(v, c, want) },
		func() flow.Paths { return p.wholeTied(v, want) },
		func() flow.Paths {
			// A pointer or list is as good as what it holds.
			return some(p, []string{flow.Pointee, flow.AnyElement}, func(name string) flow.Paths {
				if part := v.Recall(name, nil); part != nil {
					return p.Or(p.Is(part, false), p.tied(part, want, nil))
				}
				return flow.NoPaths
			})
		},
		func() flow.Paths { return p.tiedAsAny(v, want) })
}

// wholeTied is the claim that a symbol, or something that it is a part of, is tied.
func (p *Prover) wholeTied(v *flow.Value, want keys.Domain) (paths flow.Paths) {
	for whole := v; whole != nil && paths == flow.NoPaths; whole = whole.Parent() {
		if paths = p.IsKnown(whole); paths == flow.NoPaths {
			paths = p.tied(whole, want, nil)
		}
	}
	return paths
}

// tiedAsAny is the claim that one element of the caller's list is tied since every element is. For a
// map, such as the path's parameters, a check under a key that is not known may or may not be of this one.
func (p *Prover) tiedAsAny(v *flow.Value, want keys.Domain) flow.Paths {
	var names []string
	for part := v; part.Source == flow.FromCaller && part.Parent() != nil; part = part.Parent() {
		every := part.Parent().Recall(flow.AnyElement, nil)
		for i := len(names) - 1; i >= 0 && every != nil; i-- {
			every = every.Recall(names[i], nil)
		}
		if names = append(names, part.Name); every == nil || every == v {
			continue
		}
		if flow.IsPosition(part.Name) {
			return p.wholeTied(every, want)
		}
		return p.someFact(every, func(f *Fact) flow.Paths {
			return p.use(&Fact{Kind: f.Kind, Site: f.Site, Doubt: p.doubtAt(causes.UnclearTest, f.Site)}, p.ties(f, every, want))
		})
	}
	return flow.NoPaths
}

// pieceOwned is the claim that split text is not the principal's merely by a test of another piece.
func (p *Prover) pieceOwned(piece *flow.Value, want keys.Domain) flow.Paths {
	fits := func(f *Fact) bool { return f.piece == nil || f.piece == piece || f.piece.Parent() != piece.Parent() }
	return flow.Each(p.State, p.Sources(piece.Parent(), false), func(whole *flow.Value) flow.Paths {
		if whole.Source != flow.FromCaller || !anyFact(whole, func(f *Fact) bool { return !fits(f) }) {
			return flow.AllPaths
		}
		return p.first(func() flow.Paths { return p.IsKnown(piece) }, func() flow.Paths { return p.tied(whole, want, fits) })
	})
}

// tied is the claim that a fact which passes the filter ties the symbol.
func (p *Prover) tied(v *flow.Value, want keys.Domain, filter func(*Fact) bool) flow.Paths {
	return p.both(p.someFact(v, func(f *Fact) flow.Paths {
		if filter != nil && !filter(f) {
			return flow.NoPaths
		}
		return p.ties(f, v, want)
	}), func() flow.Paths { return p.wholly(v) })
}

func (p *Prover) ties(f *Fact, subject *flow.Value, want keys.Domain) flow.Paths {
	if f.through != nil {
		subject, want = f.through, keys.Domain{}
	}
	if f.Kind == FoundRow {
		return p.foundRow(subject, f.lookup, want)
	}
	return p.holdsAs(f, want)
}

// columnOwned is the claim that a value was read from a row of the principal's, or from none.
func (p *Prover) columnOwned(v *flow.Value, c *statement.Column, want keys.Domain) flow.Paths {
	if c == nil {
		return flow.NoPaths
	}
	return p.first(func() flow.Paths {
		return p.both(p.fits(p.domainOfValue(v), want, c.Supplier), func() flow.Paths {
			if p.recallRows(c.Execution) {
				return flow.AllPaths
			}
			return p.eachForm(c.Execution, func(v *statement.Variant) flow.Paths {
				return flow.Each(p.State, c.Sources(v), func(source confine.Source) flow.Paths {
					return p.reachOwned(statement.Reach{Execution: c.Execution, Variant: v, Ref: source.Ref})
				})
			})
		})
	}, func() flow.Paths { return p.readNothing(c.Execution) })
}
