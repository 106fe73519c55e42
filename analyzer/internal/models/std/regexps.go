package std

import (
	"regexp"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// replacesConstant is the model of a regular expression that rewrites one of the program's own words, as when
// the name of a right is made from another. Longer text may be SQL, which is read as it was written.
func replacesConstant(e *models.Env, c *interp.Call) *flow.Value {
	compiled := e.Resolve(c.Arg(0))
	text, isText := e.Constant(c.Arg(1))
	replacement, isReplacement := e.Constant(c.Arg(2))
	if !isText || !isReplacement || !word.MatchString(text) || compiled.Name != "MustCompile" || len(compiled.Args) != 1 {
		return nil
	}
	pattern, known := e.Constant(compiled.Args[0])
	expression, err := regexp.Compile(pattern)
	if !known || err != nil {
		return nil
	}
	return flow.Text(expression.ReplaceAllString(text, replacement))
}

var word = naming.New(`^\S+$`)

// compiles keeps a constant pattern with the expression that is made from it.
func compiles(e *models.Env, c *interp.Call) *flow.Value {
	pattern, known := e.Constant(c.Arg(0))
	if !known {
		return nil
	}
	compiled := flow.New(flow.Derived, c.Method, flow.Text(pattern))
	compiled.NonZero = true
	return compiled
}
