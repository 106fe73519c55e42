// Package tokens models the parsing of JWTs and OIDC tokens, and the checking of signatures.
package tokens

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// Register adds the family's models to the table.
func Register(t models.Table) {
	for _, pkg := range []string{"github.com/golang-jwt/jwt", "github.com/dgrijalva/jwt-go", "github.com/form3tech-oss/jwt-go"} {
		for _, owner := range []string{pkg, pkg + ".Parser"} {
			t.Add(owner, "Parse ParseWithClaims ParseUnverified", parseGolangJWT)
		}
		t.Add(pkg+"/request", "ParseFromRequest ParseFromRequestWithClaims", parseGolangJWTRequest)
		t.Add(pkg+"/request", "WithClaims", models.MakesOption)
	}
	addJWX(t)
	addOIDC(t)
	for _, pkg := range []string{"github.com/go-jose/go-jose/jwt", "gopkg.in/square/go-jose.v2/jwt"} {
		t.Add(pkg, "ParseSigned", models.Returns(0))
		t.Add(pkg+".JSONWebToken", "Claims UnsafeClaimsWithoutVerification", func(e *models.Env, c *interp.Call) *flow.Value {
			claims, err := claimsOf(e, c.Site, c.Arg(0), c.Method == "Claims")
			for _, target := range e.AllElements(c.Last()) {
				e.Fill(target, claims)
			}
			return err
		})
	}
	addSignatures(t)
	addSealing(t)
	addSignIn(t)
	t.Add("net/url.URL", "Hostname", func(e *models.Env, c *interp.Call) *flow.Value {
		host := e.Opaque(c)
		HostRead(e, c.Site, c.Arg(0), host)
		return host
	})
}

// claimsOf returns the claims of a token, and the error of parsing it. Unverified claims count as the
// principal too, so that the fault is reported once, where they are parsed.
func claimsOf(e *models.Env, at interp.Site, raw *flow.Value, verifies bool) (claims, err *flow.Value) {
	claims, err = e.Authorizer.Claims(), flow.Unknown()
	token := &trace.Token{Moment: e.Now(at), Raw: raw}
	if verifies {
		token.Failure = err
		recordVerification(e, at, raw, flow.Negate(err))
	}
	if e.Request != nil && (!verifies || dropsError(at)) {
		claims.Model = token
		e.Record(token)
	}
	return claims, err
}

// dropsError reports whether nothing uses the last result of a call.
func dropsError(call interp.Site) bool {
	result, fn := ir.Operand(call.Instr.Dest), call.Frame.Func
	if last := len(call.Frame.Type(call.Instr.Type).Members()) - 1; last > 0 {
		tuple := result
		result = -1
		for in := range fn.Instrs {
			if in.Op == ir.Extract && in.Args[0] == tuple && int(in.Index) == last {
				result = ir.Operand(in.Dest)
			}
		}
	}
	for in := range fn.Instrs {
		if result >= 0 && slices.Contains(in.Args, result) {
			return false
		}
	}
	return true
}

func recordVerification(e *models.Env, at interp.Site, input, success *flow.Value) *trace.Verification {
	v := &trace.Verification{Moment: e.Now(at), Input: input}
	e.Store(&v.Passed, success)
	e.Record(v)
	return v
}

func parseGolangJWT(e *models.Env, c *interp.Call) *flow.Value {
	first := 0
	if c.Recv != nil {
		first = 1
	}
	var target *flow.Value
	if c.Method != "Parse" {
		target = c.Arg(first + 1)
	}
	return golangJWT(e, c, c.Arg(first), target)
}

func parseGolangJWTRequest(e *models.Env, c *interp.Call) *flow.Value {
	var target *flow.Value
	if c.Method == "ParseFromRequestWithClaims" {
		target = c.Arg(2)
	} else if given := e.Options(c.Last(), "WithClaims"); len(given) > 0 {
		target = given[0]
	}
	return golangJWT(e, c, models.HeaderSource.Read(e, flow.Text("Authorization")), target)
}

