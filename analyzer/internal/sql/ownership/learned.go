package ownership

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Learned is a column that the program binds or compares to the principal.
type Learned struct {
	Table, Column string
	// As is the name of the claim, field or column that holds the same value, if that is known.
	As string
	// Identity says that the value is known to be who the caller is, whatever its name.
	Identity bool
	// Parent says instead that the column is bound to a key that the program has checked.
	Parent bool
	// SignsIn says instead that a request's credential leads to the key of a row of the table.
	SignsIn bool
	// Gates says instead that the column's value is used only where a row pairs it with the principal, and OfRead
	// that this use is a read.
	Gates, OfRead bool
	// Compared says instead what a column that names a person is compared with.
	Compared Comparand
}

// Comparand is what a column is compared with, the more telling last.
type Comparand uint8

// What a column can be compared with.
const (
	Nothing Comparand = iota
	AnyValue
	Principal
)

// Comparison returns what it shows that a column which names a person is compared with a value.
func Comparison(t *Table, column string, withPrincipal bool) Learned {
	if withPrincipal {
		return Learned{Table: t.Name, Column: column, Compared: Principal}
	}
	return Learned{Table: t.Name, Column: column, Compared: AnyValue}
}

// binds reports whether the column may be an owner of any name.
func (l Learned) binds() bool { return !l.Parent && !l.SignsIn && !l.Gates && l.Compared == Nothing }

// identifies reports whether the value is surely the caller's tenant or user, and no other attribute.
func (l Learned) identifies() bool {
	return l.Identity || OwnerLikeName(l.As) || conventions.UserClaim.Matches(l.As)
}

// boundColumn is a column that is to be an owner.
type boundColumn struct {
	table  *Table
	column string
	kind   ownerKind
}

// accept returns those of the learned columns that can be owners.
func (o *ownerSearch) accept(learned []Learned) []boundColumn {
	slices.SortFunc(learned, func(a, b Learned) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Column, b.Column), cmp.Compare(a.As, b.As))
	})
	var bound []boundColumn
	for _, l := range learned {
		t := o.schema.Table(l.Table)
		if t == nil || !l.binds() || t.global || t.ownersFixed || !t.Has(l.Column) || t.has(tenant) || isIncidental(l.As) || !o.canOwn(t, l) {
			continue
		}
		kind, target := o.kindOf(t, l.Column), t.Reference(l.Column)
		if o.holdsUser(l) && target == nil {
			kind = person
		}
		switch {
		case o.namesUser(l.As) && o.users != nil && target != nil && target != o.users:
			// A user's ID is no key of another table: the value has been misread.
			continue
		case kind == tenant && target != nil && o.hasOwner(target) && (o.users == nil || !o.users.Has(l.Column)):
			// What has an owner and no users is a parent.
			continue
		case kind == tenant && target != nil && o.share(target):
			continue
		case l.As == "" || sameStem(l.As, l.Column):
		case kind == tenant && target != nil:
			if o.users != nil && !OwnerLikeName(l.As) && !o.hasUsers(target) {
				continue
			}
		case o.hasOwner(t):
			// The column only says who is mentioned.
			continue
		}
		bound = append(bound, boundColumn{t, l.Column, kind})
	}
	return slices.DeleteFunc(slices.Clone(bound), func(b boundColumn) bool { return o.leadsToBound(b, bound) })
}

// leadsToBound reports whether a column is a foreign key to a table that the program gives an owner of its
// own. What has an owner and no users is a parent.
func (o *ownerSearch) leadsToBound(b boundColumn, bound []boundColumn) bool {
	link := b.table.links[b.column]
	if b.kind != tenant || !link.declared || link.Table == b.table || o.users != nil && o.users.Has(b.column) {
		return false
	}
	above := append(o.ancestors(link.Table), link.Table)
	return !slices.Contains(above, b.table) && slices.ContainsFunc(bound, func(other boundColumn) bool {
		owns := func(t *Table) bool {
			return t == other.table || other.kind == tenant && t.Has(other.column) && !t.isOwnKey(other.column)
		}
		return other.column != b.column && other.table.Reference(other.column) != link.Table && slices.ContainsFunc(above, owns)
	})
}

// hasUsers reports whether some table relates the users to the rows of another.
func (o *ownerSearch) hasUsers(group *Table) bool {
	return slices.ContainsFunc(o.schema.Tables, func(t *Table) bool {
		return (t == group || t.refersTo(group)) && (t == o.users || t.refersTo(o.users))
	})
}

func (t *Table) refersTo(target *Table) bool {
	return slices.ContainsFunc(t.Columns, func(c string) bool { return t.Reference(c) == target })
}

func isIncidental(name string) bool {
	return conventions.Incidental.Matches(name) || conventions.SharedList.Matches(name)
}

func (o *ownerSearch) namesUser(name string) bool {
	folded := strings.Join(naming.Words(name), "")
	return ownerWord(folded, conventions.Holder) == "user" || folded != "" && folded == fold(o.userKey)
}

// holdsUser reports whether a column holds the caller as a person. A program may use a token's subject as its
// tenant, but then the column's name says so.
func (o *ownerSearch) holdsUser(l Learned) bool {
	return o.namesUser(l.As) || conventions.UserClaim.Matches(l.As) && !OwnerLikeName(l.Column)
}

// sameStem reports whether two names are one, but for spelling and an ID at the end: Brand and brand_id.
func sameStem(a, b string) bool {
	stem := func(name string) string {
		if parts := keyStem(name); parts != nil {
			return strings.Join(parts, "")
		}
		return strings.Join(naming.Words(name), "")
	}
	return stem(a) == stem(b) || strings.Join(naming.Words(a), "") == strings.Join(naming.Words(b), "")
}

