package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// report is one run's JSON output.
type report struct {
	Findings []finding
	// Stats is left open, since the two binaries may not count the same things.
	Stats map[string]json.RawMessage

	text []byte
	wall time.Duration
}

type finding struct {
	Rule, Severity, Message, File, Entry, Table string
	Line, Column                                int
}

// identity leaves out the wording, so that a reworded finding neither comes nor goes.
func (f finding) identity() finding {
	f.Message = ""
	return f
}

// diffFolders prints how the output of two binaries differs in each folder. A folder that fails does
// not stop the others.
func diffFolders(before, after string, folders []string, out io.Writer) error {
	if len(folders) == 0 {
		return errors.New("give the folders to compare in; see -help")
	}
	before, errBefore := find(before)
	after, errAfter := find(after)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return err
	}
	var failures []error
	for _, folder := range folders {
		old, errBefore := check(before, folder)
		current, errAfter := check(after, folder)
		if err := errors.Join(errBefore, errAfter); err != nil {
			failures = append(failures, err)
		} else if _, err := fmt.Fprintf(out, "%s\n%s\n", folder, diff(old, current)); err != nil {
			return err
		}
	}
	return errors.Join(failures...)
}

func check(tool, folder string) (*report, error) {
	var stderr strings.Builder
	command := exec.Command(tool, "-format=json", "./...")
	command.Dir, command.Stderr = folder, &stderr
	// A remembered result would take no time.
	command.Env = append(command.Environ(), "TENANTVET_CACHE=off")
	start := time.Now()
	text, err := command.Output()
	r := &report{text: text, wall: time.Since(start)}
	// Status 1 means findings. After any other failure, findings would seem to have gone.
	if err == nil || command.ProcessState.ExitCode() == 1 {
		err = json.Unmarshal(text, r)
	}
	if err != nil {
		return nil, fmt.Errorf("%s in %s: %w\n%.2000s", tool, folder, err, stderr.String())
	}
	return r, nil
}

func diff(before, after *report) string {
	var b strings.Builder
	same := "differs"
	if bytes.Equal(before.text, after.text) {
		same = "byte-identical"
	}
	fmt.Fprintf(&b, "  JSON: %s\n  time: %.2f s -> %.2f s\n", same, before.wall.Seconds(), after.wall.Seconds())
	for _, name := range sortedKeys(before.Stats, after.Stats) {
		if was, is := before.count(name), after.count(name); was != is || name == "entry_points" || name == "statements" {
			fmt.Fprintf(&b, "  %s: %s -> %s\n", name, was, is)
		}
	}
	came, went := without(after.Findings, before.Findings), without(before.Findings, after.Findings)
	fmt.Fprintf(&b, "  findings: %d -> %d\n", len(before.Findings), len(after.Findings))
	kinds := sortedKeys(came, went)
	for _, kind := range kinds {
		fmt.Fprintf(&b, "    %s: +%d -%d\n", kind, len(came[kind]), len(went[kind]))
	}
	list := func(sign, kind string, findings []finding) {
		for _, f := range findings {
			fmt.Fprintf(&b, "  %s %s:%d: %s [%s] %s\n", sign, f.File, f.Line, kind, cmp.Or(f.Entry, "no entry"), strings.Join(strings.Fields(f.Message), " "))
		}
	}
	for _, kind := range kinds {
		list("+", kind, came[kind])
		list("-", kind, went[kind])
	}
	return b.String()
}

// count spells a statistic, or "none" if it is missing or no number.
func (r *report) count(name string) string {
	var n json.Number
	if json.Unmarshal(r.Stats[name], &n) != nil || n == "" {
		return "none"
	}
	return n.String()
}

// without returns the findings that others lacks, by rule and severity.
func without(findings, others []finding) map[string][]finding {
	unmatched := map[finding]int{}
	for _, f := range others {
		unmatched[f.identity()]++
	}
	rest := map[string][]finding{}
	for _, f := range findings {
		if unmatched[f.identity()]--; unmatched[f.identity()] < 0 {
			kind := f.Rule + " " + f.Severity
			rest[kind] = append(rest[kind], f)
		}
	}
	return rest
}

func sortedKeys[V any](x, y map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(x)), maps.Keys(y))
	slices.Sort(keys)
	return slices.Compact(keys)
}
