package hosttest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

type files = map[string]string

// The findings of testdata/hosts/service.txtar, as it stands and after the edits below.
const (
	renameWarning = "api/api.go:30 id-only-write warning"
	renameError   = "api/api.go:30 unchecked-id error"
	deleteWarning = "store/store.go:13 id-only-write warning"
	deleteError   = "api/api.go:23 unchecked-id error"
	labelWarning  = "store/store.go:18 id-only-write warning"
	labelError    = "api/labels.go:6 unchecked-id error"
	policyError   = "migrations/2_labels.sql:3 rls-not-enabled error"
)

var ownedLabels = files{"migrations/2_labels.sql": "ALTER TABLE labels ADD tenant_id bigint REFERENCES tenants;\n" +
	"CREATE TABLE notes (id bigint PRIMARY KEY, tenant_id bigint);\n" +
	"CREATE POLICY own ON notes USING (tenant_id = current_setting('app.tenant')::bigint);\n"}

func service(t *testing.T) string {
	return testenv.Write(t, filepath.Join(t.TempDir(), "service"), testenv.Archive(t, "hosts/service.txtar"))
}

func dropGuard(t *testing.T, dir string) {
	testenv.Replace(t, filepath.Join(dir, "cmd/server/main.go"), "a.OwnDoc(a.DeleteDoc)", "a.DeleteDoc")
}

// Each step leaves the caches warm for the next, and changes something that a host's own cache key
// does not cover, or that lies in another package than the finding.
func TestHostsAgreeOnWarmCaches(t *testing.T) {
	forEachHost(t, func(t *testing.T, run host) {
		dir := service(t)
		if first := run(t, dir, "./cmd/server"); !slices.Contains(first.findings, renameError) {
			t.Fatalf("a run on main alone misses its route's error:\n%s", first.output)
		}
		run(t, dir, "./...").want(t, "after a run on one package", renameWarning, renameError, deleteWarning)
		run(t, dir, "./...").want(t, "unchanged", renameWarning, renameError, deleteWarning)

		dropGuard(t, dir)
		run(t, dir, "./...").want(t, "without the middleware", renameWarning, renameError, deleteWarning, deleteError)

		testenv.Write(t, dir, ownedLabels)
		errs := []string{renameError, deleteError, labelError, policyError}
		run(t, dir, "./...").want(t, "after a migration", append(errs, renameWarning, deleteWarning, labelWarning)...)

		testenv.Write(t, dir, files{".tenantvet.yaml": "min_severity: error\n"})
		run(t, dir, "./...").want(t, "after a change of config", errs...)

		moved := filepath.Join(filepath.Dir(dir), "moved")
		if err := os.Rename(dir, moved); err != nil {
			t.Fatal(err)
		}
		run(t, moved, "./...").want(t, "in a moved checkout", errs...)
	})
}

func TestHostsPlaceAFindingInAFileWithCRLineEnds(t *testing.T) {
	forEachHost(t, func(t *testing.T, run host) {
		dir := service(t)
		for name, text := range ownedLabels {
			testenv.Write(t, dir, files{name: strings.ReplaceAll("-- labels get an owner\n"+strings.Replace(text, "\n", " ", 1), "\n", "\r")})
		}
		run(t, dir, "./...").want(t, "with CR", renameError, labelError, policyError, renameWarning, deleteWarning, labelWarning)
	})
}

func TestHostsHonourTheBaseline(t *testing.T) {
	forEachHost(t, func(t *testing.T, run host) {
		dir := service(t)
		run(t, dir, "./...").want(t, "at first", renameWarning, renameError, deleteWarning)
		if _, result := execute(t, dir, built(t, buildTool), "baseline"); result.status != 0 {
			t.Fatal(result.output)
		}
		run(t, dir, "./...").want(t, "with a baseline")
		dropGuard(t, dir)
		run(t, dir, "./...").want(t, "with a new fault", deleteError)
		testenv.Replace(t, filepath.Join(dir, "store/store.go"), "2999", "2001")
		run(t, dir, "./...").want(t, "with an expired directive", deleteError,
			"store/store.go:23 bad-directive warning", "store/store.go:24 id-only-write warning")
	})
}

