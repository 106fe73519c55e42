package differential

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine/differential/runner"
)

const modulePath = "example.com/generated"

//go:embed runner/runner.go runner/data.go
var runnerSource embed.FS

// Module is a folder of generated services.
type Module struct{ dir string }

// NewModule starts a module in an empty folder, with the libraries of the repository.
func NewModule(dir, repository string) (Module, error) {
	m := Module{dir}
	if old, _ := os.ReadDir(dir); len(old) > 0 {
		return m, fmt.Errorf("%s is not empty", dir)
	}
	if err := os.CopyFS(dir, runnerSource); err != nil {
		return m, err
	}
	files := map[string]string{}
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(repository, name))
		if err != nil {
			return m, err
		}
		files[name] = regexp.MustCompile(`(?m)^module .*`).ReplaceAllString(string(text), "module "+modulePath)
	}
	return m, m.write(".", files)
}

func (m Module) write(folder string, files map[string]string) error {
	for name, text := range files {
		name = filepath.Join(m.dir, folder, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) folder() string { return path.Join("services", s.Name) }

// Result is what a route did, and what the engine said of it.
type Result struct {
	*Route
	runner.Outcome
	Verdict Verdict
	// Finding is the one that the verdict rests on.
	Finding string
}

// Try adds a batch of services to the module, runs them and checks them.
func (m Module) Try(batch []*Service) ([]Result, error) {
	for _, s := range batch {
		files, err := s.files()
		if err != nil {
			return nil, err
		}
		if err := m.write(s.folder(), files); err != nil {
			return nil, err
		}
	}
	outcomes, err := m.run(batch)
	if err != nil {
		return nil, err
	}
	checked, err := m.check(batch)
	if err != nil {
		return nil, err
	}
	var results []Result
	for i, s := range batch {
		for j, route := range s.Routes {
			verdict, finding := verdictOf(checked[i], route.Label)
			results = append(results, Result{route, outcomes[i][j], verdict, finding})
		}
	}
	return results, nil
}

const batchText = `package main

import (
	"fmt"
	"os"

	"` + modulePath + `/runner"
%s)

func main() {
	if err := runner.Main(map[string]runner.Service{
%s	}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
`

// run compiles the batch into one program, and returns the outcomes of each service's routes.
func (m Module) run(batch []*Service) (outcomes [][]runner.Outcome, err error) {
	var (
		imports, entries, stderr strings.Builder
		plans                    []runner.Plan
	)
	for _, s := range batch {
		fmt.Fprintf(&imports, "\t%s %q\n", s.Name, s.importPath())
		fmt.Fprintf(&entries, "\t\t%q: %[1]s.New,\n", s.Name)
		plans = append(plans, s.plan)
	}
	// The underscore hides it from ./..., so that the command sees only the services' own mains.
	folder := "./_batches/" + batch[0].Name
	if err := m.write(folder, map[string]string{"main.go": fmt.Sprintf(batchText, &imports, &entries)}); err != nil {
		return nil, err
	}
	input, err := json.Marshal(plans)
	if err != nil {
		return nil, err
	}
	// Each route runs a few times only, so optimising it would cost more than it saves.
	command := exec.Command("go", "run", "-gcflags="+modulePath+"/services/...=-N -l -dwarf=false", folder)
	command.Dir, command.Stdin, command.Stderr = m.dir, bytes.NewReader(input), &stderr
	command.Env = append(command.Environ(), "GOWORK=off", operatorVariable+"="+operatorKey)
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("running %s: %w\n%.4000s", folder, err, stderr.String())
	}
	err = json.Unmarshal(output, &outcomes)
	return outcomes, err
}
