package catalog

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// goFile finds the DDL in the strings of one Go file.
type goFile struct {
	evaluator
	path    string
	borrow  func(name string) ast.Expr
	scripts []*script
	// growing holds the script that each variable or builder was last given.
	growing map[string]*script
	// formats names the values that are read where Sprintf fills them in.
	formats map[string]bool
	// replaced holds the texts that the file replaces, which are placeholders of its own kind.
	replaced []string
}

var (
	// undoName matches the names of functions, fields and constants that take a schema down.
	undoName  = regexp.MustCompile(`^(down|rollback|undo|revert|teardown)([A-Z\d_]|$)|(Down|Downgrade|Rollback|Undo|Revert|Teardown)([A-Z\d_]|$)|_down$`)
	resetName = regexp.MustCompile(`^(?i:reset|clean|wipe|purge|drop_?(all|tables|schema))`)
	// messageName matches the functions that log a text or make an error of it.
	messageName = regexp.MustCompile(`^(panic|(Wrap|Print|Fatal|Panic|Error|Warn|Warning|Info|Debug|Trace|Log|Msg)(f|ln|w|Context)?)$`)
)

// goScripts returns the strings that hold DDL, in order. The compiler reports a broken file, so we do not.
func goScripts(path, text string, borrow func(name string) ast.Expr) []*script {
	files := token.NewFileSet()
	syntax, _ := parser.ParseFile(files, path, text, parser.SkipObjectResolution)
	g := goFile{path: path, borrow: borrow, formats: map[string]bool{}}
	g.evaluator = evaluator{lines: files.File(syntax.FileStart), values: topLevelValues(syntax), locals: map[string]bool{}}
	ast.Inspect(syntax, g.survey)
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
	for _, s := range g.scripts {
		s.text = keepUpHalf(s.text)
		s.inexact = s.inexact || slices.ContainsFunc(g.replaced, func(old string) bool { return strings.Contains(s.text, old) })
	}
	return g.scripts
}

// survey notes what has to be known of the whole file before any of its strings is read.
func (g *goFile) survey(n ast.Node) bool {
	var declared []ast.Expr
	switch n := n.(type) {
	case *ast.Field:
		for _, name := range n.Names {
			declared = append(declared, name)
		}
	case *ast.AssignStmt:
		declared = n.Lhs
	case *ast.RangeStmt:
		declared = []ast.Expr{n.Key, n.Value}
	case *ast.CallExpr:
		g.surveyCall(n)
	}
	for _, e := range declared {
		if name, ok := e.(*ast.Ident); ok {
			g.locals[name.Name] = true
		}
	}
	return true
}

func (g *goFile) surveyCall(call *ast.CallExpr) {
	for i, arg := range call.Args {
		switch arg := arg.(type) {
		case *ast.Ident:
			if i == 0 && calledName(call) == "Sprintf" && g.values[arg.Name] != nil {
				g.formats[arg.Name] = true
			}
		case *ast.BasicLit:
			if text, _ := strconv.Unquote(arg.Value); strings.Contains(calledName(call), "Replace") && len(text) > 2 {
				g.replaced = append(g.replaced, text)
			}
		}
	}
}

// declaration leaves out the drops of one that resets a database. It may still create tables: resetTokensDDL.
func (g *goFile) declaration(name string, n ast.Node) {
	if g.formats[name] {
		return
	}
	before, outer := len(g.scripts), g.values
	g.growing = map[string]*script{}
	ast.Inspect(n, g.visit)
	g.values = outer
	if resetName.MatchString(name) {
		kept := slices.DeleteFunc(g.scripts[before:], func(s *script) bool { return syntax.Head(s.text, "", 1)[0].Is("drop") })
		g.scripts = g.scripts[:before+len(kept)]
	}
}

