package ownership

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// IsMembership reports whether the table lists users as the members of something.
func (t *Table) IsMembership() bool {
	return slices.ContainsFunc(t.Columns, t.NamesPerson) && (conventions.Member.Matches(t.noun()) || t.grantsRights() || t.listsMembers)
}

// grantsRights recognises a table such as project_users or users_projects that gives each user a role.
func (t *Table) grantsRights() bool {
	return slices.ContainsFunc(t.Columns, func(c string) bool { return conventions.Right.Matches(c) }) &&
		slices.ContainsFunc(t.Columns, func(c string) bool {
			stem := keyStem(c)
			rest := slices.DeleteFunc(naming.Words(t.noun()), func(w string) bool { return slices.Contains(stem, naming.Singular(w)) })
			return t.Reference(c) != nil && !isIncidental(c) && len(rest) == 1 && naming.Singular(rest[0]) == "user" && len(naming.Words(t.noun())) > 1
		})
}

// isRoster reports whether the table's one owner column lists people whom others put there.
func (t *Table) isRoster() bool {
	parts := naming.Words(t.noun())
	return len(t.Parents) > 0 && !t.optional(t.Parents[0].Column) && (ownerWord(t.Owners[0], conventions.Holder) == "user" || t.Owners[0] == "uid") &&
		len(parts) > 0 && (conventions.Roster.Lists(parts[len(parts)-1]) || t.grantsRights())
}

// findMemberships finds the tables, of any name, that give a user one role in each of something.
func (o *ownerSearch) findMemberships() {
	for _, t := range o.schema.Tables {
		t.listsMembers = t.listsMembers || o.givesCallerRole(t) && slices.ContainsFunc(t.Uniques, func(key []string) bool {
			at := slices.IndexFunc(key, func(c string) bool { return o.personWord(t, c) == "user" })
			return len(key) == 2 && at >= 0 && t.Reference(key[1-at]) != nil && t.Reference(key[1-at]) != o.users && !isIncidental(key[1-at])
		})
	}
}

// givesCallerRole reports whether a table has a role, and the program looks for the principal in it.
func (o *ownerSearch) givesCallerRole(t *Table) bool {
	return slices.ContainsFunc(t.Columns, func(c string) bool { return slices.Contains(naming.Words(c), "role") }) &&
		slices.ContainsFunc(t.Columns, func(c string) bool { return t.compared[c] == Principal && o.personWord(t, c) == "user" })
}

// tenantsByMembership finds the tenants that have no usual name: what users are members of, where that
// belongs to nobody. Either the program reads the caller's role in it, or it has contents and there are
// no other tenants.
func (o *ownerSearch) tenantsByMembership() {
	others := o.schema.HasTenants()
	var found []Link
	for _, t := range o.schema.Tables {
		link, ok := o.groupOf(t)
		if ok && !link.Table.global && !t.has(tenant) && !o.hasOwner(link.Table) && (o.givesCallerRole(t) || !others && o.hasContents(link.Table)) {
			found = append(found, link)
		}
	}
	for _, link := range found {
		above := o.ancestors(link.Table)
		if slices.ContainsFunc(found, func(other Link) bool { return slices.Contains(above, other.Table) }) {
			continue
		}
		o.eachColumn(func(t *Table, column string) {
			if column == link.Column && t.Reference(column) == link.Table && (!others || !t.has(tenant)) {
				t.own(column, tenant, "it refers to what users are members of")
			}
		})
	}
}

// MayListMembers reports whether the table pairs each person at most once with a value that may be a tenant's key.
func (t *Table) MayListMembers(person, group string) bool {
	return t.kinds[group] == nobody && t.family(group) != dataType && !isIncidental(group) && !t.polymorphic(group) &&
		slices.ContainsFunc(t.Uniques, func(key []string) bool {
			return len(key) == 2 && slices.Contains(key, person) && slices.Contains(key, group)
		})
}

// tenantsByPairing finds the tenants that have neither a usual name nor a table: the program reads rows by their key
// only where another row pairs it with the principal.
func (o *ownerSearch) tenantsByPairing(learned []Learned) {
	if o.schema.HasTenants() {
		return
	}
	for _, l := range learned {
		if pairs := o.schema.Table(l.Table); l.Gates && l.OfRead && pairs != nil && !pairs.global && pairs.Reference(l.Column) == nil {
			pairs.listsMembers = true
			o.ownEverywhere(l.Column, tenant, "the program checks that the principal is a member of it")
		}
	}
}

// groupOf returns the link to what a table lists the members of.
func (o *ownerSearch) groupOf(t *Table) (Link, bool) {
	// Those who take part in something, such as an event, need not be the only ones who may see it.
	listsMembers := conventions.Member.Of(t.noun()) == conventions.Fact || t.grantsRights() || t.listsMembers
	if !listsMembers || !slices.ContainsFunc(t.Columns, func(c string) bool { return o.personWord(t, c) == "user" }) {
		return Link{}, false
	}
	var links []Link
	for _, column := range t.Columns {
		link := t.links[column]
		if link.Table == nil || link.Table == o.users || link.Table == t || isIncidental(column) {
			continue
		}
		if kinship(t, link.Table) > 0 {
			return link, true
		}
		links = append(links, link)
	}
	if len(links) != 1 {
		return Link{}, false
	}
	return links[0], true
}

// hasContents tells a tenant from a group that only hands out rights.
func (o *ownerSearch) hasContents(group *Table) bool {
	return slices.ContainsFunc(o.schema.Tables, func(t *Table) bool {
		if t == group || t == o.users || t.key() == "" || conventions.Roster.Matches(t.noun()) || conventions.Right.Matches(t.noun()) {
			return false
		}
		return slices.ContainsFunc(t.Columns, func(c string) bool { return t.Reference(c) == group && !t.optional(c) })
	})
}

// share recognises what nests in itself and is given to users by a table of bare pairs, as folders are. That
// is no tenant: each row belongs to the users that it is paired with, which makes the pairs its parent.
func (o *ownerSearch) share(t *Table) bool {
	if o.users == nil || t == o.users || t.owned || t.global || !t.refersTo(t) || o.users.refersTo(t) || conventions.Group.Lists(t.noun()) {
		return false
	}
	for _, pairs := range o.schema.Tables {
		if conventions.Member.Matches(pairs.noun()) || slices.ContainsFunc(pairs.Columns, conventions.Right.Matches) {
			continue
		}
		for _, key := range append(slices.Clip(pairs.Uniques), pairs.PrimaryKey) {
			at := slices.IndexFunc(key, func(c string) bool { return pairs.Reference(c) == t })
			if len(key) == 2 && at >= 0 && o.personWord(pairs, key[1-at]) == "user" {
				t.Parents = []Link{{Column: pairs.ReferenceKey(key[at]), Table: pairs, Key: key[at]}}
				return true
			}
		}
	}
	return false
}

// confers reports whether the table's pairs are what makes its parent someone's.
func (t *Table) confers() bool {
	return slices.ContainsFunc(t.Parents, func(up Link) bool { return len(up.Table.Parents) > 0 && up.Table.Parents[0].Table == t })
}
