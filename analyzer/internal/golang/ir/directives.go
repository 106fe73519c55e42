package ir

import (
	"go/ast"
	"go/token"
	"strings"
)

// directiveText returns what follows "tenantvet:". A space after the slashes is forgiven, but
// "// tenantvet: some words" is prose.
func directiveText(comment string) (string, bool) {
	body, ok := strings.CutPrefix(comment, "//")
	if !ok {
		return "", false
	}
	trimmed := strings.TrimLeft(body, " \t")
	text, ok := strings.CutPrefix(trimmed, "tenantvet:")
	if !ok || trimmed != body && (text == "" || text[0] == ' ') {
		return "", false
	}
	return strings.TrimSpace(text), true
}

// layout says what code each line of a file holds.
type layout struct {
	// first is the outermost node that starts on a line, and code the line's earliest token.
	first map[int32]ast.Node
	code  map[int32]token.Pos
	// fields qualifies the struct fields and interface methods of named types.
	fields map[*ast.Field]string
}

func (b *builder) collectDirectives(file *sourceFile) {
	var lines *layout
	for _, group := range file.syntax.Comments {
		for _, comment := range group.List {
			text, ok := directiveText(comment.Text)
			if !ok {
				continue
			}
			if lines == nil {
				lines = b.layoutOf(file)
			}
			at := file.pos(comment.Pos())
			directive := Directive{Text: text, File: file.index, Pos: at, From: at.Line, To: at.Line, Line: at.Line}
			subject := comment.Pos()
			if code, ok := lines.code[at.Line]; ok && code < comment.Pos() {
				subject = code
				directive.Target = b.target(lines.first[at.Line], lines)
			} else if below := lines.first[file.pos(group.End()-1).Line+1]; below != nil {
				subject = below.Pos()
				directive.Line, directive.To = file.pos(subject).Line, file.pos(below.End()-1).Line
				directive.Target = b.target(below, lines)
				if decl, ok := below.(*ast.GenDecl); ok && len(decl.Specs) == 1 {
					subject = decl.Specs[0].Pos()
				}
			}
			directive.Function = file.declaredAt(subject)
			b.out.Directives = append(b.out.Directives, directive)
		}
	}
}

func (b *builder) layoutOf(file *sourceFile) *layout {
	lines := &layout{first: map[int32]ast.Node{}, code: map[int32]token.Pos{}, fields: map[*ast.Field]string{}}
	mark := func(pos token.Pos) int32 {
		line := file.pos(pos).Line
		if earliest, ok := lines.code[line]; !ok || pos < earliest {
			lines.code[line] = pos
		}
		return line
	}
	for _, decl := range file.syntax.Decls {
		ast.Inspect(decl, func(node ast.Node) bool {
			switch node := node.(type) {
			case nil, *ast.CommentGroup:
				return false
			case *ast.TypeSpec:
				b.nameFields(node, lines.fields)
			}
			mark(node.End() - 1)
			if line := mark(node.Pos()); lines.first[line] == nil {
				lines.first[line] = node
			}
			return true
		})
	}
	return lines
}

func (b *builder) nameFields(spec *ast.TypeSpec, names map[*ast.Field]string) {
	var members *ast.FieldList
	switch t := spec.Type.(type) {
	case *ast.StructType:
		members = t.Fields
	case *ast.InterfaceType:
		members = t.Methods
	default:
		return
	}
	for _, field := range members.List {
		var name string
		// The first identifier that a field defines is its name, also when it is embedded.
		ast.Inspect(field, func(node ast.Node) bool {
			if ident, ok := node.(*ast.Ident); ok && name == "" && b.Info.Defs[ident] != nil {
				name = ident.Name
			}
			return name == ""
		})
		if name != "" {
			names[field] = b.definedName(spec.Name) + "." + name
		}
	}
}

// target names what node declares, if a summary can refer to it.
func (b *builder) target(node ast.Node, lines *layout) string {
	switch node := node.(type) {
	case *ast.FuncDecl:
		return b.definedName(node.Name)
	case *ast.DeclStmt:
		return b.target(node.Decl, lines)
	case *ast.GenDecl:
		if len(node.Specs) == 1 {
			return b.target(node.Specs[0], lines)
		}
	case *ast.TypeSpec:
		return b.definedName(node.Name)
	case *ast.ValueSpec:
		if object := b.Info.Defs[node.Names[0]]; object != nil && object.Parent() == b.Types.Scope() {
			return b.objectName(object)
		}
	case *ast.Field:
		return lines.fields[node]
	}
	return ""
}

func (b *builder) definedName(ident *ast.Ident) string {
	if object := b.Info.Defs[ident]; object != nil {
		return b.objectName(object)
	}
	return ""
}
