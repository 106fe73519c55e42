package calls

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/models/tokens"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// What a call that is not followed may show. None of it proves anything until the user says so.

func (a *Observer) gateOf(c *interp.Call) authz.Gate {
	g := authz.Gate{Site: c.Site, Callee: c.Name, CutOff: c.Func != nil, FirstParty: c.Func != nil || c.Recv != nil && c.Recv.Base().Decl != nil}
	if strings.HasPrefix(c.Name, ".") {
		// An interface with no name cannot be named in an answer.
		g.Callee = ""
	}
	return g
}

var (
	randomSource    = naming.New(`^crypto/rand\.|nanoid|/uniuri\.|securecookie\.GenerateRandomKey`)
	uniqueSource    = naming.New(`uuid\.(New|NewString|NewRandom|NewV4)$`)
	passwordLibrary = naming.New(`/(bcrypt|argon2\w*|scrypt|totp|hotp|passlib|crypt)\.`)
)

// Called implements models.Authorizer.
func (a *Observer) Called(o models.OpaqueCall, result *flow.Value) {
	g, success := a.gateOf(o.Call), a.Success(o.Result.Members(), result)
	if randomSource.MatchString(o.Name) {
		a.eachOutput(o, result, func(v *flow.Value) { v.Model = authz.Random{} })
	}
	if uniqueSource.MatchString(o.Name) {
		a.eachOutput(o, result, func(v *flow.Value) { v.Model = authz.Unique{} })
	}
	if !a.InRequest() || o.Logs {
		return
	}
	if o.Name == "crypto/hmac.New" {
		a.Prover.SignsWith(o.Inputs[len(o.Inputs)-1])
	}
	isStandardClient := o.Standard && (asksServer.MatchString(o.Name) || o.Name == "net/rpc.Client.Call")
	if isStandardClient || returnsResponse(o) {
		if result.Kind == flow.Tuple && result.Args[0].Source == flow.FromPrincipal {
			// It is taken to say who has the credential, and may say more.
			a.Prover.Asked(o.Site, result.Args[0], o.Inputs)
		}
		a.eachOutput(o, result, func(v *flow.Value) { a.Prover.Asked(o.Site, v, o.Inputs) })
	}
	if isStandardClient {
		if tokens.RedeemsCode(o) {
			g.Callee = ""
			a.eachOutput(o, result, func(v *flow.Value) { a.Prover.MayReplace(g, v) })
		}
		return
	}
	if o.Standard || o.Converts {
		if result.Kind == flow.Derived && o.Result.Kind == ir.Bool && result.Model == nil && !strings.HasPrefix(o.Name, "time.") {
			result.Model = authz.Predicate{}
		}
		if g.CutOff {
			a.eachOutput(o, result, func(v *flow.Value) { a.Prover.MayKeepBack(g, v) })
		}
		return
	}
	if !isPure(o) {
		g.KnowsCaller = g.CutOff && (o.Context != nil || a.Prover.MayIdentify(flow.NewList(o.Inputs...)))
		a.eachOutput(o, result, func(v *flow.Value) { a.Prover.MayReplace(g, v) })
	}
	if !g.FirstParty && conventions.Action.Matches(o.Method) && !conventions.Check.Matches(o.Method) {
		return
	}
	if success != nil && o.Has&flow.FromRow != 0 && o.Has&flow.FromCaller != 0 {
		a.Prover.MayVerify(g, passwordLibrary.MatchString(o.Name), success, o.Inputs)
	}
	if success != nil && a.maySign(o) {
		a.Prover.MaySign(g, success, o.Inputs)
	}
	a.mayCheck(o.Call, g, success)
}

// returnsResponse reports whether a call is that of a library's HTTP client.
func returnsResponse(o models.OpaqueCall) bool {
	results := o.Result.Members()
	return o.Func == nil && len(results) == 2 && results[1].IsError() && program.ShortName(results[0].Base().Name) == "Response"
}

// maySign reports whether a library's call may verify a signature: it only says yes or no, of the request's
// body and a header, and holds or is given something of the server's.
func (a *Observer) maySign(o models.OpaqueCall) bool {
	holds := func(root *flow.Value) bool {
		return a.Prover.Holds(flow.NewList(o.Inputs...), func(v *flow.Value) bool { return v == root || v.Parent() == root })
	}
	return o.Func == nil && len(o.Result.Members()) == 1 && holds(a.Request.Body) && holds(a.Request.Header) && len(o.Args) > 2
}

