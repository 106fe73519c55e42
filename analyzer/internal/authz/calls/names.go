package calls

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// Returned is told of the result of each call of a first-party function.
func (a *Guesser) Returned(c *interp.Call, result *flow.Value) {
	if a.At == nil || !a.InRequest() || len(c.Func.Results) == 0 {
		return
	}
	if a.namesAdministrator(c.Func) {
		a.promote(c, result)
	}
	if checkName.MatchString(c.Method) && !c.Func.Generated() {
		a.recordTest(c, result)
	}
	if verifierName.MatchString(c.Method) {
		a.verify(c, result)
	}
}

var testName = naming.New(`^(?i:is|require|check|ensure|must|assert|has|verify)[A-Z]`)

// namesAdministrator reports whether a function is named like a test for an administrator.
func (a *Guesser) namesAdministrator(fn *program.Func) bool {
	if a.adminTests == nil {
		a.adminTests = make(program.Set, len(a.Program.Funcs))
		for _, fn := range a.Program.Funcs {
			name := program.ShortName(fn.Name)
			a.adminTests[fn.Index] = testName.MatchString(name) && a.Prover.NamesAdministrator(name)
		}
	}
	return a.adminTests.Has(fn)
}

// promote takes a function that is named like an administrator test at its word, unless the caller
// chooses what it tests.
func (a *Guesser) promote(c *interp.Call, result *flow.Value) {
	success := a.Success(resultTypes(c), result)
	if success != nil && (success.Has&flow.FromCaller == 0 || success.Has&flow.FromPrincipal != 0) {
		a.Prover.Promote(success)
	}
}

var verifierName = naming.New(`^(?i:verify|valid|check|compare|match|authenticate)`)

// verify takes a function that is given a stored secret, and is named like a verifier, at its word.
func (a *Guesser) verify(c *interp.Call, result *flow.Value) {
	if success := a.Success(resultTypes(c), result); success != nil {
		a.Prover.VerifySecrets(success, a.Inputs(c))
	}
}

var checkName = naming.New(`(?i)authori[sz]|allow|^can|^may|check|^require|^ensure|^assert|^verify|access|permi|enforce|member|^owns|owner|belong|guard|polic|^has`)

func (a *Guesser) recordTest(c *interp.Call, result *flow.Value) {
	if success := a.Success(resultTypes(c), result); success != nil {
		a.Record(&trace.Test{Moment: a.Now(c.Site), Func: c.Func, Args: a.Inputs(c), Success: success})
	}
}

// NamesCheck reports whether a function is named like an access check.
func NamesCheck(name string) bool { return checkName.MatchString(name) }
