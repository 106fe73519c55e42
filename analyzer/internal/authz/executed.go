package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/intent"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/keys"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Executed records what a statement may show of the values that key it.
func (p *Prover) Executed(e *statement.Execution) {
	e.Anonymous, e.NoSignIn = !p.SurelyAuthenticated(), p.Truth(p.Load(&p.authenticated)) == flow.No
	if !e.Anonymous && !p.SurelySignedIn() && p.Holds(origins.ArgumentsOf(e), credentials.IsCarried) {
		// A library's routes are only assumed to be behind a sign-in, and this may be it.
		e.Anonymous = true
	}
	// Proofs ask this again and again, and a value that holds none must be searched to its end.
	e.EndsHandshake = e.Anonymous && slices.ContainsFunc(origins.ArgumentsOf(e).Args, func(v *flow.Value) bool { return p.Holds(v, credentials.IsHandshake) })
	if p.findSetters(e); e.AtStartUp {
		return
	}
	p.findRepeat(e)
	picks, signsIn := p.readPredicates(e)
	for _, v := range e.Variants {
		p.learn(e, v)
		p.recordStores(v)
		p.created(e, v)
	}
	var unchecked []*flow.Value
	for _, k := range picks {
		if !p.establishKey(k.value, k.domain) && !p.awaitsOnlyAnswers(k) {
			unchecked = append(unchecked, k.value)
		}
	}
	p.record(Fact{Kind: FoundRow, Site: e.Supplier, lookup: e}, unchecked...)
	p.recordUnreadTests(e)
	if !e.Anonymous && intent.ReadsOwnUser(e) {
		p.assumeOwnRow(e)
	}
	shown := (e.Anonymous || intent.ReadsSessions(e)) && p.searchesByCredential(e)
	if shown {
		p.Attach(e.Count, &Fact{Kind: KnowsSecret, Site: e.Supplier, condition: flow.True})
	}
	if (signsIn != conventions.None || shown) && len(e.Variants[0].Verdict().Outputs) > 0 {
		if e.Anonymous {
			e.Identifies = true
			p.learnSignIn(e)
		}
		before := p.Load(&p.authenticated)
		if p.Authenticate(); !shown && signsIn == conventions.Guess {
			// A program goes on where a name is not taken, and the caller is then still a stranger.
			p.Store(&p.authenticated, e.By(flow.True, before, before))
		}
	}
	e.Proved = p.establishRows(e)
	p.recordRequiredMark(e)
	if e.Proved && !e.Identifies && slices.ContainsFunc(p.FactsOf(e), func(f *Fact) bool { return f.Site == e.Supplier && f.TestsOwner() }) {
		p.keptToOwner()
	}
}

// TestsOwner reports whether the fact is a statement's test of an owner column.
func (f *Fact) TestsOwner() bool {
	return f.Kind == Keyed && f.Predicate != nil && f.Predicate.Role == confine.Owner
}

// key is a value that picks rows.
type key struct {
	value  *flow.Value
	domain keys.Domain
}

// readPredicates records the owners that a statement binds. It returns the values that key it, and
// how sure it is that one is a credential which says who the caller is.
func (p *Prover) readPredicates(e *statement.Execution) (picks []key, signsIn conventions.Strength) {
	for r := range statement.Reaches(e) {
		for predicate := range statement.Predicates(r.Ref.Filter) {
			if predicate.Param == confine.NoParam {
				continue
			}
			k := key{r.Variant.Values[predicate.Param], p.wantedBy(predicate)}
			shown := p.credentialOf(e, r.Variant, predicate)
			if shown.identifies && k.value.Has&flow.FromCaller != 0 && r.Ref.Access != confine.Insert {
				if signsIn = max(signsIn, conventions.Guess); predicate.Role != confine.Login {
					signsIn = conventions.Fact
				}
			}
			if shown.doubt != nil && shown.doubt.Cause == causes.RandomColumn && !e.Anonymous {
				shown.doubt.ordinary = with(shown.doubt.ordinary, p.entry)
			}
			if predicate.Role == confine.Owner {
				p.boundOwner(r, predicate, k.value)
			}
			if !slices.Contains(picks, k) {
				p.assumeNoZeroKey(e, predicate, k.value)
				if picks = append(picks, k); len(e.Variants) > 1 {
					p.assumeKeySet(k.value, e.Supplier)
				}
			}
		}
	}
	return picks, signsIn
}

func (p *Prover) boundOwner(r statement.Reach, predicate *confine.KeyPredicate, value *flow.Value) {
	e, t := r.Execution, predicate.Ref.Table
	p.reliesOn(value)
	p.assumeOwnerSet(value, e.Supplier)
	if id := p.Snapshot(value); id.Source == flow.FromCaller && !t.NamesPerson(predicate.Column) && !isTestedTenant(id) {
		p.Attach(id, tenantID{})
	}
	if value.Has&flow.FromPrincipal != 0 {
		person := t.NamesPerson(predicate.Column)
		e.Identifies = e.Identifies || t.IsTenants() || r.Ref.OneRow && person
		p.carriesTenant = p.carriesTenant || !person && value.Has&origins.Untrusted == 0 &&
			slices.ContainsFunc(p.symbolsOf(value), func(id *flow.Value) bool { return id.Source == flow.FromPrincipal })
	}
}

// created records that a key or unique name which a plain INSERT has just taken names a row of the caller's.
func (p *Prover) created(e *statement.Execution, v *statement.Variant) {
	insert, ok := v.Body.(*syntax.Insert)
	refs := v.Verdict().Refs
	if !ok || len(refs) != 1 || insert.Replace || len(insert.Conflicts) > 0 {
		return
	}
	t := refs[0].Table
	for _, store := range refs[0].Stores {
		isOwn := t.IsTenants() || t.Role(store.Column) == ownership.Key
		domain, isKey := p.domainOf(t, store.Column), slices.Equal(t.PrimaryKey, []string{store.Column})
		if !isKey {
			// The database has refused a name that another row has, so the name now finds this one.
			domain, isOwn = keys.Domain{Table: t, Kind: keys.Row, Sure: true}, t.Role(store.Column) == ownership.Key && t.IsUnique(store.Column) && t.Reference(store.Column) == nil
		}
		if store.Param != confine.NoParam && isOwn && !p.keyedWrite(v.Values[store.Param], e) {
			taken := Fact{Kind: Authorized, Site: e.Supplier, condition: p.here(e.By(flow.True, flow.True, flow.Zero)), domain: domain}
			p.attach(taken, false, v.Values[store.Param:][:1])
		}
	}
}

// keyedWrite reports whether a value has keyed another write, which may be what made the key free.
func (p *Prover) keyedWrite(key *flow.Value, except *statement.Execution) bool {
	return p.Holds(key, func(v *flow.Value) bool {
		return anyFact(v, func(f *Fact) bool {
			return f.lookup != nil && f.lookup != except && f.lookup.Variants[0].Writes() && !f.lookup.Proved
		})
	})
}
