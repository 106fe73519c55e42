package ownership

import "slices"

// usersBySignIn finds the table of users in any language. Credentials lead to it, and its rows belong to
// something that has other contents: by a column, or by a table of pairs that the program consults.
func (o *ownerSearch) usersBySignIn(learned []Learned) *Table {
	var signedIn []*Table
	for _, l := range learned {
		if t := o.schema.Table(l.Table); l.SignsIn && t != nil && t.key() != "" {
			signedIn = append(signedIn, t)
		}
	}
	for _, users := range o.schema.Tables {
		if !slices.Contains(signedIn, users) || !o.isReferred(users) {
			continue
		}
		found := slices.ContainsFunc(users.Columns, func(c string) bool {
			return users.links[c].declared && users.Reference(c) != users && slices.Contains(signedIn, users.Reference(c))
		})
		for _, l := range learned {
			if t := o.schema.Table(l.Table); t != nil && l.binds() && t.Reference(l.Column) == users && t.pairs(l.Column) {
				t.listsMembers, found = true, true
			}
		}
		if found && !slices.ContainsFunc(signedIn, func(t *Table) bool { return t != users && t.refersTo(users) && o.isReferred(t) }) {
			return users
		}
	}
	return nil
}

// usersByClaim finds the table of users in any language, by a foreign key that is compared with the caller's user ID.
func (o *ownerSearch) usersByClaim(learned []Learned) *Table {
	var users *Table
	for _, l := range learned {
		t := o.schema.Table(l.Table)
		if t == nil || !l.binds() || !t.links[l.Column].declared || OwnerLikeName(l.Column) || !o.holdsUser(l) {
			continue
		}
		if users != nil && users != t.Reference(l.Column) {
			return nil
		}
		users = t.Reference(l.Column)
	}
	return users
}

// isReferred is false of a table of credentials, which nothing else refers to.
func (o *ownerSearch) isReferred(target *Table) bool {
	return slices.ContainsFunc(o.schema.Tables, func(t *Table) bool { return t != target && t.refersTo(target) })
}

// pairs reports whether the table relates what a column refers to with the rows of one other table, each
// pair at most once.
func (t *Table) pairs(column string) bool {
	return slices.ContainsFunc(append(slices.Clip(t.Uniques), t.PrimaryKey), func(key []string) bool {
		return len(key) == 2 && slices.Contains(key, column) && t.links[key[0]].declared && t.links[key[1]].declared && t.Reference(key[0]) != t.Reference(key[1])
	})
}
