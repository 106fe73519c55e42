package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// addPredicate returns why it could not, or "".
func (e *editor) addPredicate(text string, p *finding.Predicate, principals []finding.Spelling) (refusal string) {
	const unlisted = "the call does not list its values in a way that one can be added to"
	if p.TextArg >= len(e.call.Args) || e.call.Ellipsis.IsValid() {
		return unlisted
	}
	for _, spelling := range principals {
		switch variable := e.variable(spelling); {
		case variable == "":
		case !e.editText(e.call.Args[p.TextArg], text, p.Insertions):
			return "the SQL is not in literals of this file that only this call uses"
		case !e.bind(p, strings.Join(append([]string{variable}, spelling.Fields...), ".")):
			return unlisted
		default:
			return ""
		}
	}
	return "no variable that is in scope, and is never changed, holds the value for " + p.Column
}

// variable returns the name under which a spelling's start is in scope at the call, or "". The
// variable must be assigned only once, or it may no longer hold what the engine saw.
func (e *editor) variable(s finding.Spelling) string {
	var object types.Object
	if s.Variable != "" {
		if object = e.lookup(s.Variable, e.call.Pos()); e.declarations(s.Variable) != 1 {
			return ""
		}
	} else if id := e.receiverOf(s); id != nil && e.info.ObjectOf(id) == e.lookup(id.Name, e.call.Pos()) {
		object = e.info.ObjectOf(id)
	}
	if object == nil {
		return ""
	}
	assignments := slices.DeleteFunc(e.mentions(object), func(id *ast.Ident) bool { _, ok := e.assigned(id); return !ok })
	if len(assignments) != 1 || s.Variable == "" && e.isChangedInPlace(object) {
		return ""
	}
	return object.Name()
}

// declarations counts the variables of one name in the declaration around the call.
func (e *editor) declarations(name string) (n int) {
	for id := range identifiers(e.declaration(), name) {
		if e.info.Defs[id] != nil {
			n++
		}
	}
	return n
}

// isChangedInPlace reports whether a variable or a field of it is assigned, or has its address taken.
func (e *editor) isChangedInPlace(object types.Object) bool {
	isPart := func(expr ast.Expr) bool {
		return strings.HasPrefix(types.ExprString(expr), object.Name()+".")
	}
	for n := range ast.Preorder(e.declaration()) {
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if n.Op == token.AND && (isPart(n.X) || types.ExprString(n.X) == object.Name()) {
				return true
			}
		case *ast.AssignStmt:
			if slices.ContainsFunc(n.Lhs, isPart) {
				return true
			}
		}
	}
	return false
}

// receiverOf returns the variable that is given the result at which a spelling starts, or nil.
func (e *editor) receiverOf(s finding.Spelling) *ast.Ident {
	for n := range ast.Preorder(e.declaration()) {
		assign, ok := n.(*ast.AssignStmt)
		if !ok || len(assign.Rhs) != 1 || s.Result >= len(assign.Lhs) || !e.isAt(assign.Rhs[0], s.Call) {
			continue
		}
		switch assign.Rhs[0].(type) {
		case *ast.CallExpr, *ast.TypeAssertExpr:
			if id, ok := assign.Lhs[s.Result].(*ast.Ident); ok && assign.Tok == token.DEFINE {
				return id
			}
		}
	}
	return nil
}

// bind adds the value to the call's arguments.
func (e *editor) bind(p *finding.Predicate, value string) bool {
	values := e.call.Args[p.TextArg+1:]
	if p.Name == "" {
		e.addElement(e.call.Args, p.TextArg+1+min(p.Index, len(values)), e.call.Rparen, value)
		return len(values) == p.Bound
	}
	if len(values) == 0 {
		return false
	}
	switch last := values[len(values)-1].(type) {
	case *ast.CallExpr:
		importPath, name := e.importOf(last.Fun)
		e.addElement(e.call.Args, len(e.call.Args), e.call.Rparen, e.source(last.Fun)+"("+strconv.Quote(p.Name)+", "+value+")")
		return importPath == "database/sql" && name == "Named"
	case *ast.CompositeLit:
		e.addElement(last.Elts, len(last.Elts), last.Rbrace, strconv.Quote(p.Name)+": "+value)
		return e.holdsAnyValue(last) && !slices.ContainsFunc(last.Elts, func(element ast.Expr) bool {
			return strings.HasPrefix(e.source(element), strconv.Quote(p.Name))
		})
	}
	return false
}

func (e *editor) holdsAnyValue(lit *ast.CompositeLit) bool {
	importPath, name := e.importOf(lit.Type)
	spelt := types.ExprString(lit.Type)
	return spelt == "map[string]any" || spelt == "map[string]interface{}" || packageName(importPath) == "pgx" && strings.HasSuffix(name, "NamedArgs")
}

// addElement inserts text as the element with that index of a list, on its own line if its
// neighbours have theirs.
func (e *editor) addElement(list []ast.Expr, index int, closing token.Pos, text string) {
	next := closing
	if index < len(list) {
		next = list[index].Pos()
	}
	switch {
	case index > 0 && e.startsLine(next) && e.startsLine(list[index-1].Pos()):
		e.insert(e.lineStart(next), e.lines(e.indent(list[index-1].Pos()), text+","))
	case index < len(list):
		e.insert(e.offset(next), text+", ")
	case index > 0:
		e.insert(e.end(list[index-1]), ", "+text)
	default:
		e.insert(e.offset(next), text)
	}
}
