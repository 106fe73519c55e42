package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/baseline"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// backlog writes the service that has a stored baseline of version 1.
func backlog(t *testing.T) string {
	t.Setenv("TENANTVET_CACHE", t.TempDir())
	return testenv.Write(t, t.TempDir(), testenv.Archive(t, "baseline.txtar"))
}

// change is an edit of the backlog's main.go, and what a check must then report, if anything.
type change struct {
	name     string
	pairs    []string
	reported string
	// unknowable says that a file of version 1 holds too little to tell.
	unknowable bool
}

const showTitle = "\tfmt.Fprint(w, title)\n"

var changes = []change{
	{name: "a handler is renamed", pairs: []string{"showDoc", "getDoc", "deleteDoc", "dropDoc", "ShowNote", "GetNote"}},
	{name: "the prefix is renamed", pairs: []string{"/v1/", "/api/v2/"}},
	{name: "both are renamed", pairs: []string{"/v1/", "/v2/", "showDoc", "getDoc", "deleteDoc", "dropDoc"}},
	{name: "a parameter is renamed", pairs: []string{"{id}", "{doc}", `"id"`, `"doc"`}},
	{name: "a route loses its sign-in", pairs: []string{"signedIn(deleteDoc)", "deleteDoc"}, reported: "DELETE /v1/docs/{id}", unknowable: true},
	{
		name: "the same ID leaks again", reported: "SELECT body FROM docs", unknowable: true,
		pairs: []string{showTitle, showTitle + "\tdb.QueryRow(`SELECT body FROM docs WHERE id = $1`, id).Scan(&title)\n" + showTitle},
	},
	{
		name: "another access hangs on a question", reported: "1 question", unknowable: true,
		pairs: []string{"\tfmt.Fprint(w, body, title)", "\tfmt.Fprint(w, body, title)\n\tdb.Exec(`DELETE FROM notes WHERE doc_id = $1`, note)"},
	},
	{
		name: "a handler gets a second route", reported: "GET /v2/docs/{id}",
		pairs: []string{"\tlog.Fatal", "\tmux.HandleFunc(\"GET /v2/docs/{id}\", signedIn(showDoc))\n\tlog.Fatal"},
	},
	{
		name: "a route is mended, and its handler gets another", reported: "GET /v2/docs/{id}",
		pairs: []string{"signedIn(showDoc))", "signedIn(countDocs))\n\tmux.HandleFunc(\"GET /v2/docs/{id}\", signedIn(showDoc))"},
	},
	{name: "the method changes", pairs: []string{"DELETE /v1", "GET /v1/drop"}, reported: "GET /v1/drop/docs/{id}"},
	{name: "the statement is edited", pairs: []string{"SELECT title FROM docs WHERE id", "SELECT body FROM docs WHERE id"}, reported: "GET /v1/docs/{id}"},
	{
		name: "a question becomes an error", reported: "error: ",
		pairs: []string{"\tlog.Fatal", "\tmux.HandleFunc(\"GET /v1/notes/{id}\", signedIn(ShowNote))\n\tlog.Fatal"},
	},
}

func TestBaselineAcceptsTheSameFaultsAndNoOthers(t *testing.T) {
	dir := backlog(t)
	source, file := testenv.Read(t, filepath.Join(dir, "main.go")), filepath.Join(dir, baseline.FileName)
	version1 := testenv.Read(t, file)
	invoke(dir).expect(t, exitClean, "The baseline is of version 1")
	invoke(dir, "-no-baseline").expect(t, exitFindings, "2 errors, 1 question, ")
	if testenv.Read(t, file) != version1 {
		t.Fatal("a check rewrote the baseline")
	}

	invoke(dir, "baseline", "-prune").expect(t, exitClean, "Removed 0 fixed findings.")
	upgraded := testenv.Read(t, file)
	if !strings.Contains(upgraded, `"version": 2`) || !strings.Contains(upgraded, "shared folders") || strings.Contains(upgraded, "fingerprint") {
		t.Fatalf("upgraded to\n%s", upgraded)
	}
	invoke(dir, "baseline").expect(t, exitClean, "Added 0 findings.")
	if testenv.Read(t, file) != upgraded {
		t.Error("a second write changed the file")
	}

	for _, c := range changes {
		t.Run(c.name, func(t *testing.T) {
			edited := strings.NewReplacer(c.pairs...).Replace(source)
			if edited == source {
				t.Fatal("the edit changes nothing")
			}
			for _, stored := range []string{upgraded, version1} {
				testenv.Write(t, dir, map[string]string{"main.go": edited, baseline.FileName: stored})
				switch run := invoke(dir); {
				case c.reported == "" && strings.Contains(run.stdout, "now fixed"):
					t.Errorf("an accepted finding is called fixed:\n%s", run.stdout)
				case c.reported == "":
					run.expect(t, exitClean)
				case stored == upgraded || !c.unknowable:
					run.expect(t, exitFindings, c.reported)
				}
			}
		})
	}
}

func TestUpgradeKeepsEntriesThatMatchNothingToday(t *testing.T) {
	dir := backlog(t)
	main := filepath.Join(dir, "main.go")
	testenv.Replace(t, main, `signedIn(showDoc)`, `signedIn(countDocs)`)
	invoke(dir, "baseline").expect(t, exitClean)
	testenv.Write(t, dir, map[string]string{"main.go": testenv.Archive(t, "baseline.txtar")["main.go"]})
	invoke(dir).expect(t, exitClean)
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	process := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	process.Dir = dir
	out, err := process.CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func TestNewFrom(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := service(t, nil)
	repository, main := filepath.Dir(dir), filepath.Join(dir, "cmd/server/main.go")
	invoke(dir, "-new-from", "HEAD").expect(t, exitTrouble, "-new-from HEAD: ")
	git(t, repository, "init", "-q")
	git(t, repository, "commit", "-q", "--allow-empty", "-m", "before the module")
	git(t, repository, "add", ".")
	git(t, repository, "commit", "-qm", "the module")
	invoke(dir, "-new-from", "HEAD").expect(t, exitClean, "HEAD has 3 more.")
	invoke(dir, "-new-from", "HEAD~").expect(t, exitFindings, "1 error, 2 warnings.")
	for _, bad := range []string{"nowhere", "--output=x"} {
		invoke(dir, "-new-from", bad).expect(t, exitTrouble, "git knows no such commit", "1 error, 2 warnings.")
	}

	// The finding is in a file that has not changed, and today's config is new too.
	testenv.Replace(t, main, "a.OwnDoc(a.DeleteDoc)", "a.DeleteDoc")
	configure(t, repository, "schema: [my service/migrations]\n")
	before := git(t, repository, "status", "--porcelain")
	invoke(dir, "-new-from", "HEAD").expect(t, exitFindings, "DELETE /docs/{id}", "1 error, 0 warnings.")
	if after := git(t, repository, "status", "--porcelain"); after != before {
		t.Errorf("the work tree went from\n%sto\n%s", before, after)
	}

	testenv.Replace(t, main, "func main() {", "func main() { nowhere()")
	git(t, repository, "commit", "-qam", "broken")
	testenv.Replace(t, main, " nowhere()", "")
	invoke(dir, "-new-from", "HEAD").expect(t, exitTrouble, "the revision could not be loaded", "tenantvet: cmd/server/main.go:13:")
}
