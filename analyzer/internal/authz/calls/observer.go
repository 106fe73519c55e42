// Package calls tells the prover what calls and instructions show of who the caller is, and of what has
// been checked.
package calls

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Observer turns what calls do, and what they are named, into facts for the prover.
type Observer struct {
	*models.Env
	Prover     *authz.Prover
	Directives *directive.Set

	// identityHeaders are those that some middleware overwrites with the principal.
	identityHeaders []string
	// sawWayIn says that some request has been followed from where the program listens.
	sawWayIn bool
}

// BeginRequest is told of each request, before any middleware runs.
func (a *Observer) BeginRequest(root models.RootContext) {
	if root == models.Served && !a.sawWayIn {
		a.Keep("a way in", func() { a.sawWayIn = true })
	}
	if root == models.Assumed {
		a.Prover.Admit()
		for _, name := range a.identityHeaders {
			a.Put(a.Request.Header, flow.Text(name), flow.Source(flow.FromPrincipal, name))
		}
	}
}

// Evaluated is told of each instruction, and returns its result.
func (a *Observer) Evaluated(at interp.Site, result *flow.Value) *flow.Value {
	a.Prover.Place(at, result)
	switch in := at.Instr; {
	case a.Request == nil:
		if in.Op == ir.Load && result != flow.Zero && a.StartingUp && at.Frame.Type(in.Type).Kind == ir.String {
			a.settingRead(at, result)
		}
	case in.Op == ir.Binary && (in.Name == "==" || in.Name == "!="):
		a.equated(at, result)
		return a.compared(at, result)
	case in.Op == ir.Call && in.Name == "strings.EqualFold":
		a.Prover.ComparedStandIn(at, result, at.Operand(0), at.Operand(1))
	case in.Op == ir.Call && in.Name == "slices.Contains" && at.Operand(1).Has&(flow.FromPrincipal|flow.FromCaller) == flow.FromPrincipal:
		for model := range at.Operand(0).Attachments {
			if list, ok := model.(adminList); ok {
				a.Prover.MayPromote(at, string(list), result)
			}
		}
	case in.Op == ir.Load && result.Has&(flow.FromPrincipal|flow.FromRow|flow.FromCaller) == 0 && !result.IsConstant() && at.Frame.Type(in.Type).IsList():
		if field := a.adminField(at, in); field != "" && !result.Carries(adminList(field)) {
			a.Attach(result, adminList(field))
		}
	case in.Op == ir.Assert && in.CommaOk:
		a.Tested(at, at.Operand(0), result)
	case in.Op == ir.Lookup:
		a.MarkRestricted(at.Operand(1))
		a.lookedUpRole(at, result)
		a.lookedUpMirror(at, result)
	case in.Op == ir.FieldOf:
		a.fieldRead(at, in, result)
	case in.Op == ir.Load && result.Has&(flow.FromPrincipal|flow.FromRow) != 0:
		a.fieldRead(at, a.Definition(at.Frame.Func, in.Args[0]), result)
	}
	return result
}

// equated looks at a comparison as a whole, since an operand may be a constant on some paths.
func (a *Observer) equated(at interp.Site, equal *flow.Value) {
	if at.Instr.Name == "!=" {
		equal = flow.Negate(equal)
	}
	x, y := at.Operand(0), at.Operand(1)
	if at.Instr.Args[1] < 0 {
		if c := at.Frame.Func.Consts[^at.Instr.Args[1]]; y == flow.Zero && c.Name != "" && x.Has&flow.FromPrincipal != 0 {
			// Zero itself has no name, but the first constant of a list of roles has.
			a.Prover.ComparedFirstRole(at, x, &flow.Value{Kind: flow.Number, Name: c.Name}, equal)
		}
		a.Prover.ComparedRole(at, x, y, equal)
		return
	}
	a.comparedWithMirror(at, equal)
	if a.Prover.ComparedStandIn(at, equal, x, y); (x.Has|y.Has)&flow.FromCaller == 0 && at.Frame.Type(at.Instr.Of).Kind == ir.String {
		a.comparedWithSetting(at, equal)
	}
	if x.Has&flow.FromCaller != 0 {
		x, y = y, x
	}
	if x.Kind == flow.Choice && y.Has&flow.FromCaller != 0 {
		a.Prover.ComparedSetting(at, x, y, equal)
	}
}

// fieldRead tells the prover the name by which the program knows a flag of a row, or a part of the principal.
func (a *Observer) fieldRead(at interp.Site, selection *ir.Instr, value *flow.Value) {
	if selection == nil || selection.Op != ir.FieldAddr && selection.Op != ir.FieldOf {
		return
	}
	flag := at.Frame.Type(at.Instr.Type).Kind == ir.Bool
	if value.Has&flow.FromPrincipal == 0 && (!flag || value.Has&flow.FromRow == 0) || flow.LooksLikeID(selection.Name) {
		return
	}
	if of := at.Frame.Type(selection.Of).Base(); of.Decl != nil {
		a.Prover.FieldRead(of.Name+"."+selection.Name, flag, value)
	}
}

// Executed implements models.Authorizer.
func (a *Observer) Executed(run *statement.Execution) { a.Prover.Executed(run) }

// Cached implements models.Authorizer.
func (a *Observer) Cached(lookedUp *flow.Value, loader *statement.Execution) {
	a.Prover.Cached(lookedUp, loader)
}

// Shared implements models.Authorizer.
func (a *Observer) Shared(value *flow.Value) { a.Prover.Share(value) }

// HeaderSet implements models.Authorizer.
func (a *Observer) HeaderSet(name string, value *flow.Value) {
	if value.Has&flow.FromPrincipal != 0 && !slices.Contains(a.identityHeaders, name) {
		a.Keep("header "+name, func() { a.identityHeaders = append(a.identityHeaders, name) })
	}
}

// EnteredTool implements models.Authorizer.
func (a *Observer) EnteredTool() { a.Prover.Admit() }

// TokenAccepted implements models.Authorizer.
func (a *Observer) TokenAccepted() { a.Prover.Authenticate() }

// SignatureChecked implements models.Authorizer.
func (a *Observer) SignatureChecked(at interp.Site, success, key *flow.Value, signed ...*flow.Value) {
	a.Prover.Signed(at, success, key, signed...)
}

// SecretsCompared implements models.Authorizer.
func (a *Observer) SecretsCompared(at interp.Site, equal, x, y *flow.Value) {
	a.Prover.ComparedSecrets(at, equal, x, y)
}

// Claims implements models.Authorizer.
func (a *Observer) Claims() *flow.Value { return a.Prover.Principal("claims") }

// IsCredential implements models.Authorizer.
func (*Observer) IsCredential(v *flow.Value) bool { return credentials.MayBe(v) }

// SurelyAuthenticated implements models.Authorizer.
func (a *Observer) SurelyAuthenticated() bool { return a.Prover.SurelyAuthenticated() }
