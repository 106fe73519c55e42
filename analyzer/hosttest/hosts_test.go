// Package hosttest drives the built command, go vet and golangci-lint as a user would.
package hosttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// scratch holds the binaries, and the caches that all tests share.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "tenantvet-hosts-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

// builder builds a command once, with the go command that is given.
func builder(goCommand, folder string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		dir, err := os.MkdirTemp(scratch, "bin")
		if err != nil {
			return "", err
		}
		binary := filepath.Join(dir, filepath.Base(folder))
		if out, err := exec.Command(goCommand, "build", "-C", filepath.Join(testenv.Root(), folder), "-o", binary, ".").CombinedOutput(); err != nil {
			return "", fmt.Errorf("building %s: %w\n%s", folder, err, out)
		}
		return binary, nil
	})
}

var buildTool, buildGolangci = builder("go", "cmd/tenantvet"), builder("go", "cmd/golangci-lint")

func built(t *testing.T, build func() (string, error)) string {
	t.Helper()
	binary, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// host runs one of the three hosts in a folder.
type host func(t *testing.T, dir string, args ...string) outcome

type outcome struct {
	// findings holds "file:line rule severity", sorted. One that was moved is listed where it belongs.
	findings []string
	status   int
	output   string
}

// forEachHost runs a test under all three.
func forEachHost(t *testing.T, test func(*testing.T, host)) {
	for name, h := range map[string]host{"command": command, "vet": vet, "golangci-lint": golangci} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, h)
		})
	}
}

func execute(t *testing.T, dir, program string, args ...string) (stdout string, result outcome) {
	t.Helper()
	var stderr strings.Builder
	process := exec.Command(program, args...)
	process.Dir, process.Stderr = dir, &stderr
	process.Env = append(process.Environ(),
		"TENANTVET_CACHE="+filepath.Join(scratch, "cache"), "GOLANGCI_LINT_CACHE="+filepath.Join(scratch, "lint-cache"))
	out, err := process.Output()
	if process.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), outcome{status: process.ProcessState.ExitCode(), output: string(out) + stderr.String()}
}

func command(t *testing.T, dir string, args ...string) outcome {
	t.Helper()
	stdout, result := execute(t, dir, built(t, buildTool), append([]string{"-format=json"}, args...)...)
	type place struct {
		File string
		Line int
	}
	var report struct {
		Findings []struct {
			place
			Rule, Severity string
			Cause          *place
		}
	}
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		t.Fatalf("%v\n%s", err, result.output)
	}
	for _, f := range report.Findings {
		at := cmp.Or(f.Cause, &f.place)
		result.findings = append(result.findings, fmt.Sprintf("%s:%d %s %s", at.File, at.Line, f.Rule, f.Severity))
	}
	slices.Sort(result.findings)
	return result
}

func vet(t *testing.T, dir string, args ...string) outcome {
	t.Helper()
	_, result := execute(t, dir, "go", append([]string{"vet", "-vettool=" + built(t, buildTool)}, args...)...)
	return result.parsed()
}

// golangci uses .golangci.yml if the project has one, and else the config that the docs recommend.
func golangci(t *testing.T, dir string, args ...string) outcome {
	t.Helper()
	binary := os.Getenv("TENANTVET_TEST_GOLANGCI")
	if binary == "" && os.Getenv("CI") != "true" {
		t.Skip("build cmd/golangci-lint and set TENANTVET_TEST_GOLANGCI to it, or set CI=true")
	} else if binary == "" {
		binary = built(t, buildGolangci)
	}
	if _, err := os.Stat(filepath.Join(dir, ".golangci.yml")); err != nil {
		_, recommended, _ := strings.Cut(testenv.Read(t, filepath.Join(testenv.Root(), "docs", "hosts.md")), "# .golangci.yml\n")
		recommended, _, _ = strings.Cut(recommended, "```")
		testenv.Write(t, dir, map[string]string{".golangci.yml": recommended})
	}
	_, result := execute(t, dir, binary, append([]string{"run", "--allow-parallel-runners", "--enable-only=tenantvet"}, args...)...)
	return result.parsed()
}

var diagnostic = regexp.MustCompile(`(?m)^(?:\./)?(\S+?:\d+)(?::\d+)?: ([a-z-]+) \((error|warning)\): (?:at (\S+:\d+): )?`)

func (o outcome) parsed() outcome {
	for _, m := range diagnostic.FindAllStringSubmatch(o.output, -1) {
		o.findings = append(o.findings, fmt.Sprintf("%s %s %s", cmp.Or(m[4], m[1]), m[2], m[3]))
	}
	slices.Sort(o.findings)
	return o
}

// want checks the findings, and that the status says whether there are any.
func (o outcome) want(t *testing.T, when string, findings ...string) {
	t.Helper()
	if want := slices.Sorted(slices.Values(findings)); !slices.Equal(o.findings, want) || o.status != min(len(want), 1) {
		t.Fatalf("%s: status %d with\n  %s\nwant\n  %s\n%s", when, o.status, strings.Join(o.findings, "\n  "), strings.Join(want, "\n  "), o.output)
	}
}
