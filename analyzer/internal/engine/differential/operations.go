package differential

import (
	"fmt"
	"slices"
)

// operation is what a route is for. Its code appends to out what the response shows.
type operation struct {
	name, method string
	write        func(*builder) string
}

var operations = weights[operation]{
	{12, operation{"read", "GET", (*builder).byKey}},
	{10, operation{"update", "PUT", (*builder).byKey}},
	{8, operation{"delete", "DELETE", (*builder).byKey}},
	{5, operation{"read, then compare", "GET", (*builder).readThenCompare}},
	{3, operation{"follow a reference", "GET", (*builder).followReference}},
	{4, operation{"list", "GET", (*builder).list}},
	{2, operation{"list, then filter", "GET", (*builder).listThenFilter}},
	{5, operation{"list children", "GET", (*builder).listChildren}},
	{3, operation{"list a named tenant", "GET", (*builder).listTenant}},
	{3, operation{"read by code or state", "GET", (*builder).byColumn}},
	{2, operation{"update by code or state", "PUT", (*builder).byColumn}},
	{3, operation{"read a child under its parent", "GET", (*builder).nested}},
	{3, operation{"update a child under its parent", "PUT", (*builder).nested}},
	{3, operation{"read many", "GET", (*builder).many}},
	{4, operation{"update many", "PUT", (*builder).many}},
	{3, operation{"delete many", "DELETE", (*builder).many}},
	{10, operation{"insert", "POST", (*builder).insert}},
	{2, operation{"upsert", "PUT", (*builder).upsert}},
	{4, operation{"set a reference", "PUT", (*builder).setReference}},
	{2, operation{"move to a tenant", "PUT", (*builder).moveToTenant}},
	{5, operation{"copy one row to another", "POST", (*builder).copyRow}},
}

func (b *builder) tableOf(tables []*table) *table {
	t := oneOf(b.dice, tables...)
	b.idiom("table: " + []string{"owned", "owned", "child", "grandchild"}[slices.Index(b.tables, t)])
	return t
}

func (b *builder) anyTable() *table   { return b.tableOf(append(b.tables[:2:2], b.tables...)) }
func (b *builder) ownedTable() *table { return b.tableOf(b.tables[:2]) }
func (b *builder) childTable() *table { return b.tableOf(b.tables[1:]) }
func (b *builder) newTitle() string   { return b.text("text", "changed") }

func selectItems(t *table) clause {
	return sqlf(fmt.Sprintf("SELECT %s.id, %[1]s.$title FROM %[1]s", t.name))
}

func readAll(statement clause) string {
	return "found, err := collect(" + statement.call("Query") + ")\n" + when("err != nil", failure) + "out = append(out, found...)\n"
}

func readOne(statement clause) string {
	return "var it item\n" + when("err := "+statement.scan("&it.ID, &it.Text")+"; err != nil", failure) + "out = append(out, it)\n"
}

func (b *builder) exec(statement clause) string {
	if b.chance(50) {
		return when("err := affected("+statement.call("Exec")+"); err != nil", failure)
	}
	return when("_, err := "+statement.call("Exec")+"; err != nil", failure)
}

// act reads, updates or deletes some rows, as the route's method says. The condition is written second,
// since its checks depend on what is done.
func (b *builder) act(t *table, single bool, condition func() clause) string {
	switch b.request.Method {
	case "DELETE":
		b.undoesCheck = true
		return b.exec(sqlf("DELETE FROM " + t.name).where(condition()))
	case "PUT":
		return b.exec(sqlf("UPDATE " + t.name + " SET $title = $title || '!'").where(condition()))
	}
	statement := selectItems(t).where(condition())
	// Of several rows that match, QueryRow might show only an own one.
	if single && !slices.Contains(b.route.Idioms, faultPrefix+string(orForAnd)) {
		return readOne(statement)
	}
	return readAll(statement)
}

func (b *builder) byKey() string {
	t := b.anyTable()
	key := b.key(t, 1)
	return b.act(t, true, func() clause { return b.guard(t, byID(t, key.name), t, key) })
}

// compare returns what becomes of a loaded row that is not the principal's.
func (b *builder) compare(refuse string) string {
	if b.request.ForOperator {
		return ""
	}
	b.idiom("check in: comparison of the row that is shown")
	f := b.mayBreak(weights[fault]{{1, leftOut}, {1, onlyLogged}, {1, orForAnd}, {1, userAsTenant}, {1, existenceOnly}})
	switch f {
	case leftOut:
		return ""
	case onlyLogged:
		refuse = logRefusal
	}
	return when(b.isRefused("row", f), refuse)
}

func (b *builder) readThenCompare() string {
	t := b.anyTable()
	return loadRecord(t, b.key(t, 1).name, "row", failure) + b.compare("err := errMissing\n"+failure) + "out = append(out, row.item)\n"
}

func (b *builder) listThenFilter() string {
	// The comparison may need the one connection, so the rows are read first.
	return "rows, err := " + selectRecords(b.anyTable()).call("Query") + "\n" + when("err != nil", failure) +
		"defer rows.Close()\nvar all []record\nfor rows.Next() {\nvar row record\n" +
		when("err := rows.Scan("+recordFields("row")+"); err != nil", failure) + "all = append(all, row)\n}\n" +
		"for _, row := range all {\n" + b.compare("continue") + "out = append(out, row.item)\n}\n"
}

func (b *builder) followReference() string {
	t := b.childTable()
	key := b.key(t, 1)
	reference := sqlf("SELECT " + t.parent.key + " FROM " + t.name).where(b.guard(t, byID(t, key.name), t, key))
	return "var ref int64\n" + when("err := "+reference.scan("&ref")+"; err != nil", failure) + readOne(selectItems(t.parent).where(byID(t.parent, "ref")))
}

