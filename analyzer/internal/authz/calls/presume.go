package calls

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// policingName matches the calls that are named like an access check.
var policingName = naming.New(`(?i)authori[sz]|allow|^can[A-Z]?|^may|check|^require|access|permi|enforce|member|^owns|owner|guard|polic|^has`)

// Called presumes that a call which takes both a value and the principal checks the one against
// the other, and that one which takes a stored secret and the caller's input verifies it.
func (a *Guesser) Called(o models.OpaqueCall, result *flow.Value) {
	success, polices := a.Success(o.Result.Members(), result), policingName.MatchString(o.Method)
	if success == nil && o.Func != nil && polices {
		// It was too long to follow, and its verdict is of a type of its own.
		success = flow.True
	}
	if success == nil || o.Converts || o.Has&flow.FromWriter != 0 && !polices {
		return
	}
	if o.Has&flow.FromRow != 0 && o.Has&flow.FromCaller != 0 {
		a.Prover.VerifySecrets(success, o.Inputs)
	}
	if o.Standard {
		return
	}
	if polices && (o.Context != nil || o.Has&flow.FromPrincipal != 0) {
		a.Prover.Permit()
		if slices.ContainsFunc(a.Prover.Names(flow.New(flow.Derived, o.Method, o.Inputs...)), a.Prover.NamesAdministrator) {
			a.Prover.Promote(success)
		}
	}
	if o.Has&flow.FromPrincipal != 0 && (o.Func == nil || polices) || polices && (o.Context != nil || o.Func != nil) {
		a.Prover.Presume(o.Site, success, a.Inputs(o.Call)...)
	}
}

// LeftOut presumes that a call which the driver had no steps for checks its arguments.
func (a *Guesser) LeftOut(c *interp.Call, result *flow.Value) {
	if success := a.Success(c.Result.Members(), result); success != nil {
		a.Prover.Presume(c.Site, success, a.Inputs(c)...)
	}
}
