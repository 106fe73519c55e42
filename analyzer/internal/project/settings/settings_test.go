package settings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func TestLoadInAWorkspace(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"owners []":      {},
		"owners [above]": {".tenantvet.yaml": "owner_columns: [above]"},
		"owners [in_b]":  {"b/.tenantvet.yaml": "owner_columns: [in_b]"},
		"two configs":    {".tenantvet.yaml": "", "b/.tenantvet.yaml": ""},
		"unknown rule":   {".tenantvet.yaml": "disable: [no-such-rule]"},
	} {
		files["go.work"] = "go 1.26\nuse ./a\nuse ./b\n"
		dir := testenv.Write(t, t.TempDir(), files)
		w, err := workspace.Find(dir)
		if err != nil {
			t.Fatal(err)
		}
		cfg, err := Load(w, dir, "")
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint("owners ", cfg.OwnerColumns)
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
