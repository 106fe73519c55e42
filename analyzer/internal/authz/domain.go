package authz

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// domain says what a value is the key of. A check of a value in one domain says nothing of another. The
// zero value is any key.
type domain struct {
	// table is nil if it is not known, or if there is no table of tenants or users.
	table *ownership.Table
	kind  keyKind
	// sure says that the schema declares this, and that it is not read from a name.
	sure bool
	// uuid says that no value is the key of two tables by accident.
	uuid bool
	// everywhere says that the value picks a person's rows in all tenants, and inTenant that it was found
	// among the people of one. Only the principal's own ID will do for the first.
	everywhere, inTenant bool
	// named is the column whose name is all that shows this domain, if there is one.
	named *tableColumn
}

// unnamed returns the domain as every column that shares it has it.
func (d domain) unnamed() domain {
	d.named = nil
	return d
}

type keyKind uint8

const (
	anyKey keyKind = iota
	rowKey
	tenantKey
	personKey
)

func (p *Prover) domainOf(t *ownership.Table, column string) domain {
	key := tableColumn{t, column}
	d, known := p.domains[key]
	if !known {
		d = inferDomain(t, column)
		p.domains[key] = d
	}
	return d
}

type tableColumn struct {
	table  *ownership.Table
	column string
}

func inferDomain(t *ownership.Table, column string) domain {
	d := domain{table: t.KeyedTable(column), uuid: t.HoldsUUID(column)}
	d.sure = t.ReferenceIsDeclared(column) || d.table == t && t.Definition != nil && t.IsKey(column)
	switch {
	case t.IsPolymorphic(column):
		return domain{}
	case t.Role(column) == ownership.Owner && (!d.sure || d.table != nil && !d.table.IsTenants()):
		// An owner_id or account_id may hold either kind.
		if d.table, d.sure = nil, true; conventions.Tenant.Matches(column) {
			d.kind = tenantKey
		} else if conventions.UserClaim.Matches(column) {
			d.kind = personKey
		}
	case d.table == nil:
	case d.table.IsUsers():
		d.kind = personKey
	case d.table.IsTenants():
		d.kind = tenantKey
	default:
		d.kind = rowKey
	}
	if d.kind != anyKey && !d.sure {
		d.named = &tableColumn{t, column}
	}
	return d
}

// wantedBy returns the domain in which a predicate's value must have been checked.
func (p *Prover) wantedBy(predicate *confine.KeyPredicate) domain {
	d := p.domainOf(predicate.Ref.Table, predicate.Column)
	d.everywhere = namesPersonInTenant(predicate)
	return d
}

// shownBy returns the domain in which a row that was found by a predicate checks its value.
func (p *Prover) shownBy(predicate *confine.KeyPredicate) domain {
	d := p.domainOf(predicate.Ref.Table, predicate.Column)
	d.inTenant = namesPersonInTenant(predicate)
	return d
}

// namesPersonInTenant reports whether a predicate picks a tenant's rows by a person who may be in other tenants too.
func namesPersonInTenant(predicate *confine.KeyPredicate) bool {
	t := predicate.Ref.Table
	users := t.Reference(predicate.Column)
	return t.NamesPerson(predicate.Column) && t.InTenant() && users != nil && !users.InTenant()
}

// domainOfValue returns what a column or a claim of the principal is the key of.
func (p *Prover) domainOfValue(v *flow.Value) domain {
	if source, plain := statement.PlainSource(v); plain {
		return p.domainOf(source.Ref.Table, source.Column)
	}
	if v.Source != flow.FromPrincipal || v.Parent() == nil || !conventions.UserClaim.Matches(v.Name) {
		return domain{}
	}
	// A program may use the subject as its tenant, but not if the principal has a tenant too.
	for claim := range v.Parent().Parts {
		if conventions.Tenant.Matches(claim.Name) && flow.LooksLikeID(claim.Name) {
			return domain{kind: personKey}
		}
	}
	return domain{}
}

// fits is the claim that a key of one domain will do for another. The site is where it was checked or read.
func (p *Prover) fits(got, want domain, at interp.Site) flow.Paths {
	switch {
	case got.inTenant && want.everywhere:
		return flow.NoPaths
	case got.kind == anyKey || want.kind == anyKey || got.uuid || want.uuid:
		return flow.AllPaths
	case got.kind == want.kind && (got.table == want.table || got.table == nil || want.table == nil):
		return flow.AllPaths
	case got.sure && want.sure || at.Frame == nil:
		return flow.NoPaths
	}
	named := want.named
	if named == nil || got.named != nil && named.table.IsKey(named.column) {
		named = got.named
	}
	if named == nil {
		return p.use(&Fact{Kind: Keyed, Site: at, Doubt: p.doubtAt(UnclearSQL, at)}, flow.AllPaths)
	}
	return p.use(&Fact{Kind: Keyed, Site: at, Doubt: p.doubtAbout(NamedReference, named.table.Name+"."+named.column, Outside, at)}, flow.AllPaths)
}
