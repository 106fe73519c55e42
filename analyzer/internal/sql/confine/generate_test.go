package confine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Every column is an integer and IDs overlap between tables, so any join is valid and many match
// by accident. A row's mark is 1 if it is the caller's and 2 if not.
const twoTenantsDDL = `
CREATE TABLE orgs (id integer PRIMARY KEY, mark integer, touched integer);
CREATE TABLE users (id integer PRIMARY KEY);
CREATE TABLE regions (id integer PRIMARY KEY, name integer);
CREATE TABLE members (org_id integer NOT NULL REFERENCES orgs (id), user_id integer NOT NULL REFERENCES users (id), mark integer, touched integer, PRIMARY KEY (org_id, user_id));
CREATE TABLE projects (id integer PRIMARY KEY, org_id integer NOT NULL REFERENCES orgs (id), name integer NOT NULL, region_id integer REFERENCES regions (id),
  parent_id integer REFERENCES projects (id), mark integer, touched integer, UNIQUE (org_id, name));
CREATE TABLE tasks (id integer PRIMARY KEY, project_id integer NOT NULL REFERENCES projects (id), name integer, assignee_id integer REFERENCES users (id), mark integer, touched integer);
CREATE TABLE notes (id integer PRIMARY KEY, org_id integer REFERENCES orgs (id), task_id integer REFERENCES tasks (id), region_id integer REFERENCES regions (id), name integer, mark integer, touched integer);
CREATE TABLE drafts (id integer PRIMARY KEY, user_id integer NOT NULL REFERENCES users (id), name integer, mark integer, touched integer);
`

// The caller is user 1, of org 1, and has had project 1 checked. User 2 is in both orgs.
const (
	orgParam, userParam, projectParam = 1, 2, 3
)

// twoTenants returns rows in which no reference crosses between the orgs.
func twoTenants(r *rand.Rand) string {
	var b strings.Builder
	b.WriteString(`INSERT INTO orgs VALUES (1, 1, 0), (2, 2, 0); INSERT INTO users VALUES (1), (2), (3); INSERT INTO regions VALUES (1, 1), (2, 2);
		INSERT INTO members VALUES (1, 1, 1, 0), (1, 2, 1, 0), (2, 2, 2, 0), (2, 3, 2, 0);`)
	maybe := func(n int) string { return pick(r, "NULL", fmt.Sprint(n), fmt.Sprint(n)) }
	projects, tasks := map[int][]int{}, map[int][]int{}
	for id := 1; id <= 4; id++ {
		org := 2 - id%2
		projects[org] = append(projects[org], id)
		fmt.Fprintf(&b, "INSERT INTO projects VALUES (%d, %d, %d, %s, %s, %[2]d, 0);", id, org, len(projects[org]), maybe(1+r.IntN(2)), maybe(projects[org][0]))
	}
	for i, id := range r.Perm(4) {
		org := 1 + i%2
		tasks[org] = append(tasks[org], id+1)
		fmt.Fprintf(&b, "INSERT INTO tasks VALUES (%d, %d, %s, %s, %d, 0);", id+1, pick(r, projects[org]...), maybe(1+r.IntN(2)), maybe(org+r.IntN(2)), org)
	}
	for i, id := range r.Perm(4) {
		org := 1 + i%2
		fmt.Fprintf(&b, "INSERT INTO notes VALUES (%d, %d, %s, %s, %s, %[2]d, 0);", id+1, org, maybe(pick(r, tasks[org]...)), maybe(1+r.IntN(2)), maybe(1+r.IntN(2)))
	}
	for i, id := range r.Perm(3) {
		fmt.Fprintf(&b, "INSERT INTO drafts VALUES (%d, %d, %s, %d, 0);", id+1, i+1, maybe(1), min(i+1, 2))
	}
	return b.String() + "INSERT INTO notes VALUES (5, NULL, NULL, 1, 1, 2, 0);"
}

// column is a column that the generator can use, with the kind of value that it holds.
type column struct{ name, kind string }

var generatedTables = map[string][]column{
	"orgs":     {{"id", "org"}, {"mark", "mark"}},
	"users":    {{"id", "user"}},
	"regions":  {{"id", "region"}, {"name", "name"}},
	"members":  {{"org_id", "org"}, {"user_id", "user"}, {"mark", "mark"}},
	"projects": {{"id", "project"}, {"org_id", "org"}, {"name", "name"}, {"region_id", "region"}, {"parent_id", "project"}, {"mark", "mark"}},
	"tasks":    {{"id", "task"}, {"project_id", "project"}, {"name", "name"}, {"assignee_id", "user"}, {"mark", "mark"}},
	"notes":    {{"id", "note"}, {"org_id", "org"}, {"task_id", "task"}, {"region_id", "region"}, {"name", "name"}, {"mark", "mark"}},
	"drafts":   {{"id", "draft"}, {"user_id", "user"}, {"name", "name"}, {"mark", "mark"}},
}

