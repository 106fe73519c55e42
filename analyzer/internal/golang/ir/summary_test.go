package ir

import (
	"bytes"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func build(t *testing.T, name string, text []byte) *Package {
	t.Helper()
	src := Source{Root: ".", Fset: token.NewFileSet(), Info: NewInfo(0)}
	file, err := parser.ParseFile(src.Fset, name, text, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	src.Files = []*ast.File{file}
	config := types.Config{Importer: importer.Default()}
	if src.Types, err = config.Check("x/sample", src.Fset, src.Files, src.Info); err != nil {
		t.Fatal(err)
	}
	pkg, err := Build(src)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

func sample(t *testing.T) *Package {
	t.Helper()
	text, err := os.ReadFile("testdata/sample.go")
	if err != nil {
		t.Fatal(err)
	}
	return build(t, "db/sample.go", text)
}

func TestBuild(t *testing.T) {
	testenv.Golden(t, "testdata/sample.golden", sample(t).Dump())
}

func TestShapesIgnoreSpelling(t *testing.T) {
	pkg := build(t, "a.go", []byte(`package sample
		type Key = string
		type A interface{ Do(id string, rest ...any) []byte }
		type B interface{ Do(Key, ...interface{}) (out []uint8) }
		type C interface{ Do(string, []any) []byte }
		type D[T any] interface{ Do(T) }`))
	shape := func(i int) uint32 { return pkg.Types[pkg.Decls[i].Underlying].Methods[0].Shape }
	if shape(0) == 0 || shape(0) != shape(1) || shape(0) == shape(2) || shape(3) != 0 {
		t.Errorf("shapes are %d, %d, %d, %d; want x, x, y, 0", shape(0), shape(1), shape(2), shape(3))
	}
}

func TestEncodingLosesNothing(t *testing.T) {
	pkg := sample(t)
	data := Encode(pkg)
	decoded, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(pkg, decoded) {
		t.Errorf("decoded as\n%s", decoded.Dump())
	}
	if !bytes.Equal(data, Encode(sample(t))) {
		t.Error("two builds of one package encode differently")
	}
	for size := range data {
		if _, err := Decode(data[:size]); err == nil {
			t.Fatalf("the first %d of %d bytes decode without error", size, len(data))
		}
	}
}
