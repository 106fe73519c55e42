package models

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// relation finds a relation by its field's name. The entity may be nil.
func (en *entity) relation(name string) *relation {
	if en == nil {
		return nil
	}
	if i := slices.IndexFunc(en.relations, func(r *relation) bool { return r.name == name }); i >= 0 {
		return en.relations[i]
	}
	return nil
}

// ends returns the fields by which a relation joins, or nil, and whether the owner holds the foreign key.
func (en *entity) ends(r *relation) (own, other *mappedField, belongs bool) {
	if r.joinOwn != "" {
		return en.field(r.joinOwn), r.target.field(r.joinOther), !en.isKey(r.joinOwn)
	}
	if own = en.field(cmp.Or(r.foreignKey, r.name+"ID")); own != nil && !r.many && !own.primary {
		return own, r.target.field(cmp.Or(r.references, r.target.keyColumn())), true
	}
	back := cmp.Or(r.foreignKey, en.typeName()+"ID")
	return en.field(cmp.Or(r.references, en.keyColumn())), r.target.field(back), false
}

// linkTable is the table of a relation between many rows and many, with its columns and the keys that they hold.
type linkTable struct {
	table, own, other string
	ownKey, otherKey  *mappedField
}

func (en *entity) linkOf(r *relation) (linkTable, bool) {
	l := linkTable{
		table: r.through, ownKey: en.field(cmp.Or(r.foreignKey, en.keyColumn())), otherKey: r.target.field(cmp.Or(r.references, r.target.keyColumn())),
	}
	if l.table == "" || l.ownKey == nil || l.otherKey == nil {
		return l, false
	}
	l.own = snake(cmp.Or(r.throughOwn, en.typeName()+l.ownKey.name()))
	if l.other = snake(cmp.Or(r.throughOther, r.target.typeName()+l.otherKey.name())); l.other == l.own {
		l.other = snake(inflection.Singular(r.name) + l.otherKey.name())
	}
	return l, true
}

// relationJoin is the join on a relation, and the columns that it adds to the result.
type relationJoin struct {
	text    string
	columns []string
}

// joins returns the joins along a dotted path of relations. One to many rows is a query of its own.
func (en *entity) joins(kind, path string) (joins []relationJoin) {
	from, prefix := ownAlias, ""
	for name := range strings.SplitSeq(path, ".") {
		r := en.relation(name)
		if r == nil || r.many {
			break
		}
		if en.aliases() {
			name = snake(name)
		}
		alias, on := prefix+name, syntax.Hole
		prefix = alias + "__"
		if reservedSQL.MatchString(strings.ToLower(alias)) {
			alias = `"` + alias + `"`
		}
		if own, other, _ := en.ends(r); own != nil && other != nil {
			on = alias + "." + other.sql + " = " + from + "." + own.sql
		}
		j := relationJoin{text: kind + " JOIN " + r.target.table + " AS " + alias + " ON " + on}
		for _, f := range r.target.columns {
			j.columns = append(j.columns, alias+"."+f.sql+" AS "+prefix+f.column)
		}
		joins, en, from = append(joins, j), r.target, alias
	}
	return joins
}

// withRelation joins a relation, which the options may narrow.
func (e *Env) withRelation(chain *flow.Value, kind string, path, options *flow.Value) *flow.Value {
	if e.maybeSet(options) {
		chain = chained(chain, optionSlot, flow.Text(narrowedRelation))
	}
	return chained(chain, relationSlot, flow.Joined(flow.Text(kind+" "), path))
}
