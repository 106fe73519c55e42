package fix

import (
	"bytes"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// file is a Go file with its own names resolved.
type file struct {
	text   []byte
	syntax *ast.File
	tokens *token.File
	info   types.Info
	scope  *types.Scope
	// siblings parses the other Go files of the folder, whatever their build tags.
	siblings func() []*ast.File
}

// noImports leaves every import unresolved, since only scopes are wanted.
type noImports struct{}

func (noImports) Import(string) (*types.Package, error) { return nil, errors.ErrUnsupported }

// open returns nil for a file that cannot be parsed, or is generated.
func open(path string) *file {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, path, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil || ast.IsGenerated(syntax) {
		return nil
	}
	f := &file{text: text, syntax: syntax, tokens: fset.File(syntax.Package)}
	f.info = types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Scopes: map[ast.Node]*types.Scope{}}
	// Errors are expected: nothing outside the file is known.
	_, _ = (&types.Config{Importer: noImports{}, Error: func(error) {}}).Check("", fset, []*ast.File{syntax}, &f.info)
	f.scope = f.info.Scopes[syntax]
	f.siblings = sync.OnceValue(func() (siblings []*ast.File) {
		entries, _ := os.ReadDir(filepath.Dir(path))
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, ".go") && name != filepath.Base(path) {
				if sibling, _ := parser.ParseFile(fset, filepath.Join(filepath.Dir(path), name), nil, parser.SkipObjectResolution); sibling != nil {
					siblings = append(siblings, sibling)
				}
			}
		}
		return siblings
	})
	return f
}

// editor returns an editor for the call at a place, or nil.
func (f *file) editor(at finding.Place) *editor {
	for n := range ast.Preorder(f.syntax) {
		if call, ok := n.(*ast.CallExpr); ok && f.isAt(call, at) {
			path, _ := astutil.PathEnclosingInterval(f.syntax, call.Pos(), call.End())
			return &editor{file: f, call: call, around: path[slices.Index(path, n)+1:]}
		}
	}
	return nil
}

// isAt reports whether summaries give the expression that place. A call through a selector is at
// the selected name.
func (f *file) isAt(expr ast.Expr, at finding.Place) bool {
	pos := expr.Pos()
	if call, ok := expr.(*ast.CallExpr); ok {
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
			pos = selector.Sel.Pos()
		}
	}
	position := f.tokens.PositionFor(pos, false)
	return position.Line == at.Line && position.Column == at.Column
}

func (f *file) source(n ast.Node) string { return string(f.text[f.offset(n.Pos()):f.end(n)]) }

func (f *file) offset(pos token.Pos) int { return f.tokens.Offset(pos) }

func (f *file) end(n ast.Node) int { return f.offset(n.End()) }

// lineStart returns the offset of a position's line, and indent the white space that it starts with.
func (f *file) lineStart(pos token.Pos) int {
	return bytes.LastIndexByte(f.text[:f.offset(pos)], '\n') + 1
}

func (f *file) indent(pos token.Pos) string {
	line := f.text[f.lineStart(pos):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (f *file) startsLine(pos token.Pos) bool {
	return f.lineStart(pos)+len(f.indent(pos)) == f.offset(pos)
}

// nextLine returns the offset of the line after a node, unless more code follows on its last line.
func (f *file) nextLine(n ast.Node) (offset int, ok bool) {
	rest, _, ended := bytes.Cut(f.text[f.end(n):], []byte("\n"))
	trimmed := bytes.TrimSpace(rest)
	return f.end(n) + len(rest) + 1, ended && (len(trimmed) == 0 || bytes.HasPrefix(trimmed, []byte("//")))
}

// lookup returns what a name means at a position, or nil.
func (f *file) lookup(name string, pos token.Pos) types.Object {
	_, object := f.scope.Innermost(pos).LookupParent(name, pos)
	return object
}

// mentions returns the identifiers that stand for an object, in order.
func (f *file) mentions(object types.Object) []*ast.Ident {
	var found []*ast.Ident
	for id := range identifiers(f.syntax, object.Name()) {
		if known := f.info.ObjectOf(id); known == object || known == nil && f.lookup(id.Name, id.Pos()) == object {
			found = append(found, id)
		}
	}
	return found
}

// identifiers iterates over the uses and declarations of a name, but for those after a dot.
func identifiers(root ast.Node, name string) func(yield func(*ast.Ident) bool) {
	return func(yield func(*ast.Ident) bool) {
		selected := map[*ast.Ident]bool{}
		for n := range ast.Preorder(root) {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				if n.Sel.Name == name {
					selected[n.Sel] = true
				}
			case *ast.Ident:
				if n.Name == name && !selected[n] && !yield(n) {
					return
				}
			}
		}
	}
}

func hasName(root ast.Node, name string) bool {
	for range identifiers(root, name) {
		return true
	}
	return false
}

// parent returns the node just around an identifier, and the one around that.
func (f *file) parent(id *ast.Ident) (parent, grandparent ast.Node) {
	path, _ := astutil.PathEnclosingInterval(f.syntax, id.Pos(), id.End())
	return path[1], path[min(2, len(path)-1)]
}

// assigned reports whether an identifier is declared or assigned where it stands, and returns its
// value if that is an expression of its own.
func (f *file) assigned(id *ast.Ident) (value ast.Expr, ok bool) {
	switch parent, _ := f.parent(id); n := parent.(type) {
	case *ast.AssignStmt:
		i := slices.Index(n.Lhs, ast.Expr(id))
		if i >= 0 && len(n.Lhs) == len(n.Rhs) && (n.Tok == token.ASSIGN || n.Tok == token.DEFINE) {
			value = n.Rhs[i]
		}
		return value, i >= 0
	case *ast.ValueSpec:
		i := slices.Index(n.Names, id)
		if i >= 0 && len(n.Names) == len(n.Values) {
			value = n.Values[i]
		}
		return value, i >= 0
	case *ast.RangeStmt:
		return nil, n.Key == id || n.Value == id
	case *ast.Field, *ast.IncDecStmt:
		return nil, true
	}
	return nil, false
}

func (e *editor) insert(offset int, text string) {
	e.edits = append(e.edits, Edit{offset, offset, text})
}

func (e *editor) replace(n ast.Node, text string) {
	e.edits = append(e.edits, Edit{e.offset(n.Pos()), e.end(n), text})
}

// lines indents lines of code, and ends each as the file does.
func (e *editor) lines(indent string, lines ...string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(indent + line + lineEnd(e.text))
	}
	return b.String()
}
