package cli

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/audit"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func TestWhyARouteIsSafe(t *testing.T) {
	dir := service(t, nil)
	run := invoke(dir, "why", "DELETE /docs/{id}")
	run.expect(t, exitClean, "middleware: auth/auth.go:12 Require\n", "api/api.go:13 (*API).OwnDoc\n", "principal:  auth/auth.go:14 Require looks up a credential",
		"proved     write docs at store/store.go:13: its key is checked", "store/store.go:9 (*Store).Owns")
	for _, words := range [][]string{{"delete", "/docs/7"}, {"DeleteDoc"}, {"cmd/server/main.go:20"}} {
		if got := invoke(dir, append([]string{"why"}, words...)...); got != run {
			t.Errorf("%q: got\n%s%s", words, got.stdout, got.stderr)
		}
	}
	invoke(dir, "why", "/docs/{id}").expect(t, exitClean, "2 entry points", "violated   write docs at api/api.go:30", "from PUT /docs/{id}")
	invoke(dir, "why", "/labels/{id}").expect(t, exitClean, "DELETE /labels/{id}")
}

func TestWhyALine(t *testing.T) {
	dir := service(t, nil)
	// The statement, the line after it, a call on the way, and the check.
	for _, line := range []string{"store/store.go:13:17:", "store/store.go:14", "api/api.go:23", "store/store.go:9"} {
		invoke(dir, "why", line).expect(t, exitClean, "DELETE /docs/{id}\n", "write docs at store/store.go:13")
	}
	var why audit.Why
	if err := json.Unmarshal([]byte(invoke(filepath.Join(dir, "store"), "why", "-format=json", "store.go:13").stdout), &why); err != nil {
		t.Fatal(err)
	}
	if a := why.Entries[0].Accesses; len(why.Entries) != 1 || len(a) != 1 || a[0].Verdict != "proved" || a[0].SignIn != "required" || len(a[0].Facts) == 0 {
		t.Errorf("got %+v", why)
	}
}

func TestWhyAQuestion(t *testing.T) {
	invoke(backlog(t), "why", "ShowNote").expect(t, exitClean, "registered: nowhere", "undecided  read notes", "yes: ", "no:  ")
}

func TestWhyOfNothing(t *testing.T) {
	dir := service(t, nil)
	for subject, want := range map[string]string{
		"":                  "why needs a route",
		"DELETE /dcos/{id}": "did you mean DELETE /docs/{id}?",
		"search":            "audit -all lists them",
		"store/gone.go:3":   "there is no file store/gone.go",
		"store/store.go:24": "no route or tool reaches",
	} {
		invoke(dir, "why", subject).expect(t, exitTrouble, want)
	}
}

func TestWhyFitsAScreen(t *testing.T) {
	dir := service(t, nil)
	var statements strings.Builder
	for i := range 60 {
		fmt.Fprintf(&statements, "\ta.Store.DB.Exec(`UPDATE docs SET title = '%d' WHERE id = $1`, r.PathValue(\"id\"))\n", i)
	}
	testenv.Replace(t, filepath.Join(dir, "api/api.go"), "\tif err := a.Store.DeleteDoc", statements.String()+"\tif err := a.Store.DeleteDoc")
	short := invoke(dir, "why", "DeleteDoc")
	if short.expect(t, exitClean, "likewise 60 more", "Run with -all"); strings.Count(short.stdout, "\n") > 40 {
		t.Errorf("too long:\n%s", short.stdout)
	}
	if n := strings.Count(invoke(dir, "why", "-all", "DeleteDoc").stdout, "proved     write docs"); n != 61 {
		t.Errorf("-all shows %d writes", n)
	}
}