// golangJWT returns a token with its claims, which go in the target if there is one. They are there
// beside any error, also where the signature is forged.
func golangJWT(e *models.Env, c *interp.Call, raw, target *flow.Value) *flow.Value {
	var claims, err *flow.Value
	if c.Method == "ParseUnverified" || slices.ContainsFunc(c.Args, func(v *flow.Value) bool { return allowsUnsigned(e, v) }) {
		claims, err = claimsOf(e, c.Site, raw, false)
	} else {
		// It is valid, forged, or signed but refused for its claims, as when it has expired.
		outcome := e.Fork(3)
		claims, err = e.Authorizer.Claims(), outcome.Choose(flow.Zero, models.NewError(), flow.Something("invalid claims"))
		recordVerification(e, c.Site, raw, flow.Negate(err))
		if e.Request != nil {
			token := &trace.Token{Moment: e.Now(c.Site), Raw: raw, Failure: outcome.Choose(flow.Zero, flow.True, flow.Zero)}
			claims.Model = token
			e.Record(token)
		}
	}
	if target != nil {
		e.Fill(target, claims)
		claims = target
	}
	token := flow.With(flow.With(flow.Unknown(), "Claims", claims), "Valid", flow.Negate(err))
	return models.WithError(c, err, e.NewObject("token", token))
}

// allowsUnsigned reports whether a value is a key function that accepts the algorithm "none".
func allowsUnsigned(e *models.Env, v *flow.Value) bool {
	fn := e.Program.Func(v.Name)
	return v.Kind == flow.Closure && fn != nil && slices.ContainsFunc(fn.Consts, func(c ir.Const) bool {
		return c.Kind == ir.StringConst && c.Text == "none signing method allowed"
	})
}

const jwx = "github.com/lestrrat-go/jwx/jwt"

var jwxRows = []models.Row{
	{Owner: jwx, Names: "WithVerify WithValidate WithAudience WithIssuer WithAcceptableSkew", Model: models.MakesOption},
	{Owner: jwx + ".Token", Names: "PrivateClaims AsMap", Model: models.Returns(0)},
}

func addJWX(t models.Table) {
	t.AddRows("", jwxRows)
	t.Add(jwx, "Parse ParseString ParseReader ParseRequest ParseHeader ParseCookie ParseInsecure", func(e *models.Env, c *interp.Call) *flow.Value {
		// Any option that is not known may be the one that gives the key.
		keyed := slices.ContainsFunc(e.AllElements(c.Last()), func(v *flow.Value) bool {
			name, holder := models.ModelOf[models.Option](e, v)
			return holder == nil || name == "WithVerify" && holder.Args[0] != flow.Zero
		})
		disabled := slices.Contains(e.Options(c.Last(), "WithVerify"), flow.Zero)
		claims, err := claimsOf(e, c.Site, c.Arg(0), keyed && !disabled && c.Method != "ParseInsecure")
		return models.WithError(c, err, claims)
	})
	t.Add(jwx+".Token", "Subject Audience Issuer", func(e *models.Env, c *interp.Call) *flow.Value { return c.Yield(e.FieldOf(c.Arg(0), c.Method)) })
	t.Add(jwx+".Token", "Get", func(e *models.Env, c *interp.Call) *flow.Value {
		claim := e.Keyed(c.Arg(0), c.Arg(1))
		if len(c.Args) < 3 {
			return c.Yield(claim)
		}
		e.Fill(c.Last(), claim)
		return c.Yield()
	})
}

func addOIDC(t models.Table) {
	const skips = "InsecureSkipSignatureCheck"
	for _, pkg := range []string{"github.com/coreos/go-oidc/oidc", "github.com/coreos/go-oidc"} {
		verifier := func(e *models.Env, c *interp.Call) *flow.Value {
			return e.NewObject("", flow.With(flow.New(flow.Derived, c.Method, e.Inputs(c)...), skips, e.FieldOf(c.Last(), skips)))
		}
		t.Add(pkg, "NewVerifier", verifier)
		t.Add(pkg+".Provider", "Verifier VerifierContext", verifier)
		t.Add(pkg+".Provider", "UserInfo", func(e *models.Env, c *interp.Call) *flow.Value {
			err := flow.Unknown()
			return models.WithError(c, err, e.Select(err, flow.Zero, e.Authorizer.Claims()))
		})
		t.Add(pkg+".IDTokenVerifier", "Verify", func(e *models.Env, c *interp.Call) *flow.Value {
			claims, err := claimsOf(e, c.Site, c.Last(), e.FieldOf(c.Arg(0), skips) != flow.True)
			checksWithStoredKey(e, c, flow.Negate(err))
			// Nothing is returned beside an error.
			return models.WithError(c, err, e.Select(err, flow.Zero, claims))
		})
	}
}