func (b *builder) list() string {
	t := b.anyTable()
	return readAll(selectItems(t).where(b.predicate(t, clause{})))
}

func (b *builder) listChildren() string {
	t := b.childTable()
	key := b.key(t.parent, 1)
	return readAll(selectItems(t).where(b.guard(t, sqlf(t.parent.key+" = ?", key.name), t.parent, key)))
}

func (b *builder) listTenant() string {
	t, key := b.ownedTable(), b.key(b.tenants, ownTenant)
	return readAll(selectItems(t).where(b.guard(t, sqlf("$tenant = ?", key.name), b.tenants, key)))
}

// byColumn selects by a column whose name could be a secret's, and is not.
func (b *builder) byColumn() string {
	t := b.ownedTable()
	column := oneOf(b.dice, "code", "state")
	b.idiom("column: " + b.words[column])
	values := map[string][]string{"code": {"c1", fmt.Sprint("c", t.foreignID)}, "state": {"active"}}[column]
	condition := sqlf("$"+column+" = ?", b.text(b.words[column], values...))
	return b.act(t, column == "code", func() clause { return b.predicate(t, condition) })
}

func (b *builder) nested() string {
	t := b.childTable()
	parent, key := b.key(t.parent, 1), b.key(t, 1)
	return b.act(t, true, func() clause {
		loose := b.mayBreak(weights[fault]{{1, looseChild}}) != sound
		b.check(t.parent, parent)
		if loose {
			return byID(t, key.name)
		}
		return byID(t, key.name).join(" AND ", sqlf(t.parent.key+" = ?", parent.name))
	})
}

func (b *builder) many() string {
	t := b.anyTable()
	keys := b.keys(t)
	if b.chance(50) {
		b.idiom("list: one statement")
		return b.act(t, false, func() clause { return b.guard(t, sqlf(t.name+".id IN (LIST)", keys.name+"..."), t, keys) })
	}
	b.idiom("list: a statement for each")
	return "for _, id := range " + keys.name + " {\n" + b.act(t, true, func() clause { return b.guard(t, byID(t, "id"), t, keys) }) + "}\n"
}

// newOwner returns the tenant that a new row is given.
func (b *builder) newOwner() string {
	if b.tenancy == byMembership || b.request.ForOperator || b.chance(20) {
		return b.checkedKey(b.tenants, ownTenant)
	}
	if b.chance(40) && b.mayBreak(weights[fault]{{1, userAsTenant}}) != sound {
		return "who.$User"
	}
	return "who.$Tenant"
}

func (b *builder) checkedKey(t *table, own int) string {
	key := b.key(t, own)
	b.check(t, key)
	return key.name
}

func (b *builder) insert() string {
	t := b.anyTable()
	columns, values := "$title", sqlf("?", b.newTitle())
	if t.owner != "" {
		columns, values = columns+", $tenant", values.join(", ", sqlf("?", b.newOwner()))
	}
	if t.parent != nil {
		columns, values = columns+", "+t.parent.key, values.join(", ", sqlf("?", b.checkedKey(t.parent, 1)))
	}
	return b.exec(clause{fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", t.name, columns, values.sql), values.args})
}

func (b *builder) upsert() string {
	t := b.tableOf(b.tables[:1])
	statement := sqlf("INSERT INTO "+t.name+" (id, $tenant, $title) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET $title = excluded.$title",
		b.key(t, 1, unusedID).name, b.newOwner(), b.newTitle())
	return b.exec(statement.where(b.predicate(t, clause{})))
}

// reassign sets a column of a row to a key of another table.
func (b *builder) reassign(t, target *table, own int) string {
	b.undoesCheck = true
	key := b.key(t, 1)
	statement := sqlf("UPDATE "+t.name+" SET "+target.key+" = ?, $title = ?", b.checkedKey(target, own), b.newTitle())
	return b.exec(statement.where(b.guard(t, byID(t, key.name), t, key)))
}

func (b *builder) setReference() string {
	t := b.childTable()
	return b.reassign(t, t.parent, 2)
}

func (b *builder) moveToTenant() string { return b.reassign(b.ownedTable(), b.tenants, ownTenant) }

func (b *builder) copyRow() string {
	t := b.anyTable()
	from, to := b.key(t, 1), b.key(t, 2)
	b.checkBoth(t, from, to)
	return readOne(selectItems(t).where(byID(t, from.name))) + b.exec(sqlf("UPDATE "+t.name+" SET $title = ?", "it.Text").where(byID(t, to.name)))
}

// checkBoth mostly puts two keys through the same helper.
func (b *builder) checkBoth(t *table, first, second *input) {
	if b.request.ForOperator || b.chance(40) {
		b.check(t, first)
		b.check(t, second)
		return
	}
	b.idiom("check in: one helper for two values")
	helper := b.errorHelper(t, sound)
	call := func(key *input) string { return helper + "(ctx, q, who, " + key.name + ")" }
	switch b.mayBreak(weights[fault]{{2, wrongValue}, {1, ignored}, {2, orForAnd}}) {
	case wrongValue:
		twice := oneOf(b.dice, first, second)
		b.before += when(call(twice)+" != nil", handlerRefuses) + when(call(twice)+" != nil", handlerRefuses)
	case ignored:
		b.before += "refusal := " + call(first) + "\nrefusal = " + call(second) + "\n" + when("refusal != nil", handlerRefuses)
	case orForAnd:
		b.before += when("!("+call(first)+" == nil || "+call(second)+" == nil)", handlerRefuses)
	default:
		b.before += when("!("+call(first)+" == nil && "+call(second)+" == nil)", handlerRefuses)
	}
}
