package ir

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"strings"
)

func (b *builder) declareTypes(file *sourceFile) {
	ast.Inspect(file.syntax, func(node ast.Node) bool {
		spec, ok := node.(*ast.TypeSpec)
		if !ok || spec.Assign.IsValid() || spec.Name.Name == "_" || b.Info.Defs[spec.Name] == nil {
			return true
		}
		if named, ok := b.Info.Defs[spec.Name].Type().(*types.Named); ok {
			b.out.Decls = append(b.out.Decls, TypeDecl{
				Name:       b.objectName(named.Obj()),
				File:       file.index,
				Pos:        file.pos(spec.Name.Pos()),
				TypeParams: typeParamNames(named.TypeParams()),
				Underlying: b.typeID(named.Underlying()),
				Methods:    b.methodSet(named),
			})
		}
		return true
	})
}

func typeParamNames(list *types.TypeParamList) (names []string) {
	for param := range list.TypeParams() {
		names = append(names, param.Obj().Name())
	}
	return names
}

func (b *builder) methodSet(named *types.Named) (methods []Method) {
	for selection := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		fn := selection.Obj().(*types.Func)
		method := Method{Name: fn.Name(), Shape: shapeOf(fn.Type())}
		if receiver := fn.Signature().Recv().Type(); !types.IsInterface(receiver) {
			method.Func = b.objectName(fn.Origin())
			_, method.PointerReceiver = types.Unalias(receiver).(*types.Pointer)
		}
		var holder types.Type = named
		for _, i := range selection.Index()[:len(selection.Index())-1] {
			field := pointee(holder).Underlying().(*types.Struct).Field(i)
			method.Via = append(method.Via, field.Name())
			holder = field.Type()
		}
		methods = append(methods, method)
	}
	sortMethods(methods)
	return methods
}

func (b *builder) declareGlobals(file *sourceFile) {
	comments := file.syntax.Comments
	for _, decl := range file.syntax.Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok || decl.Tok != token.VAR {
			continue
		}
		for _, spec := range decl.Specs {
			// A go:embed comment belongs to the next variable, however many blank lines come between.
			var embeds []string
			for ; len(comments) > 0 && comments[0].Pos() < spec.Pos(); comments = comments[1:] {
				embeds = append(embeds, embedsOf(comments[0], path.Dir(file.Path))...)
			}
			for _, name := range spec.(*ast.ValueSpec).Names {
				if object := b.Info.Defs[name]; object != nil && name.Name != "_" {
					b.out.Globals = append(b.out.Globals,
						Global{Name: b.objectName(object), Type: b.typeID(object.Type()), Embeds: embeds})
				}
			}
		}
	}
}

func embedsOf(group *ast.CommentGroup, folder string) (patterns []string) {
	for _, comment := range group.List {
		for _, pattern := range EmbedPatterns(comment.Text) {
			patterns = append(patterns, path.Join(folder, pattern))
		}
	}
	return patterns
}

// EmbedPatterns returns the patterns of a comment, if it is a go:embed directive.
func EmbedPatterns(comment string) (patterns []string) {
	directive, ok := ast.ParseDirective(token.NoPos, comment)
	if !ok || directive.Tool != "go" || directive.Name != "embed" {
		return nil
	}
	args, _ := directive.ParseArgs() // the compiler reports bad quoting
	for _, arg := range args {
		patterns = append(patterns, strings.TrimPrefix(arg.Arg, "all:"))
	}
	return patterns
}
