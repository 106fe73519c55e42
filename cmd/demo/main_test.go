package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/cli"
	"github.com/tenantvet/tenantvet/cmd/demo/stage"
)

// TestMain gives the analyzer an empty cache, which the tests then share.
func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "tenantvet-cache-")
	if err == nil {
		err = os.Setenv("TENANTVET_CACHE", cache)
	}
	if err == nil {
		m.Run()
		err = os.RemoveAll(cache)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// The whole demo is analysed, so a finding in the fixed or the shared code fails this too.
func TestFindingsAndScenariosMatchOneToOne(t *testing.T) {
	findings, err := analyse(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range scenarios() {
		i := slices.IndexFunc(findings, func(f finding) bool { return s.shows(f) && strings.HasPrefix(f.File, "vulnerable") })
		if i < 0 {
			t.Errorf("no finding for the scenario of %s in %s", s.rule, s.at)
			continue
		}
		findings = slices.Delete(findings, i, i+1)
	}
	for _, f := range findings {
		t.Errorf("no scenario for %s:%d: %s [%s]", f.File, f.Line, f.Message, f.Rule)
	}
}

func TestEveryRuleHasOneScenario(t *testing.T) {
	var stdout, stderr bytes.Buffer
	var sarif struct {
		Runs []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
		}
	}
	cli.Run(".", []string{"-format=sarif", "./fixed"}, &stdout, &stderr)
	if err := json.Unmarshal(stdout.Bytes(), &sarif); err != nil {
		t.Fatal(err, &stderr)
	}
	var rules []string
	for _, rule := range sarif.Runs[0].Tool.Driver.Rules {
		rules = append(rules, rule.ID)
	}
	covered := []string{"bad-directive"} // It is about a comment, and nothing happens at run time.
	for _, s := range scenarios() {
		covered = append(covered, s.rule)
	}
	slices.Sort(rules)
	slices.Sort(covered)
	if !slices.Equal(rules, covered) {
		t.Errorf("the rules are\n%v, and the scenarios cover\n%v", rules, covered)
	}
}

func TestEveryScenarioPlaysOut(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), nil, &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	if strings.Contains(out.String(), needsPostgres) && os.Getenv("CI") != "true" {
		t.Skip("the row security scenarios need PostgreSQL")
	}
	if want := fmt.Sprintf("\n%d of %[1]d found", len(scenarios())); !strings.Contains(out.String(), want) {
		t.Errorf("want %q in:\n%s", want, &out)
	}
}

func TestOneRule(t *testing.T) {
	t.Chdir("../..")
	var out strings.Builder
	if err := run(t.Context(), []string{"id-only-write"}, &out); err != nil {
		t.Fatal(err)
	}
	if count := strings.Count(out.String(), "\n== "); count != 1 {
		t.Errorf("%d scenarios ran:\n%s", count, &out)
	}
	// The page quotes what the servers did, which the analyzer's wording cannot put out of date.
	page, err := os.ReadFile("docs/demo.md")
	if err != nil {
		t.Fatal(err)
	}
	if _, calls, ok := strings.Cut(out.String(), "  vulnerable:\n"); !ok || !strings.Contains(string(page), calls) {
		t.Errorf("docs/demo.md does not show:\n%s", &out)
	}
}

func TestUnknownRule(t *testing.T) {
	var out strings.Builder
	err := run(t.Context(), []string{"id-only"}, &out)
	if err == nil || !strings.Contains(err.Error(), `"id-only"`) || !strings.Contains(err.Error(), "  id-only-write\n") || out.Len() > 0 {
		t.Errorf("got %v and the output %q", err, &out)
	}
}

func TestOutsideAClone(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := run(t.Context(), []string{"id-only-write"}, &strings.Builder{}); err == nil || !strings.Contains(err.Error(), "inside a clone") {
		t.Errorf("got %v", err)
	}
}

func TestVerdicts(t *testing.T) {
	harmless := func(*take) bool { return false }
	for _, row := range []struct {
		name         string
		scenario     scenario
		output, fail string
	}{
		{"no PostgreSQL", scenario{at: "f", rowSecurity: true}, needsPostgres + "\n0 of 1 found, reproduced and stopped by the fix; 1 skipped.", ""},
		{"no finding", scenario{at: "g", play: statementScenarios[0].play}, "0 of 1", "does not report it in g"},
		{"no harm", scenario{at: "f", play: harmless}, "0 of 1", "the vulnerable server did no harm"},
		{"no fix", scenario{at: "f", play: func(*take) bool { return true }}, "0 of 1", "the fixed server did harm too"},
		{"no such tool", scenario{at: "f", play: func(t *take) bool { return showsBirch(t.call(stage.Ana, "absent", nil)) }}, "0 of 1", "absent broke down"},
		{"the fixed server writes", scenario{at: "f", play: func(t *take) bool {
			t.call(stage.Ben, "stop_job", stage.Args{"id": "birch-pay"})
			return showsBirch(t.call(stage.Ana, "get_ticket", stage.Args{"id": "B1"}))
		}}, "0 of 1", "the fixed server changed jobs birch-pay"},
	} {
		t.Run(row.name, func(t *testing.T) {
			d := demo{findings: []finding{{Function: "f"}}}
			var out strings.Builder
			err := d.present(t.Context(), []scenario{row.scenario}, &out)
			if (err == nil) != (row.fail == "") || err != nil && !strings.Contains(err.Error(), row.fail) {
				t.Errorf("got the error %v, want %q", err, row.fail)
			}
			if !strings.Contains(out.String(), row.output) {
				t.Errorf("want %q in:\n%s", row.output, &out)
			}
		})
	}
}
