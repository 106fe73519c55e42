package ownership

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
)

// ownerSearch finds owner columns, from the surest evidence to the weakest.
type ownerSearch struct {
	schema *Schema
	index  *nounIndex
	users  *Table
	// unnamedUsers says that only the program, and no name, shows which table that is.
	unnamedUsers bool
	// configured says that the config lists the owner columns, so that no other makes a table owned.
	configured bool
	// userKey is the name of the users' key where other tables refer to it by that same name, or "".
	userKey string
	// bound holds the owner columns that the program has shown, in a fixed order.
	bound []boundColumn
	// hasHolders says that some table other than one of credentials has a column named for its tenant or user.
	hasHolders bool
}

func findOwners(s *Schema, index *nounIndex, configured []string, learned []Learned) {
	o := &ownerSearch{schema: s, index: index, configured: len(configured) > 0}
	if o.users = o.findUsers(); o.users == nil {
		o.users = cmp.Or(o.usersBySignIn(learned), o.usersByClaim(learned))
		o.unnamedUsers = o.users != nil
	}
	s.users, o.userKey = o.users, o.findUserKey()
	o.hasHolders = o.findHolders()
	o.findMemberships()
	for _, name := range configured {
		o.ownEverywhere(name, kindByName(name), "the config names its owner column")
	}
	if !o.configured {
		o.tenantsByName()
		o.bound = o.accept(learned)
		o.tenantsByGroupName()
		o.markHolders(tenant)
		o.ownBound()
		o.tenantsBySpread()
		o.tenantsByMembership()
		o.tenantsByPairing(learned)
	}
	o.markHolders(tenant)
	if !o.configured {
		o.tenantsAbove(learned)
		o.tenantsByReference()
	}
	o.people()
	o.markHolders(person)
	o.rank()
}

func (o *ownerSearch) eachColumn(visit func(t *Table, column string)) {
	for _, t := range o.schema.Tables {
		for _, column := range t.Columns {
			if !t.global && !t.ownersFixed && t.kinds[column] == nobody && t.family(column) != dataType {
				visit(t, column)
			}
		}
	}
}

func (t *Table) own(column string, kind ownerKind, why string) {
	if !t.owned {
		t.owned, t.Why = true, fmt.Sprintf("%s (%s)", why, column)
	}
	if t.kinds[column] == nobody {
		t.kinds[column] = kind
		t.Owners = append(t.Owners, column)
	}
}

func (o *ownerSearch) ownEverywhere(name string, kind ownerKind, why string) {
	o.eachColumn(func(t *Table, column string) {
		if column == name {
			t.own(column, kind, why)
		}
	})
}

// kindByName classifies a column that is already known to be an owner.
func kindByName(column string) ownerKind {
	for _, set := range []*conventions.Convention{conventions.Holder, conventions.Creator, conventions.Party, conventions.Person} {
		if !conventions.Tenant.Matches(column) && (set.Matches(column) || ownerWord(column, set) != "") {
			return person
		}
	}
	if conventions.Bystander.Matches(column) {
		return person
	}
	return tenant
}

// findUsers returns the table that user_id refers to, or else the one named like it.
func (o *ownerSearch) findUsers() *Table {
	for _, t := range o.schema.Tables {
		if link := t.links["user_id"]; link.declared && link.Key == link.Table.key() && !link.Table.retired {
			return link.Table
		}
	}
	for _, noun := range userNouns {
		t := o.index.named(noun)
		if t != nil && t.key() != "" && (strings.Contains(noun, "user") || t.signsIn()) {
			return t
		}
	}
	return nil
}

// findUserKey recognises a key such as uid, which names the user in every table. It must be more
// than each table's name for its own key.
func (o *ownerSearch) findUserKey() string {
	if o.users == nil {
		return ""
	}
	key, balance := o.users.key(), 0
	if !conventions.Person.Matches(key) {
		return ""
	}
	for _, t := range o.schema.Tables {
		switch {
		case t == o.users || !t.Has(key) || t.Definition == nil:
		case t.isOwnKey(key) && t.Reference(key) != o.users:
			balance--
		default:
			balance++
		}
	}
	if balance <= 0 {
		return ""
	}
	return key
}

func (t *Table) signsIn() bool {
	return slices.ContainsFunc(t.Columns, func(c string) bool { return containsAny(c, "password", "username") })
}

func (o *ownerSearch) kindOf(t *Table, column string) ownerKind {
	if target := t.Reference(column); target != nil && target == o.users {
		return person
	}
	return kindByName(column)
}

// markHolders makes the table that owner columns of one kind refer to the table of those owners.
func (o *ownerSearch) markHolders(kind ownerKind) {
	for _, t := range o.schema.Tables {
		for _, column := range t.Owners {
			if t.kinds[column] != kind {
				continue
			}
			if link := o.holderOf(t, column); link.Table != nil {
				link.Table.hold(link.Key, kind)
				if link.Table != t || link.Key != column {
					t.links[column] = link
				}
			}
		}
	}
	if kind == person && o.users != nil && o.users.owned {
		o.users.hold(o.users.key(), person)
	}
}

func (o *ownerSearch) holderOf(t *Table, column string) Link {
	link := t.links[column]
	if link.declared || link.Table != nil && t.kinds[column] == tenant && o.isNamedBy(link.Table, column) {
		return link
	}
	target := o.users
	if t.kinds[column] == tenant {
		target = nil
		for _, stem := range append(stems(fold(column)), tenantLabel(fold(column))) {
			for _, noun := range spellings(stem) {
				if target == nil {
					target = o.index.named(noun)
				}
			}
		}
	}
	if target == nil || target.keyFor(column) == "" {
		return Link{}
	}
	return Link{Column: column, Table: target, Key: target.keyFor(column)}
}

