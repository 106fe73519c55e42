package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
)

// packageName is the name of a well-known package, which is its path's last part before any version.
func packageName(importPath string) string {
	prefix, _, _ := module.SplitPathVersion(importPath)
	return path.Base(prefix)
}

func pathOf(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }

func nameOf(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return packageName(pathOf(spec))
}

// importOf returns the path of the package that a qualified type comes from, or "".
func (f *file) importOf(expr ast.Expr) (importPath, name string) {
	if star, ok := expr.(*ast.StarExpr); ok {
		expr = star.X
	}
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		for _, spec := range f.syntax.Imports {
			if nameOf(spec) == types.ExprString(selector.X) {
				return pathOf(spec), selector.Sel.Name
			}
		}
	}
	return "", ""
}

// qualify spells a member of a package near the call, and imports the package if need be. It fails
// if the package's name means something else there.
func (e *editor) qualify(importPath, member string) (string, bool) {
	for _, spec := range e.syntax.Imports {
		if name := nameOf(spec); pathOf(spec) == importPath && name != "_" {
			return name + "." + member, name != "." && e.declarations(name) == 0
		}
	}
	name := packageName(importPath)
	if e.declarations(name) > 0 || slices.ContainsFunc(e.syntax.Imports, func(spec *ast.ImportSpec) bool { return nameOf(spec) == name }) ||
		declares(e.syntax, name) || slices.ContainsFunc(e.siblings(), func(sibling *ast.File) bool { return declares(sibling, name) }) {
		return "", false
	}
	return name + "." + member, e.addImport(importPath)
}

func declares(syntax *ast.File, name string) bool {
	for _, decl := range syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == name {
			return true
		}
		group, ok := decl.(*ast.GenDecl)
		if ok && slices.ContainsFunc(group.Specs, func(spec ast.Spec) bool {
			if value, ok := spec.(*ast.ValueSpec); ok {
				return slices.ContainsFunc(value.Names, func(id *ast.Ident) bool { return id.Name == name })
			}
			named, ok := spec.(*ast.TypeSpec)
			return ok && named.Name.Name == name
		}) {
			return true
		}
	}
	return false
}

// addImport puts a path in order among the standard imports, or among the others.
func (e *editor) addImport(importPath string) bool {
	quoted := strconv.Quote(importPath)
	var last ast.Node = e.syntax.Name
	for _, decl := range e.syntax.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.IMPORT {
			break
		}
		if last = group; len(group.Specs) > 0 && group.Rparen.IsValid() && e.startsLine(group.Rparen) && e.startsLine(group.Specs[0].Pos()) {
			e.addToGroup(group, importPath, e.lines("\t", quoted))
			return true
		}
		if !group.Lparen.IsValid() && pathOf(group.Specs[0].(*ast.ImportSpec)) != "C" {
			e.makeGroup(group, e.lines("\t", quoted))
			return true
		}
	}
	offset, ok := e.nextLine(last)
	if last == e.syntax.Name {
		e.insert(offset, e.lines("", "", "import "+quoted))
	} else {
		e.insert(offset, e.lines("", "import "+quoted))
	}
	return ok
}

// makeGroup brackets a lone import. The brackets are edits of their own, which fixes can share.
func (e *editor) makeGroup(lone *ast.GenDecl, line string) {
	spec := lone.Specs[0]
	e.edits = append(e.edits, Edit{e.offset(lone.Pos()), e.offset(spec.Pos()), e.lines("", "import (")})
	e.insert(e.offset(spec.Pos()), line)
	e.replace(spec, e.lines("\t", e.source(spec))+")")
}

func (e *editor) addToGroup(group *ast.GenDecl, importPath, line string) {
	isStandard := func(importPath string) bool { return !strings.Contains(strings.Split(importPath, "/")[0], ".") }
	offset := -1
	for _, spec := range group.Specs {
		spec := spec.(*ast.ImportSpec)
		if isStandard(pathOf(spec)) != isStandard(importPath) {
			continue
		}
		if pathOf(spec) < importPath {
			offset, _ = e.nextLine(spec)
			continue
		}
		if offset < 0 && spec.Doc != nil {
			offset = e.lineStart(spec.Doc.Pos())
		} else if offset < 0 {
			offset = e.lineStart(spec.Pos())
		}
		break
	}
	switch {
	case offset >= 0:
		e.insert(offset, line)
	case isStandard(importPath):
		e.insert(e.lineStart(group.Specs[0].Pos()), line+lineEnd(e.text))
	default:
		e.insert(e.lineStart(group.Rparen), lineEnd(e.text)+line)
	}
}
