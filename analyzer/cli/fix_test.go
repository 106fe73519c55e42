package cli

import (
	"flag"
	"go/format"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/fix"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func TestFixes(t *testing.T) {
	t.Setenv("TENANTVET_CACHE", t.TempDir())
	files := testenv.Archive(t, "fixes.txtar")
	dir := testenv.Module(t, files)
	patch := invoke(dir, "-diff")
	patch.expect(t, exitFindings)
	testenv.Golden(t, filepath.Join(testenv.Testdata(t), "fixes.diff"), patch.stdout)

	// The command type-checks what it has fixed, and fails with status 2 if that does not compile.
	invoke(dir, "-fix").expect(t, exitFindings, "Fixed 16 statements in 7 files.")
	for name, before := range files {
		after := testenv.Read(t, filepath.Join(dir, name))
		if changed := after != before; changed != strings.Contains(patch.stdout, "+++ b/"+name) || changed && strings.Contains(name, "leave") {
			t.Errorf("%s: changed is %v", name, changed)
		} else if neat, err := format.Source([]byte(after)); changed && (err != nil || string(neat) != after) {
			t.Errorf("%s is not in gofmt's form: %v", name, err)
		}
	}
	for left := range strings.SplitSeq(found(t, dir), ", ") {
		if !strings.Contains(left, "leave.go") && left != "web/routes.go unchecked-id" && left != "web/routes.go id-only-write" && left != "store/quiet.go ignored-zero-rows" {
			t.Errorf("%s is left", left)
		}
	}
	if again := invoke(dir, "-diff"); again.stdout != "" {
		t.Errorf("a second run would change more:\n%s", again.stdout)
	}

	t.Run("CRLF and a byte order mark", func(t *testing.T) {
		asSaved := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
		for name, text := range files {
			files[name] = asSaved(text)
		}
		windows := testenv.Module(t, files)
		invoke(windows, "-fix").expect(t, exitFindings, "Fixed 16 statements")
		for name := range files {
			if got := testenv.Read(t, filepath.Join(windows, name)); got != asSaved(testenv.Read(t, filepath.Join(dir, name))) {
				t.Errorf("%s differs from the plain file:\n%q", name, got)
			}
		}
	})
}

const mysqlStore = `package store

import "database/sql"

func Open() (*sql.DB, error) { return sql.Open("mysql", "app@/app?parseTime=true") }

func Rename(db *sql.DB, tenant, id int64) error {
	_, err := db.Exec("UPDATE docs SET title = 'x' WHERE id = ? AND tenant_id = ?", id, tenant)
	return  err
}
`

func TestMySQLUpdateIsCountedOnlyWithFoundRows(t *testing.T) {
	t.Setenv("TENANTVET_CACHE", "off")
	dir := testenv.Module(t, map[string]string{"store.go": mysqlStore, ".tenantvet.yaml": "dialect: mysql\n"})
	invoke(dir, "-fix").expect(t, exitFindings, "Fixed 0 statements", "clientFoundRows")

	testenv.Replace(t, filepath.Join(dir, "store.go"), "parseTime", "clientFoundRows")
	invoke(dir, "-fix").expect(t, exitClean, "Fixed 1 statement")
	if text := testenv.Read(t, filepath.Join(dir, "store.go")); !strings.Contains(text, "return  nil") {
		t.Errorf("a file that gofmt had not formatted was reformatted:\n%s", text)
	}
}

func TestBarePlaceholderIsBoundInItsPlace(t *testing.T) {
	t.Setenv("TENANTVET_CACHE", "off")
	dir := testenv.Module(t, map[string]string{"schema.sql": "CREATE TABLE docs (id integer PRIMARY KEY, tenant_id integer, title text);", "api.go": `package api

import (
	"database/sql"
	"net/http"
)

var db *sql.DB

//tenantvet:principal
func TenantID(r *http.Request) int64 { return r.Context().Value("tenant_id").(int64) }

func nthTitle(w http.ResponseWriter, r *http.Request) {
	tenantID := TenantID(r)
	var title []byte
	db.QueryRow("select title from docs where title <> ? limit 1 offset ?", "", r.FormValue("n")).Scan(&title)
	println(tenantID)
	w.Write(title)
}
`})
	invoke(dir, "-diff").expect(t, exitFindings, `title <> ? and tenant_id = ? limit 1 offset ?", "", tenantID, r.FormValue("n"))`)
}

func TestNothingIsFixedInABrokenProject(t *testing.T) {
	dir := service(t, map[string]string{"store/broken.go": "package store\n\nvar _ int = \"\"\n"})
	invoke(dir, "-fix").expect(t, exitTrouble, "broken.go", "nothing is fixed")
}

func TestFailedFixesAreTakenBack(t *testing.T) {
	for cause, spoil := range map[string]func(*fix.Change){
		"does not compile":       func(c *fix.Change) { c.After = append(c.After, "var _ int = nowhere\n"...) },
		"changed during the run": func(c *fix.Change) { c.Before = []byte("package api\n") },
		"gone.go":                func(c *fix.Change) { c.File = "gone.go" },
	} {
		s, req := &session{dir: service(t, nil), stderr: io.Discard}, defineRequest(flag.NewFlagSet("", flag.PanicOnError))
		var changes []fix.Change
		for _, name := range []string{"store/store.go", "api/api.go"} {
			text := testenv.Read(t, filepath.Join(s.dir, name))
			changes = append(changes, fix.Change{File: name, Before: []byte(text), After: []byte(text + "\n// fixed\n")})
		}
		spoil(&changes[1])
		if _, err := s.apply(req, nil, s.dir, changes); err == nil || !strings.Contains(err.Error(), "taken back") || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
		for name, text := range testenv.Archive(t, "hosts/service.txtar") {
			if testenv.Read(t, filepath.Join(s.dir, name)) != text {
				t.Errorf("%s: %s is left changed", cause, name)
			}
		}
	}
}
