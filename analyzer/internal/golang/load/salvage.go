package load

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// salvage summarises an ill-typed package without the bodies and initialisers that are at fault.
func (n *node) salvage(src ir.Source, faults []token.Pos) {
	explained := len(n.problems) > 0
	code := dropUndeclared(src)
	code = slices.DeleteFunc(code, func(node ast.Node) bool {
		if slices.ContainsFunc(faults, func(pos token.Pos) bool { return node.Pos() <= pos && pos <= node.End() }) {
			return true
		}
		untyped := firstUntyped(node, src.Info)
		if untyped != nil && !explained {
			n.problems = append(n.problems, Problem{
				Position: src.Fset.Position(untyped.Pos()),
				Cause:    fmt.Sprintf("the type of %s is unknown, since cgo or an import failed", types.ExprString(untyped)),
			})
		}
		return untyped != nil
	})
	var err error
	if n.summary, err = buildOnly(src, code); err == nil {
		return
	}
	if len(n.problems) == 0 {
		n.problems = append(n.problems, Problem{Cause: err.Error()})
	}
	if _, err := buildOnly(src, nil); err == nil {
		n.summary, _ = buildOnly(src, buildable(src, code))
	}
}

// buildable finds by halving the code that an error elsewhere has not made unfit for SSA.
func buildable(src ir.Source, code []ast.Node) []ast.Node {
	if _, err := buildOnly(src, code); err == nil {
		return code
	}
	if half := len(code) / 2; half > 0 {
		return slices.Concat(buildable(src, code[:half]), buildable(src, code[half:]))
	}
	return nil
}

// buildOnly summarises the package with only the given functions' bodies and initialisers.
func buildOnly(src ir.Source, code []ast.Node) (*ir.Package, error) {
	kept := map[ast.Node]bool{}
	for _, node := range code {
		kept[node] = true
	}
	info := *src.Info
	info.InitOrder = slices.DeleteFunc(slices.Clone(info.InitOrder), func(init *types.Initializer) bool { return !kept[init.Rhs] })
	src.Info = &info
	for _, file := range src.Files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && !kept[fn] {
				defer func(body *ast.BlockStmt) { fn.Body = body }(fn.Body)
				fn.Body = nil
			}
		}
	}
	return ir.Build(src)
}

// dropUndeclared removes the declarations that the type checker refused, such as the second of one
// name. It returns the functions and initialisers that are left.
func dropUndeclared(src ir.Source) (code []ast.Node) {
	undeclared := func(name *ast.Ident) bool { return name.Name != "_" && src.Info.Defs[name] == nil }
	for _, file := range src.Files {
		file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				if undeclared(decl.Name) || decl.Recv != nil && len(decl.Recv.List) != 1 {
					return true
				}
				code = append(code, decl)
			case *ast.GenDecl:
				decl.Specs = slices.DeleteFunc(decl.Specs, func(spec ast.Spec) bool {
					if value, ok := spec.(*ast.ValueSpec); ok {
						return slices.ContainsFunc(value.Names, undeclared)
					}
					named, ok := spec.(*ast.TypeSpec)
					return ok && undeclared(named.Name)
				})
				return len(decl.Specs) == 0
			}
			return false
		})
	}
	for _, init := range src.Info.InitOrder {
		code = append(code, init.Rhs)
	}
	return code
}

// firstUntyped finds an expression whose type depends on an error elsewhere.
func firstUntyped(code ast.Node, info *types.Info) ast.Expr {
	for node := range ast.Preorder(code) {
		switch expr := node.(type) {
		case *ast.BadExpr:
			return expr
		case *ast.CallExpr, *ast.SelectorExpr, *ast.IndexExpr, *ast.CompositeLit:
			if t := info.TypeOf(expr.(ast.Expr)); t == nil || t.Underlying() == types.Typ[types.Invalid] {
				return expr.(ast.Expr)
			}
		case *ast.Ident:
			if v, ok := info.ObjectOf(expr).(*types.Var); ok && v.Type().Underlying() == types.Typ[types.Invalid] {
				return expr
			}
		}
	}
	return nil
}
