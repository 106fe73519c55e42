// Package ownership says who owns the rows of each table, and what each column identifies.
package ownership

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
)

// Schema is a catalog and its ownership. It does not change once it is inferred.
type Schema struct {
	Catalog *catalog.Catalog
	// Tables is sorted by name. It includes the tables that only statements name.
	Tables []*Table
	// Blind says that there is no DDL and no owner column, so that nothing shows a table to be global.
	Blind bool
	// Lookups, while it is not nil, collects the names under which tables are looked for.
	Lookups map[string]bool

	byName map[string]*Table
	// users is the table of those who sign in, whether or not it is owned.
	users *Table
}

// Table is a table and its ownership.
type Table struct {
	// Name has a schema in front, unless that is the default one.
	Name string
	// Definition is nil for a table that only statements name, whose Columns may be incomplete.
	Definition *catalog.Table
	Columns    []string
	PrimaryKey []string
	// Uniques holds each set of columns that is unique among all rows, the primary key included.
	Uniques [][]string
	// Owners are the owner columns, the primary one first.
	Owners []string
	// AllOwners says that a row is confined only when every one of Owners is.
	AllOwners bool
	// Parents lead to owned tables. The first is on a shortest way to an owner column.
	Parents []Link
	// Why says in a clause why the table is owned, or why it is not.
	Why string

	owned bool
	// global and ownersFixed record what the config says.
	global, ownersFixed bool
	// holds says whose table this is: that of the tenants, of the users, or neither.
	holds ownerKind
	// lax says that the schema leaves columns nullable whether or not they may be empty.
	lax bool
	// hasMembers says that a table of users or tenants lists who may see each row.
	hasMembers bool
	// gatesOnlyWrites says that the table is owned since the program guards its writes, and that no read is so guarded.
	gatesOnlyWrites bool
	// listsMembers says that the program uses the table as one of memberships, whatever it is called.
	listsMembers bool
	// used says that a statement names the table, and retired that it is left from before the tables were renamed.
	used, retired bool
	// inTenant says that rows belong to a tenant, directly or through parents that are not users.
	inTenant bool
	kinds    map[string]ownerKind
	links    map[string]Link
	roles    map[string]Role
	families map[string]family
	// compared says what statements or Go code compare each column with. It serves only to find the owners.
	compared map[string]Comparand
	// private, secret and public are the columns that the config says are so.
	private, secret, public []string
	shared                  bool
}

// Link is a column that holds the key of another table's row.
type Link struct {
	Column string
	Table  *Table
	// Key is the column of Table that Column matches.
	Key string

	// declared marks a foreign key, and loose a guess from part of a name.
	declared, loose bool
	// checked says that the program reaches the rows by this column after checking what it refers to.
	checked bool
	// beside holds the other columns of a composite foreign key.
	beside []string
}

// Table returns the table with the given name, which may be qualified, or nil.
func (s *Schema) Table(name string) *Table {
	if t := s.named(name); t != nil {
		return t
	}
	if space, bare, qualified := strings.Cut(name, "."); qualified {
		return s.Lookup(space, bare)
	}
	return s.Lookup("", name)
}

// Lookup returns the table that a statement means by schema and name, or nil.
func (s *Schema) Lookup(space, name string) *Table {
	if def := s.Catalog.Table(space, name); def != nil {
		return s.named(def.Key)
	}
	return s.named(name)
}

func (s *Schema) named(name string) *Table {
	if s.Lookups != nil {
		s.Lookups[name] = true
	}
	return s.byName[name]
}

// OwnerColumns returns the names of the primary owner columns, the most used first.
func (s *Schema) OwnerColumns() []string {
	uses := map[string]int{}
	var names []string
	for _, t := range s.Tables {
		if len(t.Owners) == 0 || t.IsTenants() && t.Owners[0] == t.key() {
			continue
		}
		if uses[t.Owners[0]]++; uses[t.Owners[0]] == 1 {
			names = append(names, t.Owners[0])
		}
	}
	slices.Sort(names)
	slices.SortStableFunc(names, func(a, b string) int { return uses[b] - uses[a] })
	return names
}

// HasOwners reports whether any table is owned.
func (s *Schema) HasOwners() bool { return slices.ContainsFunc(s.Tables, (*Table).Owned) }

// HasTenants reports whether some owner is a tenant rather than a person.
func (s *Schema) HasTenants() bool {
	return slices.ContainsFunc(s.Tables, func(t *Table) bool { return t.has(tenant) })
}

// FindsPerson reports whether a value of the column may pick the row of someone who signs in. It
// does not depend on ownership, which such a row helps to find.
func (s *Schema) FindsPerson(t *Table, column string) bool {
	switch {
	case t == s.users:
		return column == t.key() || t.unique(column) || conventions.Contact.Matches(column) || conventions.StoredIdentity.Matches(column)
	case ownerWord(column, conventions.Holder) == "user":
		return t.unique(column) || t.IsMembership()
	}
	return s.users == nil && !t.IsTenants() && t.isOwnKey(column) && (t.signsIn() || t.Has("email"))
}

// Owned reports whether the table's rows belong to someone.
func (t *Table) Owned() bool { return t.owned }

// Shared reports whether everyone may read the rows, as the config says of the table or of its parents.
func (t *Table) Shared() bool { return t.root(func(t *Table) bool { return t.shared }).shared }

// root follows a table's sole parents until one is wanted, or has an owner of its own.
func (t *Table) root(wanted func(*Table) bool) *Table {
	const maxDepth = 8
	for range maxDepth {
		if wanted(t) || len(t.Owners) > 0 || len(t.Parents) != 1 {
			break
		}
		t = t.Parents[0].Table
	}
	return t
}

