package load

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"sync/atomic"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/load/outline"
)

// index finds a package's declarations by name.
type index struct {
	files  []*indexedFile
	byName map[string]*entry
}

// entry holds the declarations of a name: for a type, its methods too.
type entry struct {
	decls    []*declaration
	demanded atomic.Bool
}

func (x *index) add(name string, d *declaration) {
	if x.byName[name] == nil {
		x.byName[name] = new(entry)
	}
	x.byName[name].decls = append(x.byName[name].decls, d)
}

// allConstants is the name under which an index lists the constants that may have a type. A summary names the value
// of an enumeration, so whoever needs a type needs those too.
const allConstants = "const "

type indexedFile struct {
	imports []outline.Import
	decls   []declaration
	// named maps qualifiers to packages, and dotted holds those whose names need none.
	named  map[string]*node
	dotted []*node
}

type declaration struct {
	outline.Decl
	file   *indexedFile
	needed atomic.Bool
}

func (n *node) buildIndex() *index {
	x := &index{byName: map[string]*entry{}}
	for _, source := range n.files() {
		cut := outline.Of(source.text)
		file := n.indexImports(cut.Imports)
		file.decls = make([]declaration, len(cut.Decls))
		for i, decl := range cut.Decls {
			d := &file.decls[i]
			d.Decl, d.file = decl, file
			if decl.Kind == token.CONST && !decl.OnlyLiterals() {
				x.add(allConstants, d)
			}
			for _, name := range decl.Names {
				if name != "_" && name != "init" {
					x.add(name, d)
				}
			}
		}
		x.files = append(x.files, file)
	}
	return x
}

func (n *node) indexImports(imports []outline.Import) *indexedFile {
	file := &indexedFile{imports: imports, named: map[string]*node{}}
	for _, spec := range imports {
		imported, err := n.resolve(spec.Path)
		switch {
		case err != nil || spec.Path == "unsafe":
		case spec.Name == ".":
			file.dotted = append(file.dotted, imported)
		default:
			file.named[cmp.Or(spec.Name, imported.Name)] = imported
		}
	}
	return file
}

// references calls visit for each name that text, a part of the file, may take from a package.
// Unqualified names are put down to home, unless that is nil.
func (f *indexedFile) references(text []byte, home *node, visit func(*node, []byte)) {
	outline.References(text, func(qualifier, name []byte) {
		if qualifier != nil {
			if imported := f.named[string(qualifier)]; imported != nil {
				visit(imported, name)
			}
			return
		}
		if home != nil {
			visit(home, name)
		}
		for _, imported := range f.dotted {
			visit(imported, name)
		}
	})
}

// uses calls visit for each name that the declaration, which is in home, may depend on.
func (d *declaration) uses(home *node, visit func(*node, []byte)) {
	d.file.references(d.Text, home, visit)
	if d.Kind == token.TYPE {
		visit(home, []byte(allConstants))
	}
}

// use is a name in a package.
type use struct {
	home *node
	name string
}

// collectUses lists all that the package's source takes from others.
func (n *node) collectUses() {
	seen := map[use]bool{}
	for i, source := range n.sources {
		n.index().files[i].references(source.text, nil, func(home *node, name []byte) {
			if used := (use{home, string(name)}); !seen[used] {
				seen[used], n.uses = true, append(n.uses, used)
			}
		})
	}
}

func (n *node) demandUses() {
	for _, used := range n.uses {
		used.home.demand([]byte(used.name))
	}
}

// demand marks the declarations of a name, and all that they depend on.
func (n *node) demand(name []byte) {
	found := n.index().byName[string(name)]
	if found == nil || !found.demanded.CompareAndSwap(false, true) {
		return
	}
	n.demanded.Store(true)
	for _, d := range found.decls {
		if d.needed.CompareAndSwap(false, true) {
			d.uses(n, (*node).demand)
		}
	}
}

// checkSlice type-checks the demanded declarations. Their errors are not the user's concern, or
// are reported when the package itself is summarised.
func (n *node) checkSlice() *types.Package {
	var files []*ast.File
	if n.demanded.Load() {
		for _, file := range n.index().files {
			files = append(files, n.parseDecls(file, file.needed())...)
		}
	}
	config := n.typesConfig(func(error) {})
	config.IgnoreFuncBodies = true
	pkg := types.NewPackage(n.path(), n.Name)
	_ = types.NewChecker(config, n.plan.fset, pkg, nil).Files(files)
	return pkg
}

func (f *indexedFile) needed() (texts [][]byte) {
	for i := range f.decls {
		if f.decls[i].needed.Load() {
			texts = append(texts, f.decls[i].Text)
		}
	}
	return texts
}

// parseDecls parses some declarations of a file, less any that is malformed.
func (n *node) parseDecls(file *indexedFile, decls [][]byte) []*ast.File {
	if len(decls) == 0 {
		return nil
	}
	text := fmt.Appendf(nil, "package %s\n", n.Name)
	for _, spec := range file.imports {
		text = fmt.Appendf(text, "import %s %q\n", spec.Name, spec.Path)
	}
	text = append(text, bytes.Join(decls, []byte("\n"))...)
	syntax, err := parser.ParseFile(n.plan.fset, n.path(), text, parser.SkipObjectResolution)
	switch half := len(decls) / 2; {
	case err == nil:
		return []*ast.File{syntax}
	case half > 0:
		return append(n.parseDecls(file, decls[:half]), n.parseDecls(file, decls[half:])...)
	}
	return nil
}
