package catalog

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

// goFile finds the DDL in the strings of one Go file.
type goFile struct {
	path  string
	lines *token.File
	// values holds the file's top-level constants and variables.
	values  map[string]ast.Expr
	scripts []*script
	// budget bounds the work on one string, whose constants could refer to each other without end.
	budget int
}

var (
	// undoName matches the names of functions, fields and constants that take a schema down.
	undoName   = regexp.MustCompile(`^(down|rollback|undo|revert|teardown)([A-Z\d_]|$)|(Down|Downgrade|Rollback|Undo|Revert|Teardown)([A-Z\d_]|$)|_down$`)
	resetName  = regexp.MustCompile(`^(?i:reset|clean|wipe|purge|drop_?(all|tables|schema))`)
	formatVerb = regexp.MustCompile(`%(\[\d+\])?[svdq%]`)
)

// goScripts returns the strings that hold DDL, in order. The compiler reports a broken file, so we do not.
func goScripts(path, text string) []*script {
	files := token.NewFileSet()
	syntax, _ := parser.ParseFile(files, path, text, parser.SkipObjectResolution)
	g := goFile{path: path, lines: files.File(syntax.FileStart), values: map[string]ast.Expr{}}
	for _, decl := range syntax.Decls {
		if general, ok := decl.(*ast.GenDecl); ok {
			for _, spec := range general.Specs {
				if v, ok := spec.(*ast.ValueSpec); ok && len(v.Names) == len(v.Values) {
					for i, name := range v.Names {
						g.values[name.Name] = v.Values[i]
					}
				}
			}
		}
	}
	for _, decl := range syntax.Decls {
		if general, ok := decl.(*ast.GenDecl); ok {
			for _, spec := range general.Specs {
				if v, ok := spec.(*ast.ValueSpec); ok {
					g.declaration(v.Names[0].Name, v)
				}
			}
		} else if function, ok := decl.(*ast.FuncDecl); ok {
			g.declaration(function.Name.Name, function)
		}
	}
	return g.scripts
}

// declaration leaves out the drops of one that resets a database. It may still create tables: resetTokensDDL.
func (g *goFile) declaration(name string, n ast.Node) {
	before := len(g.scripts)
	ast.Inspect(n, g.visit)
	if resetName.MatchString(name) {
		kept := slices.DeleteFunc(g.scripts[before:], func(s *script) bool { return sqltree.Head(s.text, "", 1)[0].Is("drop") })
		g.scripts = g.scripts[:before+len(kept)]
	}
}

func (g *goFile) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return !isUndo(n.Name)
	case *ast.ValueSpec:
		return !isUndo(n.Names[0])
	case *ast.KeyValueExpr:
		return !isUndo(n.Key)
	case *ast.AssignStmt:
		return !isUndo(n.Lhs[0])
	case *ast.CallExpr:
		return g.call(n)
	case *ast.BinaryExpr:
		return n.Op != token.ADD || !g.take(n, nil)
	case *ast.BasicLit:
		g.take(n, nil)
	}
	return true
}

func isUndo(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return ok && undoName.MatchString(name.Name)
}

func (g *goFile) call(call *ast.CallExpr) bool {
	name := ""
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		name = selector.Sel.Name
	}
	isFunc := func(e ast.Expr) bool { _, ok := e.(*ast.FuncLit); return ok }
	switch last := len(call.Args) - 1; {
	case last < 0:
	case name == "Errorf" || name == "Wrap" || name == "Wrapf":
		return false
	case name == "Sprintf":
		return !g.take(call.Args[0], call.Args[1:])
	case last > 0 && isFunc(call.Args[last]) && slices.ContainsFunc(call.Args[:last], isFunc):
		// Runners register a migration as Register(up, down).
		for _, arg := range call.Args[:last] {
			ast.Inspect(arg, g.visit)
		}
		return false
	}
	return true
}

// take records a string if it is SQL. Args are the values of its format verbs.
func (g *goFile) take(e ast.Expr, args []ast.Expr) bool {
	s := g.evaluate(e, args)
	if !sqltree.LooksLikeSQL(s.text) {
		// A chain of additions is judged once, and not again for each of its prefixes.
		return len(s.lines) > 2
	}
	g.scripts = append(g.scripts, s)
	return true
}

func (g *goFile) evaluate(e ast.Expr, args []ast.Expr) *script {
	s := &script{file: g.path}
	g.budget = 2000
	next := 0
	g.literals(e, func(text string, line int, raw bool) {
		if len(args) > 0 {
			text = formatVerb.ReplaceAllStringFunc(text, func(verb string) string { return g.argument(verb, args, &next) })
		}
		if len(s.text) <= 16*sqltree.MaxSize {
			s.append(fillTemplates(text), line, raw)
		}
	})
	return s
}

// argument returns the text for a format verb, and advances next.
func (g *goFile) argument(verb string, args []ast.Expr, next *int) string {
	if verb == "%%" {
		return "%"
	}
	if position, err := strconv.Atoi(strings.Trim(verb, "%[]svdq")); err == nil {
		*next = position - 1
	}
	*next++
	if *next < 1 || *next > len(args) {
		return sqltree.Hole
	}
	var value strings.Builder
	g.literals(args[*next-1], func(text string, _ int, _ bool) { value.WriteString(text) })
	return strings.ReplaceAll(value.String(), "\n", " ")
}

// literals yields the parts of a string expression, with a hole for each that is not constant.
func (g *goFile) literals(e ast.Expr, yield func(text string, line int, raw bool)) {
	line := g.lines.PositionFor(e.Pos(), false).Line
	g.budget--
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			yield(text, line, e.Value[0] == '`')
		} else {
			yield(e.Value, line, false)
		}
		return
	case *ast.BinaryExpr:
		if e.Op == token.ADD && g.budget > 0 {
			g.literals(e.X, yield)
			g.literals(e.Y, yield)
			return
		}
	case *ast.Ident:
		if value := g.values[e.Name]; value != nil && g.budget > 0 {
			g.literals(value, yield)
			return
		}
	}
	yield(sqltree.Hole, line, false)
}