func (g *goFile) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return !isUndo(n.Name)
	case *ast.GenDecl:
		if n.Tok == token.CONST {
			g.values = maps.Clone(g.values)
			addValues(g.values, n)
		}
	case *ast.ValueSpec:
		return !isUndo(n.Names[0]) && (len(n.Values) != 1 || !g.assign(n.Names[0], n.Values[0], false))
	case *ast.KeyValueExpr:
		return !isUndo(n.Key)
	case *ast.AssignStmt:
		return !isUndo(n.Lhs[0]) && (len(n.Rhs) != 1 || !g.assign(n.Lhs[0], n.Rhs[0], n.Tok == token.ADD_ASSIGN))
	case *ast.CallExpr:
		return g.call(n)
	case *ast.BinaryExpr:
		if n.Op != token.ADD || g.take(n, nil) != nil {
			return n.Op != token.ADD
		}
		// A chain of additions is judged once, and not again for each of its prefixes.
		_, chain := n.X.(*ast.BinaryExpr)
		return !chain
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
	isFunc := func(e ast.Expr) bool { _, ok := e.(*ast.FuncLit); return ok }
	method, _ := call.Fun.(*ast.SelectorExpr)
	switch name, last := calledName(call), len(call.Args)-1; {
	case name == "Reset" && last < 0 && method != nil:
		delete(g.growing, types.ExprString(method.X))
	case last < 0:
	case messageName.MatchString(name) || name == "New" && types.ExprString(call.Fun) == "errors.New":
		// The message's arguments may still run DDL: log.Fatal(db.Exec(...)).
		for _, arg := range append([]ast.Expr{call.Fun}, call.Args...) {
			if !isText(arg) {
				ast.Inspect(arg, g.visit)
			}
		}
		return false
	case name == "Sprintf":
		return g.take(call.Args[0], call.Args[1:]) == nil
	case name == "WriteString" && method != nil:
		return !g.assign(method.X, call.Args[0], true)
	case name == "Fprintf" && last > 0:
		return !g.grow(call.Args[0], call.Args[1], call.Args[2:], true)
	case last > 0 && isFunc(call.Args[last]) && slices.ContainsFunc(call.Args[:last], isFunc):
		// Runners register a migration as Register(up, down).
		for _, arg := range call.Args[:last] {
			ast.Inspect(arg, g.visit)
		}
		return false
	}
	return true
}

// isText reports an expression that spells out a string.
func isText(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.BasicLit:
		return true
	case *ast.BinaryExpr:
		return e.Op == token.ADD
	case *ast.CallExpr:
		return calledName(e) == "Sprintf" && len(e.Args) > 0
	}
	return false
}

// assign follows a statement that is put together in a variable. It reports whether it has read the value.
func (g *goFile) assign(target, value ast.Expr, appends bool) bool {
	switch call, isCall := value.(*ast.CallExpr); {
	case isCall && isText(call):
		return g.grow(target, call.Args[0], call.Args[1:], appends)
	case appends || isText(value):
		return g.grow(target, value, nil, appends)
	}
	delete(g.growing, types.ExprString(target))
	return false
}

func (g *goFile) grow(target, value ast.Expr, args []ast.Expr, appends bool) bool {
	name := strings.TrimPrefix(types.ExprString(target), "&")
	if s := g.growing[name]; appends && s != nil && !startsDDL(g.evaluate(value, args).text) {
		g.elsewhere, s.inexact = g.borrow, true
		g.appendTo(s, value, args)
		return true
	}
	// A name's value is read where it is declared.
	if _, named := value.(*ast.Ident); named && args == nil {
		return false
	}
	g.growing[name] = g.take(value, args)
	return g.growing[name] != nil
}

func startsDDL(text string) bool {
	head := syntax.Head(text, "", 2)
	return len(head) == 2 && head[0].Is("create", "alter", "drop") && !head[1].Is("column", "constraint")
}

// take records a string if it is SQL, and returns nil if it is not.
func (g *goFile) take(e ast.Expr, args []ast.Expr) *script {
	s := g.evaluate(e, args)
	if !syntax.LooksLikeSQL(s.text) {
		return nil
	}
	if syntax.HasHole(s.text) && startsDDL(s.text) {
		s, g.elsewhere = &script{file: g.path}, g.borrow
		g.appendTo(s, e, args)
	}
	g.scripts = append(g.scripts, s)
	return s
}

// evaluate does without other files, which are too dear to read for every string.
func (g *goFile) evaluate(e ast.Expr, args []ast.Expr) *script {
	s := &script{file: g.path}
	g.elsewhere = nil
	g.appendTo(s, e, args)
	return s
}