var (
	markedTables  = []string{"orgs", "members", "projects", "projects", "tasks", "tasks", "notes", "notes", "drafts"}
	trustedParams = map[string]int{"org": orgParam, "user": userParam, "project": projectParam}
)

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

// generator writes random statements for one of the dialects.
type generator struct {
	*rand.Rand
	postgres, mysql bool
	names           int
	ctes            map[string][]column
	cteNames        []string
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) param(n int) string {
	if g.postgres {
		return fmt.Sprint("$", n)
	}
	return fmt.Sprint("?", n)
}

func (g *generator) chosen() string { return g.param(4 + g.IntN(2)) }

// value returns something to compare a column with, most often the caller's own.
func (g *generator) value(c column) string {
	if n := trustedParams[c.kind]; n > 0 && g.IntN(6) > 0 {
		return g.param(n)
	}
	return pick(g.Rand, g.chosen(), g.chosen(), g.chosen(), "1", "2", "NULL")
}

// column picks one that is no mark, and that passes the test if it can, most of the time.
func (g *generator) column(scope []column, prefer func(column) bool) column {
	usable := slices.DeleteFunc(slices.Clone(scope), func(c column) bool { return c.kind == "mark" })
	if liked := slices.DeleteFunc(slices.Clone(usable), func(c column) bool { return !prefer(c) }); len(liked) > 0 && g.IntN(8) > 0 {
		usable = liked
	}
	return pick(g.Rand, usable...)
}

func (g *generator) pair(left, right []column) (column, column) {
	a := g.column(left, func(c column) bool {
		return slices.ContainsFunc(right, func(o column) bool { return o.kind == c.kind })
	})
	return a, g.column(right, func(c column) bool { return c.kind == a.kind })
}

func (g *generator) link(left, right []column) string {
	a, b := g.pair(left, right)
	return a.name + pick(g.Rand, " = ", " = ", " = ", " = ", " = ", " = ", " = ", " IS NOT DISTINCT FROM ") + b.name
}

func (g *generator) condition(scope []column, depth int) string {
	c := g.column(scope, func(c column) bool { return trustedParams[c.kind] > 0 })
	v := g.value(c)
	sub := func() string { return g.condition(scope, depth-1) }
	switch n := g.IntN(20); {
	case depth > 0 && n < 4:
		return "(" + sub() + " AND " + sub() + ")"
	case depth > 0 && n < 7:
		return "(" + sub() + " OR " + sub() + ")"
	case depth > 0 && n < 8:
		return "NOT (" + sub() + ")"
	case depth > 0 && n < 9:
		return "CASE WHEN " + sub() + " THEN " + sub() + " ELSE " + sub() + " END"
	case depth > 0 && n < 13:
		return g.subquery(scope, depth-1)
	case n%3 > 0:
		return c.name + " = " + v
	}
	forms := []string{
		"C <> V", "C >= V", "C IS NULL", "C IS NOT NULL", "C IN (V, W)", "C NOT IN (V)", "C IN (V)", "W IS NULL", "W IS NOT NULL", "W = 0", "W > 0", "W = 2",
		"(V IS NULL OR C = V)", "C = COALESCE(V, C)", "C = COALESCE(W, V)", "COALESCE(C, 0) = V", "COALESCE(C, V) = V", "C = NULLIF(V, 0)", "NULLIF(C, 2) IS NULL",
		"C IS NOT DISTINCT FROM V", "C IS DISTINCT FROM V", "(C = V) IS NOT TRUE", "(C <> V) IS FALSE", "(C <> V) = false", "(C, W) = (V, 1)", "CAST(C AS integer) = V", "1 = 1", "1 = 0",
		g.link(scope, scope),
	}
	if g.mysql {
		forms[slices.Index(forms, "C IS DISTINCT FROM V")] = "NOT (C <=> V)"
		forms = append(forms, "(C = V || W = 2)", "(C = V && W = 2)", "(C = V XOR W = 2)", "!C = V", "!(C <> V)", "C = V = 0", "C = V IS NULL", "C = V IS UNKNOWN",
			"IF(W, C = V, 1)", "IF(W IS NULL, 0, C = V)", "C = IFNULL(V, C)", "ISNULL(C)", "C = V | 2", "C = V IN (0, 1)", "C = BINARY V", "C", "NOT C = V")
	}
	return strings.NewReplacer("UNKNOWN", "UNKNOWN", "CAST", "CAST", "COALESCE", "COALESCE", "DISTINCT", "DISTINCT", "C", c.name, "V", v, "W", g.chosen()).Replace(pick(g.Rand, forms...))
}

