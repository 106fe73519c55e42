package driver

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
)

// Enter implements interp.Host.
func (d *Driver) Enter(c *interp.Call) *flow.Value {
	if v := d.Configured(c); v != nil {
		return v
	}
	if v := d.StandIn(c); v != nil {
		return v
	}
	if v := d.Registered(c); v != nil {
		return v
	}
	if d.InRequest() && !c.Func.IsClosure() && d.Directives.On(directive.Privileged, c.Name) != nil {
		d.Record(&trace.Privileged{Moment: d.Now(c.Site), Name: c.Func.Declared})
	}
	if d.isGuardingMiddleware(c.Func) {
		// It calls the next handler before it returns, and only if it is satisfied.
		d.Prover.Guard(flow.True, d.PathParameters())
		d.Prover.Permit()
	}
	result := d.marked(c, d.follow)
	if d.phase == wiring && c.Result.Kind == ir.Bool && c.Frame != nil && d.reachesRouting.Has(c.Frame.Func) {
		// A feature that is off by default can be switched on, so its routes count.
		return flow.Unknown()
	}
	if d.At == nil || !d.InRequest() || len(c.Func.Results) == 0 {
		return result
	}
	if d.namesAdministrator(c.Func) {
		d.promote(c, result)
	}
	if checkName.MatchString(c.Method) && !c.Func.Generated() {
		d.recordTest(c, result)
	}
	if verifierName.MatchString(c.Method) {
		d.verify(c, result)
	}
	return result
}

// isGuardingMiddleware reports whether a handler is marked as a guard, or is made by a function that is.
func (d *Driver) isGuardingMiddleware(fn *program.Func) bool {
	return d.InRequest() && d.Directives.On(directive.Guard, program.Outermost(fn.Name)) != nil && d.IsHandler(fn)
}

// Opaque implements interp.Host.
func (d *Driver) Opaque(c *interp.Call) *flow.Value { return d.marked(c, d.Env.Opaque) }

// marked makes a call, and applies the directives of its callee.
func (d *Driver) marked(c *interp.Call, run func(*interp.Call) *flow.Value) *flow.Value {
	if !d.Directives.HasMarks() {
		return run(c)
	}
	result := run(c)
	if d.At == nil {
		return result
	}
	if guard := d.Directives.On(directive.Guard, c.Name); guard != nil {
		success := d.Success(resultTypes(c), result)
		if success == nil {
			success = flow.True
		}
		d.Prover.Guard(success, d.guarded(c, guard.Names)...)
		d.Prover.Permit()
	}
	trusted := d.Directives.On(directive.Principal, c.Name) != nil
	isPrincipal := func(t *program.Type) bool {
		return trusted && !t.IsError() && t.Kind != ir.Bool || d.Directives.On(directive.Principal, t.Base().Name) != nil
	}
	if !slices.ContainsFunc(c.Result.Members(), isPrincipal) {
		return result
	}
	return interp.Each(c.Result, func(i int, t *program.Type) *flow.Value {
		switch {
		case isPrincipal(t):
			principal := d.Prover.Principal(c.Method)
			principal.NonZero = t.IsScalar()
			return principal
		case c.Result.Kind == ir.Tuple:
			return d.Member(result, i)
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
func (d *Driver) guarded(c *interp.Call, names []string) []*flow.Value {
	if c.Func != nil && len(names) > 0 {
		var args []*flow.Value
		for i, param := range c.Func.Params {
			if slices.Contains(names, param.Name) {
				args = append(args, c.Arg(i))
			}
		}
		return args
	}
	args := d.Inputs(c)
	if flow.NewList(args...).Has&(flow.FromCaller|flow.FromRow) == 0 {
		return []*flow.Value{d.PathParameters()}
	}
	return args
}

// namesAdministrator reports whether a function is named like a test for an administrator.
func (d *Driver) namesAdministrator(fn *program.Func) bool {
	if d.adminTests == nil {
		d.adminTests = make(program.Set, len(d.entered))
		for _, fn := range d.Program.Funcs {
			name := program.ShortName(fn.Name)
			d.adminTests[fn.Index] = testName.MatchString(name) && d.Prover.NamesAdministrator(name)
		}
	}
	return d.adminTests.Has(fn)
}

// promote takes a function that is named like an administrator test at its word, unless the caller
// chooses what it tests.
func (d *Driver) promote(c *interp.Call, result *flow.Value) {
	success := d.Success(resultTypes(c), result)
	if success != nil && (success.Has&flow.FromCaller == 0 || success.Has&flow.FromPrincipal != 0) {
		d.Prover.Promote(success)
	}
}

var verifierName = naming.New(`^(?i:verify|valid|check|compare|match|authenticate)`)

// verify takes a function that is given a stored secret, and is named like a verifier, at its word.
func (d *Driver) verify(c *interp.Call, result *flow.Value) {
	if success := d.Success(resultTypes(c), result); success != nil {
		d.Prover.VerifySecrets(success, d.Inputs(c))
	}
}

var checkName = naming.New(`(?i)authori[sz]|allow|^can|^may|check|^require|^ensure|^assert|^verify|access|permi|enforce|member|^owns|owner|belong|guard|polic|^has`)

func (d *Driver) recordTest(c *interp.Call, result *flow.Value) {
	if success := d.Success(resultTypes(c), result); success != nil {
		d.Record(&trace.Test{Moment: d.Now(c.Site), Func: c.Func, Args: d.Inputs(c), Success: success})
	}
}
