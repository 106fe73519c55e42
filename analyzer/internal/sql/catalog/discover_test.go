package catalog

import (
	"fmt"
	"go/ast"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

type files map[string]string

func (fs files) write(t testing.TB, save func(string) string) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "my [project]")
	for name, text := range fs {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(save(text)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func asIs(text string) string { return text }

func asWindows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func asClassicMac(text string) string {
	if strings.HasPrefix(text, "package ") {
		return text // Go has no such line end
	}
	return strings.ReplaceAll(text, "\n", "\r")
}

// outline prints each table as name(columns), then its keys, foreign keys and row security.
func outline(c *Catalog) string {
	var tables []string
	for _, key := range slices.Sorted(maps.Keys(c.Tables)) {
		t := c.Tables[key]
		var names []string
		for _, column := range t.Columns {
			names = append(names, column.Name)
		}
		text := key + "(" + strings.Join(names, " ") + ")"
		for _, k := range t.Keys {
			text += fmt.Sprint(" key", k.Columns)
		}
		for _, k := range t.ForeignKeys {
			text += fmt.Sprintf(" %v>%s%v", k.Columns, k.Table, k.RefColumns)
		}
		if t.RowSecurity {
			text += " secured"
		}
		for _, p := range t.Policies {
			text += fmt.Sprint(" ", p.Name, p.Roles)
		}
		tables = append(tables, text)
	}
	return strings.Join(tables, "; ")
}

var layouts = []struct {
	name  string
	files files
	want  string
}{
	{"unpadded numbers and down files", files{
		"db/1_a.up.sql": "CREATE TABLE a (id int)", "db/1_a.down.sql": "DROP TABLE a", "db/2_b.up.sql": "ALTER TABLE a RENAME TO b",
		"db/10_cool_down.sql": "ALTER TABLE b ADD x int",
	}, "b(id x)"},
	{"numbers after a word", files{
		"s/step_1.sql": "CREATE TABLE a (id int) ENGINE=InnoDB; CREATE TABLE b (id int)", "s/step_2.sql": "RENAME TABLE a TO c, b TO d", "s/reset_1.sql": "DROP TABLE c",
	}, "c(id); d(id)"},
	{"down halves", files{
		"m/1.sql": "-- +goose Up\n-- +goose StatementBegin\nCREATE TABLE a (id int)\n-- +goose StatementEnd\nCREATE TABLE b (id int);\n-- +goose Down\nDROP TABLE a;",
		"m/2.sql": "-- +migrate Down\nDROP TABLE a;\n-- +migrate Up\nALTER TABLE a ADD x int;",
		"m/3.sql": "-- migrate:up\nALTER TABLE a ADD y int;\n-- migrate:down\nDROP TABLE a;",
		"m/4.sql": "{{ template \"x\" . }}\nALTER TABLE {{.schema}}.a ADD z int;\n---- create above / drop below ----\nDROP TABLE a;",
	}, "a(id x y z); b(id)"},
	{"flyway", files{
		"sql/V1__a.sql": "CREATE TABLE a (id int)", "sql/V1.1__b.sql": "ALTER TABLE a ADD x int",
		"sql/U1__a.sql": "DROP TABLE a", "sql/R__c.sql": "ALTER TABLE a ADD y int",
	}, "a(id x y)"},
	{"a folder for each version", files{
		"p/9_a/migration.sql": `CREATE TABLE "A" ("Id" int)`, "p/10_b/migration.sql": `ALTER TABLE "A" ADD x int`, "p/10_b/down.sql": `DROP TABLE "A"`,
	}, "a(id x)"},
	{"a stale snapshot", files{
		"schema.sql":       "CREATE TABLE a (id int, old int); CREATE TABLE gone (id int)",
		"migrations/1.sql": "CREATE TABLE a (id int, old int); CREATE TABLE gone (id int)",
		"migrations/2.sql": "ALTER TABLE a RENAME old TO new; DROP TABLE gone",
	}, "a(id new)"},
	{"a current snapshot", files{
		"schema.sql": "CREATE TABLE a (id int, new int)", "migrations/1.sql": "ALTER TABLE a ADD old int; ALTER TABLE a RENAME old TO new",
	}, "a(id new)"},
	{"loose files in any order", files{
		"db/policies.sql": "ALTER TABLE a ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON a USING (true)",
		"db/tables.sql":   "CREATE TABLE a (id int)", "db/wipe.sql": "DROP TABLE a",
	}, "a(id) secured p[public]"},
	{"one schema for each dialect", files{
		"sqlite/1.sql": "CREATE TABLE a (id INTEGER PRIMARY KEY AUTOINCREMENT)", "mysql/1.sql": "CREATE TABLE `a` (id INT AUTO_INCREMENT PRIMARY KEY, KEY k (id))",
		"clickhouse/1.sql": "CREATE TABLE e (id UInt64) ENGINE = Log",
	}, "a(id) key[id]"},
	{"two databases", files{"x/1.sql": "CREATE TABLE a (id int, org_id int)", "y/1.sql": "CREATE TABLE a (id int)"}, "a(id org_id)"},
	{"keys through renames", files{"schema.sql": `CREATE TABLE a (id serial PRIMARY KEY, n int UNIQUE); CREATE TABLE b (a_id int REFERENCES a, n int REFERENCES a (n));
		CREATE UNIQUE INDEX i ON b (n); DROP INDEX i; ALTER TABLE b DROP CONSTRAINT b_a_id_fkey; ALTER TABLE a RENAME n TO m; ALTER TABLE a RENAME TO c;
		CREATE TABLE d (LIKE b); CREATE TABLE e AS SELECT c.*, 1 AS one FROM c; CREATE TEMP TABLE f (id int)`,
	}, "b(a_id n) [n]>c[m]; c(id m) key[id] key[m]; d(a_id n); e(id m one)"},
	{"a rebuilt SQLite table", files{"schema.sql": `PRAGMA foreign_keys=OFF; CREATE TABLE a (id PRIMARY KEY); CREATE TABLE b (a_id REFERENCES a);
		CREATE TABLE n (id PRIMARY KEY, x); DROP TABLE a; ALTER TABLE n RENAME TO a`,
	}, "a(id x) key[id]; b(a_id) [a_id]>a[id]"},
	{"pg_dump", files{"dump.sql": "\\restrict k\nSET x = 0;\nCREATE TABLE app.a (id int);\nALTER TABLE app.a OWNER TO me;\nCOPY app.a FROM stdin;\nit's\n\\.\nALTER TABLE ONLY app.a ADD CONSTRAINT k PRIMARY KEY (id);"}, "app.a(id) key[id]"},
	{"mysqldump", files{"dump.sql": "/*!40101 SET NAMES utf8mb4 */;\nCREATE TABLE `a` (`id` int, UNIQUE KEY `u` (`id`)) ENGINE=InnoDB;\nLOCK TABLES `a` WRITE;\nINSERT INTO a VALUES ('\\'');\nUNLOCK TABLES;\nDELIMITER ;;\n/*!50003 CREATE*/ /*!50003 TRIGGER t BEFORE INSERT ON a FOR EACH ROW BEGIN SET @x = 1; END */;;\nDELIMITER ;\nALTER TABLE a CHANGE id n int;"}, "a(n) key[n]"},
	{"row security in a loop", files{"schema.sql": `SET search_path TO app; CREATE TABLE a (id int); DO $$ DECLARE t text; BEGIN FOR t IN SELECT unnest(ARRAY['a']) LOOP
		EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', t); EXECUTE format('CREATE POLICY %1$s_own ON %1$I USING (true)', t); END LOOP; END $$;
		ALTER POLICY a_own ON a TO web; CREATE POLICY q ON a USING (true); DROP POLICY q ON a`,
	}, "app.a(id) secured a_own[web]"},
	{"Go strings", files{
		"db.go":            "package db\nconst name = \"a\"\nvar ddl = `CREATE TABLE ` + name + ` (id int)`\nfunc Reset() { run(\"DROP TABLE a\") }",
		"migrations/v2.go": "package m\nfunc up() { run(fmt.Sprintf(\"ALTER TABLE %s.a ADD %s int\", s, \"x\")) }\nfunc down() { run(\"DROP TABLE a\") }",
		"migrations/v3.go": "package m\nfunc init() { m.Register(func() { run(\"ALTER TABLE a ADD y int\") }, func() { run(\"DROP TABLE a\") }) }",
		"tokens.go":        "package db\nconst resetTokens = `CREATE TABLE r (id int)`",
		"db_test.go":       "package db\nconst t = `CREATE TABLE t (id int)`",
	}, "a(id x y); r(id)"},
	{"a typed table", files{"schema.sql": "CREATE TYPE s AS (id int, org_id int); CREATE TABLE a OF s (PRIMARY KEY (id))"}, "a(id org_id) key[id]"},
	{"any case and spacing", files{
		"a.sql": "cReAtE\ttaBLE a (id int)", "b.sql": `Create /* new */ Table"b"(id int)`, "c.go": "package c\nconst c = \"Create\\nTable c (id int)\"",
		"m/1.SQL": "CREATE TABLE d (id int)", "m/2.sql": "Rename Table d To e; ALTER TABLE e MODIFY COLUMN id bigint", "m/3.Sql": "ALTER TABLE e ADD x int",
	}, "a(id); b(id); c(id); e(id x)"},
	{"Go strings in parts", files{"db.go": `package db
		func setUp(b *strings.Builder) {
			const local = "c"
			q := "CREATE TABLE a ("
			if pg { q += "id serial, " } else { q += "id integer, " }
			q += "org_id int)"
			b.WriteString("CREATE TABLE b (id int")
			fmt.Fprintf(b, ", %s int)", "org_id")
			b.Reset()
			b.WriteString("ALTER TABLE b ADD n int")
			b.Reset()
			b.WriteString("UPDATE b SET n = 1")
			run("CREATE TABLE " + local + " (" + strings.Join([]string{"id int", "org_id int"}, ", ") + ")")
			run(fmt.Sprintf("CREATE TABLE %s (id int, %s)", far, shared))
			log.Fatal(run("CREATE TABLE e (id int)"))
		}`, "names.go": "package db\n\nconst (\n\tfar = \"d\"\n\tshared = owner + ` int -- whose\n`\n)\n\nvar owner = \"org_id\"\n",
	}, "a(id org_id); b(id org_id n); c(id org_id); d(id org_id); e(id)"},
	{"templates", files{"go.mod": "module m\nrequire github.com/lib/pq v1.0.0", "m/1.sql": "CREATE TABLE a (id int, org_id int) TABLESPACE :space", "db.go": `package db
		const b = "CREATE TABLE b (id %s PRIMARY KEY, org_id bigint REFERENCES a (id) %s)"
		var c = strings.ReplaceAll("CREATE TABLE c (id int KEY_KIND, org_id int)", "KEY_KIND", kind)
		var d = "CREATE TABLE d (id int, org_id int) " + options()
		var e = "CREATE TABLE e (id int __AUTO__, org_id int)"`,
	}, "a(id org_id); b(id org_id) key[id] [org_id]>a[id]; c(id org_id); d(id org_id); e(id org_id)"},
	{"prose and fragments", files{"go.mod": "module m\nrequire github.com/lib/pq v1.0.0", "schema.sql": "CREATE TABLE a (id int)", "db.go": `package db
		func migrate() error {
			log.Print("drop table a")
			slog.Info("create table b (id int) failed, and will be retried")
			step("create table b (second attempt, slow)", "alter table a add the new column", "create table b failed", "Create view of all")
			step("alter table a add column n int: done", "CREATE TABLE name (id int, ...)", "CREATE POLICY p ON a USING (true) WITH CHECK", "CREATE TABLE IF NOT EXISTS")
			return errors.New("alter table a add n int went wrong")
		}`, "olap.go": "package db\nimport _ \"github.com/gocql/gocql\"\nconst e = `CREATE TABLE e (id uuid, PRIMARY KEY ((id), at))`",
	}, "a(id)"},
	{"what is skipped", files{
		"schema.sql": "CREATE TABLE a (id int); CREATE TABLE %s (id int)", "db/empty.sql": "", "db/queries.sql": "SELECT {{.x}} FROM WHERE;\nAND a = 1",
		"vendor/s.sql": "CREATE TABLE b (id int)", "testdata/s.sql": "CREATE TABLE b (id int)", ".old/s.sql": "CREATE TABLE b (id int)",
		"examples/s.sql": "CREATE TABLE b (id int)", "tool/go.mod": "module tool", "tool/s.sql": "CREATE TABLE b (id int)",
	}, "a(id)"},
}

func TestLayouts(t *testing.T) {
	for _, layout := range layouts {
		t.Run(layout.name, func(t *testing.T) {
			for _, save := range []func(string) string{asIs, asWindows, asClassicMac} {
				c, errs := Discover(layout.files.write(t, save), nil)
				if got := outline(c); got != layout.want || len(errs) > 0 {
					t.Errorf("got  %s %v\nwant %s", got, errs, layout.want)
				}
			}
		})
	}
}

func TestBrokenMigrationLeavesTheRest(t *testing.T) {
	for _, broken := range []string{
		"CREATE TABLE b (\n  id int name text);", "\nCREAT TABLE b (id int);", "\nCREATE\u00a0TABLE b (id int);",
		"CREATE INDEX i ON a (id)\nCREATE TABLE b (id int);", "\nCREATE TABLE b (id int DEFAULT 'x);",
	} {
		c, errs := Discover(files{
			"go.mod": "module m\nrequire github.com/lib/pq v1.0.0", "m/1.sql": "CREATE TABLE a (id int);\n" + broken, "m/2.sql": "ALTER TABLE a ADD x int",
		}.write(t, asIs), nil)
		if outline(c) != "a(id x)" || len(errs) != 1 || !strings.HasPrefix(errs[0].Error(), "m/1.sql:3: ") {
			t.Errorf("%q: got %s %v", broken, outline(c), errs)
		}
	}
}

func TestBrokenDDLIsAnErrorWhereverItStands(t *testing.T) {
	for _, broken := range []string{
		"CREATE TABLE b (\n  id int org_id int)", "CREATE TABLE b (id int,\n  org_id int,)", "CREATE TABLE b (id text DEFAULT '%s {name}'\n  org_id int)",
		"ALTER TABLE a\n  ADD COLUMN org_id int NOT NUL", "CREATE POLICY p ON a\n  USING (id =)", "CREATE TABLE c (id int)\nCREATE TABLE b (org_id int)",
	} {
		for name, text := range (files{"m/2.sql": "\n" + broken, "setup.sql": "\n" + broken, "db.go": "package db\nconst ddl = `" + broken + "`"}) {
			c, errs := Discover(files{"go.mod": "module m\nrequire github.com/lib/pq v1.0.0", "m/1.sql": "CREATE TABLE a (id int)", name: text}.write(t, asIs), nil)
			if outline(c) != "a(id)" || len(errs) != 1 || !strings.HasPrefix(errs[0].Error(), name+":3: ") {
				t.Errorf("%s: %q: got %s %v", name, broken, outline(c), errs)
			}
		}
	}
}

func TestTablesWithUnknownColumnsAreNamed(t *testing.T) {
	c, errs := Discover(files{"go.mod": "module m\nrequire github.com/lib/pq v1.0.0", "db.go": `package db
		func setUp(columns string) {
			run("CREATE TABLE a (id int, " + columns + ")", "CREATE TABLE b (id int,", "CREATE TABLE c (" + columns + ")", "CREATE TABLE c (id int)")
			run("CREATE TABLE d (id int, " + columns + " text)", "CREATE TABLE e (org_id int, " + columns + " text)")
			run("CREATE TABLE f (org_id int, " + columns + ")")
		}`}.write(t, asIs), nil)
	if outline(c) != "c(id); e(org_id); f(org_id)" || len(errs) > 0 || !slices.Equal(c.Unread, []string{"a", "b", "d"}) {
		t.Errorf("got %s, unread %v, %v", outline(c), c.Unread, errs)
	}
}

func TestSchemaOutsideTheModule(t *testing.T) {
	project := files{".git/HEAD": "x", "app/go.mod": "module app", "db/1.sql": "CREATE TABLE a (id int)", "other/1.sql": "CREATE TABLE b (id int)"}
	check := func(cfg *config.Config, want string, errors int) *Catalog {
		t.Helper()
		c, errs := Discover(filepath.Join(project.write(t, asIs), "app"), cfg)
		if outline(c) != want || len(errs) != errors {
			t.Errorf("got %s %v, want %s", outline(c), errs, want)
		}
		return c
	}
	check(nil, "a(id); b(id)", 0)
	check(&config.Config{Schema: []string{"../oth*/**/*.sql", "absent"}}, "b(id)", 1)

	project["app/sqlc.json"] = `{"version": "1", "packages": [{"engine": "sqlite", "schema": "../db", "queries": ["q.sql"]}]}`
	project["app/q.sql"] = "SELECT 1;\n-- name: Get :one\n-- why\nSELECT 2;"
	c := check(nil, "a(id)", 0)
	if got := fmt.Sprint(c.Dialects, c.Queries, c.Tables["a"].File); got != "[sqlite] map[Get:{q.sql 2 [{-- name: Get :one 2} {-- why 3}]}]../db/1.sql" {
		t.Errorf("got %s", got)
	}
}

func TestEveryModuleOfAWorkspaceIsSearched(t *testing.T) {
	root := filepath.Join(files{
		"w/go.work": "use ./api\nuse ./old/inner\nuse ../shared\n", "w/api/go.mod": "module api\nrequire modernc.org/sqlite v1.0.0", "w/api/db/1.sql": "CREATE TABLE a (id int)",
		"w/old/go.mod": "module old", "w/old/1.sql": "CREATE TABLE unused (id int)",
		"w/old/inner/go.mod": "module inner", "w/old/inner/db.go": "package db\nconst ddl = `CREATE TABLE b (id int)`",
		"shared/go.mod": "module shared", "shared/schema.sql": "CREATE TABLE c (id int)",
	}.write(t, asIs), "w")
	for want, cfg := range map[string]*config.Config{"a(id); b(id); c(id)": nil, "a(id)": {Schema: []string{"**/*.sql"}}} {
		if c, errs := Discover(root, cfg); outline(c) != want || len(errs) > 0 || fmt.Sprint(c.Dialects) != "[sqlite]" {
			t.Errorf("got %s %v %v, want %s", outline(c), c.Dialects, errs, want)
		}
	}
}

func TestOriginsAndDefinitions(t *testing.T) {
	c, _ := Discover(files{"db.go": "package db\n\nconst ddl = `" + `CREATE TYPE mood AS ENUM ('ok'); -- of the type
-- far

-- near
CREATE TABLE a (m mood, org int); -- after
CREATE POLICY p ON a USING (org = 1);
CREATE VIEW v AS SELECT * FROM a; ALTER VIEW v SET (security_invoker = true);
CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT 1'; ALTER FUNCTION f SECURITY DEFINER; REVOKE ALL ON FUNCTION f FROM PUBLIC;
CREATE ROLE r BYPASSRLS; ALTER ROLE r LOGIN; ALTER TABLE a RENAME org TO org_id; ALTER TABLE a RENAME TO b;` + "`"}.write(t, asIs), nil)
	b, view, f := c.Table("public", "b"), c.View("", "v"), c.Function("", "f")
	got := fmt.Sprintln(b.Origin, b.Column("m").Enum, b.Policies[0].Using.(*syntax.Op).Args[0].(*syntax.Column).Name,
		view.SecurityInvoker, view.Select.From[0].(*syntax.Table).Name, f.Definition.SecurityDefiner, f.Grants, c.Roles["r"].BypassRLS)
	if want := "{db.go 7 [{-- near 6} {-- after 7}]} [ok] org_id true b true [{public true []}] true\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestRepeatedGrantsDoNotPileUp(t *testing.T) {
	const again = "GRANT SELECT ON ALL TABLES IN SCHEMA public TO web; REVOKE ALL ON a FROM web;"
	c, _ := Discover(files{"schema.sql": "CREATE TABLE a (id int);" + strings.Repeat(again, 50) + "GRANT SELECT ON a TO web"}.write(t, asIs), nil)
	if got := fmt.Sprint(c.Tables["a"].Grants); got != "[{web true []} {web false [select]}]" {
		t.Errorf("got %s", got)
	}
}

func TestDigestFollowsTheInputs(t *testing.T) {
	const ddl = "package a\nconst ddl = `CREATE TABLE b (` + columns + `)`"
	base := files{"m/1.sql": "CREATE TABLE a (id int)", "a.go": "package a", "b.go": ddl}
	c, _ := Discover(base.write(t, asIs), nil)
	for _, edit := range []struct {
		name, text string
		changes    bool
	}{
		{"a.go", "package b", false}, {"a.go", "package a; const s = `ALTER TABLE a ADD x int`", true},
		{"a.go", "package a\nconst columns = `id int`", true}, {"a.go", "package a\nconst other = `id int`", false},
		{"m/1.sql", "CREATE TABLE b (id int)", true}, {"go.mod", "require modernc.org/sqlite v1.0.0", true},
		// Beside DDL, only its place and what shows its dialect count.
		{"b.go", ddl + "\nfunc get() { db.Query(`SELECT id FROM b`) }", false}, {"b.go", "\n" + ddl, true},
		{"b.go", ddl + "\nconst now = `SELECT datetime('now')`", true}, {"b.go", ddl + "\nvar _ = clickhouse.Open", true},
		{"b.go", ddl + "\nvar _ = strings.Replace(ddl, `TABLE`, `VIEW`, 1)", true},
	} {
		edited := maps.Clone(base)
		edited[edit.name] = edit.text
		if changed := Digest(edited.write(t, asIs), nil) != c.Digest; changed != edit.changes {
			t.Errorf("%+v: changed = %t", edit, changed)
		}
	}
}

func TestSchemaDigestLeavesOutQueries(t *testing.T) {
	const query = "-- name: Get :one\nSELECT id FROM a;\n"
	base := files{"db/schema.sql": "CREATE TABLE a (id int)", "db/queries.sql": query}
	before, _ := Discover(base.write(t, asIs), nil)
	for text, changes := range map[string]bool{
		"\n" + query + "-- name: Drop :exec\nDELETE FROM a;": false,
		query + "ALTER TABLE a ADD org_id int;":              true,
		query + "SELECT datetime('now');":                    true,
		"SELECT id FROM a;":                                  true,
	} {
		base["db/queries.sql"] = text
		if after, _ := Discover(base.write(t, asIs), nil); after.Digest == before.Digest || (after.SchemaDigest != before.SchemaDigest) != changes {
			t.Errorf("with %q, want a new Digest, and a new SchemaDigest to be %t", text, changes)
		}
	}
}

func FuzzReplay(f *testing.F) {
	for _, layout := range layouts {
		for name, text := range layout.files {
			f.Add(text, strings.HasSuffix(name, ".go"))
		}
	}
	f.Fuzz(func(t *testing.T, text string, isGo bool) {
		input := &file{path: "1.sql", text: text, dialects: syntax.Dialects()}
		if isGo {
			input.path, input.scripts = "1.go", goScripts("1.go", text, func(string) ast.Expr { return nil })
		}
		input.parse()
		db, c := newDatabase(), newCatalog()
		db.replay(&source{files: []*file{input}, history: true})
		db.finish(c)
		for key, table := range c.Tables {
			if key != table.Key || table.Line < 1 {
				t.Errorf("table %q has key %q and line %d", key, table.Key, table.Line)
			}
		}
	})
}

func BenchmarkDiscover(b *testing.B) {
	for _, count := range []int{500, 5000} {
		history := files{}
		for i := range count {
			history[fmt.Sprintf("m/%d.sql", i)] = fmt.Sprintf("CREATE TABLE t%d (id serial PRIMARY KEY, p int REFERENCES t%d); ALTER TABLE t%[1]d ADD x int", i+1, i)
		}
		root := history.write(b, asIs)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				Discover(root, nil)
			}
		})
	}
}
