package outline

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

const tricky = "\uFEFF// func comment() {\r\npackage p; import . \"a\"\r\n" + `import (
	b "example.com/b" // }
	"c"
)
func (s *Store[K, V]) Get(in struct{ x int }) interface{ M() } { _ = "}" + '}' /* } */; return nil }
var hook =
	func() int { return 1 }
var table = map[string]struct{}{"a": {}}; func after() {}
var counted = [...]struct{ n int }{{1}, {2}}
const (
	A, B Role = iota, 2
	C
)
type Alias = Target
`

func TestOf(t *testing.T) {
	file := Of([]byte(tricky))
	got := []string{fmt.Sprint(file.Imports)}
	for _, decl := range file.Decls {
		got = append(got, fmt.Sprintf("%v %s", decl.Names, strings.Join(strings.Fields(string(decl.Text)), " ")))
	}
	want := []string{
		"[{. a} {b example.com/b} { c}]",
		"[Store] func (s *Store[K, V]) Get(in struct{ x int }) interface{ M() } {}",
		"[hook] var hook = func() int {}",
		"[table] var table = map[string]struct{}{};",
		"[after] func after() {}",
		"[counted] var counted = [...]struct{ n int }{{}, {}}",
		"[A B C] const ( A, B Role = iota, 2 C )",
		"[Alias Target] type Alias = Target",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestReferences(t *testing.T) {
	var got []string
	References([]byte(`f(a ...b.T, "c.d") /* e.f */ g.
		h.i + j().k`), func(qualifier, name []byte) { got = append(got, string(qualifier)+"."+string(name)) })
	if want := strings.Fields(".f .a .b b.T .g g.h .j"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyLiterals(t *testing.T) {
	for text, want := range map[string]bool{
		"const q = `SELECT 1`":           true,
		"const (\na = 1\nb = 2\n)":       true,
		"const (\na Role = 1\n)":         false,
		"const b = a":                    false,
		"const (\na = 1 |\nb\nc = 2\n)":  false,
		"const (\na = 1 +\nRole(2)\n)\n": false,
	} {
		if got := Of([]byte("package p\n" + text)).Decls[0].OnlyLiterals(); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

// FuzzOf checks that the outline of any file that parses has the same declarations, and parses too.
func FuzzOf(f *testing.F) {
	f.Add(tricky)
	f.Add("package p\nfunc f() { `")
	for _, pkg := range []string{"net/http", "go/types", "syscall", "unicode"} {
		names, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", pkg, "[a-e]*.go"))
		for _, name := range names {
			f.Add(testenv.Read(f, name))
		}
	}
	f.Fuzz(func(t *testing.T, src string) {
		cut := Of([]byte(src))
		syntax, err := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution)
		if err != nil {
			return
		}
		decls := slices.DeleteFunc(syntax.Decls, func(decl ast.Decl) bool {
			general, ok := decl.(*ast.GenDecl)
			return ok && general.Tok == token.IMPORT
		})
		if len(decls) != len(cut.Decls) || len(syntax.Imports) != len(cut.Imports) {
			t.Fatalf("found %d declarations and %d imports, want %d and %d", len(cut.Decls), len(cut.Imports), len(decls), len(syntax.Imports))
		}
		for _, decl := range cut.Decls {
			if _, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+string(decl.Text), 0); err != nil {
				t.Fatalf("%s\n%v", decl.Text, err)
			}
		}
	})
}
