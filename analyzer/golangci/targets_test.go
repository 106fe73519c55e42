package golangci

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func TestTargetsOfACommandLine(t *testing.T) {
	dir := testenv.Write(t, t.TempDir(), map[string]string{"cmd/app/main.go": "", "internal/a.go": "", "main/a.go": ""})
	t.Chdir(dir)
	for args, want := range map[string]bool{
		"run":                          true,
		"-v run --fix ./...":           true,
		"run --new-from-rev main":      true,
		"run ./internal/... ./cmd/...": true,
		"run cmd/app/main.go":          true,
		"run -v ./internal/...":        false,
		"run cmd":                      false,
		"linters":                      false,
	} {
		if got := targetsOf(strings.Fields(args)).include(filepath.Join(dir, "cmd", "app")); got != want {
			t.Errorf("%q: includes the command is %t", args, got)
		}
	}
}

func TestUnknownSetting(t *testing.T) {
	if _, err := New(map[string]any{"confg": "x"}); err == nil || !strings.Contains(err.Error(), "confg") {
		t.Errorf("got %v", err)
	}
}
