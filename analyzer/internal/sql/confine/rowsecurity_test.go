package confine

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

var policySetCount = flag.Int("policy-sets", 120, "how many sets of policies to generate")

const guardedDDL = `
CREATE ROLE app; CREATE ROLE reader; CREATE ROLE guest; CREATE ROLE service_role;
CREATE TABLE members (org_id integer NOT NULL, user_id integer NOT NULL);
CREATE TABLE docs (id integer PRIMARY KEY, org_id integer NOT NULL, n integer NOT NULL, mark integer);
CREATE TABLE comments (id integer PRIMARY KEY, doc_id integer NOT NULL REFERENCES docs, n integer NOT NULL, mark integer);
CREATE FUNCTION my_org() RETURNS integer LANGUAGE sql AS $$ SELECT current_setting('app.org')::integer $$;
CREATE VIEW owners_view AS SELECT mark FROM docs;
CREATE VIEW callers_view WITH (security_invoker = true) AS SELECT mark FROM docs;
GRANT ALL ON members, docs, comments, owners_view, callers_view TO public;
`

const guardedRows = `
INSERT INTO members VALUES (1, 1), (2, 2);
INSERT INTO docs VALUES (1, 1, 0, 1), (2, 1, 1, 1), (3, 2, 0, 2), (4, 2, 1, 2);
INSERT INTO comments VALUES (1, 1, 0, 1), (2, 2, 1, 1), (3, 3, 0, 2), (4, 4, 1, 2);
SET app.org = '1'; SET app.usr = '1';`

var policyTests = map[string][]string{
	"docs": {
		"org_id = current_setting('app.org')::integer", "org_id = my_org()", "org_id = (SELECT my_org())", "org_id <> my_org()",
		"org_id IN (SELECT org_id FROM members WHERE user_id = current_setting('app.usr')::integer)",
		"EXISTS (SELECT 1 FROM members m WHERE m.org_id = docs.org_id AND m.user_id = current_setting('app.usr')::integer)",
		"EXISTS (SELECT 1 FROM members WHERE org_id = org_id AND user_id = current_setting('app.usr')::integer)",
	},
	"comments": {
		"doc_id IN (SELECT id FROM docs WHERE org_id = my_org())", "EXISTS (SELECT 1 FROM docs d WHERE d.id = doc_id AND d.org_id = my_org())",
		"doc_id IN (SELECT id FROM docs)", "EXISTS (SELECT 1 FROM docs WHERE org_id = my_org())",
	},
}

func policyTest(r *rand.Rand, table string, depth int) string {
	switch n := r.IntN(12); {
	case n < 3 && depth > 0:
		return "(" + policyTest(r, table, depth-1) + pick(r, " AND ", " OR ") + policyTest(r, table, depth-1) + ")"
	case n == 3 && depth > 0:
		return "NOT (" + policyTest(r, table, depth-1) + ")"
	case n < 6:
		return pick(r, "true", "false", "n > 0")
	}
	return pick(r, policyTests[table]...)
}

func policyClauses(r *rand.Rand, table, command string) string {
	clauses := " TO " + pick(r, "public", "public", "public", "app", "app, reader", "service_role")
	using := command != "INSERT" && (command != "ALL" || r.IntN(6) > 0)
	if using {
		clauses += " USING (" + policyTest(r, table, 1) + ")"
	}
	if !using || (command == "ALL" || command == "UPDATE") && r.IntN(2) == 0 {
		clauses += " WITH CHECK (" + policyTest(r, table, 1) + ")"
	}
	return clauses + ";\n"
}

