package fix

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// driver describes a type that holds a row count.
type driver struct {
	// home and name are the package and name of the type, and errors is the package of ErrNoRows.
	home, name, errors string
	// fallible says that RowsAffected returns an error too.
	fallible bool
}

var drivers = map[string]driver{
	"database/sql.Result":                    {"database/sql", "Result", "database/sql", true},
	"github.com/jackc/pgx/pgconn.CommandTag": {"github.com/jackc/pgx/v5/pgconn", "CommandTag", "github.com/jackc/pgx/v5", false},
	"github.com/jackc/pgconn.CommandTag":     {"github.com/jackc/pgconn", "CommandTag", "github.com/jackc/pgx/v4", false},
}

// counter writes the test of one call's row count.
type counter struct {
	*editor
	*finding.CountTest
	driver
	// function is the type of the function around the call, and body its body.
	function *ast.FuncType
	body     *ast.BlockStmt
	// assign is "result, err := call", and these are its two names.
	assign      *ast.AssignStmt
	result, err string
	// refusal says why there is no test, where that is for more than the shape of the code.
	refusal string
}

// addCountTest returns why it could not, or "".
func (e *editor) addCountTest(test *finding.CountTest) (refusal string) {
	c := &counter{editor: e, CountTest: test, driver: drivers[test.ResultType]}
	if c.add() {
		return ""
	}
	return cmp.Or(c.refusal, "the call's error is not handled in a way that a miss could follow")
}

func (c *counter) add() bool {
	e := c.editor
	c.assign, _ = e.around[0].(*ast.AssignStmt)
	if c.home == "" || c.assign == nil || len(c.assign.Lhs) != 2 || !c.findFunction() {
		return false
	}
	c.result, c.err = e.source(c.assign.Lhs[0]), e.source(c.assign.Lhs[1])
	if !token.IsIdentifier(c.err) || c.err == "_" {
		return false
	}
	if c.defersOnError() {
		c.refusal = "deferred code reads " + c.err + ", which a new return would not set"
		return false
	}
	if check, ok := e.around[1].(*ast.IfStmt); ok {
		return check.Init == c.assign && c.extendCheck(check)
	}
	list := statements(e.around[1])
	i := slices.Index(list, ast.Stmt(c.assign))
	if i < 0 || i+1 == len(list) {
		return false
	}
	switch next := list[i+1].(type) {
	case *ast.IfStmt:
		return next.Init == nil && c.followCheck(next)
	case *ast.ReturnStmt:
		return c.precedeReturn(next)
	}
	return false
}

func statements(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	}
	return nil
}

// findFunction fails within a loop, where one miss would stop a batch halfway.
func (c *counter) findFunction() bool {
	for _, n := range c.around {
		switch n := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return false
		case *ast.FuncDecl:
			c.function, c.body = n.Type, n.Body
		case *ast.FuncLit:
			c.function, c.body = n.Type, n.Body
		}
		if c.function != nil {
			return c.function.Results.NumFields() == len(c.Zeros)
		}
	}
	return false
}

// defersOnError reports whether deferred code reads an error variable that a new return would not set.
func (c *counter) defersOnError() bool {
	if results := c.function.Results; results != nil && hasName(results, c.err) {
		return false
	}
	for n := range ast.Preorder(c.body) {
		if _, ok := n.(*ast.DeferStmt); ok {
			for id := range identifiers(n, c.err) {
				if object := c.info.Uses[id]; object != nil && object.Pos() < n.Pos() {
					return true
				}
			}
		}
	}
	return false
}

// extendCheck handles "if _, err := call; err != nil { ... }" by adding to its chain.
func (c *counter) extendCheck(check *ast.IfStmt) bool {
	test, ok := c.testAfter(check)
	if !ok || !c.nameResult(check) {
		return false
	}
	c.insert(c.end(check), " else "+strings.TrimSpace(c.lines(c.indent(check.Pos()), test...)))
	return true
}

// followCheck handles a call whose error the next statement tests.
func (c *counter) followCheck(check *ast.IfStmt) bool {
	test, ok := c.testAfter(check)
	offset, alone := c.nextLine(check)
	c.insert(offset, c.lines(c.indent(check.Pos()), test...))
	return ok && alone && c.nameResult(c.assign)
}

// precedeReturn handles a call whose error is returned at once.
func (c *counter) precedeReturn(ret *ast.ReturnStmt) bool {
	if !c.Fails || len(ret.Results) != len(c.Zeros) || !c.startsLine(ret.Pos()) || strings.Contains(c.source(ret), "\n") {
		return false
	}
	last := ret.Results[len(ret.Results)-1]
	if _, ok := c.cleanUpFor(ret, []ast.Stmt{ret}); !ok || !hasName(last, c.err) {
		return false
	}
	failure := []string{c.source(ret)}
	test, ok := c.test(ret, nil, failure)
	offset, alone := c.nextLine(c.assign)
	c.insert(offset, c.lines(c.indent(ret.Pos()), slices.Concat([]string{"if " + c.err + " != nil {", "\t" + failure[0], "}"}, test)...))
	if c.source(last) == c.err {
		c.replace(last, "nil")
	}
	return ok && alone && c.nameResult(c.assign)
}