// IsTenants reports whether this is the table of tenants or of users, whose key is an owner column.
func (t *Table) IsTenants() bool { return t.holds != nobody }

// IsUsers reports whether this is the table of users.
func (t *Table) IsUsers() bool { return t.holds == person }

// InTenant reports whether rows belong to a tenant, by an owner column or through a parent.
func (t *Table) InTenant() bool { return t.inTenant }

// Has reports whether the table is known to have the column.
func (t *Table) Has(column string) bool { return slices.Contains(t.Columns, column) }

// Reference returns the table whose key the column holds, owned or not, or nil.
func (t *Table) Reference(column string) *Table { return t.links[column].Table }

// ReferenceName returns the usual name of a column that refers to the table.
func (t *Table) ReferenceName() string { return t.noun() + "_id" }

// ReferenceKey returns the column of Reference(column) that the column matches.
func (t *Table) ReferenceKey(column string) string { return t.links[column].Key }

// MayRefer reports whether the column can hold a key of the target: it is known to, or nothing
// surer than a guess says otherwise.
func (t *Table) MayRefer(column string, target *Table) bool {
	link, linked := t.links[column]
	return !linked || link.loose || link.Table == target
}

// KeyedTable returns the table whose rows a column's values pick, or nil if that is not sure. A key
// that is itself a reference picks the rows that it refers to.
func (t *Table) KeyedTable(column string) *Table {
	for seen := []*Table{t}; ; seen = append(seen, t) {
		link, linked := t.links[column]
		switch {
		case linked && (link.loose || slices.Contains(seen[:len(seen)-1], link.Table)):
			return nil
		case linked:
			t, column = link.Table, link.Key
		case column == t.key():
			return t
		default:
			return nil
		}
	}
}

// IsKey reports whether the column is the one by which other tables refer to this one.
func (t *Table) IsKey(column string) bool { return column == t.key() }

// IsUnique reports whether no two rows have the same value in the column.
func (t *Table) IsUnique(column string) bool { return t.unique(column) }

// ReferenceIsDeclared reports whether the column is a foreign key.
func (t *Table) ReferenceIsDeclared(column string) bool { return t.links[column].declared }

// DeclaredGlobal reports whether the config says that the table has no owner.
func (t *Table) DeclaredGlobal() bool { return t.global }

// IsPolymorphic reports whether another column says which table this one refers to.
func (t *Table) IsPolymorphic(column string) bool {
	return !t.links[column].declared && t.polymorphic(column)
}

// ReferenceIncludesOwner reports whether the column is in a foreign key with an owner column, so
// that the database refuses a foreign row.
func (t *Table) ReferenceIncludesOwner(column string) bool {
	return slices.ContainsFunc(t.links[column].beside, func(c string) bool { return t.kinds[c] != nobody })
}

// NamesPerson reports whether the column is an owner column that holds a user rather than a tenant.
func (t *Table) NamesPerson(column string) bool { return t.kinds[column] == person }

// HoldsUUID reports whether the column is declared as a UUID.
func (t *Table) HoldsUUID(column string) bool { return t.family(column) == uuidType }

// Private reports whether no response may carry the column.
func (t *Table) Private(column string) bool {
	return slices.Contains(t.private, column) || conventions.Private.Lists(fold(column))
}

func (t *Table) has(kind ownerKind) bool {
	return slices.ContainsFunc(t.Owners, func(c string) bool { return t.kinds[c] == kind })
}

// key returns the column by which other tables are likely to refer to this one, or "".
func (t *Table) key() string {
	if len(t.PrimaryKey) == 1 {
		return t.PrimaryKey[0]
	}
	for _, name := range []string{"id", t.noun() + "_id", fold(t.noun()) + "id", "uuid", "uid"} {
		if t.Has(name) {
			return name
		}
	}
	if t.Definition == nil {
		return "id"
	}
	return ""
}

// noun is the table's name in the singular, without its schema.
func (t *Table) noun() string { return naming.Singular(t.Name[strings.LastIndexByte(t.Name, '.')+1:]) }

func (t *Table) unique(column string) bool {
	return slices.ContainsFunc(t.Uniques, func(u []string) bool { return len(u) == 1 && u[0] == column })
}

// isOwnKey reports whether the column is the table's key, or another name for its rows.
func (t *Table) isOwnKey(column string) bool { return column == t.key() || t.unique(column) }

func (t *Table) column(name string) *catalog.Column {
	if t.Definition == nil {
		return nil
	}
	return t.Definition.Column(name)
}

// optional reports whether the column was left nullable on purpose. A table with no NOT NULL
// outside its primary key, as ORM models often give, says nothing either way.
func (t *Table) optional(name string) bool {
	c := t.column(name)
	if c == nil || t.lax || c.NotNull || slices.Contains(t.PrimaryKey, name) {
		return false
	}
	return slices.ContainsFunc(t.Definition.Columns, func(other *catalog.Column) bool {
		return other.NotNull && !slices.Contains(t.PrimaryKey, other.Name)
	})
}

// family groups the types that can hold the same key.
type family uint8

const (
	anyType family = iota
	integerType
	uuidType
	textType
	dataType
)

func (t *Table) family(column string) family {
	return t.families[column]
}

func familyOf(c *catalog.Column) family {
	switch {
	case containsAny(c.Type, "[]", "time", "date", "bool", "json", "float", "double", "real", "interval", "point"):
		return dataType
	case containsAny(c.Type, "int", "serial"):
		return integerType
	case containsAny(c.Type, "uuid"):
		return uuidType
	case containsAny(c.Type, "char", "text", "string"):
		return textType
	}
	return anyType
}
