package fix

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A new return must leave the function as its error branch does, and skip nothing that the function owes.
// Types are not at hand, so a statement is passed over only if it is known to do nothing but report.

var (
	cleanupName = regexp.MustCompile(`(?i)(rollback|unlock|close|release|cancel|cleanup|abort|done)$`)
	loggerName  = regexp.MustCompile(`(?i)(^|\.)(s?log|logger|logrus|zap)(\.|$)|^(print|println|fmt\.Print\w*)$`)
)

// cleanUpFor returns the statements of an error branch that a miss must repeat. It fails if the branch, or
// the code after it, does something else that a new return would skip.
func (c *counter) cleanUpFor(check ast.Stmt, branch []ast.Stmt) (cleanup []string, ok bool) {
	for _, stmt := range branch {
		call, text := bareCall(stmt), c.source(stmt)
		ret, returns := stmt.(*ast.ReturnStmt)
		switch {
		case returns && c.onlyAnswers(ret), call != nil && c.reports(call):
		case call != nil && cleansUp(call) && !hasName(stmt, c.err) && !strings.Contains(text, "\n"):
			cleanup = append(cleanup, text)
		default:
			return nil, c.wouldSkip(stmt)
		}
	}
	if owed := c.owedAfter(check, cleanup); owed != nil {
		return nil, c.wouldSkip(owed)
	}
	return cleanup, true
}

func (c *counter) wouldSkip(n ast.Node) bool {
	c.refusal = fmt.Sprintf("a new return would skip line %d, which may clean up", c.tokens.PositionFor(n.Pos(), false).Line)
	return false
}

// owedAfter returns something after the check that is done only for its effect, and that a miss does not repeat.
func (c *counter) owedAfter(check ast.Stmt, cleanup []string) ast.Node {
	for n := range ast.Preorder(c.body) {
		if n.Pos() < check.End() {
			continue
		}
		owed := false
		switch n := n.(type) {
		case *ast.DeferStmt, *ast.GoStmt, *ast.SendStmt:
			owed = true
		case *ast.UnaryExpr:
			owed = n.Op == token.ARROW
		case *ast.IncDecStmt:
			owed = !c.isLocal(n.X)
		case *ast.AssignStmt:
			owed = slices.ContainsFunc(n.Lhs, func(target ast.Expr) bool { return !c.isLocal(target) })
		case *ast.CallExpr:
			name := types.ExprString(n.Fun)
			if tx, commits := strings.CutSuffix(name, ".Commit"); commits {
				owed = !c.repeatsOrDefers(tx+".Rollback", check, cleanup)
			} else {
				owed = (cleansUp(n) || c.standsAlone(n)) && !c.reports(n) && !c.repeatsOrDefers(name, check, cleanup)
			}
		}
		if owed {
			return n
		}
	}
	return nil
}

// repeatsOrDefers reports whether a function is called on a miss: by the repeated statements, or by a defer
// before the check.
func (c *counter) repeatsOrDefers(function string, check ast.Stmt, cleanup []string) bool {
	calls := func(text string) bool { return strings.Contains(" "+text, " "+function+"(") }
	return slices.ContainsFunc(cleanup, calls) || slices.ContainsFunc(c.body.List, func(stmt ast.Stmt) bool {
		_, deferred := stmt.(*ast.DeferStmt)
		return deferred && stmt.Pos() < check.Pos() && calls(strings.Join(strings.Fields(c.source(stmt)), " "))
	})
}

// standsAlone reports whether a call's results are dropped.
func (c *counter) standsAlone(call *ast.CallExpr) bool {
	for n := range ast.Preorder(c.body) {
		if stmt, ok := n.(ast.Stmt); ok && bareCall(stmt) == call {
			return true
		}
	}
	return false
}

// bareCall returns the call of a statement such as "f()" or "_ = f()", or nil.
func bareCall(stmt ast.Stmt) *ast.CallExpr {
	var expr ast.Expr
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		expr = stmt.X
	case *ast.AssignStmt:
		if !slices.ContainsFunc(stmt.Lhs, func(target ast.Expr) bool { return types.ExprString(target) != "_" }) {
			expr = stmt.Rhs[0]
		}
	}
	call, _ := expr.(*ast.CallExpr)
	return call
}

func cleansUp(call *ast.CallExpr) bool { return cleanupName.MatchString(types.ExprString(call.Fun)) }

// isLocal reports whether an expression is a variable of the function itself.
func (c *counter) isLocal(expr ast.Expr) bool {
	id, ok := expr.(*ast.Ident)
	if !ok {
		return false
	}
	object := c.info.ObjectOf(id)
	if object == nil {
		object = c.lookup(id.Name, id.Pos())
	}
	return id.Name == "_" || object != nil && c.function.Pos() <= object.Pos() && object.Pos() < c.body.End()
}

// reports is true of a call that logs, or that answers the request.
func (c *counter) reports(call *ast.CallExpr) bool {
	params := c.parameters()
	for _, responder := range []string{"http.ResponseWriter", "gin.Context", "echo.Context"} {
		name := params[responder]
		if name != "" && (hasName(call.Fun, name) || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return types.ExprString(arg) == name })) {
			return true
		}
	}
	return loggerName.MatchString(types.ExprString(call.Fun))
}

// onlyAnswers is false of a return such as "return finish(tx, err)", whose call may clean up.
func (c *counter) onlyAnswers(ret *ast.ReturnStmt) (only bool) {
	only = true
	ast.Inspect(ret, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || c.reports(call) {
			return !ok
		}
		switch importPath, _ := c.importOf(call.Fun); {
		case importPath == "fmt" || packageName(importPath) == "errors":
		case importPath != "":
			only = only && !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return c.isLocal(arg) && types.ExprString(arg) != c.err })
		default:
			name := types.ExprString(call.Fun)
			only = only && (name == "new" || name == c.err+".Error")
		}
		return only
	})
	return only
}
