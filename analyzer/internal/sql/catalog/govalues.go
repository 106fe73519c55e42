package catalog

import (
	"go/ast"
	"go/token"
	"regexp"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// evaluator works out the text of a Go string from syntax alone.
type evaluator struct {
	lines *token.File
	// values holds the file's constants and top-level variables, and locals the names of its other variables.
	values map[string]ast.Expr
	locals map[string]bool
	// elsewhere finds a value in another file of the package. It is nil while a string may not be SQL.
	elsewhere func(name string) ast.Expr
	// borrowedAt is the line that uses a value from elsewhere, while that is evaluated.
	borrowedAt int
	// budget bounds the work on one string, whose constants could refer to each other without end.
	budget int
}

// maxParts is the most literals that one string is made from.
const maxParts = 20000

var formatVerb = regexp.MustCompile(`%(\[\d+\])?[svdq%]`)

// appendTo adds the text of e to a script. Args are the values of its format verbs.
func (v *evaluator) appendTo(s *script, e ast.Expr, args []ast.Expr) {
	v.budget = maxParts
	var parts strings.Builder
	next := 0
	v.literals(e, func(text string, line int, raw bool) {
		if len(args) > 0 {
			text = formatVerb.ReplaceAllStringFunc(text, func(verb string) string { return v.argument(verb, args, &next) })
		}
		if offset := len(s.text) + parts.Len(); offset <= 16*syntax.MaxSize {
			text = fillTemplates(text)
			s.mapLines(offset, text, line, raw)
			parts.WriteString(text)
		}
	})
	s.text += parts.String()
}

// argument returns the text for a format verb, and advances next.
func (v *evaluator) argument(verb string, args []ast.Expr, next *int) string {
	if verb == "%%" {
		return "%"
	}
	if position, err := strconv.Atoi(strings.Trim(verb, "%[]svdq")); err == nil {
		*next = position - 1
	}
	*next++
	if *next < 1 || *next > len(args) {
		return syntax.Hole
	}
	var value strings.Builder
	v.literals(args[*next-1], func(text string, _ int, _ bool) { value.WriteString(text) })
	// A carriage return ends a comment, and is not counted as a line of the file.
	return strings.ReplaceAll(value.String(), "\n", "\r")
}

// literals yields the parts of a string expression, with a hole for each that is not constant.
func (v *evaluator) literals(e ast.Expr, yield func(text string, line int, raw bool)) {
	line := v.borrowedAt
	if line == 0 {
		line = v.lines.PositionFor(e.Pos(), false).Line
	}
	v.budget--
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			yield(text, line, e.Value[0] == '`' && v.borrowedAt == 0)
		} else {
			yield(e.Value, line, false)
		}
		return
	case *ast.BinaryExpr:
		if e.Op == token.ADD && v.budget > 0 {
			v.literals(e.X, yield)
			v.literals(e.Y, yield)
			return
		}
	case *ast.CallExpr:
		if items := joinedItems(e); items != nil && v.budget > 0 {
			for i, item := range items {
				if i > 0 {
					v.literals(e.Args[1], yield)
				}
				v.literals(item, yield)
			}
			return
		}
	case *ast.Ident:
		if v.budget > 0 && v.named(e.Name, line, yield) {
			return
		}
	}
	yield(syntax.Hole, line, false)
}

// named yields the value of a name that is used on a line, and reports whether it has one.
func (v *evaluator) named(name string, line int, yield func(text string, line int, raw bool)) bool {
	value := v.values[name]
	if value == nil && !v.locals[name] && v.elsewhere != nil {
		defer func(outer int) { v.borrowedAt = outer }(v.borrowedAt)
		value, v.borrowedAt = v.elsewhere(name), line
	}
	if value != nil {
		v.literals(value, yield)
	}
	return value != nil
}

// joinedItems returns the items of strings.Join([]string{...}, separator), or nil for another call.
func joinedItems(call *ast.CallExpr) []ast.Expr {
	if len(call.Args) == 2 && calledName(call) == "Join" {
		if list, ok := call.Args[0].(*ast.CompositeLit); ok {
			return list.Elts
		}
	}
	return nil
}

func calledName(call *ast.CallExpr) string {
	switch callee := call.Fun.(type) {
	case *ast.SelectorExpr:
		return callee.Sel.Name
	case *ast.Ident:
		return callee.Name
	}
	return ""
}
