package amend

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// Owner is an owner column that a statement could test, and the way to it from the statement's table.
type Owner struct {
	Via    []ownership.Link
	Table  *ownership.Table
	Column string
}

// String names the column, with its table if that is an ancestor.
func (o Owner) String() string {
	if len(o.Via) == 0 {
		return o.Column
	}
	return o.Table.Name + "." + o.Column
}

// IsPerson reports whether the column holds a user rather than a tenant.
func (o Owner) IsPerson() bool { return o.Table.NamesPerson(o.Column) }

// Passes reports whether the way leads into a table.
func (o Owner) Passes(t *ownership.Table) bool {
	return slices.ContainsFunc(o.Via, func(l ownership.Link) bool { return l.Table == t })
}

// maxDetour bounds the parents that are followed by choice. A child is always followed to an owner column.
const maxDetour = 3

// PrimaryOwner returns the owner that a table's rows are kept apart by: the tenant, also where the table
// itself has only an author. keys are the columns by which the statement picks its rows.
func PrimaryOwner(t *ownership.Table, keys []string) Owner {
	o := Owner{Table: t}
	for {
		parents := slices.DeleteFunc(slices.Clone(o.Table.Parents), func(l ownership.Link) bool {
			keyed := slices.Contains(keys, l.Column)
			return len(o.Via) >= maxDetour || l.Table == t || o.Passes(l.Table) || !decides(o.Table, l, keyed) || !keyed && MayBeNull(o.Table, l.Column)
		})
		if len(parents) == 0 && len(o.Table.Owners) > 0 {
			o.Column = o.Table.Owners[0]
			return o
		}
		if len(parents) == 0 {
			parents = o.Table.Parents[:1]
		}
		link := parents[max(0, slices.IndexFunc(parents, func(l ownership.Link) bool { return slices.Contains(keys, l.Column) }))]
		o.Via, o.Table, keys = append(o.Via, link), link.Table, nil
	}
}

// decides reports whether a parent says whose a row is, rather than the row's own columns.
func decides(t *ownership.Table, parent ownership.Link, keyed bool) bool {
	switch {
	case parent.Table.Shared() || t.IsTenants() || t.AllOwners:
		return false
	case len(t.Owners) == 0:
		return true
	case t.NamesPerson(t.Owners[0]):
		return parent.Table.InTenant() || keyed
	}
	// The tenant in a share is the one that is given the row.
	return Grantee(t, parent) == t.Owners[0]
}

// Owners returns every owner that could be tested, the primary one first and then the nearest.
func Owners(t *ownership.Table, keys []string) []Owner {
	const enough = 12
	primary := PrimaryOwner(t, keys)
	owners := []Owner{primary}
	for queue := []Owner{{Table: t}}; len(queue) > 0 && len(owners) < enough; queue = queue[1:] {
		o := queue[0]
		for _, o.Column = range o.Table.Owners {
			if o.Column != primary.Column || !slices.EqualFunc(o.Via, primary.Via, func(a, b ownership.Link) bool { return a.Column == b.Column }) {
				owners = append(owners, o)
			}
		}
		for _, l := range o.Table.Parents {
			if len(o.Via) < maxDetour && l.Table != t && !o.Passes(l.Table) {
				queue = append(queue, Owner{Via: append(slices.Clone(o.Via), l), Table: l.Table})
			}
		}
	}
	return owners
}

// Grantee returns the column in which a table lists the people or tenants that have to do with a parent
// row besides its owner, or "".
func Grantee(t *ownership.Table, parent ownership.Link) string {
	words := naming.Words(bareName(t))
	isRoster := len(words) > 0 && conventions.Roster.Lists(naming.Singular(words[len(words)-1]))
	for _, column := range t.Columns {
		target := t.Reference(column)
		if t.IsUnique(parent.Column) || t.Role(column) != ownership.Owner && (target == nil || !target.IsTenants()) {
			continue
		}
		paired := slices.ContainsFunc(t.Uniques, func(key []string) bool {
			return len(key) == 2 && slices.Contains(key, column) && slices.Contains(key, parent.Column)
		})
		// Many tables repeat their parent's tenant, and lead each key with it.
		repeated := !HoldsPerson(t, column) && slices.Contains(parent.Table.Owners, column)
		if paired && (!repeated || isRoster || IsShare(t)) && !t.ReferenceIncludesOwner(parent.Column) || (isRoster || IsShare(t)) && !repeated {
			return column
		}
	}
	return ""
}

// HoldsPerson reports whether a column holds a user, as the owner or otherwise.
func HoldsPerson(t *ownership.Table, column string) bool {
	target := t.Reference(column)
	return t.NamesPerson(column) || target != nil && target.IsUsers()
}

// IsShare reports whether a table's name says that it hands rows to others.
func IsShare(t *ownership.Table) bool {
	return slices.ContainsFunc(naming.Words(bareName(t)), func(word string) bool { return strings.HasPrefix(word, "share") || word == "sharing" })
}

// MayBeNull reports whether some rows may have nothing in a column, so that no test of it matches them.
// A table that requires nothing but its key says nothing either way.
func MayBeNull(t *ownership.Table, column string) bool {
	if t.Definition == nil || slices.Contains(t.PrimaryKey, column) {
		return false
	}
	strict := false
	for _, c := range t.Definition.Columns {
		if c.NotNull && c.Name == column {
			return false
		}
		strict = strict || c.NotNull && !slices.Contains(t.PrimaryKey, c.Name)
	}
	return strict
}