// testAfter writes the test that follows "if err != nil { ...; return }". It leaves the function as
// that branch does, so it repeats any cleaning up.
func (c *counter) testAfter(check *ast.IfStmt) ([]string, bool) {
	branch := check.Body.List
	if check.Else != nil || types.ExprString(check.Cond) != c.err+" != nil" || len(branch) == 0 {
		return nil, false
	}
	ret, returns := branch[len(branch)-1].(*ast.ReturnStmt)
	endsFunction := len(c.Zeros) == 0 && c.body.List[len(c.body.List)-1] == check
	if !returns && !endsFunction || c.Fails && !c.Handler && len(ret.Results) > 0 && c.source(ret.Results[len(ret.Results)-1]) == "nil" {
		return nil, false
	}
	cleanup, ok := c.cleanUpFor(check, branch)
	if !ok {
		return nil, false
	}
	var failure []string
	for _, stmt := range branch {
		failure = append(failure, c.source(stmt))
	}
	if whole := strings.Join(failure, ""); c.Fails && (len(ret.Results) == 0 || len(branch) > len(cleanup)+1 || strings.Contains(whole, "\n")) {
		failure = append(slices.Clone(cleanup), c.returning(c.err))
	} else if strings.Contains(whole, "\n") {
		return nil, false
	}
	return c.test(check, cleanup, failure)
}

// test returns the lines of an if statement. failure is what to do if the count cannot be had, as
// copied from origin.
func (c *counter) test(origin ast.Node, cleanup, failure []string) ([]string, bool) {
	miss, ok := c.miss()
	if !ok {
		c.refusal = "the function has no way to say that no row matched"
	}
	if c.result == "_" {
		c.result = c.resultName()
	}
	block := func(head string, body []string) []string {
		lines := []string{head + " {"}
		for _, line := range body {
			lines = append(lines, "\t"+line)
		}
		return lines
	}
	miss = append(cleanup, miss...)
	if !c.fallible {
		return append(block("if "+c.result+".RowsAffected() == 0", miss), "}"), ok
	}
	n := freshName(origin, "n", 0)
	first := block("if "+n+", "+c.err+" := "+c.result+".RowsAffected(); "+c.err+" != nil", failure)
	return slices.Concat(first, block("} else if "+n+" == 0", miss), []string{"}"}), ok
}

// resultName returns a new name for the call's result. Where a function has several writes, each
// gets its own, by their order, so that their fixes fit together.
func (c *counter) resultName() string {
	base := "tag"
	if c.fallible {
		base = "result"
	}
	inIf := map[ast.Stmt]bool{}
	earlier := 0
	for n := range ast.Preorder(c.body) {
		switch n := n.(type) {
		case *ast.IfStmt:
			inIf[n.Init] = true
		case *ast.AssignStmt:
			isScoped := inIf[n] && n.Tok == token.DEFINE
			if n == c.assign && isScoped {
				return freshName(c.around[1], base, 0)
			}
			if n.Pos() < c.assign.Pos() && !isScoped && len(n.Lhs) == 2 && c.source(n.Lhs[0]) == "_" {
				earlier++
			}
		}
	}
	return freshName(c.declaration(), base, earlier)
}

// freshName numbers a name until the code does not use it, and passes over the first few that fit.
func freshName(code ast.Node, base string, skip int) string {
	for i, name := 2, base; ; i, name = i+1, base+strconv.Itoa(i) {
		if !hasName(code, name) {
			if skip--; skip < 0 {
				return name
			}
		}
	}
}

// nameResult keeps the result that the call drops. Where := would hide the error variable, the
// result is declared before the statement.
func (c *counter) nameResult(stmt ast.Stmt) bool {
	if c.source(c.assign.Lhs[0]) != "_" {
		return true
	}
	c.replace(c.assign.Lhs[0], c.result)
	if c.assign.Tok == token.DEFINE {
		return true
	}
	if object := c.lookup(c.err, stmt.Pos()); stmt == c.assign && object != nil && object.Parent() == c.scope.Innermost(stmt.Pos()) {
		c.insert(c.offset(c.assign.TokPos), ":")
		return true
	}
	resultType, ok := c.qualify(c.home, c.name)
	previous := c.lineStart(stmt.Pos())
	// A directive above the statement has to stay there.
	for _, group := range slices.Backward(c.syntax.Comments) {
		if next, _ := c.nextLine(group); next == previous && c.startsLine(group.Pos()) {
			previous = c.lineStart(group.Pos())
		}
	}
	c.insert(previous, c.lines(c.indent(stmt.Pos()), "var "+c.result+" "+resultType))
	return ok && c.startsLine(stmt.Pos())
}