func (g *generator) subquery(outer []column, depth int) string {
	from, inner := g.from(depth)
	where := g.condition(inner, depth)
	a, b := g.pair(outer, inner)
	correlated := fmt.Sprintf("FROM %s WHERE %s AND %s = %s", from, where, a.name, b.name)
	switch g.IntN(8) {
	case 0, 1:
		return pick(g.Rand, "", "", "NOT ") + "EXISTS (SELECT " + pick(g.Rand, "1", "1", "1", "count(*)") + " " + correlated + ")"
	case 2:
		return "(SELECT count(*) " + correlated + ")" + pick(g.Rand, " > 0", " = 0", " <> 0", " >= 0", " < 1", " = 1")
	case 3:
		c := g.column(inner, func(c column) bool { return c.kind == "org" })
		return fmt.Sprintf("(SELECT %s %s LIMIT 1) %s", c.name, correlated, pick(g.Rand, "= "+g.value(c), "= "+g.value(c), "IS NULL", "IS NOT NULL"))
	case 4:
		return fmt.Sprintf("%s = (SELECT max(%s) FROM %s WHERE %s)", a.name, b.name, from, where)
	}
	return fmt.Sprintf("%s %s (SELECT %s FROM %s WHERE %s)", a.name, pick(g.Rand, "IN", "IN", "IN", "NOT IN"), b.name, from, where)
}

func qualified(alias string, columns []column) []column {
	scope := make([]column, len(columns))
	for i, c := range columns {
		scope[i] = column{alias + "." + c.name, c.kind}
	}
	return scope
}

func (g *generator) source(depth int) (string, []column) {
	alias := g.name("t")
	switch n := g.IntN(10); {
	case n < 2 && depth > 0:
		text, columns := g.query(depth - 1)
		return "(" + text + ") " + alias, qualified(alias, columns)
	case n < 6 && len(g.cteNames) > 0:
		name := pick(g.Rand, g.cteNames...)
		return name + " " + alias, qualified(alias, g.ctes[name])
	}
	table := pick(g.Rand, append(markedTables, "users", "regions")...)
	return table + " " + alias, qualified(alias, generatedTables[table])
}

func (g *generator) from(depth int) (string, []column) {
	text, scope := g.source(depth)
	for range pick(g.Rand, 0, 0, 1, depth) {
		right, columns := g.source(depth)
		on := g.link(scope, columns)
		scope = slices.Concat(scope, columns)
		kind := pick(g.Rand, "", "", "", "LEFT", "LEFT", "LEFT", "RIGHT", "FULL")
		if kind == "FULL" && g.mysql {
			kind = "CROSS"
		}
		if n := g.IntN(8); n < 3 {
			on += " AND " + g.condition(scope, 0)
		} else if n == 3 && kind != "FULL" {
			on += " OR " + g.link(scope, columns)
		}
		text += fmt.Sprintf(" %s JOIN %s ON %s", kind, right, on)
	}
	return text, scope
}

// query selects two keys and two marks, so that any two queries can be combined.
func (g *generator) query(depth int) (string, []column) {
	text, columns := g.selection(depth, nil)
	if g.IntN(6) == 0 {
		right, _ := g.selection(0, columns)
		text += pick(g.Rand, " UNION ", " UNION ALL ", " UNION ALL ", " INTERSECT ", " EXCEPT ") + right
	}
	return text, columns
}

func (g *generator) selection(depth int, like []column) (string, []column) {
	from, scope := g.from(depth)
	marks := slices.DeleteFunc(slices.Clone(scope), func(c column) bool { return c.kind != "mark" })
	if len(marks) == 0 {
		marks = []column{{"1", "mark"}}
	}
	keys := make([]column, 2)
	for i := range keys {
		keys[i] = g.column(scope, func(c column) bool {
			return like == nil && trustedParams[c.kind] > 0 || like != nil && c.kind == like[i].kind
		})
	}
	format, tail := "%s", ""
	switch g.IntN(12) {
	case 0:
		format, tail = "max(%s)", " GROUP BY "+keys[0].name+", "+keys[1].name
		if g.IntN(2) == 0 {
			tail += " HAVING " + g.condition(keys, 0)
		}
	case 1:
		format = "max(%s) OVER ()"
	case 2:
		if !g.postgres {
			format, tail = "sum(%s - 1) + 1", " GROUP BY "+keys[0].name+pick(g.Rand, "", " HAVING "+g.condition(keys, 0))
		}
	}
	where := pick(g.Rand, "", " WHERE "+g.condition(scope, depth), " WHERE "+g.condition(scope, depth))
	text := fmt.Sprintf("SELECT %s AS k0, %s AS k1, "+format+" AS m0, "+format+" AS m1 FROM %s%s%s",
		keys[0].name, keys[1].name, pick(g.Rand, marks...).name, pick(g.Rand, marks...).name, from, where, tail)
	return text, []column{{"k0", keys[0].kind}, {"k1", keys[1].kind}, {"m0", "mark"}, {"m1", "mark"}}
}

