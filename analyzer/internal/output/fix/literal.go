package fix

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// piece is one literal of a statement's text.
type piece struct {
	*ast.BasicLit
	// text is the literal's value, or the part of it that starts at from.
	text string
	from int
	// shared says that other code uses the literal too.
	shared bool
}

// editText makes insertions in the literals that an expression is made of.
func (e *editor) editText(expr ast.Expr, want string, insertions []finding.Insertion) bool {
	pieces := e.pieces(expr, false, 0)
	var whole strings.Builder
	for _, p := range pieces {
		whole.WriteString(p.text)
	}
	if whole.String() != want {
		return false
	}
	for _, insertion := range insertions {
		if !e.insertInto(pieces, insertion) {
			return false
		}
	}
	return true
}

// pieces leaves out whatever is no literal of this file, which its caller sees by the text.
func (e *editor) pieces(expr ast.Expr, shared bool, depth int) []piece {
	const maxNames = 8
	switch expr := ast.Unparen(expr).(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(expr.Value); err == nil && expr.Kind == token.STRING {
			return []piece{{BasicLit: expr, text: text, shared: shared}}
		}
	case *ast.BinaryExpr:
		return append(e.pieces(expr.X, shared, depth), e.pieces(expr.Y, shared, depth)...)
	case *ast.CallExpr:
		if importPath, name := e.importOf(expr.Fun); importPath == "fmt" && name == "Sprintf" && len(expr.Args) > 0 {
			return e.formatPieces(e.pieces(expr.Args[0], shared, depth), expr.Args[1:], depth)
		}
	case *ast.Ident:
		if value, alone := e.valueOf(expr); value != nil && depth < maxNames {
			return e.pieces(value, shared || !alone, depth+1)
		}
	}
	return nil
}

// formatPieces puts an argument in the place of each %s.
func (e *editor) formatPieces(format []piece, args []ast.Expr, depth int) (pieces []piece) {
	for _, p := range format {
		for i, part := range strings.Split(p.text, "%s") {
			if i > 0 && len(args) > 0 {
				pieces, args = append(pieces, e.pieces(args[0], true, depth)...), args[1:]
			}
			pieces = append(pieces, piece{p.BasicLit, part, p.from, p.shared})
			p.from += len(part + "%s")
		}
	}
	return pieces
}

// valueOf returns what was last assigned to a name, and whether only this use of the name sees it.
func (e *editor) valueOf(use *ast.Ident) (value ast.Expr, alone bool) {
	object := e.lookup(use.Name, use.Pos())
	if object == nil {
		return nil, false
	}
	mentions := e.mentions(object)
	_, isConstant := object.(*types.Const)
	if isGlobal := object.Parent() == e.scope.Parent(); isConstant || isGlobal {
		i := slices.IndexFunc(mentions, func(id *ast.Ident) bool { return id.Pos() == object.Pos() })
		if i < 0 {
			return nil, false
		}
		value, _ = e.assigned(mentions[i])
		return value, len(mentions) == 2 && (!isGlobal || e.isPrivate(object))
	}
	i := slices.Index(mentions, use)
	if i < 1 {
		return nil, false
	}
	value, _ = e.assigned(mentions[i-1])
	if i+1 == len(mentions) {
		return value, true
	}
	// A variable that serves one statement after another is overwritten on every path.
	next, _ := e.assigned(mentions[i+1])
	_, block := e.parent(mentions[i-1])
	_, nextBlock := e.parent(mentions[i+1])
	return value, next != nil && block == nextBlock && !hasName(next, use.Name)
}

// isPrivate reports whether no other file can be using a package-level name.
func (e *editor) isPrivate(object types.Object) bool {
	return (!object.Exported() || e.syntax.Name.Name == "main") &&
		!slices.ContainsFunc(e.siblings(), func(sibling *ast.File) bool { return hasName(sibling, object.Name()) })
}

func (e *editor) insertInto(pieces []piece, insertion finding.Insertion) bool {
	offset := insertion.Offset
	for _, p := range pieces {
		if offset >= 0 && offset <= len(p.text) && !p.shared {
			text, start := insertion.Text, e.offset(p.Pos())
			raw := p.Value[0] == '`'
			if !raw {
				quoted := strconv.Quote(text)
				text = quoted[1 : len(quoted)-1]
			}
			e.insert(start+sourceOffset(e.text[start:], p.from+offset), text)
			return !raw || !strings.Contains(text, "`")
		}
		offset -= len(p.text)
	}
	return false
}

// sourceOffset maps an offset in a string's value to one in the source, which starts with its literal.
func sourceOffset(source []byte, offset int) int {
	if source[0] == '`' {
		at := 1
		for ; offset > 0; at++ {
			if source[at] != '\r' {
				offset--
			}
		}
		return at
	}
	line, _, _ := bytes.Cut(source, []byte("\n"))
	rest := string(line[1:])
	for offset > 0 {
		// The literal has been unquoted once, so this cannot fail.
		r, multibyte, tail, _ := strconv.UnquoteChar(rest, '"')
		if rest, offset = tail, offset-1; multibyte {
			offset -= utf8.RuneLen(r) - 1
		}
	}
	return len(line) - len(rest)
}
