package cli

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func proofs(t *testing.T, dir string, args ...string) []proven {
	t.Helper()
	run := invoke(dir, append([]string{"prove", "-format=json"}, args...)...)
	var report struct{ Findings []proven }
	if err := json.Unmarshal([]byte(run.stdout), &report); err != nil || run.status != exitFindings {
		t.Fatalf("status %d, %v\n%s", run.status, err, run.stderr)
	}
	return report.Findings
}

func TestProveKeepsEveryFindingAndWritesScripts(t *testing.T) {
	dir := service(t, map[string]string{"store/old.go": "package store\n\n//tenantvet:ignore no-such-rule -- kept for older clients\nvar old int\n"})
	var listed []string
	for _, p := range proofs(t, dir, "-out", "my proofs") {
		listed = append(listed, p.File+" "+p.Rule)
		if p.Rule == "bad-directive" {
			if p.Proof.Outcome != replay.Unsupported || p.Proof.File != "" {
				t.Error(p.Proof.Text())
			}
		} else if p.Proof.Outcome != replay.Reproduced || !strings.Contains(testenv.Read(t, filepath.Join(dir, p.Proof.File)), p.Proof.SQL[0]) {
			t.Error(p.Proof.Text())
		}
	}
	if got, want := strings.Join(listed, ", "), found(t, dir); got != want {
		t.Errorf("prove lists %s, and check %s", got, want)
	}
	const totals = "4 findings: 3 reproduced, 0 not reproduced, 1 unsupported.\n"
	invoke(dir, "prove").expect(t, exitFindings, "reproduced: tenant 1 updated tenant 2's row of docs", "AND tenant_id = 1", totals, replay.Scope)
	invoke(dir, "prove", "-out", "go.mod").expect(t, exitTrouble, "making the folder for -out", totals)
}

// The rules' claims about which values the caller chooses must be ones that the database bears out.
func TestProveReproducesEachKindOfFinding(t *testing.T) {
	t.Setenv("TENANTVET_CACHE", t.TempDir())
	dir := testenv.Write(t, t.TempDir(), testenv.Archive(t, "prove.txtar"))
	missing := map[string]bool{}
	for rule := range strings.FieldsSeq(`id-only-write ignored-zero-rows unchecked-id principal-from-args unscoped-query
		permissive-or tenant-move unscoped-upsert foreign-reference`) {
		missing[rule] = true
	}
	for _, p := range proofs(t, dir) {
		delete(missing, p.Rule)
		if c := p.Proof.Control; p.Proof.Outcome != replay.Reproduced || c == nil || !c.Stops || !c.Works {
			t.Errorf("%s in %s\n%s", p.Rule, p.Function, p.Proof.Text())
		}
	}
	if len(missing) > 0 {
		t.Errorf("the fixture has no finding of %v", missing)
	}
}

func TestPluginLinksNoSQLite(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "../golangci").CombinedOutput()
	if err != nil || strings.Contains(string(out), "go-sqlite3") {
		t.Errorf("%v\n%s", err, out)
	}
}