// checksWithStoredKey is told of a verifier of single sign-on. One that was set up from a tenant's row vouches for that row.
func checksWithStoredKey(e *models.Env, c *interp.Call, success *flow.Value) {
	var stored []*flow.Value
	e.Search(c.Arg(0), flow.FromRow, func(v *flow.Value) bool {
		if v.Source == flow.FromRow {
			stored = append(stored, v)
		}
		return v.Source == 0
	})
	if len(stored) > 0 {
		e.Authorizer.SignatureChecked(c.Site, success, flow.NewList(stored...))
	}
}

func addSignatures(t models.Table) {
	t.Add("github.com/crewjam/saml.ServiceProvider", "ParseResponse ParseXMLResponse", func(e *models.Env, c *interp.Call) *flow.Value {
		result := e.Opaque(c)
		checksWithStoredKey(e, c, e.Success(c.Result.Members(), result))
		return result
	})
	t.Add("crypto/hmac", "Equal", comparesSecrets)
	t.Add("crypto/subtle", "ConstantTimeCompare", func(e *models.Env, c *interp.Call) *flow.Value {
		return e.Select(comparesSecrets(e, c), flow.True, flow.Zero)
	})
	for pkg, names := range map[string]string{"crypto/rsa": "VerifyPKCS1v15 VerifyPSS", "crypto/ecdsa": "Verify VerifyASN1", "crypto/ed25519": "Verify"} {
		t.Add(pkg, names, func(e *models.Env, c *interp.Call) *flow.Value {
			result := flow.Unknown()
			success := e.Success(c.Result.Members(), result)
			e.Authorizer.SignatureChecked(c.Site, success, e.Input(c.Arg(0)), c.Args[1:]...)
			coversForm(e, c.Site, success, e.Input(c.Arg(0)), e.Inputs(c)...)
			recordVerification(e, c.Site, flow.NewList(c.Args...), success)
			return result
		})
	}
	// Another service may be asked whether a token is good.
	asks := func(e *models.Env, c *interp.Call) *flow.Value {
		var sent []*flow.Value
		for _, arg := range c.Args {
			sent = append(sent, e.Input(arg))
		}
		recordVerification(e, c.Site, flow.NewList(withHeaders(e, c, sent)...), flow.True).Remote = true
		return nil
	}
	t.Add("net/http.Client", "Do Get Post PostForm", asks)
	t.Add("net/http", "Get Post PostForm", asks)
}

// comparesSecrets is the model of a constant-time comparison.
func comparesSecrets(e *models.Env, c *interp.Call) *flow.Value {
	a, b := e.Snapshot(c.Arg(0)), e.Snapshot(c.Arg(1))
	equal := e.Equal(a, b)
	e.Authorizer.SecretsCompared(c.Site, equal, a, b)
	coversForm(e, c.Site, equal, flow.NewList(a, b), a, b)
	recordVerification(e, c.Site, flow.NewList(a, b), equal)
	return equal
}

// PayloadOr returns the claims that a source stands for if it is a segment of the caller's token,
// decoded by hand, and otherwise the source.
func PayloadOr(e *models.Env, at interp.Site, source *flow.Value) *flow.Value {
	if source.Has&flow.FromCaller == 0 || source.Kind == flow.Symbol {
		return source
	}
	var decoded, split, credential bool
	e.Walk(source, flow.FromCaller, func(v *flow.Value) bool {
		if v.Kind == flow.Converted || v.Kind == flow.Derived {
			decoded = decoded || v.Name == "DecodeString" || v.Name == "DecodeSegment"
			split = split || decoded && (strings.HasPrefix(v.Name, "Split") || v.Name == "Cut")
		}
		credential = credential || split && e.Authorizer.IsCredential(v)
		return v.Kind != flow.Derived || v.Name == "DecodeSegment"
	})
	if !credential {
		return source
	}
	claims, _ := claimsOf(e, at, source, false)
	return claims
}

// HostRead records that the program reads the host of a URL that comes from the principal.
func HostRead(e *models.Env, at interp.Site, url, host *flow.Value) {
	if e.Request != nil && host.Has&flow.FromPrincipal != 0 {
		e.Record(&trace.Host{Moment: e.Now(at), URL: url, Value: host})
	}
}