func (g *generator) with() string {
	name := g.name("c")
	text, columns := g.selection(1, nil)
	keyword := "WITH "
	if g.IntN(4) == 0 {
		table := pick(g.Rand, markedTables...)
		step := qualified("s", generatedTables[table])
		_, k0 := g.pair(columns[:1], step)
		_, k1 := g.pair(columns[1:2], step)
		keyword = "WITH RECURSIVE "
		text = fmt.Sprintf("SELECT k0, k1, CAST(m0 AS integer) AS m0, CAST(m1 AS integer) AS m1 FROM (%s) a UNION SELECT %s, %s, s.mark, r.m0 FROM %s s JOIN %s r ON %s",
			text, k0.name, k1.name, table, name, g.link(step, qualified("r", columns)))
	}
	g.ctes, g.cteNames = map[string][]column{name: columns}, []string{name}
	return keyword + name + " AS (" + text + ") "
}

// statement returns a statement, and the table that it writes to, if any.
func (g *generator) statement() (text, written string) {
	if text, written = g.standardStatement(); g.mysql {
		text = strings.NewReplacer("IS NOT DISTINCT FROM", "<=>", "AS integer", "AS signed").Replace(text)
	}
	return text, written
}

func (g *generator) standardStatement() (text, written string) {
	g.names, g.cteNames = 0, nil
	form := g.IntN(10)
	// MariaDB has no WITH before a write.
	if g.IntN(4) == 0 && (form > 3 || !g.mysql) {
		text = g.with()
	}
	written = pick(g.Rand, markedTables...)
	scope := qualified(written, generatedTables[written])
	switch form {
	case 0:
		return text + "DELETE FROM " + written + " WHERE " + g.condition(scope, 2), written
	case 1:
		return text + "UPDATE " + written + " SET touched = 1 WHERE " + g.condition(scope, 2), written
	case 2:
		if g.mysql {
			return g.joinedWrite(written, scope), written
		}
		from, others := g.from(1)
		return fmt.Sprintf("%sUPDATE %s SET touched = 1 FROM %s WHERE %s AND %s", text, written, from, g.link(scope, others), g.condition(slices.Concat(scope, others), 1)), written
	case 3:
		return text + g.upsert(), "projects"
	}
	query, _ := g.query(2)
	return text + query, ""
}

// joinedWrite returns MySQL's UPDATE or DELETE of several tables, which may write to either side of an outer join.
func (g *generator) joinedWrite(written string, scope []column) string {
	other, others := g.source(1)
	sides, both := []string{written, other}, slices.Concat(scope, others)
	first := g.IntN(2)
	from := fmt.Sprintf("%s %s JOIN %s ON %s%s", sides[first], pick(g.Rand, "", "LEFT", "RIGHT"), sides[1-first], g.link(scope, others), pick(g.Rand, "", " AND "+g.condition(both, 0)))
	return fmt.Sprintf(pick(g.Rand, "UPDATE %[2]s SET %[1]s.touched = 1", "DELETE %s FROM %s", "DELETE FROM %s USING %s"), written, from) + " WHERE " + g.condition(both, 1)
}

func (g *generator) upsert() string {
	existing := qualified("projects", generatedTables["projects"])
	proposed := qualified("excluded", generatedTables["projects"][:3])
	values := fmt.Sprintf("%s, %s, COALESCE(%s, 1), 1, 0", pick(g.Rand, g.param(projectParam), "COALESCE("+g.chosen()+", 9)"), pick(g.Rand, g.param(orgParam), g.param(orgParam), "2"), g.chosen())
	const into = " INTO projects (id, org_id, name, mark, touched) VALUES "
	switch n := g.IntN(4); {
	case n == 0 && g.postgres:
		return fmt.Sprintf("MERGE INTO projects USING (VALUES (%s)) excluded (id, org_id, name, mark, touched) ON %s WHEN MATCHED AND %s THEN UPDATE SET touched = 1",
			values, g.link(existing, proposed), g.condition(existing, 1))
	case n == 0:
		return "REPLACE" + into + "(" + values + ")"
	case g.mysql:
		return "INSERT" + pick(g.Rand, "", " IGNORE") + into + "(" + values + ") ON DUPLICATE KEY UPDATE touched = " +
			pick(g.Rand, "1", "IF(org_id = VALUES(org_id), 1, touched)", "IF(name = VALUES(name), 1, touched)")
	}
	where := pick(g.Rand, "", " WHERE "+g.link(existing, proposed), " WHERE "+g.condition(slices.Concat(existing, proposed), 1))
	return "INSERT" + into + "(" + values + ") ON CONFLICT " + pick(g.Rand, "(id)", "(org_id, name)") + " DO UPDATE SET touched = 1" + where
}
