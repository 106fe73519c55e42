package modular

import (
	"bytes"
	"compress/flate"
	"fmt"
	"go/ast"
	"go/types"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// packageFact is what a first-party package tells its importers.
type packageFact struct {
	// Units starts with the package's own. Where the host relays facts, all that it imports follow.
	Units []unit
	// ForTest says that the package, or one that it imports, was built with test files.
	ForTest bool
}

func (*packageFact) AFact() {}

func (f *packageFact) String() string { return "summary of " + f.Units[0].Path }

// unit is one package.
type unit struct {
	Path string
	// Imports lists the first-party ones.
	Imports []string
	// Summary is encoded and compressed, and opened only to link.
	Summary []byte
	// NearSQL says that a caller of the package may be where a statement is reported.
	NearSQL bool
	// Reported lists the findings that the package has reported itself.
	Reported []mark
}

// mark identifies a finding among those of one run.
type mark struct {
	Rule, File, Entry, Table string
	Line, Column             int
}

// imported gathers the units of all that a package imports, in order of path.
func imported(pass *analysis.Pass, own *unit, paths []string) (units []unit, forTest bool, err error) {
	known := map[string]unit{}
	for _, exported := range pass.AllPackageFacts() {
		if fact, ok := exported.Fact.(*packageFact); ok {
			forTest = forTest || fact.ForTest
			for _, u := range fact.Units {
				known[u.Path] = u
			}
		}
	}
	own.Imports = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return known[path].Path == "" })
	closure := map[string]unit{}
	for pending := slices.Clone(own.Imports); len(pending) > 0; pending = pending[1:] {
		u, ok := known[pending[0]]
		if !ok {
			return nil, false, fmt.Errorf("the host passed on no facts about %s", pending[0])
		}
		if closure[u.Path].Path == "" {
			closure[u.Path], pending = u, append(pending, u.Imports...)
		}
	}
	return slices.SortedFunc(maps.Values(closure), func(x, y unit) int { return strings.Compare(x.Path, y.Path) }), forTest, nil
}

// sourceOf leaves out test files, which hosts include and the command does not.
func sourceOf(pass *analysis.Pass) (src ir.Source, hasTests bool) {
	isTest := func(node ast.Node) bool { return strings.HasSuffix(pass.Fset.File(node.Pos()).Name(), "_test.go") }
	info := *pass.TypesInfo
	info.InitOrder = slices.DeleteFunc(slices.Clone(info.InitOrder), func(init *types.Initializer) bool { return isTest(init.Rhs) })
	files := slices.DeleteFunc(slices.Clone(pass.Files), func(file *ast.File) bool { return isTest(file) })
	return ir.Source{Fset: pass.Fset, Files: files, Types: pass.Pkg, Info: &info}, len(files) < len(pass.Files)
}

func pack(pkg *ir.Package) []byte {
	var packed bytes.Buffer
	// Neither a valid level nor a write to memory can fail.
	compressor, _ := flate.NewWriter(&packed, flate.BestSpeed)
	_, _ = compressor.Write(ir.Encode(pkg))
	_ = compressor.Close()
	return packed.Bytes()
}

func (u unit) unpack() (*ir.Package, error) {
	data, err := io.ReadAll(flate.NewReader(bytes.NewReader(u.Summary)))
	if err != nil {
		return nil, fmt.Errorf("the facts about %s are damaged: %w", u.Path, err)
	}
	return ir.Decode(data)
}