// isPure reports whether a call can only compute from its arguments: it has no connection to ask, and
// no principal to go by.
func isPure(o models.OpaqueCall) bool {
	return o.Func == nil && o.Context == nil && o.Has&flow.FromPrincipal == 0 &&
		(o.Recv == nil || o.Recv.Base().Decl == nil && o.Recv.Kind != ir.Interface)
}

// eachOutput visits the values that a call has returned, or has stored through its arguments.
func (a *Observer) eachOutput(o models.OpaqueCall, result *flow.Value, visit func(*flow.Value)) {
	outputs := []*flow.Value{result}
	if result.Kind == flow.Tuple {
		outputs = slices.Clone(result.Args)
	}
	for i := 0; o.Fills && i < len(o.Args); i++ {
		outputs = append(outputs, a.Input(o.Args[i]))
	}
	for _, v := range outputs {
		if (v.Kind == flow.Derived || v.Kind == flow.Converted) && v.Name == o.Method && v.Model == nil {
			visit(v)
		}
	}
}

// mayCheck records that a call may tie what it is given to the principal. It must be able to find the
// principal: among its arguments, or in a context if it is the program's own or is named like a check.
func (a *Observer) mayCheck(c *interp.Call, g authz.Gate, success *flow.Value) {
	inputs := a.Inputs(c)
	for _, captured := range c.Captured() {
		inputs = append(inputs, a.Input(captured))
	}
	var hasContext, hasRequest, hasWriter bool
	for i := range c.Args {
		t := c.ArgType(i)
		hasRequest = hasRequest || t.Is("net/http.Request")
		hasContext = hasContext || hasRequest || models.IsContext(t) || models.IsWebContext(t)
		hasWriter = hasWriter || t.Name == "net/http.ResponseWriter"
	}
	named := conventions.Check.Matches(c.Method)
	onlyVerdict := !slices.ContainsFunc(c.Result.Members(), func(t *program.Type) bool { return !t.IsVerdict() })
	findsCaller := hasContext && (named || g.FirstParty && (onlyVerdict || g.CutOff)) || a.Prover.MayIdentify(flow.NewList(inputs...))
	if !findsCaller && (!g.CutOff || !a.judgesRow(c)) {
		return
	}
	if !g.FirstParty && !hasContext && (!named || len(c.Args) > 1) && !a.Prover.IdentifiesApart(flow.NewList(inputs...)) {
		// A path or a message that merely mentions the principal asks a library nothing about it.
		return
	}
	if !g.FirstParty && !named && !hasContext && !a.mayAskPolicy(c) {
		return
	}
	if success == nil && named && g.CutOff {
		// Its verdict is of a type of its own.
		success = flow.True
	}
	if success == nil || hasWriter && !named && !g.FirstParty {
		return
	}
	if named {
		a.Prover.Permit()
		a.Prover.PromoteByName(g, success, a.Prover.Names(flow.NewList(inputs...)))
	}
	a.promoteByName(c, g, success)
	if hasRequest && onlyVerdict || a.Prover.Holds(flow.NewList(inputs...), a.isOfURL) {
		inputs = append(inputs, a.PathParameters())
	}
	a.Prover.MayAuthorize(g, success, inputs...)
}

// mayAskPolicy reports whether a library's call, which has no context and is not named like a check, may be one all
// the same. It must be a method of something that the server keeps, or do nothing but answer about the principal itself.
func (a *Observer) mayAskPolicy(c *interp.Call) bool {
	if c.Recv != nil {
		return a.Input(c.Args[0]).Has&(flow.FromCaller|flow.FromRow) == 0 || a.Input(c.Args[0]).Source == flow.FromPrincipal
	}
	return len(c.Result.Members()) == 1 && slices.ContainsFunc(a.Inputs(c), func(v *flow.Value) bool {
		return v.Kind != flow.Concat && v.Kind != flow.Converted && v.Has&(flow.FromCaller|flow.FromPrincipal) == flow.FromPrincipal
	})
}

// isOfURL reports whether a value is the request's path, which holds the path's parameters.
func (a *Observer) isOfURL(v *flow.Value) bool {
	return v == a.Request.URL || v.Parent() == a.Request.URL
}

// LeftOut is told of a call that may reach SQL, and that the driver does not run.
func (a *Observer) LeftOut(c *interp.Call, result *flow.Value) {
	if success := a.Success(c.Result.Members(), result); success != nil && a.InRequest() {
		g := a.gateOf(c)
		g.CutOff = true
		a.mayCheck(c, g, success)
	}
}

// Returned is told of the result of each call of a first-party function.
func (a *Observer) Returned(c *interp.Call, result *flow.Value) {
	if a.At != nil && a.InRequest() && len(c.Func.Results) > 0 && conventions.Question.Matches(c.Method) {
		success := a.Success(resultTypes(c), result)
		a.promoteByName(c, authz.Gate{Site: c.Site, Callee: c.Name, FirstParty: true}, success)
		a.promoteByPermission(c, success)
	}
}

