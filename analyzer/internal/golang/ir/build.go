package ir

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Source is a type-checked package. Its files must have been parsed with their comments.
type Source struct {
	// Root is the folder that the summary's file paths are relative to.
	Root  string
	Fset  *token.FileSet
	Files []*ast.File
	Types *types.Package
	Info  *types.Info
}

// NewInfo returns the tables that Build needs the type checker to fill, sized for so many bytes of source.
func NewInfo(size int) *types.Info {
	// Source has an expression for about every 25 bytes, and growing these maps is costly.
	expressions := size / 25
	return &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue, expressions),
		Uses:         make(map[*ast.Ident]types.Object, expressions/2),
		Defs:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
}

// Build summarises a package. It fails only where a function body or initialiser is ill-typed.
func Build(src Source) (pkg *Package, err error) {
	// The SSA builder assumes well-typed input, and panics on anything else.
	defer func() {
		if cause := recover(); cause != nil {
			pkg, err = nil, fmt.Errorf("cannot analyse package %s: %v", src.Types.Path(), cause)
		}
	}()
	b := &builder{
		Source:    src,
		out:       &Package{Path: src.Types.Path(), Name: src.Types.Name(), Types: []Type{{}}},
		names:     map[types.Object]string{},
		enums:     map[*types.TypeName]map[int64]string{},
		fileIndex: map[*token.File]*sourceFile{},
		starts:    map[token.Pos]token.Pos{},
	}
	b.indexFiles()
	b.listImports()
	for _, file := range b.files {
		b.declareTypes(file)
		b.declareGlobals(file)
		b.collectDirectives(file)
	}
	b.declareConstants()
	b.compileFunctions()
	return b.out, nil
}

type builder struct {
	Source
	out       *Package
	files     []*sourceFile
	fileIndex map[*token.File]*sourceFile
	// starts leads from the token that SSA gives as an expression's position to the one that we do.
	starts map[token.Pos]token.Pos
	names  map[types.Object]string
	enums  map[*types.TypeName]map[int64]string
	typeTable
}

// listImports goes by the files, since a host may have checked test files along with them.
func (b *builder) listImports() {
	for _, file := range b.files {
		for _, spec := range file.syntax.Imports {
			// cgo adds an import of unsafe to the files that it rewrites.
			if name := b.Info.PkgNameOf(spec); name != nil && name.Imported() != types.Unsafe {
				b.out.Imports = append(b.out.Imports, name.Imported().Path())
			}
		}
	}
	slices.Sort(b.out.Imports)
	b.out.Imports = slices.Compact(b.out.Imports)
}

func (b *builder) compileFunctions() {
	program := ssa.NewProgram(b.Fset, ssa.BareInits)
	program.SetNoReturn(neverReturns)
	b.declareImports(program)
	pkg := program.CreatePackage(b.Types, b.Files, b.Info, false)
	pkg.Build()

	if len(b.files) > 0 {
		b.compile(pkg.Func("init"), "init")
	}
	for _, file := range b.files {
		for _, decl := range file.syntax.Decls {
			decl, ok := decl.(*ast.FuncDecl)
			if !ok || decl.Body == nil || decl.Name.Name == "_" {
				continue
			}
			if object, ok := b.Info.Defs[decl.Name].(*types.Func); ok {
				b.compile(program.FuncValue(object), declaredName(decl))
			}
		}
	}
}

// declareImports tells SSA of the functions and variables that the package takes from others.
// Given an import and no syntax, it would create every member, for each importer anew. So each
// import gets a file that lists the few that are used, as a constant declaration lists its names.
func (b *builder) declareImports(program *ssa.Program) {
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}}
	names, seen := map[*types.Package][]*ast.Ident{}, map[types.Object]bool{}
	for ident, object := range b.Info.Uses {
		switch home := object.Pkg(); object.(type) {
		case *types.Func, *types.Var:
			if home != nil && home != b.Types && object.Parent() == home.Scope() && !seen[object] {
				seen[object], info.Defs[ident], names[home] = true, object, append(names[home], ident)
			}
		}
	}
	for home, idents := range names {
		list := &ast.GenDecl{Tok: token.CONST, Specs: []ast.Spec{&ast.ValueSpec{Names: idents}}}
		program.CreatePackage(home, []*ast.File{{Decls: []ast.Decl{list}}}, info, true)
	}
}

// neverReturns knows the standard functions that end a path.
func neverReturns(fn *types.Func) bool {
	if fn.Pkg() == nil {
		return false
	}
	switch name := fn.Name(); fn.Pkg().Path() {
	case "os":
		return name == "Exit"
	case "runtime":
		return name == "Goexit"
	case "log":
		return slices.Contains([]string{"Fatal", "Fatalf", "Fatalln", "Panic", "Panicf", "Panicln"}, name)
	}
	return false
}
