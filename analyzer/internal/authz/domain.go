package authz

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/keys"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

func (p *Prover) domainOf(t *ownership.Table, column string) keys.Domain {
	key := keys.Column{Table: t, Name: column}
	d, known := p.domains[key]
	if !known {
		d = keys.Of(t, column)
		p.domains[key] = d
	}
	return d
}

// wantedBy returns the domain in which a predicate's value must have been checked.
func (p *Prover) wantedBy(predicate *confine.KeyPredicate) keys.Domain {
	d := p.domainOf(predicate.Ref.Table, predicate.Column)
	d.Everywhere = keys.NamesPersonInTenant(predicate)
	return d
}

// shownBy returns the domain in which a row that was found by a predicate checks its value.
func (p *Prover) shownBy(predicate *confine.KeyPredicate) keys.Domain {
	d := p.domainOf(predicate.Ref.Table, predicate.Column)
	d.InTenant = keys.NamesPersonInTenant(predicate)
	return d
}

// domainOfValue returns what a column or a claim of the principal is the key of.
func (p *Prover) domainOfValue(v *flow.Value) keys.Domain {
	if source, plain := statement.PlainSource(v); plain {
		return p.domainOf(source.Ref.Table, source.Column)
	}
	if v.Source != flow.FromPrincipal || v.Parent() == nil || !conventions.UserClaim.Matches(v.Name) {
		return keys.Domain{}
	}
	// A program may use the subject as its tenant, but not if the principal has a tenant too.
	for claim := range v.Parent().Parts {
		if conventions.Tenant.Matches(claim.Name) && flow.LooksLikeID(claim.Name) {
			return keys.Domain{Kind: keys.Person}
		}
	}
	return keys.Domain{}
}

// fits is the claim that a key of one domain will do for another. The site is where it was checked or read.
func (p *Prover) fits(got, want keys.Domain, at interp.Site) flow.Paths {
	switch {
	case got.InTenant && want.Everywhere:
		return flow.NoPaths
	case got.Kind == keys.Any || want.Kind == keys.Any || got.UUID || want.UUID:
		return flow.AllPaths
	case got.Kind == want.Kind && (got.Table == want.Table || got.Table == nil || want.Table == nil):
		return flow.AllPaths
	case got.Kind == keys.Row && want.Kind == keys.Person && want.Named != nil && at.Frame != nil:
		// No table is known to be that of the users, so this one may be.
		got.Named = nil
	case got.Sure && want.Sure || at.Frame == nil:
		return flow.NoPaths
	}
	named := want.Named
	if named == nil || got.Named != nil && named.Table.IsKey(named.Name) {
		named = got.Named
	}
	if named == nil {
		return p.use(&Fact{Kind: Keyed, Site: at, Doubt: p.doubtAt(causes.UnclearSQL, at)}, flow.AllPaths)
	}
	return p.use(&Fact{Kind: Keyed, Site: at, Doubt: p.doubtAbout(causes.NamedReference, named.Table.Name+"."+named.Name, Outside, at)}, flow.AllPaths)
}
