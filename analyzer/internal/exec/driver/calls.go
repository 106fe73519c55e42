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
func (l *Linker) Enter(c *interp.Call) *flow.Value {
	if v := l.Configured(c); v != nil {
		return v
	}
	if v := l.StandIn(c); v != nil {
		return v
	}
	if v := l.Registered(c); v != nil {
		return v
	}
	if l.InRequest() && !c.Func.IsClosure() && l.Directives.On(directive.Privileged, c.Name) != nil {
		l.Record(&trace.Privileged{Moment: l.Now(c.Site), Name: c.Func.Declared})
	}
	if l.isGuardingMiddleware(c.Func) {
		// It calls the next handler before it returns, and only if it is satisfied.
		l.Ledger.Guard(flow.True, l.PathParameters())
		l.Ledger.Permit()
	}
	result := l.marked(c, l.follow)
	if l.phase == wiring && c.Result.Kind == ir.Bool && c.Frame != nil && l.reachesRouting.Has(c.Frame.Func) {
		// A feature that is off by default can be switched on, so its routes count.
		return flow.Unknown()
	}
	if l.At == nil || !l.InRequest() || len(c.Func.Results) == 0 {
		return result
	}
	if l.namesAdministrator(c.Func) {
		l.promote(c, result)
	}
	if checkName.MatchString(c.Method) && !c.Func.Generated() {
		l.recordTest(c, result)
	}
	if verifierName.MatchString(c.Method) {
		l.verify(c, result)
	}
	return result
}

// isGuardingMiddleware reports whether a handler is marked as a guard, or is made by a function that is.
func (l *Linker) isGuardingMiddleware(fn *program.Func) bool {
	return l.InRequest() && l.Directives.On(directive.Guard, program.Outermost(fn.Name)) != nil && l.IsHandler(fn)
}

// Opaque implements interp.Host.
func (l *Linker) Opaque(c *interp.Call) *flow.Value { return l.marked(c, l.Env.Opaque) }

// marked makes a call, and applies the directives of its callee.
func (l *Linker) marked(c *interp.Call, run func(*interp.Call) *flow.Value) *flow.Value {
	if !l.Directives.HasMarks() {
		return run(c)
	}
	result := run(c)
	if l.At == nil {
		return result
	}
	if guard := l.Directives.On(directive.Guard, c.Name); guard != nil {
		success := l.Success(resultTypes(c), result)
		if success == nil {
			success = flow.True
		}
		l.Ledger.Guard(success, l.guarded(c, guard.Names)...)
		l.Ledger.Permit()
	}
	trusted := l.Directives.On(directive.Principal, c.Name) != nil
	isPrincipal := func(t *program.Type) bool {
		return trusted && !t.IsError() && t.Kind != ir.Bool || l.Directives.On(directive.Principal, t.Base().Name) != nil
	}
	if !slices.ContainsFunc(c.Result.Members(), isPrincipal) {
		return result
	}
	return interp.Each(c.Result, func(i int, t *program.Type) *flow.Value {
		switch {
		case isPrincipal(t):
			principal := l.Ledger.Principal(c.Method)
			principal.NonZero = t.IsScalar()
			return principal
		case c.Result.Kind == ir.Tuple:
			return l.Member(result, i)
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
func (l *Linker) guarded(c *interp.Call, names []string) []*flow.Value {
	if c.Func != nil && len(names) > 0 {
		var args []*flow.Value
		for i, param := range c.Func.Params {
			if slices.Contains(names, param.Name) {
				args = append(args, c.Arg(i))
			}
		}
		return args
	}
	args := l.Inputs(c)
	if flow.NewList(args...).Has&(flow.FromCaller|flow.FromRow) == 0 {
		return []*flow.Value{l.PathParameters()}
	}
	return args
}

// namesAdministrator reports whether a function is named like a test for an administrator.
func (l *Linker) namesAdministrator(fn *program.Func) bool {
	if l.adminTests == nil {
		l.adminTests = make(program.Set, len(l.entered))
		for _, fn := range l.Program.Funcs {
			name := program.ShortName(fn.Name)
			l.adminTests[fn.Index] = testName.MatchString(name) && l.Ledger.NamesAdministrator(name)
		}
	}
	return l.adminTests.Has(fn)
}

// promote takes a function that is named like an administrator test at its word, unless the caller
// chooses what it tests.
func (l *Linker) promote(c *interp.Call, result *flow.Value) {
	success := l.Success(resultTypes(c), result)
	if success != nil && (success.Has&flow.FromCaller == 0 || success.Has&flow.FromPrincipal != 0) {
		l.Ledger.Promote(success)
	}
}

var verifierName = naming.New(`^(?i:verify|valid|check|compare|match|authenticate)`)

// verify takes a function that is given a stored secret, and is named like a verifier, at its word.
func (l *Linker) verify(c *interp.Call, result *flow.Value) {
	if success := l.Success(resultTypes(c), result); success != nil {
		l.Ledger.VerifySecrets(success, l.Inputs(c))
	}
}

var checkName = naming.New(`(?i)authori[sz]|allow|^can|^may|check|^require|^ensure|^assert|^verify|access|permi|enforce|member|^owns|owner|belong|guard|polic|^has`)

func (l *Linker) recordTest(c *interp.Call, result *flow.Value) {
	if success := l.Success(resultTypes(c), result); success != nil {
		l.Record(&trace.Test{Moment: l.Now(c.Site), Func: c.Func, Args: l.Inputs(c), Success: success})
	}
}
