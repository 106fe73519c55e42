package ownership

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
)

func (o *ownerSearch) tenantsByName() {
	const why = "it has a tenant column"
	o.eachColumn(func(t *Table, column string) {
		if ownerWord(column, conventions.Tenant) != "" {
			t.own(column, tenant, why)
		}
	})
	// A label such as workspace_slug is a tenant only where no key does that job. A lone
	// "organization" is more likely what someone typed into a form.
	keyed := o.schema.HasTenants()
	labels := map[string]int{}
	o.eachColumn(func(_ *Table, column string) { labels[column]++ })
	o.eachColumn(func(t *Table, column string) {
		word := tenantLabel(fold(column))
		sure := word == "tenant" || word == "workspace" || labels[column] > 1
		if word != "" && sure && !t.has(tenant) && (!keyed || o.index.named(word) != nil) {
			t.own(column, tenant, why)
		}
	})
}

func (o *ownerSearch) tenantsByGroupName() {
	o.eachColumn(func(t *Table, column string) {
		if word := ownerWord(column, conventions.Group); word != "" && !t.has(tenant) && o.standsAlone(t, column) && !o.isElsewhere(t, column) {
			t.own(column, o.kindOf(t, column), "it has a tenant column")
		}
	})
}

// isElsewhere reports whether a column names a group in some other system: it refers to nothing here, one
// table alone has it, and that also says which user its rows are for.
func (o *ownerSearch) isElsewhere(t *Table, column string) bool {
	return t.Definition != nil && t.Reference(column) == nil && t.compared[column] == Nothing && o.users != nil && t != o.users && !conventions.Member.Matches(t.noun()) &&
		slices.ContainsFunc(t.Columns, func(c string) bool { return ownerWord(c, conventions.Holder) != "" }) &&
		!slices.ContainsFunc(o.schema.Tables, func(other *Table) bool { return other != t && other.Has(column) })
}

// tenantsBySpread finds the tenants of a schema that has no name for them: what each user belongs to,
// and most tables too.
func (o *ownerSearch) tenantsBySpread() {
	const fewest = 4
	if o.users == nil || o.schema.HasTenants() {
		return
	}
	for _, column := range o.users.Columns {
		if keyStem(column) == nil || o.users.optional(column) || o.users.isOwnKey(column) || o.kindOf(o.users, column) != tenant {
			continue
		}
		having := slices.DeleteFunc(slices.Clone(o.schema.Tables), func(t *Table) bool { return !t.Has(column) || t.isOwnKey(column) || t.optional(column) })
		if n := len(having); n >= fewest && n*2 >= len(o.schema.Tables) && o.canOwn(o.users, Learned{Column: column}) {
			o.ownEverywhere(column, tenant, "it shares a column with the users and most tables")
			return
		}
	}
}

// standsAlone reports whether what the column refers to belongs to nobody else, as a tenant does.
// A bank account belongs to a user, and a team to its organization.
func (o *ownerSearch) standsAlone(t *Table, column string) bool {
	target := t.Reference(column)
	if target == nil && column == t.key() {
		target = t
	}
	if target == nil {
		return t.Definition == nil || !t.optional(column)
	}
	return !target.global && !slices.ContainsFunc(target.Columns, func(c string) bool {
		return ownerWord(c, conventions.Tenant) != "" || o.personWord(target, c) == "user" ||
			c != target.key() && (target.kinds[c] == tenant || o.isBound(c) && c != column)
	})
}

// hasOwner reports whether names alone give a table an owner, directly or through required parents.
func (o *ownerSearch) hasOwner(t *Table) bool {
	return slices.ContainsFunc(append(o.ancestors(t), t), func(t *Table) bool {
		return t.owned || slices.ContainsFunc(t.Columns, func(c string) bool { return o.personWord(t, c) != "" && !o.onlyRecordsCreator(t, c) })
	})
}

// ancestors returns the tables, other than the users, that a table reaches by required references.
func (o *ownerSearch) ancestors(t *Table) []*Table {
	found := []*Table{t}
	for i := 0; i < len(found); i++ {
		for _, column := range found[i].Columns {
			target := found[i].Reference(column)
			if target != nil && target != o.users && !found[i].optional(column) && !slices.Contains(found, target) {
				found = append(found, target)
			}
		}
	}
	return found[1:]
}

// tenantsByReference accepts a required foreign key to the tenants under any name.
func (o *ownerSearch) tenantsByReference() {
	o.eachColumn(func(t *Table, column string) {
		link := t.links[column]
		if link.declared && link.Table.holds == tenant && !t.has(tenant) && !t.optional(column) {
			t.own(column, tenant, "it refers to the table of tenants")
		}
	})
}

// tenantsAbove accepts what the tenants belong to as a tenant too, where the principal names it and it has
// other contents.
func (o *ownerSearch) tenantsAbove(learned []Learned) {
	for _, l := range learned {
		t := o.schema.Table(l.Table)
		if t == nil || !l.binds() || t.holds != tenant || t.optional(l.Column) || isIncidental(l.Column) || !sameStem(l.As, l.Column) {
			continue
		}
		link := t.links[l.Column]
		above := link.Table
		if above == nil || link.loose || above == o.users || above.IsTenants() || above.global ||
			!slices.ContainsFunc(o.schema.Tables, func(other *Table) bool { return other != t && other != above && other.refersTo(above) }) {
			continue
		}
		o.eachColumn(func(part *Table, column string) {
			if column == l.Column && part.Reference(column) == above && (part == t || !part.has(tenant)) {
				part.own(column, tenant, "it refers to what the tenants belong to")
			}
		})
		above.hold(link.Key, tenant)
	}
}
