package baseline

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// version1 is a file that users have stored. Every release must read it whole.
const version1 = `{
  "version": 1,
  "findings": [
    {
      "file": "api/docs.go",
      "function": "(*Server).deleteDoc",
      "rule": "unchecked-id",
      "severity": "error",
      "entry": "DELETE /docs/<id>",
      "table": "docs",
      "fingerprint": "aa",
      "note": "mended by the ACL work"
    },
    {
      "file": "store/docs.go",
      "rule": "id-only-write",
      "severity": "warning",
      "fingerprint": "bb"
    }
  ]
}
`

func TestStoredFileSurvives(t *testing.T) {
	for _, text := range []string{version1, "\uFEFF" + strings.ReplaceAll(version1, "\n", "\r\n")} {
		root := testenv.Write(t, t.TempDir(), map[string]string{FileName: text})
		loaded, err := Load(root)
		if err != nil {
			t.Fatal(err)
		}
		slices.Reverse(loaded)
		if err := loaded.Save(root); err != nil {
			t.Fatal(err)
		}
		if got := testenv.Read(t, filepath.Join(root, FileName)); got != strings.Replace(version1, `"version": 1`, `"version": 2`, 1) {
			t.Errorf("saved as\n%s", got)
		}
	}
}

var badFiles = map[string]string{
	"":                                 "damaged (line 1",
	"{\n\"version\": 1,\n<<<<<<< HEAD": "damaged (line 3",
	version1 + "{}":                    "damaged",
	`{}`:                               "is missing",
	`{"version": 1}`:                   "is missing",
	`{"version": 3, "findings": {}}`:   "upgrade tenantvet",
	`{"version": 1, "findings": [{}]}`: "finding 1 lacks",
	`{"version": 2, "findings": [{"statement": "a", "severity": "error", "sign_in": "yes"}]}`: "unknown sign_in",
	`{"version": 1, "suppressions": 1}`: "unknown field",
}

func TestBadFileIsAnError(t *testing.T) {
	for text, want := range badFiles {
		_, err := Load(testenv.Write(t, t.TempDir(), map[string]string{FileName: text}))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), FileName) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzParse checks that whatever is accepted can be written and read again.
func FuzzParse(f *testing.F) {
	f.Add(version1)
	for text := range badFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := parse([]byte(text))
		if err != nil {
			return
		}
		data, err := first.encode()
		if err != nil {
			t.Fatal(err)
		}
		if second, err := parse(data); err != nil || len(second) != len(first) {
			t.Errorf("read back %v, %v", second, err)
		}
	})
}
