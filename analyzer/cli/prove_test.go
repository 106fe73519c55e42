package cli

import (
	"cmp"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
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
	if want := strings.Split(found(t, dir), ", "); !slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(want))) {
		t.Errorf("prove lists %s, and check %s", listed, want)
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

func TestProveKeepsReachableFaultsApart(t *testing.T) {
	t.Setenv("TENANTVET_CACHE", t.TempDir())
	dir := testenv.Write(t, t.TempDir(), testenv.Archive(t, "prove.txtar"))
	others := map[string]replay.Exposure{"renameBoard": replay.Checked, "purge": replay.Unreached, "remove": replay.Confined}
	results := proofs(t, dir)
	for _, p := range results {
		want := cmp.Or(others[p.Function], replay.Reachable)
		if hasRoute := want == replay.Reachable || want == replay.Checked; p.Proof.Exposure != want || hasRoute != (len(p.Proof.Routes) == 1) {
			t.Errorf("%s in %s is not %s:\n%s", p.Rule, p.Function, want, p.Proof.Text())
		}
	}
	if first, last := results[0].Function, results[len(results)-1].Function; others[first] != "" || last != "remove" {
		t.Errorf("the proofs go from %s to %s", first, last)
	}
	invoke(dir, "prove", "-format=json").expect(t, exitFindings, `"reachable": 8`, `"checked": 1`, `"undecided": 0`)
	invoke(dir, "prove").expect(t, exitFindings, "risk:    dangerous only if a check goes stale: PATCH /boards/{id}",
		"  8 reproduced and reached unchecked by a route\n  1 reproduced and dangerous only if a check goes stale\n")
}

func TestPluginLinksNoSQLite(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "../golangci").CombinedOutput()
	if err != nil || strings.Contains(string(out), "go-sqlite3") {
		t.Errorf("%v\n%s", err, out)
	}
}
