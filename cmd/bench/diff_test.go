//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// tool writes a program that prints the output and exits with the status.
func tool(t *testing.T, output string, status int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tool")
	if err := os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\necho '%s'\nexit %d\n", output, status), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDiff(t *testing.T) {
	before := tool(t, `{"stats": {"statements": 9, "entry_points": 3, "packages": 2, "owner_columns": ["a"]}, "findings": [
		{"rule": "unchecked-id", "severity": "error", "file": "a.go", "line": 1, "entry": "GET /a", "message": "old words"},
		{"rule": "unchecked-id", "severity": "error", "file": "a.go", "line": 1, "entry": "GET /b", "message": "mended"}]}`, 1)
	after := tool(t, `{"stats": {"statements": 9, "entry_points": 4, "packages": 2, "owner_columns": ["b"], "proved": 7}, "findings": [
		{"rule": "unchecked-id", "severity": "error", "file": "a.go", "line": 1, "entry": "GET /a", "message": "new words"},
		{"rule": "id-only-write", "severity": "warning", "file": "b.go", "line": 2, "message": "fresh"}]}`, 1)
	const want = `.
  JSON: differs
  entry_points: 3 -> 4
  proved: none -> 7
  statements: 9 -> 9
  findings: 2 -> 2
    id-only-write warning: +1 -0
    unchecked-id error: +0 -1
  + b.go:2: id-only-write warning [no entry] fresh
  - a.go:1: unchecked-id error [GET /b] mended

`
	var out strings.Builder
	err := run([]string{"-diff", before, "-tenantvet", after, "."}, &out)
	if got := regexp.MustCompile(`  time: [\d.]+ s -> [\d.]+ s\n`).ReplaceAllString(out.String(), ""); err != nil || got != want {
		t.Errorf("got %v\n%s", err, out.String())
	}

	out.Reset()
	err = run([]string{"-diff", before, "-tenantvet", before, "missing", "."}, &out)
	if err == nil || !strings.Contains(err.Error(), "in missing") || !strings.Contains(out.String(), "byte-identical") {
		t.Errorf("past a missing folder, got %v\n%s", err, out.String())
	}

	err = run([]string{"-diff", before, "-tenantvet", tool(t, "{}", 2), "."}, &out)
	if err == nil || !strings.Contains(err.Error(), "exit status 2") {
		t.Errorf("after a failed run, got %v", err)
	}
}
