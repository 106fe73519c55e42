package hosttest

import (
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// The releases differ in how they describe a package's module to a vet tool.
const olderGo, newerGo = "go1.26.8", "go1.27.3"

// release is a go command, and the tool as that command builds it.
type release struct {
	goCommand string
	tool      func() (string, error)
}

// findRelease returns the running release if it is of the same language version, and otherwise
// has the go command fetch the toolchain.
func findRelease(t *testing.T, name string) release {
	t.Helper()
	if version.Lang(runtime.Version()) == version.Lang(name) {
		return release{"go", buildTool}
	}
	ask := exec.Command("go", "env", "GOROOT")
	ask.Env = append(ask.Environ(), "GOTOOLCHAIN="+name)
	root, err := ask.Output()
	if err != nil {
		t.Skipf("the toolchain %s cannot be had: %v", name, err)
	}
	// The script keeps this process's GOROOT and GOTOOLCHAIN from choosing another release.
	script := filepath.Join(testenv.Write(t, t.TempDir(), files{
		"go": "#!/bin/sh\nunset GOROOT\nGOTOOLCHAIN=local exec '" + filepath.Join(strings.TrimSpace(string(root)), "bin", "go") + "' \"$@\"\n",
	}), "go")
	if err := os.Chmod(script, 0o755); err != nil {
		t.Fatal(err)
	}
	return release{script, builder(script, "cmd/tenantvet")}
}

func (r release) vet(t *testing.T, dir string, args ...string) outcome {
	t.Helper()
	_, result := execute(t, dir, r.goCommand, append([]string{"vet", "-vettool=" + built(t, r.tool)}, args...)...)
	return result.parsed()
}

func TestVetOnEachRelease(t *testing.T) {
	older, newer := findRelease(t, olderGo), findRelease(t, newerGo)
	t.Run("older", func(t *testing.T) { neverReplaysStaleResults(t, older.vet) })
	t.Run("newer", func(t *testing.T) { neverReplaysStaleResults(t, newer.vet) })
	t.Run("an older tool asks once to be rebuilt", func(t *testing.T) {
		result := release{newer.goCommand, older.tool}.vet(t, service(t), "./...")
		if result.status == 0 || len(result.findings) > 0 || strings.Count(result.output, "rebuild it with the newer Go") != 1 {
			t.Errorf("status %d:\n%s", result.status, result.output)
		}
	})
}

// go vet caches the silence of a package that it was not asked for.
func TestVetReportsAPackageThatItFirstMetAsAnImport(t *testing.T) {
	t.Parallel()
	neverReplaysStaleResults(t, vet)
}

func neverReplaysStaleResults(t *testing.T, vet host) {
	dir := service(t)
	vet(t, dir, "./cmd/worker")
	vet(t, dir, "./store").want(t, "asked for store", deleteWarning)
	if err := os.Remove(filepath.Join(dir, "api/api_test.go")); err != nil {
		t.Fatal(err)
	}
	vet(t, dir, "./api").want(t, "asked for api, which has lost its tests", renameWarning, deleteWarning)
	testenv.Write(t, dir, ownedLabels)
	vet(t, dir, "./store").want(t, "after a migration", deleteWarning, labelWarning)
}
