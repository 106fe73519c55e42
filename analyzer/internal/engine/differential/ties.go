package differential

import (
	"fmt"
	"slices"
	"strings"
)

// clause is a piece of SQL, with the Go expressions for its placeholders.
type clause struct {
	sql  string
	args []string
}

func sqlf(sql string, args ...string) clause { return clause{sql, args} }

func (c clause) join(separator string, d clause) clause {
	if c.sql == "" || d.sql == "" {
		separator = ""
	}
	return clause{c.sql + separator + d.sql, slices.Concat(c.args, d.args)}
}

func (c clause) where(d clause) clause { return c.join(" WHERE ", d) }

// call returns the call of a method of q that runs the statement. A first argument that ends in ...
// is a list, whose placeholders stand for LIST.
func (c clause) call(method string) string {
	text, args := "`"+c.sql+"`", strings.Join(c.args, ", ")
	if list, _, isList := strings.Cut(args, "..."); isList {
		text = strings.Replace(text, "LIST", "`+marks(len("+list+"))+`", 1)
		args = "spread(" + strings.Replace(args, "...", "", 1) + ")..."
	}
	return fmt.Sprintf("q.%sContext(ctx, %s, %s)", method, text, args)
}

func (c clause) scan(targets string) string { return c.call("QueryRow") + ".Scan(" + targets + ")" }

// ownRows returns the predicate that confines a table to the principal's rows.
func (b *builder) ownRows(t *table, f fault) clause {
	if t.owner == "" {
		inner := b.ownRows(t.parent, f)
		format := oneOf(b.dice, "%s.%s IN (SELECT id FROM %s WHERE %s)", "EXISTS (SELECT 1 FROM %[3]s WHERE %[3]s.id = %[1]s.%[2]s AND %[4]s)")
		return clause{fmt.Sprintf(format, t.name, t.parent.key, t.parent.name, inner.sql), inner.args}
	}
	column := t.name + "." + t.owner
	switch {
	case f == userAsTenant:
		return sqlf(column+" = ?", "who.$User")
	case f == chosenTenant:
		return sqlf(column+" = ?", b.key(b.tenants, 1).name)
	case b.tenancy == byMembership:
		return sqlf(column+" IN (SELECT $tenant FROM $members WHERE $user = ?)", "who.$User")
	}
	return sqlf(column+" = ?", "who.$Tenant")
}

// confine adds the owner predicate to a condition, which may be empty.
func (b *builder) confine(t *table, condition clause, f fault) clause {
	switch f {
	case leftOut, existenceOnly:
		return condition
	case orForAnd:
		if condition.sql == "" {
			condition.sql = t.name + ".$state = 'active'"
		}
		return condition.join(" OR ", b.ownRows(t, f))
	case wrongTable:
		other := b.otherTable(t)
		own := b.ownRows(other, sound)
		return condition.join(" AND ", clause{"EXISTS (SELECT 1 FROM " + other.name + " WHERE " + own.sql + ")", own.args})
	case oneBranch:
		own := b.ownRows(t, f)
		return condition.join(" AND ", sqlf("(? = 'all'", b.text("view", "mine", "all")).join(" OR ", clause{own.sql + ")", own.args}))
	}
	return condition.join(" AND ", b.ownRows(t, f))
}

func (b *builder) otherTable(t *table) *table {
	return oneOf(b.dice, slices.DeleteFunc(slices.Clone(b.tables), func(other *table) bool { return other == t })...)
}

// isForeign returns the Go condition under which a tenant's ID is not the principal's.
func (b *builder) isForeign(tenant string, f fault) string {
	switch {
	case f == userAsTenant:
		return tenant + " != who.$User"
	case f == existenceOnly:
		return tenant + " == 0"
	case b.tenancy == byMembership:
		return "!$isMember(ctx, q, who.$User, " + tenant + ")"
	}
	return tenant + " != who.$Tenant"
}

