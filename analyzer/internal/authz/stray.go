package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/intent"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// A credential vouches only for its own row's tenant.

// showsSecret reports whether a reference is keyed on what is surely a secret, or on what may be one.
func (p *Prover) showsSecret(r statement.Reach, surely bool) bool {
	for other := range statement.Reaches(r.Execution) {
		for predicate := range statement.Predicates(other.Ref.Filter) {
			c := p.credentialOf(r.Execution, other.Variant, predicate)
			if other.Ref == r.Ref && (c.isSolid() || !surely && c.opens && predicate.Role == confine.Secret) {
				return true
			}
		}
	}
	return false
}

// StrayCredential finds a row that a secret has opened in any tenant, and whose data a reference uses
// in a tenant that has nothing to do with that row. It returns the look-up, and the doubt whether that is
// meant. There is none if the data says who someone is, since that lets the holder in as them.
func (p *Prover) StrayCredential(r statement.Reach) (lookup statement.Reach, doubt *Doubt) {
	tenants, logins := intent.TenantsAndLogins(r)
	if len(tenants) == 0 {
		return statement.Reach{}, nil
	}
	for _, v := range p.Sources(flow.NewList(r.Variant.Values...), false) {
		c := statement.ColumnOfValue(v)
		if c == nil || len(c.Variants) == 0 {
			continue
		}
		// A row that is mapped by reflection still shows its table, though not its columns.
		e, sources := c.Execution, c.Sources(c.Variants[0])
		if len(sources) != 1 || !sources[0].Ref.Table.InTenant() || sources[0].Ref.Table.IsTenants() {
			continue
		}
		lookup = statement.Reach{Execution: e, Variant: e.Variants[0], Ref: sources[0].Ref}
		if !p.showsSecret(lookup, false) || p.usesOwner(lookup, flow.NewList(tenants...)) {
			continue
		}
		if p.Holds(flow.NewList(logins...), func(login *flow.Value) bool { return login == v }) {
			return lookup, nil
		}
		return lookup, p.doubtAt(causes.StrayCredential, e.Supplier)
	}
	return statement.Reach{}, nil
}

// usesOwner reports whether the program may have minded whose row a look-up found: it has tested or read
// an owner or a parent, or the tenants come from the row.
func (p *Prover) usesOwner(lookup statement.Reach, tenants *flow.Value) bool {
	for predicate := range statement.Predicates(lookup.Ref.Filter) {
		if predicate.Role == confine.Owner || predicate.Role == confine.Parent || predicate.Role == confine.Session {
			return true
		}
	}
	saysWhose := func(source confine.Source) bool {
		role := source.Ref.Table.Role(source.Column)
		return (role == ownership.Parent || role == ownership.Owner) && !source.Ref.Table.NamesPerson(source.Column)
	}
	verdict := lookup.Variant.Verdict()
	return slices.Contains(p.Readers(tenants, true), lookup.Execution) || slices.ContainsFunc(lookup.Execution.Columns(), func(column *flow.Value) bool {
		if source, plain := statement.PlainSource(column); plain {
			return saysWhose(source)
		}
		return verdict.OpenEnded || slices.ContainsFunc(verdict.Outputs, func(o confine.Output) bool { return slices.ContainsFunc(o.Sources, saysWhose) })
	})
}
