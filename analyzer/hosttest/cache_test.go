package hosttest

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// cachedRuns starts the command on one project, with a cache that no other test uses.
type cachedRuns struct {
	*testing.T
	binary, dir, cache string
	// want is the output with the cache off.
	want string
}

func newCachedRuns(t *testing.T) *cachedRuns {
	t.Parallel()
	r := &cachedRuns{T: t, binary: built(t, buildTool), dir: service(t), cache: "off"}
	out, _ := r.process().CombinedOutput()
	if !strings.Contains(string(out), "1 error, 2 warnings.") {
		t.Fatalf("with no cache: %s", out)
	}
	r.want, r.cache = string(out), t.TempDir()
	return r
}

func (r *cachedRuns) process() *exec.Cmd {
	process := exec.Command(r.binary)
	process.Dir = r.dir
	process.Env = append(process.Environ(), "TENANTVET_CACHE="+r.cache)
	return process
}

func (r *cachedRuns) check(when string) {
	if out, _ := r.process().CombinedOutput(); string(out) != r.want {
		r.Errorf("%s: got\n%s\nwant\n%s", when, out, r.want)
	}
}

func (r *cachedRuns) entries() []string {
	names, _ := filepath.Glob(filepath.Join(r.cache, "*", "*"))
	return names
}

func TestRunsShareAnEmptyCache(t *testing.T) {
	r := newCachedRuns(t)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { r.check("beside other runs") })
	}
	runs.Wait()
	r.check("afterwards")
}

func TestAKilledRunLeavesAUsableCache(t *testing.T) {
	r := newCachedRuns(t)
	for _, written := range []int{1, 3, 5} {
		r.cache = t.TempDir()
		process, ended := r.process(), make(chan bool, 1)
		if err := process.Start(); err != nil {
			t.Fatal(err)
		}
		go func() { ended <- process.Wait() == nil }()
		for len(r.entries()) < written && len(ended) == 0 {
			runtime.Gosched()
		}
		_ = process.Process.Kill() // it may have finished
		<-ended
		r.check("after a kill")
	}
}

func TestADamagedCacheIsAnEmptyOne(t *testing.T) {
	r := newCachedRuns(t)
	r.check("at first")
	entries := r.entries()
	if len(entries) < 2 {
		t.Fatalf("the run stored %q", entries)
	}
	for kind, damage := range map[string]func(string) string{
		"cut short": func(text string) string { return text[:len(text)/2] },
		"emptied":   func(string) string { return "" },
		"mixed up":  func(string) string { return testenv.Read(t, entries[0]) },
	} {
		for _, name := range entries {
			testenv.Write(t, "", files{name: damage(testenv.Read(t, name))})
		}
		r.check("with entries " + kind)
	}
	r.cache = entries[0]
	r.check("with a file in the folder's place")
}

func TestAnotherBuildSharesNoEntry(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("a binary with a byte added may not run")
	}
	r := newCachedRuns(t)
	r.check("at first")
	before, other := len(r.entries()), filepath.Join(t.TempDir(), "tenantvet")
	// cp writes the file, since one that this process has open may be busy when it is run.
	if out, err := exec.Command("sh", "-c", `cp "$0" "$1" && echo >>"$1"`, r.binary, other).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	r.binary = other
	if r.check("with another build"); len(r.entries()) != 2*before {
		t.Errorf("%d entries became %d", before, len(r.entries()))
	}
}