// isRefused returns the Go condition under which a loaded record is refused.
func (b *builder) isRefused(record string, f fault) string {
	foreign, closed := b.isForeign(record+".Holder", f), record+`.Phase != "active"`
	switch {
	case f == orForAnd:
		return foreign + " && " + closed
	case b.chance(25):
		return foreign + " || " + closed
	}
	return foreign
}

// selectRecords selects the fields of a record, joining a child to the ancestor that has an owner.
func selectRecords(t *table) clause {
	from, top := t.name, t
	for ; top.owner == ""; top = top.parent {
		from += fmt.Sprintf(" JOIN %s ON %[1]s.id = %s.%s", top.parent.name, top.name, top.parent.key)
	}
	return sqlf(fmt.Sprintf("SELECT %s.id, %[1]s.$title, %s.%s, %[1]s.$state FROM %[4]s", t.name, top.name, top.owner, from))
}

func recordFields(name string) string {
	return fmt.Sprintf("&%s.ID, &%[1]s.Text, &%[1]s.Holder, &%[1]s.Phase", name)
}

func byID(t *table, id string) clause { return sqlf(t.name+".id = ?", id) }

// loadRecord declares a variable that holds a row, whoever's it is.
func loadRecord(t *table, id, name, leave string) string {
	return "var " + name + " record\n" + when("err := "+selectRecords(t).where(byID(t, id)).scan(recordFields(name))+"; err != nil", leave)
}

// tie returns statements that run refuse unless id is the key of one of the principal's rows. They
// declare the variable name, and others that start with it.
func (b *builder) tie(t *table, id, name, refuse string, f fault) string {
	if f == wrongTable || f == oneBranch {
		f = sound // these are in how the check is called
	}
	if t == b.tenants {
		b.idiom("tie: compare the value")
		return when(b.isForeign(id, f), refuse)
	}
	how := weights[string]{
		{3, "confined read"}, {2, "count"}, {2, "exists"}, {5, "load and compare"},
		{onlyIf(f != orForAnd, 1), "generic load and compare"}, {onlyIf(t.owner == "", 3), "load and check the parent"},
	}.pick(b.dice)
	b.idiom("tie: " + how)
	probe := func(selected string) clause {
		return sqlf("SELECT " + selected + " FROM " + t.name).where(b.confine(t, byID(t, id), f))
	}
	switch how {
	case "confined read":
		return "var " + name + " int64\n" + when("err := "+probe("id").scan("&"+name)+"; err != nil", refuse)
	case "count":
		return "var " + name + " int\n" + when("err := "+probe("COUNT(*)").scan("&"+name)+"; err != nil || "+name+" == 0", refuse)
	case "exists":
		inner := probe("1")
		return "var " + name + " bool\n" + when("err := "+clause{"SELECT EXISTS (" + inner.sql + ")", inner.args}.scan("&"+name)+"; err != nil || !"+name, refuse)
	case "load and compare":
		return loadRecord(t, id, name, refuse) + when(b.isRefused(name, f), refuse)
	case "generic load and compare":
		load := b.helper(b.naming.actions, t.name, "func NAME(ctx context.Context, q querier, id int64) (record, error) {\n"+
			loadRecord(t, "id", "row", "return row, err")+"return row, nil\n}")
		fetch := b.helper(b.naming.checks, "row", "func NAME[T interface{ holder() int64 }]("+errorCheck.params+
			", load func(context.Context, querier, int64) (T, error)) (none T, _ error) {\nrow, err := load(ctx, q, id)\n"+
			when("err != nil", "return none, err")+when(b.isForeign("row.holder()", f), "return none, errMissing")+"return row, nil\n}")
		return when(fmt.Sprintf("_, err := %s(ctx, q, who, %s, %s); err != nil", fetch, id, load), refuse)
	}
	parent := sqlf("SELECT " + t.parent.key + " FROM " + t.name).where(byID(t, id))
	return "var " + name + " int64\n" + when("err := "+parent.scan("&"+name)+"; err != nil", refuse) + b.tie(t.parent, name, name+"Up", refuse, f)
}
