package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

type bench struct {
	module, caches string
	// edited is the file that each edit adds a function to.
	edited string
	edits  int
}

type measurement struct {
	wall time.Duration
	// peak is the resident size, in bytes, of the largest process.
	peak int64
}

func (b *bench) compare(contenders []contender, runs int, out io.Writer) (err error) {
	if b.edited, err = mostImported(b.module); err != nil {
		return err
	}
	const header = "The edit adds a function to %s.\n\n| | empty caches | after one edit | unchanged |\n| --- | --- | --- | --- |\n"
	if _, err := fmt.Fprintf(out, header, strings.TrimPrefix(b.edited, b.module+string(filepath.Separator))); err != nil {
		return err
	}
	for _, c := range contenders {
		cells, err := b.row(c, runs)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "| %s | %s |\n", c.name, strings.Join(cells, " | ")); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) row(c contender, runs int) (cells []string, err error) {
	situations := []func() error{func() error { return os.RemoveAll(b.caches) }, b.edit, func() error { return nil }}
	samples := make([][]measurement, len(situations))
	for range runs {
		for i, prepare := range situations {
			if err := prepare(); err != nil {
				return nil, err
			}
			sample, err := b.measure(c)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	for _, list := range samples {
		slices.SortFunc(list, func(x, y measurement) int { return cmp.Compare(x.wall, y.wall) })
		median := list[len(list)/2]
		cells = append(cells, fmt.Sprintf("%.2f s, %d MB", median.wall.Seconds(), median.peak>>20))
	}
	return cells, nil
}

func (b *bench) measure(c contender) (measurement, error) {
	command := exec.Command(c.args[0], c.args[1:]...)
	command.Dir = b.module
	command.Env = command.Environ()
	for _, name := range []string{"GOCACHE", "GOLANGCI_LINT_CACHE", "STATICCHECK_CACHE", "TENANTVET_CACHE"} {
		command.Env = append(command.Env, name+"="+filepath.Join(b.caches, name))
	}
	start := time.Now()
	output, err := command.CombinedOutput()
	// Status 1 means findings. The time of a run that failed in any other way says nothing.
	if err != nil && command.ProcessState.ExitCode() != 1 {
		return measurement{}, fmt.Errorf("%s: %w\n%s", c.name, err, output[:min(len(output), 2000)])
	}
	return measurement{wall: time.Since(start), peak: peakMemory(command.ProcessState)}, nil
}

func (b *bench) edit() error {
	text, err := os.ReadFile(b.edited)
	if err != nil {
		return err
	}
	b.edits++
	return os.WriteFile(b.edited, fmt.Appendf(text, "\nfunc BenchEdit%d() int { return %[1]d }\n", b.edits), 0o644)
}

// mostImported returns a file of the module's package that has the most importers.
func mostImported(module string) (string, error) {
	const format = `{{if .GoFiles}}{{.ImportPath}}	{{.Dir}}/{{index .GoFiles 0}}	{{join .Imports "\t"}}{{end}}`
	command := exec.Command("go", "list", "-e", "-f", format, "./...")
	command.Dir, command.Stderr = module, os.Stderr
	listing, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go list: %w", err)
	}
	var packages [][]string
	importers := map[string]int{}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		packages = append(packages, fields)
		for _, imported := range fields[2:] {
			importers[imported]++
		}
	}
	if len(packages) == 0 {
		return "", fmt.Errorf("no packages in %s", module)
	}
	return slices.MaxFunc(packages, func(x, y []string) int { return importers[x[0]] - importers[y[0]] })[1], nil
}
