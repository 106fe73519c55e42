package fix

import (
	"go/ast"
	"strings"
)

const notFound = `"not found"`

// miss returns the statements that tell the function's caller that no row matched.
func (c *counter) miss() ([]string, bool) {
	if c.Handler {
		return c.answer()
	}
	if !c.Fails {
		return nil, false
	}
	// A tool may hand the error's text to the model, which should not learn of the driver.
	if !c.InTool {
		if noRows, ok := c.qualify(c.errors, "ErrNoRows"); ok {
			return []string{c.returning(noRows)}, true
		}
	}
	return c.plainError()
}

func (c *counter) plainError() ([]string, bool) {
	newError, ok := c.qualify("errors", "New")
	return []string{c.returning(newError + "(" + notFound + ")")}, ok
}

// answer returns an entry point's "not found", as its framework has it.
func (c *counter) answer() ([]string, bool) {
	params := c.parameters()
	switch writer, request, gin := params["http.ResponseWriter"], params["http.Request"], params["gin.Context"]; {
	case len(c.Zeros) == 0 && writer != "" && request != "":
		answer, ok := c.qualify("net/http", "NotFound")
		return []string{answer + "(" + writer + ", " + request + ")", "return"}, ok
	case len(c.Zeros) == 0 && gin != "":
		status, ok := c.qualify("net/http", "StatusNotFound")
		return []string{gin + ".AbortWithStatus(" + status + ")", "return"}, ok
	case !c.Fails:
		return nil, false
	}
	for _, field := range c.function.Params.List {
		importPath, name := c.importOf(field.Type)
		switch {
		case packageName(importPath) == "echo" && name == "Context":
			answer, ok := c.qualify(importPath, "ErrNotFound")
			return []string{c.returning(answer)}, ok
		case importPath == "github.com/mark3labs/mcp-go/mcp" && len(c.Zeros) == 2 && c.returnsToolResult():
			answer, ok := c.qualify(importPath, "NewToolResultError")
			return []string{"return " + answer + "(" + notFound + "), nil"}, ok
		case packageName(importPath) == "mcp":
			return c.plainError()
		}
	}
	return nil, false
}

func (c *counter) returnsToolResult() bool {
	_, name := c.importOf(c.function.Results.List[0].Type)
	return name == "CallToolResult"
}

// parameters maps a type, as in "http.Request", to the parameter of that type that is still in scope.
func (c *counter) parameters() map[string]string {
	params := map[string]string{}
	for _, field := range c.function.Params.List {
		importPath, name := c.importOf(field.Type)
		for _, id := range field.Names {
			if id.Name != "_" && c.lookup(id.Name, c.call.Pos()) == c.info.Defs[id] {
				params[packageName(importPath)+"."+name] = id.Name
			}
		}
	}
	return params
}

// returning returns a statement that leaves the function with an error and nothing else.
func (c *counter) returning(err string) string {
	var values []string
	for _, field := range c.function.Results.List {
		for range max(1, len(field.Names)) {
			values = append(values, c.zero(c.Zeros[len(values)], field.Type))
		}
	}
	values[len(values)-1] = err
	return "return " + strings.Join(values, ", ")
}

func (c *counter) zero(known string, t ast.Expr) string {
	if known != "" {
		return known
	}
	if id, ok := t.(*ast.Ident); ok && c.isTypeParameter(id) {
		return "*new(" + id.Name + ")"
	}
	return c.source(t) + "{}"
}

func (c *counter) isTypeParameter(id *ast.Ident) bool {
	declared, ok := c.declaration().(*ast.FuncDecl)
	return ok && (declared.Type.TypeParams != nil && hasName(declared.Type.TypeParams, id.Name) ||
		declared.Recv != nil && strings.Contains(c.source(declared.Recv), "[") && !strings.Contains(c.source(declared.Recv), id.Name+"[") && hasName(declared.Recv, id.Name))
}