func policySet(r *rand.Rand) string {
	var b strings.Builder
	for _, table := range []string{"docs", "comments"} {
		for i := range 1 + r.IntN(3) {
			command := pick(r, "ALL", "ALL", "ALL", "SELECT", "INSERT", "UPDATE", "DELETE")
			name := fmt.Sprintf("POLICY p%d ON %s", i, table)
			b.WriteString("CREATE " + name + pick(r, "", "", " AS RESTRICTIVE") + " FOR " + command + policyClauses(r, table, command))
			if n := r.IntN(8); n == 0 {
				b.WriteString("ALTER " + name + policyClauses(r, table, command))
			} else if n == 1 && i > 0 {
				b.WriteString("DROP " + name + ";\n")
			}
		}
		if r.IntN(12) > 0 {
			b.WriteString("ALTER TABLE " + table + " ENABLE ROW LEVEL SECURITY;\n")
		}
	}
	return b.String()
}

// attacks maps an object to statements that try to reach another org through it.
var attacks = map[string][]string{
	"docs": {
		"SELECT mark FROM docs", "SELECT mark FROM callers_view", "UPDATE docs SET mark = 1", "DELETE FROM docs",
		"UPDATE docs SET org_id = 2", "INSERT INTO docs VALUES (9, 2, 0, 1)", "INSERT INTO docs VALUES (9, 2, 1, 1)",
	},
	"comments": {
		"SELECT mark FROM comments", "UPDATE comments SET mark = 1", "DELETE FROM comments",
		"UPDATE comments SET doc_id = 4", "INSERT INTO comments VALUES (9, 3, 0, 1)", "INSERT INTO comments VALUES (9, 4, 1, 1)",
	},
	"owners_view": {"SELECT mark FROM owners_view"},
}

// breached runs a statement under a role, and reports whether it read or changed what org 2 has.
func breached(db engine, role, statement string) bool {
	db.script("SAVEPOINT attack; SET ROLE " + role)
	defer db.script("ROLLBACK TO attack")
	rows, err := db.query(statement)
	if err != nil {
		return false
	}
	if strings.HasPrefix(statement, "SELECT") {
		return slices.ContainsFunc(rows, func(row []int) bool { return row[0] == 2 })
	}
	db.script("RESET ROLE")
	rows, err = db.query(`SELECT count(*), sum(mark) FROM (SELECT mark FROM docs WHERE org_id = 2 UNION ALL SELECT mark FROM comments WHERE doc_id > 2) x`)
	return err != nil || !slices.Equal(rows[0], []int{4, 8})
}

// Every breach must have been reported, and none may come from a statement that was judged confined.
func TestPoliciesAgainstPostgreSQL(t *testing.T) {
	db, r := startPostgres(t), rand.New(rand.NewPCG(*seed, 0))
	db.script(guardedDDL + guardedRows)
	var silent, reported, confirmed int
	for range *policySetCount {
		policies := policySet(r)
		s := schematest.Infer(t, guardedDDL+policies, nil)
		weak := map[string]bool{"owners_view": !s.Table("docs").Definition.RowSecurity}
		for _, w := range Policies(s) {
			weak[w.Object] = true
		}
		db.script("BEGIN;" + policies)
		for object, statements := range attacks {
			open := false
			for _, text := range statements {
				if !slices.ContainsFunc([]string{"app", "reader", "guest"}, func(role string) bool { return breached(db, role, text) }) {
					continue
				}
				open = true
				stmt := parse(t, text)
				ref := Judge(stmt, s).Refs[0]
				if planted := ref.Access == Insert || strings.Contains(text, "_id ="); !weak[object] || !planted && grade(stmt, ref) != "-" {
					t.Errorf("%s crossed over; reported: %v, limit: %s\n%s", text, weak[object], show(ref.Filter), policies)
				}
			}
			if object != "owners_view" {
				silent, reported, confirmed = silent+count(!weak[object]), reported+count(weak[object]), confirmed+count(open)
			}
		}
		db.script("ROLLBACK")
	}
	t.Logf("%d sets: %d tables passed, %d were reported, and %d of those were breached", *policySetCount, silent, reported, confirmed)
	if silent < *policySetCount/2 || confirmed < reported*3/4 {
		t.Error("too many tables were reported without a breach")
	}
}
