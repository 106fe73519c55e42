package cli

import (
	"encoding/json"
	"fmt"
	"go/build"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/report"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/pgtest"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// project is the files of the service, which a test saves in some other way.
type project map[string]string

const (
	initialSchema = "migrations/1_init.sql"
	storeFile     = "store/store.go"
)

// replace edits every file whose name has the suffix.
func (p project) replace(suffix string, pairs ...string) {
	for name, text := range p {
		if strings.HasSuffix(name, suffix) {
			p[name] = strings.NewReplacer(pairs...).Replace(text)
		}
	}
}

// expectTheUsual checks that the project has the service's findings, and returns its statistics.
// No statement names the owner of labels, so its findings show that the DDL was read.
func (p project) expectTheUsual(t *testing.T) report.Stats {
	t.Helper()
	dir := testenv.Write(t, filepath.Join(t.TempDir(), "my sërvice"), p)
	run := invoke(dir, "-format=json")
	run.expect(t, exitFindings)
	var got struct {
		Findings []finding.Finding
		Stats    report.Stats
	}
	if err := json.Unmarshal([]byte(run.stdout), &got); err != nil {
		t.Fatal(err)
	}
	var places []string
	for _, f := range got.Findings {
		places = append(places, fmt.Sprintf("%s:%d %s", path.Base(f.File), f.Line, f.Rule))
	}
	slices.Sort(places)
	want := []string{"api.go:30 id-only-write", "api.go:30 unchecked-id", "labels.go:6 unchecked-id", "store.go:13 id-only-write", "store.go:18 id-only-write"}
	if !slices.Equal(places, want) {
		t.Errorf("got %q", places)
	}
	return got.Stats
}

func ordinaryService(t *testing.T) project {
	p := project(testenv.Archive(t, "hosts/service.txtar"))
	p.replace(initialSchema, "labels (id", "labels (tenant_id bigint, id", "CREATE TABLE tenants", "-- +goose Up\nCREATE TABLE tenants")
	return p
}

// ownedLabels completes a dump, whose labels have no owner.
const ownedLabels = "\nALTER TABLE labels ADD tenant_id bigint;\n"

var ordinaryForms = map[string]func(p project){
	"CRLF and BOM": func(p project) {
		for name, text := range p {
			if p[name] = strings.ReplaceAll(text, "\n", "\r\n"); name != "go.mod" {
				p[name] = "\ufeff" + p[name]
			}
		}
	},
	"CR":         func(p project) { p.replace(".sql", "\n", "\r") },
	"upper case": func(p project) { p[initialSchema] = strings.ToUpper(p[initialSchema]) },
	"mixed case": func(p project) {
		p.replace("", "CREATE TABLE", "Create table", "DELETE FROM docs WHERE id", "delete From DOCS where Id", "FROM labels", "from Labels")
	},
	"quoted and qualified": func(p project) {
		p.replace(".sql", "TABLE docs", `TABLE "app"."docs"`, "TABLE labels", `TABLE public."labels"`, "tenant_id", `"tenant_id"`)
		p.replace(".go", "FROM docs", `FROM app.\"docs\"`, "FROM labels", `FROM \"public\".labels`)
	},
	"dollar quotes": func(p project) {
		p[initialSchema] = "CREATE FUNCTION f(begin int) RETURNS text AS $f$ BEGIN RETURN $$;'$$; END $f$ LANGUAGE plpgsql;\nDO $$ BEGIN\n" + p[initialSchema] + "END $$;"
	},
	"non-ASCII names": func(p project) {
		p.replace(".sql", "TABLE labels", "TABLE ÉTIQUETTES", "TABLE docs", "TABLE 文書")
		p.replace(".go", "FROM labels", "FROM étiquettes", " docs ", " 文書 ", "DeleteDoc", "Löschen")
	},
	"unpadded numbers and renames": func(p project) {
		p.replace(".sql", "TABLE labels (tenant_id", "TABLE marks (owner")
		p["migrations/9_tags.sql"], p["migrations/10_labels.sql"] = "ALTER TABLE marks RENAME TO tags", "ALTER TABLE tags RENAME TO labels"
		p["migrations/100_owner.sql"] = "ALTER TABLE labels RENAME owner TO tenant_id"
	},
	"empty files": func(p project) {
		p["migrations/2_none.sql"], p["schema.sql"], p[".tenantvet.yaml"], p["sqlc.yaml"], p["api/doc.go"] = "", "\n", "", "", "package api"
	},
	"DDL in Go": func(p project) {
		p["store/schema.go"] = "package store\n\nconst DDL = `" + p[initialSchema] + "`\n"
		delete(p, initialSchema)
	},
	"go.work": func(p project) {
		p["go.work"], p["store/go.mod"] = "go 1.26\nuse (\n.\n./store\n)\n", "module example.com/service/store\ngo 1.26\n"
		p["store/"+initialSchema] = p[initialSchema]
		delete(p, initialSchema)
	},
	"nested module": func(p project) {
		p["tool/go.mod"], p["tool/schema.sql"], p["tool/tool.go"] = "module tool\n", "CREATE TABLE broken (,);", "package tool\nvar _ = nowhere"
	},
	"vendor": func(p project) {
		p["go.mod"] += "require lib.test/l v1.0.0\n"
		p["vendor/modules.txt"], p["vendor/lib.test/l/schema.sql"] = "# lib.test/l v1.0.0\n## explicit\nlib.test/l\n", "CREATE TABLE broken (,);"
		p["vendor/lib.test/l/l.go"], p["store/lib.go"] = "package l\nconst Table = `labels`", "package store\nimport \"lib.test/l\"\nconst labels = l.Table"
		p.replace(storeFile, `FROM labels WHERE`, `FROM "+labels+" WHERE`)
	},
	"build tags": func(p project) {
		p["store/other.go"] = "//go:build never\n\npackage store\n\nfunc (s *Store) DeleteDoc(id string) { s.DB.Exec(`DELETE FROM docs WHERE id = $1`, id) }"
		p.replace(storeFile, "package store\n\nimport \"database/sql\"\n\n", "//go:build !never\n\npackage store\nimport \"database/sql\"\n")
	},
	"cgo": func(p project) {
		p.replace(storeFile, "\n\nimport \"database/sql\"\n", "\nimport \"database/sql\"\nimport \"C\"\n", "var one int", "var one C.int")
	},
	"generics": func(p project) {
		p["store/pass.go"] = "package store\ntype box[T any] struct{ v T }\nfunc (b box[T]) get() T { return b.v }\nfunc pass[T any](v T) T { return box[T]{v}.get() }"
		p.replace(storeFile, `Exec("DELETE FROM labels WHERE id = $1", id)`, `Exec(pass("DELETE FROM labels WHERE id = $1"), pass(id))`)
	},
	"range-over-func": func(p project) {
		p["store/only.go"] = "package store\nfunc only(id string) func(func(string) bool) { return func(yield func(string) bool) { yield(id) } }"
		p.replace(storeFile, `_, err := s.DB.Exec("DELETE FROM labels WHERE id = $1", id)`,
			`var err error; for one := range only(id) { _, err = s.DB.Exec("DELETE FROM labels WHERE id = $1", one) }`)
	},
}

func TestOrdinaryFormsGiveTheSameFindings(t *testing.T) {
	t.Setenv("TENANTVET_CACHE", t.TempDir())
	clean := ordinaryService(t)
	want := fmt.Sprint(clean.expectTheUsual(t))
	for name, save := range ordinaryForms {
		t.Run(name, func(t *testing.T) {
			if name == "cgo" && !build.Default.CgoEnabled {
				t.Skip("cgo is off")
			}
			p := maps.Clone(clean)
			if save(p); maps.Equal(p, clean) {
				t.Fatal("the form changes nothing")
			}
			if got := fmt.Sprint(p.expectTheUsual(t)); got != want {
				t.Errorf("statistics are %s, want %s", got, want)
			}
		})
	}
}

func expectDump(t *testing.T, name, dump string, ownedTables int) {
	t.Run(name, func(t *testing.T) {
		t.Setenv("TENANTVET_CACHE", "off")
		p := ordinaryService(t)
		p[initialSchema] = dump + ownedLabels
		if got := p.expectTheUsual(t).OwnedTables; got != ownedTables {
			t.Errorf("%d tables are owned, want %d", got, ownedTables)
		}
	})
}

func TestMySQLDumps(t *testing.T) {
	dumps := testenv.Archive(t, "dumps/mysql.txtar")
	for name, ownedTables := range map[string]int{"mysql.sql": 8, "mysql-ansi.sql": 8, "mariadb.sql": 12} {
		expectDump(t, name, dumps[name], ownedTables)
	}
}

func TestPostgresDumps(t *testing.T) {
	server := pgtest.Start(t)
	conn := pgtest.Connect(t, server, "postgres")
	if _, err := conn.Exec(t.Context(), testenv.Archive(t, "dumps/postgres.txtar")["source.sql"]); err != nil {
		t.Fatal(err)
	}
	var programs string
	if err := conn.QueryRow(t.Context(), "SELECT setting FROM pg_config WHERE name = 'BINDIR'").Scan(&programs); err != nil {
		t.Fatal(err)
	}
	for _, flags := range []string{"", "--clean --create --inserts", "--schema-only --quote-all-identifiers --disable-dollar-quoting"} {
		dump, err := exec.Command(filepath.Join(programs, "pg_dump"), append(strings.Fields(flags), server.URL("postgres"))...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, dump)
		}
		expectDump(t, "pg_dump "+flags, string(dump), 13)
	}
}

func TestSQLPastTheLimitsIsCountedAndTheRestChecked(t *testing.T) {
	t.Setenv("TENANTVET_CACHE", "off")
	p := ordinaryService(t)
	p["store/huge.go"] = "package store\n\nfunc (s *Store) Huge(id string) {\n"
	for _, condition := range []string{
		"id IN ($1" + strings.Repeat(", 1", 100000) + ")",
		strings.Repeat("(", 100000) + "id = $1" + strings.Repeat(")", 100000),
		"id = " + strings.Repeat("((SELECT ", 15) + "$1" + strings.Repeat(")+1)", 15),
		"id = " + strings.Repeat("substring(", 30) + "$1" + strings.Repeat(")", 30),
	} {
		p["store/huge.go"] += "s.DB.Exec(`DELETE FROM docs WHERE " + condition + "`, id)\n"
	}
	p["store/huge.go"] += "}\n"
	if got := p.expectTheUsual(t).Unreadable; got != 4 {
		t.Errorf("%d statements are unreadable, want 4", got)
	}
}
