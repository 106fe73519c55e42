// Package calls guesses, from what calls do and what they are named, who the caller is and what has
// been checked.
package calls

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Guesser turns what calls do, and what they are named, into facts for the prover.
type Guesser struct {
	*models.Env
	Prover     *authz.Prover
	Directives *directive.Set

	// identityHeaders are those that some middleware overwrites with the principal.
	identityHeaders []string
	// sawWayIn says that some request has been followed from where the program listens.
	sawWayIn   bool
	adminTests program.Set
}

// BeginRequest is told of each request, before any middleware runs.
func (a *Guesser) BeginRequest(root models.RootContext) {
	a.sawWayIn = a.sawWayIn || root == models.Served
	if root == models.Assumed {
		a.Prover.Admit()
		for _, name := range a.identityHeaders {
			a.Put(a.Request.Header, flow.Text(name), flow.Source(flow.FromPrincipal, name))
		}
	}
}

// Evaluated is told of each instruction, and returns its result.
func (a *Guesser) Evaluated(at interp.Site, result *flow.Value) *flow.Value {
	switch in := at.Instr; {
	case a.Request == nil:
	case in.Op == ir.Binary:
		if in.Name == "==" && in.Args[1] < 0 {
			a.Prover.ComparedRole(at.Operand(0), at.Operand(1), result)
		} else if in.Name == "!=" && in.Args[1] < 0 {
			a.Prover.ComparedRole(at.Operand(0), at.Operand(1), flow.Negate(result))
		}
		return a.compared(at, result)
	case in.Op == ir.Assert && in.CommaOk:
		a.Tested(at, at.Operand(0), result)
	}
	return result
}

// Executed implements models.Authorizer.
func (a *Guesser) Executed(run *statement.Execution) { a.Prover.Executed(run) }

// Cached implements models.Authorizer.
func (a *Guesser) Cached(lookedUp *flow.Value, loader *statement.Execution) {
	a.Prover.Cached(lookedUp, loader)
}

// Shared implements models.Authorizer.
func (a *Guesser) Shared(value *flow.Value) { a.Prover.Share(value) }

// HeaderSet implements models.Authorizer.
func (a *Guesser) HeaderSet(name string, value *flow.Value) {
	if value.Has&flow.FromPrincipal != 0 && !slices.Contains(a.identityHeaders, name) {
		a.identityHeaders = append(a.identityHeaders, name)
	}
}

// EnteredTool implements models.Authorizer.
func (a *Guesser) EnteredTool() { a.Prover.Admit() }

// TokenAccepted implements models.Authorizer.
func (a *Guesser) TokenAccepted() { a.Prover.Authenticate() }

// SignatureChecked implements models.Authorizer.
func (a *Guesser) SignatureChecked(success *flow.Value, signed ...*flow.Value) {
	a.Prover.Verify(success, signed...)
}

// SecretsCompared takes the comparison to vouch for all that was signed.
func (a *Guesser) SecretsCompared(equal, x, y *flow.Value) {
	a.Prover.Verify(equal, x, y)
	if a.Prover.IsOperatorTest(x, y) || a.Prover.IsOperatorTest(y, x) {
		a.Prover.Promote(equal)
	}
}

// Claims implements models.Authorizer.
func (a *Guesser) Claims() *flow.Value { return a.Prover.Principal("claims") }

// IsCredential implements models.Authorizer.
func (*Guesser) IsCredential(v *flow.Value) bool { return authz.IsCredential(v) }

// SurelyAuthenticated implements models.Authorizer.
func (a *Guesser) SurelyAuthenticated() bool { return a.Prover.SurelyAuthenticated() }
