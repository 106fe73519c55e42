package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// load writes a configuration one folder above the root, which is named server.
func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(filepath.Join(dir, "server"), "")
}

const everyKey = `dialect: Postgres
schema: db/migrations
owner_columns: [Clinic_ID]
tables:
  Comments: {parent: posts, via: post_id, private: [note]}
  countries: {global: true}
  inbox: {owner: [org_id, user_id]}
audit_tables: [log]
idempotent_deletes: true
disable:
  - existence-leak
  - typo
min_severity: error
exclude: [tools/**]
guards: [a.Can]
principals: [a.User]
roots: [./lambda/...]
sinks: [{function: a.Run, sql: 1}]
entry_points: [a.Handle]
`

func TestLoadReadsEveryKey(t *testing.T) {
	for _, text := range []string{everyKey, "\ufeff" + strings.ReplaceAll(everyKey, "\n", "\r\n")} {
		got, err := load(t, text)
		if err != nil {
			t.Fatal(err)
		}
		want := &Config{
			Path: got.Path, Dir: filepath.Dir(got.Path), rootFromDir: "server", lines: got.lines,
			Dialect: "postgres", Schema: []string{"db/migrations"}, OwnerColumns: []string{"clinic_id"},
			Tables: map[string]Table{
				"comments":  {Parent: "posts", Via: "post_id", Private: []string{"note"}, Line: 5},
				"countries": {Global: true, Line: 6},
				"inbox":     {Owner: []string{"org_id", "user_id"}, Line: 7},
			},
			AuditTables: []string{"log"}, IdempotentDeletes: true, Disable: []string{"existence-leak", "typo"},
			MinSeverity: "error", Exclude: []string{"tools/**"}, Guards: []string{"a.Can"}, Principals: []string{"a.User"},
			Roots: []string{"./lambda/..."}, Sinks: []Sink{{"a.Run", 1, 2}}, EntryPoints: []string{"a.Handle"},
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
		if err := got.CheckRules([]string{"existence-leak"}); err == nil || err.Error() != got.Path+`:12: unknown rule "typo"` {
			t.Errorf("CheckRules = %v", err)
		}
	}
}

func TestNoSettings(t *testing.T) {
	if c, err := Load(t.TempDir(), ""); err != nil || !reflect.DeepEqual(c, &Config{}) {
		t.Errorf("no file: %+v, %v", c, err)
	}
	for _, text := range []string{"", "# nothing\n", "---\n", "tables:\n"} {
		if c, err := load(t, text); err != nil || c.Path == "" {
			t.Errorf("%q: %+v, %v", text, c, err)
		}
	}
	if _, err := Load(".", "absent.yaml"); err == nil {
		t.Error("a missing explicit file gave no error")
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\ndialekt: mysql":                     `:2: unknown key "dialekt"`,
		"dialect: oracle":                      ":1: dialect must be one of",
		"tables:\n  a:\n    ownr: x":           `:3: unknown key "ownr" in table a`,
		"tables:\n  a: {via: x}":               ":2: table a has via but no parent",
		"tables:\n  a: {global: on, owner: x}": ":2: table a is global",
		"tables: [a]":                          ":1: tables must be a mapping",
		"roots: a\nroots: b":                   `:2: "roots" is already set on line 1`,
		"idempotent_deletes: maybe":            ":1: idempotent_deletes must be true or false",
		"owner_columns: a, b":                  ":1: owner_columns has a comma",
		"exclude: ['a[']":                      ":1: exclude has the malformed pattern",
		"guards: [Can]":                        ":1: guards needs a name with its package",
		"sinks:\n- function: a.B":              ":2: a sink needs both",
		"sinks:\n- {function: a.B, sql: -1}":   ":2: sql must be an argument's position",
		"roots: a\n---\nroots: b":              ":2: the file holds a second",
		"roots: a\nschema: b: c":               ":2: mapping values",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), FileName+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestExcludes(t *testing.T) {
	c, err := load(t, "exclude: [server/tools/**, '**/*_gen.go', ./server/old/, cmd]")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		"tools/a/b.go": true, "toolsx/a.go": false, "a_gen.go": true, "a/b/c_gen.go": true,
		"old/a.go": true, "cmd/a.go": false, "../cmd/a.sql": true,
	} {
		if c.Excludes(name) != want {
			t.Errorf("Excludes(%q) = %t", name, !want)
		}
	}
}
