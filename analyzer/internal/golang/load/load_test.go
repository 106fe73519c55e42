package load

import (
	"bytes"
	"fmt"
	"go/build"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

type files = map[string]string

func module(t *testing.T, tree files) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my project")
	testenv.Write(t, dir, files{"go.mod": "module m\n\ngo 1.26\n"})
	return testenv.Write(t, dir, tree)
}

func mustLoad(t *testing.T, opts Options) *Result {
	t.Helper()
	result, err := Project(opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// functions lists the declared functions that have a summary.
func functions(result *Result) string {
	var names []string
	for _, pkg := range result.Packages {
		for _, fn := range pkg.Funcs {
			if !strings.HasSuffix(fn.Name, ".init") {
				names = append(names, fn.Name)
			}
		}
	}
	return strings.Join(names, " ")
}

func TestProject(t *testing.T) {
	const withC = "package a\n\n// %s\nimport \"C\"\n\nfunc UsesC() int { return int(C.one()) }\nfunc Plain() {}\n"
	for name, test := range map[string]struct {
		tree      files
		opts      Options
		functions string
		problems  []string
		cgo       bool
	}{
		"missing embed target": {
			tree:      files{"a.go": "package a\nimport _ \"embed\"\n//go:embed dist/app.js\nvar s string\nfunc F() {}"},
			functions: "m.F",
		},
		"CRLF and BOM": {
			tree:      files{"a/a.go": "\uFEFFpackage a\r\nfunc A() {}\r\n", "b.go": "\uFEFFpackage b\r\nimport \"m/a\"\r\nfunc B() { a.A() }\r\n"},
			functions: "m.B m/a.A",
		},
		"dot import and method on an alias": {
			tree: files{
				"a/a.go": "package a\ntype T struct{}\ntype alias = T\nfunc (alias) M() {}",
				"b.go":   "package b\nimport . \"m/a\"\nfunc B() { T{}.M() }",
			},
			functions: "m.B m/a.T.M",
		},
		"type error": {
			tree:      files{"a.go": "package a\nfunc Bad() { nowhere() }\nfunc Good() { Bad() }\nvar v = nothing"},
			functions: "m.Good",
			problems:  []string{"a.go:4:9: undefined: nothing", "a.go:2:14: undefined: nowhere"},
		},
		"syntax error": {
			tree: files{
				"a/a.go": "package a\nfunc Good() {}\nfunc Bad() { x := }\n",
				"b.go":   "package b\nimport \"m/a\"\nfunc B() { a.Good(); a.Bad() }",
			},
			functions: "m.B m/a.Good",
			problems:  []string{"a.go:3:19: expected operand"},
		},
		"empty file": {
			tree:      files{"a.go": "package a\nfunc F() {}", "empty.go": ""},
			functions: "m.F",
			problems:  []string{"empty.go:1:1: expected 'package'"},
		},
		"missing import": {
			tree:      files{"a.go": "package a\nimport \"m/gone\"\ntype T struct{ c gone.C }\nfunc Bad(t T) { t.c.Do() }\nfunc Good() {}"},
			functions: "m.Good",
			problems:  []string{"a.go:2:8: could not import m/gone"},
		},
		"import cycle": {
			tree: files{
				"a/a.go": "package a\nimport \"m/b\"\nvar V b.T\nfunc A() {}",
				"b/b.go": "package b\nimport \"m/a\"\ntype T int\nvar W = a.V\nfunc B() {}",
			},
			functions: "m/a.A m/b.B",
			problems:  []string{"import cycle"},
		},
		"tags": {
			tree:      files{"a.go": "package a\nfunc F() {}", "b.go": "//go:build pro\npackage a\nfunc Pro() {}", "c.go": "//go:build other\npackage a\nfunc Other() {}"},
			opts:      Options{Tags: "pro"},
			functions: "m.F m.Pro",
		},
		"tests": {
			tree: files{
				"a/a.go": "package a\nfunc f() {}", "a/in_test.go": "package a\nfunc Exposed() { f() }",
				"a/out_test.go": "package a_test\nimport \"m/a\"\nfunc outside() { a.Exposed() }",
			},
			opts:      Options{Tests: true},
			functions: "m/a.f m/a.Exposed m/a_test.outside",
		},
		"nested module": {
			tree:      files{"a.go": "package a\nfunc F() {}", "sub/go.mod": "module sub\n", "sub/s.go": "package s\nfunc S() {}"},
			opts:      Options{Patterns: []string{"./sub/..."}},
			functions: "sub.S",
		},
		"workspace": {
			tree: files{
				"w/go.work": "go 1.26\nuse ./x\nuse ./y\n", "w/x/go.mod": "module x\n", "w/y/go.mod": "module y\n",
				"w/x/x.go": "package x\nimport \"y\"\nfunc X() { y.Y() }", "w/y/y.go": "package y\nfunc Y() {}",
			},
			opts:      Options{Dir: "w"},
			functions: "x.X y.Y",
		},
		"vendor": {
			tree: files{
				"go.mod":                    "module m\ngo 1.26\nrequire lib.test/l v1.0.0\n",
				"vendor/modules.txt":        "# lib.test/l v1.0.0\n## explicit\nlib.test/l\n",
				"vendor/lib.test/l/code.go": "package l\nfunc L() {}",
				"a.go":                      "package a\nimport \"lib.test/l\"\nfunc F() { l.L() }",
			},
			functions: "m.F",
		},
		"pattern that matches nothing": {
			tree:      files{"a.go": "package a\nfunc F() {}", "docs/page.md": ""},
			opts:      Options{Patterns: []string{".", "./docs/..."}},
			functions: "m.F",
			problems:  []string{"./docs/... matches no package"},
		},
		"cgo": {
			tree:      files{"a.go": fmt.Sprintf(withC, "static int one() { return 1; }")},
			functions: "m.UsesC m.Plain",
			cgo:       true,
		},
		"cgo without its header": {
			tree:      files{"a.go": fmt.Sprintf(withC, "#include <nowhere.h>")},
			functions: "m.Plain",
			problems:  []string{"a.go:6:"},
			cgo:       true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if test.cgo && !build.Default.CgoEnabled {
				t.Skip("cgo is off")
			}
			test.opts.Dir = filepath.Join(module(t, test.tree), test.opts.Dir)
			result := mustLoad(t, test.opts)
			if got := functions(result); got != test.functions {
				t.Errorf("functions are %q, want %q", got, test.functions)
			}
			if len(test.problems) == 0 && len(result.Problems) > 0 {
				t.Errorf("problems: %v", result.Problems)
			}
			for _, want := range test.problems {
				if !strings.Contains(fmt.Sprint(result.Problems), want) {
					t.Errorf("problems %v lack %q", result.Problems, want)
				}
			}
			if test.cgo && !slices.Equal(result.Packages[0].Files, []ir.File{{Path: "a.go"}}) {
				t.Errorf("files are %v, want the source alone", result.Packages[0].Files)
			}
		})
	}
}

func TestDependenciesCIsNotCompiled(t *testing.T) {
	if !build.Default.CgoEnabled {
		t.Skip("cgo is off")
	}
	dir := module(t, files{
		"go.mod":      "module m\n\ngo 1.26\n\nrequire dep v0.0.0\n\nreplace dep => ./dep\n",
		"a.go":        "package a\n\n// static int one() { return 1; }\nimport \"C\"\nimport \"dep\"\n\nfunc UsesC() int { return int(C.one()) + dep.Two() }\n",
		"a_test.go":   "package a\n\nfunc helper() int { return UsesC() }\n",
		"dep/go.mod":  "module dep\n\ngo 1.26\n",
		"dep/dep.go":  "package dep\n\nimport \"C\"\n\nfunc Two() int { return 2 }\n",
		"dep/large.c": "#error this must not be compiled\n",
	})
	for tests, want := range map[bool]string{false: "m.UsesC", true: "m.UsesC m.helper"} {
		if result := mustLoad(t, Options{Dir: dir, Tests: tests}); functions(result) != want || len(result.Problems) > 0 {
			t.Errorf("functions are %q, want %q; problems: %v", functions(result), want, result.Problems)
		}
	}
}

func TestPatternsSelectButDoNotLimit(t *testing.T) {
	dir := module(t, files{"main.go": "package main\nfunc main() {}", "a/a.go": "package a", "a/b/b.go": "package b"})
	for _, test := range []struct{ dir, pattern, want string }{
		{"a", "./...", "a a/b"}, {"a", "..", "."}, {".", "m/a", "a"}, {".", "a/b/b.go", "a/b"}, {".", "./...", ". a a/b"},
	} {
		result := mustLoad(t, Options{Dir: filepath.Join(dir, test.dir), Patterns: []string{test.pattern}})
		maps.DeleteFunc(result.Folders, func(_ string, named bool) bool { return !named })
		got := strings.Join(slices.Sorted(maps.Keys(result.Folders)), " ")
		if got != test.want || len(result.Packages) != 3 || !result.HasMain() {
			t.Errorf("%+v: selected %q of %d packages", test, got, len(result.Packages))
		}
	}
}

func TestOutsideAModule(t *testing.T) {
	if _, err := Project(Options{Dir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), "no go.mod") {
		t.Errorf("got %v", err)
	}
}

// Slices of dependencies must give the very summaries that the whole dependencies give.
func TestAgreesWithFullTypeChecking(t *testing.T) {
	for dir, pattern := range map[string]string{testenv.Testdata(t): "./hosts/libraries", testenv.Root(): "./analyzer/internal/golang/ir"} {
		full, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.LoadAllSyntax}, pattern)
		if err != nil {
			t.Fatal(err)
		}
		want, err := ir.Build(ir.Source{Root: dir, Fset: full[0].Fset, Files: full[0].Syntax, Types: full[0].Types, Info: full[0].TypesInfo})
		if err != nil {
			t.Fatal(err)
		}
		result := mustLoad(t, Options{Dir: dir})
		if !slices.ContainsFunc(result.Packages, func(got *ir.Package) bool {
			return bytes.Equal(ir.Encode(got), ir.Encode(want))
		}) {
			t.Errorf("the summary of %s differs", want.Path)
		}
	}
}

func BenchmarkProject(b *testing.B) {
	for b.Loop() {
		if _, err := Project(Options{Dir: testenv.Root()}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestNothingToCheck(t *testing.T) {
	dir := module(t, files{"a.go": "package a", "e2e/a_test.go": "package e2e"})
	for _, pattern := range []string{"basline", "./gone", "fmt", "./e2e"} {
		if _, err := Project(Options{Dir: dir, Patterns: []string{pattern}}); err == nil {
			t.Errorf("%s gave no error", pattern)
		}
	}
}

func TestCovers(t *testing.T) {
	s := Selection{Folders: map[string]bool{".": false, "api": true, "store": false}}
	for file, want := range map[string]bool{
		"main.go": false, "api/a.go": true, "store/s.go": false, "api/sql/q.sql": true, "store/q.sql": false,
		"schema.sql": true, "migrations/1.sql": true, "../db/1.sql": true,
	} {
		if s.Covers(file) != want {
			t.Errorf("%s: want %t", file, want)
		}
	}
}
