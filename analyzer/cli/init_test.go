package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func TestInit(t *testing.T) {
	dir := service(t, map[string]string{"migrations/2_odd.sql": "CREATE TABLE \"a: {b}\ndisable: [unchecked-id] #\" (doc_id bigint NOT NULL REFERENCES docs);"})
	path, before := filepath.Join(dir, config.FileName), found(t, dir)
	invoke(filepath.Join(dir, "api"), "init").expect(t, exitClean, "Wrote ../.tenantvet.yaml")
	written := testenv.Read(t, path)
	if !strings.Contains(written, "#owner_columns: [tenant_id]\n") || !strings.Contains(written, "tables:\n  #labels: {global: true}\n") {
		t.Errorf("wrote\n%s", written)
	}
	for _, text := range []string{regexp.MustCompile(`(?m)^( *)#(\S)`).ReplaceAllString(written, "$1$2"), written} {
		testenv.Write(t, dir, map[string]string{config.FileName: text})
		if after := invoke(dir); after.status != exitFindings || found(t, dir) != before {
			t.Errorf("findings changed under\n%s\n%s%s", text, after.stdout, after.stderr)
		}
	}

	invoke(dir, "init").expect(t, exitTrouble, ".tenantvet.yaml exists already")
	if testenv.Read(t, path) != written {
		t.Error("the config was overwritten")
	}

	testenv.Write(t, dir, map[string]string{"migrations/3_later.sql": "ALTER TABLE labels ADD workspace_id bigint NOT NULL;"})
	invoke(dir).expect(t, exitFindings, "DELETE from labels")
}

func TestInitWritesNothingForABrokenProject(t *testing.T) {
	dir := service(t, map[string]string{"store/broken.go": "package store\n\nvar _ int = \"\"\n"})
	invoke(dir, "init").expect(t, exitTrouble, "no config is written")
	if _, err := os.Stat(filepath.Join(dir, config.FileName)); err == nil {
		t.Error("a config was written")
	}
}

func TestExplain(t *testing.T) {
	dir := t.TempDir()
	invoke(dir, "explain").expect(t, exitClean, rules.Names()...)
	for _, rule := range rules.Names() {
		if got := invoke(dir, "explain", rule); got.stdout != testenv.Read(t, filepath.Join(testenv.Root(), "docs", "rules", rule+".md")) {
			t.Errorf("%s: %+v", rule, got)
		}
	}
	for typed, want := range map[string]string{
		"uncheked-ID": "did you mean unchecked-id?", "idonlywrite": "did you mean id-only-write?", "upsert": "did you mean unscoped-upsert?",
		"README": "explain lists them", "../fixes": "explain lists them", "": "explain lists them",
	} {
		invoke(dir, "explain", typed).expect(t, exitTrouble, want)
	}
}

func TestNamesStayOneLineOfYAML(t *testing.T) {
	for _, name := range []string{"docs", "", "null", "12", "a, b", "a: {b}\nc #", "a\u2028b", "it's", "größe", strings.Repeat("long name ", 12)} {
		line := yamlText(name) + ": {via: " + yamlText(name) + "}"
		var read map[string]map[string]any
		if err := yaml.Unmarshal([]byte(line), &read); err != nil || read[name]["via"] != name || strings.ContainsAny(line, "\n\u2028") {
			t.Errorf("%q is written as %q: %v", name, line, err)
		}
	}
}
