package tokens

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// Signing in through an identity provider, or with a passkey.

// grant is the Model of the token that a provider has given for the caller's code, and of its fields.
type grant struct{}

func (grant) IsModel() {}

// exchanges says whether the request has obtained a grant.
type exchanges struct{ made bool }

func addSignIn(t models.Table) {
	const oauth2 = "golang.org/x/oauth2"
	t.Add(oauth2+".Config", "Exchange", exchangesCode)
	t.Add(oauth2+".Token", "SetAuthHeader", func(e *models.Env, c *interp.Call) *flow.Value {
		e.Put(e.FieldOf(c.Arg(1), "Header"), flow.Text("Authorization"), e.FieldOf(c.Arg(0), "AccessToken"))
		return flow.Zero
	})
	t.Add("github.com/markbates/goth/gothic", "CompleteUserAuth", func(e *models.Env, c *interp.Call) *flow.Value {
		err := flow.Unknown()
		return models.WithError(c, err, e.Select(err, flow.Zero, e.Authorizer.Claims()))
	})
	for _, pkg := range []string{"github.com/go-webauthn/webauthn", "github.com/duo-labs/webauthn"} {
		t.Add(pkg+"/webauthn.WebAuthn", "FinishLogin ValidateLogin FinishDiscoverableLogin ValidateDiscoverableLogin FinishPasskeyLogin ValidatePasskeyLogin", verifiesPasskey)
		t.Add(pkg+"/webauthn.WebAuthn", "BeginLogin BeginMediatedLogin BeginDiscoverableLogin BeginDiscoverableMediatedLogin BeginRegistration BeginMediatedRegistration", makesChallenge)
	}
}

// exchangesCode is the model of the call that redeems a code. A provider that a tenant or the caller
// has chosen can name anyone, so it vouches for nobody.
func exchangesCode(e *models.Env, c *interp.Call) *flow.Value {
	if e.Request == nil || e.FieldOf(c.Arg(0), "Endpoint").Has&(flow.FromCaller|flow.FromRow) != 0 {
		return nil
	}
	err := flow.Unknown()
	return models.WithError(c, err, e.Select(err, flow.Zero, newGrant(e)))
}

func newGrant(e *models.Env) *flow.Value {
	models.StateOf[exchanges](&e.Request.Families).made = true
	token := flow.Something("grant")
	token.Model = grant{}
	return token
}

// RedeemsCode reports whether a call is a request to a token endpoint that the program has put together
// itself. The parameters that OAuth 2.0 prescribes show that.
func RedeemsCode(o models.OpaqueCall) bool {
	if !fetchingName.MatchString(o.Name) {
		return false
	}
	for site := range o.Stack {
		if slices.ContainsFunc(site.Frame.Func.Consts, func(c ir.Const) bool {
			return c.Kind == ir.StringConst && (c.Text == "client_secret" || c.Text == "code_verifier" || strings.Contains(c.Text, "grant_type=authorization_code"))
		}) {
			return true
		}
	}
	return false
}

// Redeemed returns the provider's reply to such a request, if the caller has had no part in it but the
// code, and no row can have chosen the provider. Otherwise it returns nil.
func Redeemed(e *models.Env, o models.OpaqueCall) *flow.Value {
	if e.Request == nil || o.Has&flow.FromCaller == 0 || o.Has&flow.FromRow != 0 || !RedeemsCode(o) || madeFrom(e, o.Inputs, func(v *flow.Value) bool {
		return v.Source == flow.FromCaller && !strings.EqualFold(v.Name, "code")
	}) {
		return nil
	}
	return newGrant(e)
}

// makesChallenge is the model of the calls that begin a passkey ceremony. They check nothing.
func makesChallenge(e *models.Env, c *interp.Call) *flow.Value {
	inputs := e.Inputs(c)
	return models.WithError(c, flow.Unknown(), flow.New(flow.Derived, c.Method, inputs...), flow.New(flow.Derived, c.Method, inputs...))
}

var fetchingName = naming.New(`^net/http\.(Client\.)?(Do|Get|Post|PostForm)$`)

// AsksProvider reports whether a call fetches something with a grant, and with nothing that the caller or
// a row could steer it by. The answer says who the caller is.
func AsksProvider(e *models.Env, o models.OpaqueCall) bool {
	if e.Request == nil || o.Func != nil || !models.StateOf[exchanges](&e.Request.Families).made || o.Has&(flow.FromCaller|flow.FromRow) != 0 {
		return false
	}
	results := o.Result.Members()
	remote := !o.Standard && (o.Context != nil || o.Method == "Do") && len(results) > 1 && slices.ContainsFunc(results, (*program.Type).IsError)
	if !remote && !fetchingName.MatchString(o.Name) || remote && (strings.HasPrefix(o.Method, "New") || strings.HasSuffix(results[0].Base().Name, ".Token")) {
		return false
	}
	found := false
	e.Walk(flow.NewList(withHeaders(e, o.Call, o.Inputs)...), flow.FromUnknown, func(v *flow.Value) bool {
		_, granted := v.Model.(grant)
		found = found || granted
		return !found
	})
	return found
}

// withHeaders adds, to what a client's call is given, the headers of the request that it sends.
func withHeaders(e *models.Env, c *interp.Call, inputs []*flow.Value) []*flow.Value {
	if !c.ArgType(len(c.Args) - 1).Is("net/http.Request") {
		return inputs
	}
	return append(slices.Clone(inputs), e.Current(e.FieldOf(c.Last(), "Header")))
}

// verifiesPasskey is the model of a call that checks the caller's assertion with a user's stored keys.
// It is given the user, or a function that finds one by the IDs in the assertion.
func verifiesPasskey(e *models.Env, c *interp.Call) *flow.Value {
	if e.Request == nil {
		return nil
	}
	user, err := c.Arg(1), flow.Unknown()
	var named []*flow.Value
	if c.Method != "FinishLogin" && c.Method != "ValidateLogin" {
		named = []*flow.Value{e.Part(e.Request.Body, "rawId"), e.Part(e.Request.Body, "userHandle")}
		e.Authorizer.Claimed(c, named...)
		found := e.ApplyOrUnknown(c.Site, user, named...)
		user, err = e.Member(found, 0), e.Select(e.Member(found, 1), models.NewError(), err)
	}
	credential := e.If(user, func() *flow.Value {
		keys := e.Current(e.InvokeOrUnknown(c.Site, user, "WebAuthnCredentials"))
		named = append(named, e.Snapshot(e.InvokeOrUnknown(c.Site, user, "WebAuthnID")))
		key := e.Snapshot(e.Read(flow.Address(keys, flow.AnyElement)))
		e.Authorizer.SignatureChecked(c.Site, flow.Negate(err), key, named...)
		return key
	}, func() *flow.Value { return flow.Zero })
	if len(c.Result.Members()) > 2 {
		return models.WithError(c, err, user, credential)
	}
	return models.WithError(c, err, credential)
}
