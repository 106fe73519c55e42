package directive

import (
	"strings"
	"testing"
	"time"
)

var (
	knownRules = []string{"id-only-write", "unchecked-id"}
	today      = time.Date(2030, 6, 15, 23, 0, 0, 0, time.UTC)
)

// problems maps a directive's text to a part of its problem, which is empty for a good one.
var problems = map[string]string{
	"ignore id-only-write -- the caller holds the row's lock":                 "",
	"ignore id-only-write, unchecked-id until=2030-06-15 -- until the import": "",
	"ignore id-only-write -- 呼び出し元で所有者を確認済み":                                  "",
	"guard id":  "",
	"principal": "",
	"privileged -- nightly job over all tenants": "",
	"":                                     "no name",
	"ignore -- the caller holds the lock":  "names no rule",
	"ignore all -- the caller holds it":    "is no rule",
	"ignore id-only-write":                 "gives no reason",
	"ignore id-only-write -- TODO add one": "placeholder",
	"ignore id-only-write -- this is a false positive":                  "placeholder",
	"ignore id-only-write -- checked above":                             "three words",
	"ignore id-only-write -- checked // want some more words":           "three words",
	"ignore id-only-write until=2030-06-14 -- until the import is done": "expired on 2030-06-14",
	"ignore id-only-write until= -- until the import is done":           "no date",
	"public anyone may read it":                                         "takes no argument",
	"skip id-only-write -- the caller holds the lock":                   "is no directive",
}

func TestParse(t *testing.T) {
	for text, want := range problems {
		if got := parse(text, knownRules, today).Problem; !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: got problem %q, want %q", text, got, want)
		}
	}
}

// FuzzParse checks that nothing can hide a finding without a reason.
func FuzzParse(f *testing.F) {
	for text := range problems {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d := parse(text, knownRules, today)
		if d.Problem != "" || d.Kind == Guard || d.Kind == Principal {
			return
		}
		if !strings.Contains(text, " -- ") || !longEnough(d.Reason) || d.Kind == Ignore && len(d.Names) == 0 {
			t.Errorf("accepted %+v", d)
		}
	})
}
