package ownership

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
)

// Role says what a column's value identifies.
type Role uint8

// The roles of a column.
const (
	// None is data, a key of a global table, or a name that is unique only within a tenant.
	None Role = iota
	// Owner is an owner column, or the key of the table of tenants or of users.
	Owner
	// Parent is a key of another owned table, or is named like one whose table cannot be found.
	Parent
	// Key is the row's own key, unique across tenants.
	Key
	// Secret is a token or its hash.
	Secret
	// Login is a login name or a tenant's slug.
	Login
	// PublicMark says whether a row is open to everyone.
	PublicMark
)

// Role classifies a column.
func (t *Table) Role(column string) Role {
	if role, ok := t.roles[column]; ok {
		return role
	}
	return t.roleOf(column)
}

func (t *Table) classify() {
	t.roles = make(map[string]Role, len(t.Columns))
	for _, column := range t.Columns {
		t.roles[column] = t.roleOf(column)
	}
}

func (t *Table) roleOf(column string) Role {
	link, linked := t.links[column]
	switch {
	case t.owned && t.kinds[column] != nobody:
		return Owner
	case t.Openness(column) != conventions.None:
		return PublicMark
	case t.owned && t.listsKeys(column):
		return Parent
	case t.family(column) == dataType:
		return None
	case linked && t.owned && (link.Table.owned || link.Table.hasMembers) && link.Table.identifies(link.Key):
		return Parent
	case slices.Contains(t.secret, column), !linked && t.Secrecy(column) != conventions.None:
		return Secret
	case !linked && t.isLogin(column):
		return Login
	case t.identifies(column):
		return Key
	case (!linked || link.loose && !link.Table.owned && link.Key != "id") && t.namesSomething(column):
		return Parent
	}
	return None
}

// namesSomething reports whether a column such as target_id holds a key that has no known table.
func (t *Table) namesSomething(column string) bool {
	stem := keyStem(column)
	keyed := stem != nil && !conventions.SharedList.Lists(stem[len(stem)-1]) || namesParty(column)
	// A number that each owner gives its own rows picks a row of every owner.
	numbersRows := strings.Join(stem, "_") == t.noun() && t.UniquePerOwner(column)
	return keyed && (t.owned || t.Definition == nil) && column != t.key() && !numbersRows
}

// namesParty recognises approved_by, assigned_to and shared_with.
func namesParty(column string) bool {
	return slices.ContainsFunc([]string{"ed_by", "ed_to", "ed_with"}, func(end string) bool { return strings.HasSuffix(column, end) })
}

// listsKeys reports whether a column is an array of keys, such as editor_ids or members.
func (t *Table) listsKeys(column string) bool {
	c := t.column(column)
	return c != nil && strings.HasSuffix(c.Type, "[]") && (strings.HasSuffix(column, "_ids") || namesParty(column) || conventions.Member.Matches(column))
}

// identifies reports whether a value of the column picks one row among those of all tenants.
func (t *Table) identifies(column string) bool {
	if t.unique(column) || t.IsTenants() && t.kinds[column] == t.holds {
		return true
	}
	if column != t.key() && !conventions.OwnKey.Lists(fold(column)) {
		return false
	}
	if c := t.column(column); c != nil && c.Auto || t.family(column) == uuidType || strings.HasSuffix(column, "uid") {
		return true
	}
	return !slices.ContainsFunc(t.Uniques, func(u []string) bool {
		return slices.Contains(u, column) && slices.ContainsFunc(u, func(c string) bool {
			return c != column && (t.kinds[c] != nobody || t.Reference(c) != nil)
		})
	})
}

func (t *Table) isLogin(column string) bool {
	name := fold(column)
	switch {
	case conventions.Login.Matches(column):
		return t.owned
	case t.holds == tenant:
		return conventions.TenantLogin.Lists(name) || name == "name" && t.unique(column)
	case t.holds == person:
		// A key that refers to nothing here, such as google_id, comes from an identity provider.
		provided := keyStem(column) != nil && !conventions.OwnKey.Lists(name) && !conventions.Bystander.Matches(column)
		return provided || conventions.UserLogin.Lists(name) && name != "name" || t.unique(column) && conventions.UserLogin.Matches(column)
	}
	return t.has(person) && t.Has("provider") && (name == "subject" || name == "sub" ||
		keyStem(column) != nil && containsAny(name, "provider", "extern"))
}

// MemberKey returns a name for a member of a document in a column, under which it is a parent key. It
// returns "" unless the member, which may be given as a path, is named after an owned table.
func (s *Schema) MemberKey(t *Table, column, member string) string {
	stem := keyStem(member[strings.LastIndexByte(member, '.')+1:])
	if stem == nil || !t.owned {
		return ""
	}
	for _, parent := range s.Tables {
		if fold(parent.noun()) == strings.Join(stem, "") && s.named(parent.Name).owned && !parent.IsTenants() {
			return column + "." + strings.Join(stem, "_") + "_id"
		}
	}
	return ""
}