func TestHostsAgreeOnALibrary(t *testing.T) {
	forEachHost(t, func(t *testing.T, run host) {
		dir := service(t)
		if err := os.RemoveAll(filepath.Join(dir, "cmd/worker")); err != nil {
			t.Fatal(err)
		}
		testenv.Replace(t, filepath.Join(dir, "cmd/server/main.go"), "package main", "package server")
		testenv.Replace(t, filepath.Join(dir, "cmd/server/main.go"), "func main", "func Serve")
		run(t, dir, "./...").want(t, "with no main", renameWarning, renameError, deleteWarning)
	})
}

func TestHostsAgreeWithNoSchemaAndATestHelper(t *testing.T) {
	forEachHost(t, func(t *testing.T, run host) {
		dir := testenv.Write(t, service(t), files{
			"store/store_test.go": "package store\nimport _ \"example.com/service/seed\"\n",
			"seed/seed_test.go":   "package seed\n",
			"seed/seed.go": "package seed\nimport \"database/sql\"\n" +
				"func Rename(db *sql.DB, id, tenant int) { db.Exec(`UPDATE docs SET title = '' WHERE id = $1 AND tenant_id = $2`, id, tenant) }\n",
		})
		if err := os.RemoveAll(filepath.Join(dir, "migrations")); err != nil {
			t.Fatal(err)
		}
		const labelQuestion = "store/store.go:18 undecided warning"
		run(t, dir, "./...").want(t, "with no schema", renameWarning, renameError, deleteWarning, labelQuestion, "seed/seed.go:3 ignored-zero-rows warning")
	})
}

func TestHostsAgreeOnAWorkspace(t *testing.T) {
	forEachHost(t, func(t *testing.T, run host) {
		dir := testenv.Write(t, service(t), files{
			"go.work":      "go 1.26\n\nuse (\n\t.\n\t./store\n)\n",
			"store/go.mod": "module example.com/service/store\n\ngo 1.26\n",
		})
		run(t, dir, "./...", "./store/...").want(t, "in a workspace", renameWarning, renameError, deleteWarning)
	})
}

func TestBadInputFailsEveryRun(t *testing.T) {
	forEachHost(t, func(t *testing.T, run host) {
		dir := service(t)
		for _, bad := range []struct{ file, text, cause string }{
			{".tenantvet.yaml", "owner_colums: [tenant_id]\n", "owner_colums"},
			{".tenantvet.yaml", "tables:\n  dcos: {global: true}\n", "dcos"},
			{".tenantvet-baseline.json", `{"version": 9}`, "upgrade tenantvet"},
			{"migrations/2_bad.sql", "CREATE TABLE notes (id bigint,, tenant_id bigint);\n", "2_bad.sql"},
		} {
			testenv.Write(t, dir, files{bad.file: bad.text})
			for range 2 {
				if result := run(t, dir, "./..."); result.status == 0 || !strings.Contains(result.output, bad.cause) {
					t.Errorf("%q: status %d\n%s", bad.text, result.status, result.output)
				}
			}
			if err := os.Remove(filepath.Join(dir, bad.file)); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// By default golangci-lint keeps one issue on a line, and none in a generated or SQL file.
func TestGolangciDefaultsLoseNoError(t *testing.T) {
	t.Parallel()
	dir := testenv.Write(t, service(t), ownedLabels)
	testenv.Write(t, dir, files{
		"ci/tenantvet.yaml": "disable: [bad-directive]\n",
		".golangci.yml": "version: '2'\nlinters:\n  settings:\n    custom:\n" +
			"      tenantvet: {type: module, settings: {config: ci/tenantvet.yaml}}\n",
	})
	golangci(t, dir).want(t, "by default", renameWarning, renameError, deleteWarning, labelWarning, labelError, policyError)

	testenv.Write(t, dir, files{"ci/tenantvet.yaml": "disable: [id-only-write]\n"})
	golangci(t, dir).want(t, "after a change to the config that is named", renameError, labelError, policyError)

	testenv.Replace(t, filepath.Join(dir, "api/labels.go"), "package api", "// Code generated by a test. DO NOT EDIT.\n\npackage api")
	direct := command(t, dir, "-config=ci/tenantvet.yaml")
	if len(direct.findings) != 3 {
		t.Fatalf("the command loses the error of a generated handler:\n%s", direct.output)
	}
	golangci(t, dir).want(t, "with a generated handler", direct.findings...)

	if partial := golangci(t, dir, "./api/..."); !strings.Contains(partial.output, "leaves out example.com/service/cmd/server") {
		t.Errorf("a run that reaches no main does not say so:\n%s", partial.output)
	}
}
