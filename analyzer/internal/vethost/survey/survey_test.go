package survey

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

type files = map[string]string

var project = files{
	"go.mod":               "module m\n",
	"cmd/server/main.go":   "package main\nimport (\"m/api\"; \"m/plugin\")",
	"cmd/a-worker/main.go": "package main\nimport \"m/store\"",
	"api/api.go":           "package api\nimport \"m/store\"\n//tenantvet:ignore unchecked-id until=2030-06-30 -- open for now",
	"api/api_test.go":      "package api\nimport \"m/fixtures\"",
	"api/pro.go":           "//go:build pro\npackage api\nimport \"m/pro\"",
	"store/store.go":       "package store\n//go:embed queries\nvar queries embed.FS",
	"store/queries/a.txt":  "SELECT 1",
	"store/db_test.go":     "//go:build integration\npackage store",
	"store/out_test.go":    "package store_test",
	"store/gen.go":         "//go:build ignore\npackage main",
	"fixtures/fixtures.go": "package fixtures",
	"fixtures/own_test.go": "package fixtures",
	"plugin/plugin.go":     "package plugin",
	"pro/pro.go":           "package pro",
	"testdata/main.go":     "package main",
	"nested/go.mod":        "module nested\n",
	"nested/main.go":       "package main",
}

var today = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func take(t *testing.T, edits files, now time.Time) *Survey {
	t.Helper()
	tree := maps.Clone(project)
	maps.Copy(tree, edits)
	dir := testenv.Write(t, t.TempDir(), tree)
	s, err := Take(&workspace.Workspace{Root: dir, Modules: []string{dir}}, func(path, _ string) bool { return path == "m/plugin" }, now)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTake(t *testing.T) {
	s := take(t, nil, today)
	var roots []string
	for _, root := range s.Roots {
		roots = append(roots, root.Path)
	}
	got := fmt.Sprintln(s.HasMain, roots, s.Inner, s.Keeper, s.Tested)
	want := "true [m/cmd/server m/cmd/a-worker m/fixtures m/plugin m/pro] map[m/api:true m/store:true] " +
		"map[m/plugin:m/cmd/server m/store:m/cmd/server] map[m/api:true m/fixtures:true]\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestDigestChangesOnlyWhenItMust(t *testing.T) {
	before := take(t, nil, today).Digest()
	for name, test := range map[string]struct {
		edits   files
		days    int
		changes bool
	}{
		"a function":       {edits: files{"store/more.go": "package store\nfunc F() {}"}},
		"an inner package": {edits: files{"api/more.go": "package api\nimport \"m/util\"", "util/util.go": "package util"}},
		"a web asset":      {edits: files{"store/queries/app.js": "select()"}},
		"a day":            {days: 1},
		"an expiry":        {days: 200, changes: true},
		"an embedded file": {edits: files{"store/queries/a.txt": "SELECT 2"}, changes: true},
		"a lost importer":  {edits: files{"cmd/server/main.go": "package main"}, changes: true},
	} {
		if changed := take(t, test.edits, today.AddDate(0, 0, test.days)).Digest() != before; changed != test.changes {
			t.Errorf("%s: changed is %t", name, changed)
		}
	}
}