// isNamedBy tells tenants, which tenant_id refers to, from user_tenants, which it does not.
func (o *ownerSearch) isNamedBy(target *Table, column string) bool {
	return slices.Contains(stems(fold(column)), fold(target.noun())) || !target.Has(column)
}

func spellings(noun string) []string {
	if all := []string{"org", "organization", "organisation"}; slices.Contains(all, noun) {
		return all
	}
	return []string{noun}
}

func (t *Table) hold(key string, kind ownerKind) {
	if t.global || t.ownersFixed || t.holds != nobody && t.holds != kind {
		return
	}
	t.holds = kind
	if _, linked := t.links["parent"]; !linked && t.Has("parent") && t.fits("parent", t, true) {
		t.links["parent"] = Link{Column: "parent", Table: t, Key: t.key()}
	}
	why := map[ownerKind]string{tenant: "it is the table of tenants", person: "it is the table of users"}[kind]
	for _, column := range []string{t.key(), key} {
		if column != "" {
			t.addColumns(column)
			t.own(column, kind, why)
		}
	}
}

// personWord returns the usual word by which a column names a user, or "". An author_id that
// refers to a table of authors names none.
func (o *ownerSearch) personWord(t *Table, column string) string {
	if column == o.userKey {
		return "user"
	}
	if o.unnamedUsers && t.links[column].declared && t.Reference(column) == o.users && t != o.users && !t.optional(column) && !conventions.Bystander.Matches(column) {
		return "user"
	}
	word := ownerWord(column, conventions.Holder) + ownerWord(column, conventions.Creator)
	// Beside a repo or a user_id, a bare owner is a name at some other service.
	if word == "" && t.Definition != nil && (column == "creator" || column == "owner" && !t.Has("repo") && !t.Has("user_id")) {
		word = column
	}
	target := t.Reference(column)
	if word != "user" && target != nil && target != o.users && !slices.Contains(userNouns, fold(target.noun())) {
		return ""
	}
	return word
}

func (o *ownerSearch) people() {
	tenants := o.schema.HasTenants()
	o.eachColumn(func(t *Table, column string) {
		word := o.personWord(t, column)
		switch {
		case word == "", t.IsTenants() && !conventions.Holder.Lists(word), t == o.users && column != t.key():
		case !t.owned && (o.configured || o.onlyRecordsCreator(t, column) && (tenants || !o.hasOwner(t))):
			// It makes no table owned, though it confines one that a parent makes so.
			t.kinds[column] = person
		default:
			t.own(column, person, "it has a person column")
		}
	})
	usersAreOwned := o.users != nil && o.users.owned
	if o.configured || !usersAreOwned && !slices.ContainsFunc(o.schema.Tables, func(t *Table) bool { return t.has(person) }) {
		return
	}
	var parties []boundColumn
	o.eachColumn(func(t *Table, column string) {
		if !t.owned && t != o.users && (!t.optional(column) || t.holdsSecret()) && o.isParty(t, column) && !t.actsForAnother(column) && !t.mayBeChild(o.users) {
			parties = append(parties, boundColumn{t, column, person})
		}
	})
	for _, p := range parties {
		p.table.own(p.column, p.kind, "it refers to a user")
	}
}

func (o *ownerSearch) isParty(t *Table, column string) bool {
	link := t.links[column]
	if link.Table == nil {
		return ownerWord(column, conventions.Party) != ""
	}
	return link.Table == o.users && link.declared && (!conventions.Bystander.Matches(column) || ownerWord(column, conventions.Party) != "")
}

// actsForAnother recognises the impersonator_id of a credential that is issued for its impersonated_id.
func (t *Table) actsForAnother(column string) bool {
	agent := strings.Join(keyStem(column), "")
	if !strings.HasSuffix(agent, "er") && !strings.HasSuffix(agent, "or") || !t.holdsCredentials() {
		return false
	}
	verb := agent[:len(agent)-len("er")]
	return slices.ContainsFunc(t.Columns, func(c string) bool {
		other := strings.Join(keyStem(c), "")
		return (other == verb+"ed" || other == verb+"ee") && t.Reference(c) == t.Reference(column)
	})
}

func (t *Table) holdsCredentials() bool {
	return t.holdsSecret() || conventions.CredentialTable.Matches(t.Name)
}

// holdsSecret reports whether a table keeps credentials. One of those is its user's, even where an ORM leaves the key nullable.
func (t *Table) holdsSecret() bool {
	return slices.ContainsFunc(t.Columns, func(c string) bool { return t.unique(c) && conventions.Secret.Of(c) == conventions.Fact })
}

func (t *Table) mayBeChild(users *Table) bool {
	return slices.ContainsFunc(t.Columns, func(c string) bool {
		target := t.Reference(c)
		return target != nil && target != users && target.owned
	})
}

// rank puts each table's primary owner first: tenants before people, holders before creators, and
// then the name that most tables have.
func (o *ownerSearch) rank() {
	uses := map[string]int{}
	for _, t := range o.schema.Tables {
		for _, column := range t.Owners {
			uses[column]++
		}
	}
	for _, t := range o.schema.Tables {
		weight := func(column string) int {
			switch {
			case t.kinds[column] == tenant && (t.holds != tenant || t.Reference(column) != nil || ownerWord(column, conventions.Tenant) != "" && column != t.key()):
				return 0
			case t.IsTenants() && column == t.key():
				return 1
			case ownerWord(column, conventions.Holder) != "" || column == o.userKey:
				return 2
			}
			return 3
		}
		if !t.ownersFixed {
			slices.SortStableFunc(t.Owners, func(a, b string) int {
				return (weight(a)-weight(b))*(len(o.schema.Tables)+1) + uses[b] - uses[a]
			})
		}
	}
}
