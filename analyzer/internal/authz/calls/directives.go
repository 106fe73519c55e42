package calls

import (
	"cmp"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
)

// Entering is told of each call of a first-party function, before it runs.
func (a *Observer) Entering(c *interp.Call) {
	if a.InRequest() && !c.Func.IsClosure() && a.Directives.On(directive.Privileged, c.Name) != nil {
		a.Record(&trace.Privileged{Moment: a.Now(c.Site), Name: c.Func.Declared})
	}
	if a.isMiddleware(directive.Guard, c.Func) {
		// It calls the next handler before it returns, and only if it is satisfied.
		a.Prover.Authorize(c.Site, flow.True, a.PathParameters())
		a.Prover.Permit()
	}
	if a.isMiddleware(directive.Operator, c.Func) {
		a.Prover.Promote(c.Site, authz.Declared, flow.True)
	}
}

// isMiddleware reports whether a handler has the directive, or is made by a function that has.
func (a *Observer) isMiddleware(kind directive.Kind, fn *program.Func) bool {
	return a.InRequest() && a.Directives.On(kind, program.Outermost(fn.Name)) != nil && a.IsHandler(fn)
}

// Marked makes a call, and applies the directives of its callee.
func (a *Observer) Marked(c *interp.Call, run func(*interp.Call) *flow.Value) *flow.Value {
	if !a.Directives.HasMarks() {
		return run(c)
	}
	result := run(c)
	if a.At == nil {
		return result
	}
	if guard := a.Directives.On(directive.Guard, c.Name); guard != nil {
		a.Prover.Authorize(c.Site, cmp.Or(a.Success(resultTypes(c), result), flow.True), a.guarded(c, guard.Names)...)
		a.Prover.Permit()
	}
	if a.Directives.On(directive.Operator, c.Name) != nil {
		a.Prover.Promote(c.Site, authz.Declared, cmp.Or(a.Success(resultTypes(c), result), flow.True))
	}
	trusted := a.Directives.On(directive.Principal, c.Name) != nil
	isPrincipal := func(t *program.Type) bool {
		return trusted && !t.IsError() && t.Kind != ir.Bool || a.Directives.On(directive.Principal, t.Base().Name) != nil
	}
	if !slices.ContainsFunc(c.Result.Members(), isPrincipal) {
		return result
	}
	return interp.Each(c.Result, func(i int, t *program.Type) *flow.Value {
		switch {
		case isPrincipal(t):
			principal := a.Prover.Principal(c.Method)
			if principal.NonZero = t.IsScalar(); principal.NonZero {
				a.Prover.Attach(principal, authz.Identity{})
			}
			return principal
		case c.Result.Kind == ir.Tuple:
			return a.Member(result, i)
		}
		return result
	})
}

func resultTypes(c *interp.Call) []*program.Type {
	if c.Func == nil {
		return c.Result.Members()
	}
	types := make([]*program.Type, len(c.Func.Results))
	for i, id := range c.Func.Results {
		types[i] = c.Func.Package.Type(id)
	}
	return types
}

// guarded returns the values that a guard checks. One that is given only the request is taken to
// check what the path names.
func (a *Observer) guarded(c *interp.Call, names []string) []*flow.Value {
	if c.Func != nil && len(names) > 0 {
		var args []*flow.Value
		for i, param := range c.Func.Params {
			if slices.Contains(names, param.Name) {
				args = append(args, c.Arg(i))
			}
		}
		return args
	}
	args := a.Inputs(c)
	if flow.NewList(args...).Has&(flow.FromCaller|flow.FromRow) == 0 {
		return []*flow.Value{a.PathParameters()}
	}
	return args
}
