package engine_test

import (
	"fmt"
	"go/format"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/load"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func page(t *testing.T, name string) string {
	t.Helper()
	return testenv.Read(t, filepath.Join(testenv.Root(), "docs", "rules", name+".md"))
}

var heading = regexp.MustCompile(`(?m)^#+ .*|^Level: .*`)

func TestEachRuleHasAPage(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "rules", "*.md"))
	for _, file := range pages {
		if name := strings.TrimSuffix(filepath.Base(file), ".md"); name != "README" && !slices.Contains(rules.Names(), name) {
			t.Errorf("docs/rules/%s.md describes no rule", name)
		}
	}
	index := page(t, "README")
	for _, rule := range rules.All() {
		want := []string{"# " + rule.Name, "Level: " + string(rule.Severity), "## What it reports", "## Why", "## Bad", "## Good", "## When it stays silent"}
		if got := heading.FindAllString(page(t, rule.Name), -1); !slices.Equal(got, want) {
			t.Errorf("the page has %q, want %q", got, want)
		}
		if row := fmt.Sprintf("| [%s](%[1]s.md) | %s | %s |", rule.Name, rule.Severity, rule.Summary); !strings.Contains(index, row) {
			t.Errorf("docs/rules/README.md lacks the row\n%s", row)
		}
	}
}

// blocks joins a text's code blocks in one language.
func blocks(text, language string) (code string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		code += "\n" + match[1]
	}
	return code
}

// exampleImports are the packages that examples may use, by name.
var exampleImports = map[string]string{
	"context": "context", "errors": "errors", "fmt": "fmt", "http": "net/http", "json": "encoding/json", "slices": "slices",
	"sql": "database/sql", "sync": "sync", "time": "time", "jwt": "github.com/golang-jwt/jwt/v5",
	"mcp": "github.com/modelcontextprotocol/go-sdk/mcp", "expirable": "github.com/hashicorp/golang-lru/v2/expirable",
}

func exampleSource(t *testing.T, code string) string {
	t.Helper()
	source := "package example\n"
	if neat, err := format.Source([]byte(source + code)); err != nil || string(neat) != source+code {
		t.Errorf("not in gofmt's form (%v):%s", err, code)
	}
	for name, importPath := range exampleImports {
		if regexp.MustCompile(`\b` + name + `\.[A-Z]`).MatchString(code) {
			source += fmt.Sprintf("import %q\n", importPath)
		}
	}
	return source + code
}

// TestPageExamples loads every example at once, and then checks each as a project of its own.
func TestPageExamples(t *testing.T) {
	shared, files := page(t, "README"), map[string]string{}
	for _, rule := range rules.Names() {
		_, examples, _ := strings.Cut(page(t, rule), "## Bad")
		bad, good, _ := strings.Cut(examples, "## Good")
		for folder, text := range map[string]string{rule + "/bad": bad, rule + "/good": good} {
			if !strings.Contains(text, "```") {
				t.Errorf("%s has no example", folder)
			}
			files[folder+"/example.go"] = exampleSource(t, blocks(shared+text, "go"))
			files[folder+"/schema.sql"] = blocks(shared+text, "sql")
		}
	}
	root := testenv.Module(t, files)
	project, err := load.Project(load.Options{Dir: root})
	if err != nil || len(project.Problems) > 0 || len(project.Packages) != len(files)/2 {
		t.Fatal(err, project)
	}
	for _, pkg := range project.Packages {
		folder := path.Dir(pkg.Files[0].Path)
		t.Run(folder, func(t *testing.T) {
			findings := checkExample(t, root, folder, pkg)
			rule, kind := path.Split(folder)
			isOwn := func(f finding.Finding) bool { return f.Rule+"/" == rule }
			if kind == "good" && len(findings) > 0 || kind == "bad" && !slices.ContainsFunc(findings, isOwn) {
				t.Errorf("found %+v", findings)
			}
		})
	}
}

func checkExample(t *testing.T, root, folder string, pkg *ir.Package) []finding.Finding {
	t.Helper()
	cfg := &config.Config{Schema: []string{folder + "/schema.sql"}, NoChecks: []string{authz.Authentication}}
	tables, errs := catalog.Discover(root, cfg)
	result, err := engine.Run(engine.Input{Root: root, Packages: []*ir.Package{pkg}, Config: cfg, Catalog: tables, Whole: true})
	if err != nil || len(errs) > 0 || result.Stats.Unreadable > 0 {
		t.Fatal(err, errs, result)
	}
	return result.Findings
}