// promoteByPermission records a call that asks the database whether the principal has a named right. Where users are
// the only owners, one such right may be staff's. Among tenants, only those that are named like an operator's may. One that
// most routes ask for is refuted, as any role is.
func (a *Observer) promoteByPermission(c *interp.Call, success *flow.Value) {
	if success == nil || success.IsConstant() || len(c.Args) < 2 || !a.Host.ReachesSQL(c.Func) {
		return
	}
	var rights []*flow.Value
	for i, arg := range c.Args {
		switch v := a.Input(arg); {
		case v.Kind == flow.List:
			rights = append(rights, v.Args...)
		case c.ArgType(i).IsScalar() && v.Has&flow.FromPrincipal == 0, v.Has&(flow.FromPrincipal|flow.FromRow) == flow.FromRow:
			rights = append(rights, v)
		}
	}
	if len(rights) != 1 || rights[0].Kind != flow.String {
		return
	}
	if right := rights[0].Name; conventions.Operator.Matches(right) || !a.Prover.Schema.HasTenants() && conventions.Permission.Matches(c.Method) {
		a.Prover.MayPromoteByRole(c.Site, right, success)
	}
}

// promoteByName takes a function that is named like a test for an operator at its word. It is not, if
// the caller chooses what it tests or it asks about one thing, such as a project.
func (a *Observer) promoteByName(c *interp.Call, g authz.Gate, success *flow.Value) {
	if success == nil || success.IsConstant() || !conventions.Question.Matches(c.Method) || !conventions.Operator.Matches(c.Method) && !conventions.Admin.Matches(c.Method) {
		return
	}
	chosen := func(v *flow.Value) bool { return v.Has&flow.FromPrincipal == 0 && !credentials.MayBe(v) }
	if !a.Prover.Holds(flow.NewList(a.Inputs(c)...), chosen) && !a.Prover.ShowsItsMark(success, c.Method) {
		a.Prover.PromoteByName(g, success, []string{c.Method})
	}
}

// MayDecide reports whether a call returns a verdict, and can find the principal or is about a row. Such a one is worth more steps.
func (a *Observer) MayDecide(c *interp.Call) bool {
	if !slices.ContainsFunc(c.Result.Members(), isDecision) {
		return false
	}
	for i, arg := range c.Args {
		if t := c.ArgType(i); models.IsContext(t) || t.Is("net/http.Request") || a.Input(arg).Has&flow.FromPrincipal != 0 {
			return true
		}
	}
	return a.judgesRow(c)
}

// judgesRow reports whether a call only says yes or no of a row. It may test whether that is public.
func (a *Observer) judgesRow(c *interp.Call) bool {
	return c.Result.Kind == ir.Bool && slices.ContainsFunc(c.Args, func(arg *flow.Value) bool {
		return arg.Has&(flow.FromRow|flow.FromHeap) != 0 && a.Input(arg).Has&flow.FromRow != 0
	})
}

// isDecision reports whether a result is a verdict, one of the program's own constants, or a struct of those.
func isDecision(t *program.Type) bool {
	if fields := t.Fields(); len(fields) > 0 {
		return !slices.ContainsFunc(fields, func(f program.Field) bool { return !isDecision(f.Type) })
	}
	return t.IsVerdict() || t.Decl != nil && t.IsScalar()
}

// lookedUpRole looks for a test of a set of roles: one of the principal's, whose entries are flags, or one
// that sign-in has filled with the program's own words, an administrator's among them.
func (a *Observer) lookedUpRole(at interp.Site, result *flow.Value) {
	role, has := at.Operand(1), result
	if at.Instr.CommaOk {
		has = result.Args[1]
	} else if at.Frame.Type(at.Instr.Type).Kind != ir.Bool {
		return
	}
	if role.Kind == flow.String && has.Kind == flow.Symbol && has.Has&flow.FromPrincipal != 0 {
		a.Prover.FieldRead("", true, has)
	}
	if role.Kind != flow.String || has.Kind != flow.Choice || has.Has&flow.FromCaller != 0 || has.Join.Predates(a.Request.Start) {
		return
	}
	if slices.ContainsFunc(a.Entries(at.Operand(0)), func(e flow.Entry) bool {
		return e.Key.Kind == flow.String && (conventions.Admin.Matches(e.Key.Name) || conventions.Operator.Of(e.Key.Name) == conventions.Fact)
	}) {
		a.Prover.MayPromoteByRole(at, role.Name, has)
	}
}
