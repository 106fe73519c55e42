// Package keys says what a column holds the keys of.
package keys

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// Domain says what a value is the key of. A check of a value in one domain says nothing of another. The
// zero value is any key.
type Domain struct {
	// Table is nil if it is not known, or if there is no table of tenants or users.
	Table *ownership.Table
	Kind  Kind
	// Sure says that the schema declares this, and that it is not read from a name.
	Sure bool
	// UUID says that no value is the key of two tables by accident.
	UUID bool
	// Everywhere says that the value picks a person's rows in all tenants, and InTenant that it was found
	// among the people of one. Only the principal's own ID will do for the first.
	Everywhere, InTenant bool
	// Named is the column whose name is all that shows this domain, if there is one.
	Named *Column
}

// Unnamed returns the domain as every column that shares it has it.
func (d Domain) Unnamed() Domain {
	d.Named = nil
	return d
}

// Kind is what a key can stand for.
type Kind uint8

// The kinds.
const (
	Any Kind = iota
	Row
	Tenant
	Person
)

// Column is one of a table.
type Column struct {
	Table *ownership.Table
	Name  string
}

// Of returns the domain of the values of a column.
func Of(t *ownership.Table, column string) Domain {
	d := Domain{Table: t.KeyedTable(column), UUID: t.HoldsUUID(column)}
	d.Sure = t.ReferenceIsDeclared(column) || d.Table == t && t.Definition != nil && t.IsKey(column)
	switch {
	case t.IsPolymorphic(column):
		return Domain{}
	case t.Role(column) == ownership.Owner && (!d.Sure || d.Table != nil && !d.Table.IsTenants()):
		// An owner_id or account_id may hold either kind.
		if d.Table, d.Sure = nil, true; conventions.Tenant.Matches(column) {
			d.Kind = Tenant
		} else if conventions.UserClaim.Matches(column) {
			d.Kind = Person
		}
	case d.Table == nil:
	case d.Table.IsUsers():
		d.Kind = Person
	case d.Table.IsTenants():
		d.Kind = Tenant
	default:
		d.Kind = Row
	}
	if d.Kind != Any && !d.Sure || d.Kind == Person && t.Reference(column) == nil && !t.IsUsers() {
		d.Named = &Column{t, column}
	}
	return d
}

// NamesPersonInTenant reports whether a predicate picks a tenant's rows by a person who may be in other tenants too.
func NamesPersonInTenant(predicate *confine.KeyPredicate) bool {
	t := predicate.Ref.Table
	users := t.Reference(predicate.Column)
	return t.NamesPerson(predicate.Column) && t.InTenant() && users != nil && !users.InTenant()
}
