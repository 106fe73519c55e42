package ownership

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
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

var (
	keyNames = setOf("id uid uuid guid ulid xid externalid publicid shortid refid rowid ctid")
	// secretWords end the name of a secret, before any of its digestWords.
	secretWords = setOf("token secret nonce otp jti apikey")
	digestWords = setOf("hash hashed digest sha256 prefix")
	// credentialTables hold a secret under one of the plainer credentialNames.
	credentialTables = setOf("session token invite invitation verification share reset credential key login magic otp state code challenge")
	credentialNames  = setOf("code key hash state value selector credid credentialid sid")
	secretQualifiers = setOf("api access secret session invite invitation verification reset share magic auth confirmation activation license cancel recovery unsubscribe confirm verify login")

	// lookupWords name lists that all tenants share.
	lookupWords = setOf("status state type kind level priority severity role plan currency country region language locale timezone provider")

	userLogins   = setOf("login handle subject sub phone name nickname")
	tenantLogins = setOf("slug subdomain domain cname host hostname customdomain handle")
	markNames    = setOf("public shared published global system builtin visibility private")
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
	case t.isMark(column):
		return PublicMark
	case t.owned && t.listsKeys(column):
		return Parent
	case t.family(column) == dataType:
		return None
	case linked && t.owned && (link.Table.owned || link.Table.hasMembers) && link.Table.identifies(link.Key):
		return Parent
	case !linked && t.isSecret(column):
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
	keyed := stem != nil && !lookupWords[stem[len(stem)-1]] || namesParty(column)
	return keyed && (t.owned || t.Definition == nil) && column != t.key()
}

// namesParty recognises approved_by, assigned_to and shared_with.
func namesParty(column string) bool {
	return slices.ContainsFunc([]string{"ed_by", "ed_to", "ed_with"}, func(end string) bool { return strings.HasSuffix(column, end) })
}

// listsKeys reports whether a column is an array of keys, such as editor_ids or members.
func (t *Table) listsKeys(column string) bool {
	c := t.column(column)
	return c != nil && strings.HasSuffix(c.Type, "[]") && (strings.HasSuffix(column, "_ids") || namesParty(column) || mentions(column, memberWords))
}

// identifies reports whether a value of the column picks one row among those of all tenants.
func (t *Table) identifies(column string) bool {
	if t.unique(column) || t.IsTenants() && t.kinds[column] == t.holds {
		return true
	}
	if column != t.key() && !keyNames[fold(column)] {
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

func (t *Table) isSecret(column string) bool {
	all := naming.Words(column)
	parts := slices.DeleteFunc(slices.Clone(all), func(w string) bool { return digestWords[w] })
	last := len(parts) - 1
	switch {
	case t.family(column) == integerType:
		return false
	case last >= 0 && (secretWords[parts[last]] || strings.HasSuffix(parts[last], "token") || strings.HasSuffix(parts[last], "tokenhash")):
		return true
	case last >= 0 && (parts[last] == "key" || parts[last] == "code") && (len(parts) < len(all) || last > 0 && secretQualifiers[parts[last-1]]):
		return true
	case t.isMailedKey(column):
		return true
	case !mentions(t.noun(), credentialTables), strings.HasSuffix(t.noun(), "value"):
		return false
	case last < 0 || credentialNames[strings.Join(parts, "")]:
		return true
	}
	return t.keyIsSecret(column)
}

// keyIsSecret reports whether a credential has no token but its key: a share link's uid, or the
// ID of a one-time flow or of a session that expires.
func (t *Table) keyIsSecret(column string) bool {
	if !keyNames[fold(column)] && column != t.key() {
		return false
	}
	if slices.ContainsFunc(t.Columns, func(c string) bool { return mentions(c, secretWords) }) {
		return false
	}
	if column != t.key() {
		return strings.Contains(t.noun(), "share")
	}
	if containsAny(t.noun(), "oauth_state", "challenge", "password_reset") {
		return true
	}
	return strings.HasSuffix(t.noun(), "session") && t.expires()
}

// isMailedKey reports whether a column is the random key of a reset or the like that expires and has
// nothing else to send to its recipient. An invitation is left out: its sender may revoke it by its key.
func (t *Table) isMailedKey(column string) bool {
	return column == t.key() && t.HoldsUUID(column) && t.expires() &&
		containsAny(t.noun(), "reset", "verif", "confirmation", "activation", "email_change", "nonce") &&
		!slices.ContainsFunc(t.Columns, func(c string) bool { return mentions(c, secretWords) || mentions(c, credentialNames) })
}

func (t *Table) expires() bool {
	return slices.ContainsFunc(t.Columns, func(c string) bool { return strings.Contains(c, "expir") })
}

func (t *Table) isLogin(column string) bool {
	name := fold(column)
	switch {
	case strings.HasSuffix(name, "email") || strings.HasSuffix(name, "username"):
		return t.owned
	case t.holds == tenant:
		return tenantLogins[name] || name == "name" && t.unique(column)
	case t.holds == person:
		// A key that refers to nothing here, such as google_id, comes from an identity provider.
		return userLogins[name] && (name != "name" || t.unique(column)) || keyStem(column) != nil && !keyNames[name] && !mentions(column, bystanderWords)
	}
	return t.has(person) && t.Has("provider") && (name == "subject" || name == "sub" ||
		keyStem(column) != nil && containsAny(name, "provider", "extern"))
}

func (t *Table) isMark(column string) bool {
	return markNames[strings.TrimPrefix(fold(column), "is")]
}