func (o *ownerSearch) canOwn(t *Table, l Learned) bool {
	column := l.Column
	switch {
	case column == t.key() && t.Reference(column) == nil, t.family(column) == dataType, t == o.users && keyStem(column) == nil:
		return false
	case ownerWord(column, conventions.Party) != "":
		return true
	case conventions.Bystander.Matches(column), isIncidental(column), t.polymorphic(column):
		return false
	case keyStem(column) != nil || t.Reference(column) != nil:
		return o.users != nil && t.Reference(column) == o.users || o.standsAlone(t, column) && !o.isChild(t.Reference(column))
	case column == "uid":
		return !t.isOwnKey(column)
	}
	parts := naming.Words(column)
	if len(parts) > 0 && (conventions.StoredIdentity.Lists(parts[0]) || conventions.Tenant.Lists(parts[0]) || conventions.Group.Lists(parts[0])) {
		return len(parts) == 1 || slices.Contains([]string{"email", "name", "subject", "sub", "slug"}, parts[1])
	}
	if l.identifies() {
		// The principal's tenant or user says what a column of any name holds.
		return !conventions.Contact.Matches(column) && !t.isOwnKey(column) && !o.hasOwner(t)
	}
	// Any other word, such as shop, must be the principal's word too, and be all that the schema has.
	return sameStem(l.As, column) && !conventions.Contact.Matches(column) && !t.unique(column) && !slices.ContainsFunc(o.schema.Tables, o.hasOwner) &&
		slices.ContainsFunc(o.schema.Tables, func(other *Table) bool { return other != t && other != o.users && other.Has(column) })
}

// isChild reports whether a table's rows are parts of something that has an owner, as no tenant is.
func (o *ownerSearch) isChild(t *Table) bool {
	return t != nil && slices.ContainsFunc(t.Columns, func(c string) bool {
		parent := t.Reference(c)
		switch {
		case c == t.key() || parent == t || parent != nil && (parent == o.users || slices.Contains(o.ancestors(parent), t)):
			return false
		case ownerWord(c, conventions.Group) != "":
			return !t.optional(c)
		}
		return parent != nil && (t.links[c].declared || !t.optional(c)) && !isIncidental(c) && o.hasOwner(parent)
	})
}

func (o *ownerSearch) isBound(column string) bool {
	return slices.ContainsFunc(o.bound, func(b boundColumn) bool { return b.column == column && !b.table.IsTenants() })
}

// ownBound makes owners of the accepted columns, and of their namesakes in the tables that lack one.
func (o *ownerSearch) ownBound() {
	inTenant := map[*Table]bool{}
	for _, t := range o.schema.Tables {
		inTenant[t] = t.has(tenant)
	}
	for _, b := range o.bound {
		if inTenant[b.table] {
			continue
		}
		isKey := b.column == "uid" || keyStem(b.column) != nil && ownerWord(b.column, conventions.Party) == ""
		o.eachColumn(func(t *Table, column string) {
			if column != b.column || inTenant[t] {
				return
			}
			named := slices.ContainsFunc(t.Columns, func(c string) bool { return o.personWord(t, c) != "" })
			if b.kind == tenant || !named && (t == b.table || (isKey || b.sharesName(t)) && t != o.users && !t.isOwnKey(column)) {
				t.own(column, b.kind, "the program binds a column to the principal")
			}
		})
	}
}

// sharesName reports whether another table requires a column of the same type and name, where that is no word
// whose other meanings are known, as those of subject are.
func (b boundColumn) sharesName(t *Table) bool {
	known := conventions.Person.Matches(b.column) || conventions.StoredIdentity.Matches(b.column) || ownerWord(b.column, conventions.Party) != "" || namesParty(b.column)
	return !known && t.Definition != nil && !t.optional(b.column) && t.family(b.column) == b.table.family(b.column)
}

// learnFromPolicies returns the columns that row security compares with the session.
func (s *Schema) learnFromPolicies() []Learned {
	var learned []Learned
	for _, def := range s.Catalog.Tables {
		visit := func(n syntax.Node) bool {
			op, ok := n.(*syntax.Op)
			if ok && op.Name == syntax.OpEq {
				for i, side := range op.Args {
					if cast, ok := side.(*syntax.Cast); ok {
						side = cast.Expr
					}
					c, ok := side.(*syntax.Column)
					if call := sessionRead(op.Args[len(op.Args)-1-i]); ok && call != nil {
						learned = append(learned, Learned{Table: def.Key, Column: c.Name, Identity: readsIdentity(call)})
					}
				}
			}
			return ok
		}
		for _, p := range def.Policies {
			syntax.Walk(p.Using, visit)
			syntax.Walk(p.WithCheck, visit)
		}
	}
	return learned
}

// sessionRead returns the call by which an expression reads the session, or nil.
func sessionRead(e syntax.Expr) (found *syntax.Call) {
	syntax.Walk(e, func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		if found == nil && ok && (call.Name == "current_setting" || call.Schema == "auth" || len(call.Args) == 0 && keyStem(call.Name) != nil) {
			found = call
		}
		return found == nil
	})
	return found
}

// readsIdentity reports whether such a call gives the caller's tenant or user.
func readsIdentity(call *syntax.Call) bool {
	if len(call.Args) == 0 {
		return call.Name == "uid" || OwnerLikeName(call.Name)
	}
	setting := syntax.LiteralOf(call.Args[0])
	return setting != nil && OwnerLikeName(setting.Value[strings.LastIndexByte(setting.Value, '.')+1:])
}
