package models

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

func addTokens(t table) {
	for _, pkg := range []string{"github.com/golang-jwt/jwt", "github.com/dgrijalva/jwt-go", "github.com/form3tech-oss/jwt-go"} {
		for _, owner := range []string{pkg, pkg + ".Parser"} {
			t.add(owner, "Parse ParseWithClaims ParseUnverified", parseGolangJWT)
		}
	}
	addJWX(t)
	addOIDC(t)
	for _, pkg := range []string{"github.com/go-jose/go-jose/jwt", "gopkg.in/square/go-jose.v2/jwt"} {
		t.add(pkg, "ParseSigned", returns(0))
		t.add(pkg+".JSONWebToken", "Claims UnsafeClaimsWithoutVerification", func(e *Env, c *interp.Call) *flow.Value {
			claims, err := e.claimsOf(c.Site, c.Arg(0), c.Method == "Claims")
			for _, target := range e.elements(c.Last()) {
				e.Write(e.Resolve(target).Unboxed(), claims)
			}
			return err
		})
	}
	addSignatures(t)
	t.add("net/url.URL", "Hostname", func(e *Env, c *interp.Call) *flow.Value {
		host := e.Opaque(c)
		e.hostRead(c.Site, c.Arg(0), host)
		return host
	})
}

// claimsOf returns the claims of a token, and the error of parsing it. Unverified claims count as the
// principal too, so that the fault is reported once, where they are parsed.
func (e *Env) claimsOf(at interp.Site, raw *flow.Value, verifies bool) (claims, err *flow.Value) {
	claims, err = e.Prover.Principal("claims"), flow.Unknown()
	token := &trace.Token{Moment: e.Now(at), Raw: raw}
	if verifies {
		token.Failure = err
		e.verification(at, raw, flow.Negate(err))
	}
	if e.request != nil && (!verifies || dropsError(at)) {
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

func (e *Env) verification(at interp.Site, input, success *flow.Value) {
	v := &trace.Verification{Moment: e.Now(at), Input: input}
	e.Store(&v.Passed, success)
	e.Record(v)
}

func parseGolangJWT(e *Env, c *interp.Call) *flow.Value {
	first := 0
	if c.Recv != nil {
		first = 1
	}
	verifies := c.Method != "ParseUnverified" && !slices.ContainsFunc(c.Args, e.allowsUnsigned)
	claims, err := e.claimsOf(c.Site, c.Arg(first), verifies)
	if c.Method != "Parse" {
		target := c.Arg(first + 1)
		e.Write(e.Resolve(target).Unboxed(), claims)
		claims = target
	}
	token := flow.With(flow.With(flow.Unknown(), "Claims", claims), "Valid", flow.Negate(err))
	return withError(c, err, e.NewObject("token", token))
}

// allowsUnsigned reports whether a value is a key function that accepts the algorithm "none".
func (e *Env) allowsUnsigned(v *flow.Value) bool {
	fn := e.Program.Func(v.Name)
	return v.Kind == flow.Closure && fn != nil && slices.ContainsFunc(fn.Consts, func(c ir.Const) bool {
		return c.Kind == ir.StringConst && c.Text == "none signing method allowed"
	})
}

func addJWX(t table) {
	const jwt = "github.com/lestrrat-go/jwx/jwt"
	t.add(jwt, "WithVerify WithValidate WithAudience WithIssuer WithAcceptableSkew", makesOption)
	t.add(jwt, "Parse ParseString ParseReader ParseRequest ParseHeader ParseCookie ParseInsecure", func(e *Env, c *interp.Call) *flow.Value {
		// Any option that is not known may be the one that gives the key.
		keyed := slices.ContainsFunc(e.elements(c.Last()), func(v *flow.Value) bool {
			name, holder := modelOf[option](e, v)
			return holder == nil || name == "WithVerify" && holder.Args[0] != flow.Zero
		})
		disabled := slices.Contains(e.options(c.Last(), "WithVerify"), flow.Zero)
		claims, err := e.claimsOf(c.Site, c.Arg(0), keyed && !disabled && c.Method != "ParseInsecure")
		return withError(c, err, claims)
	})
	t.add(jwt+".Token", "Subject Audience Issuer", func(e *Env, c *interp.Call) *flow.Value { return c.Yield(e.field(c.Arg(0), c.Method)) })
	t.add(jwt+".Token", "PrivateClaims AsMap", returns(0))
	t.add(jwt+".Token", "Get", func(e *Env, c *interp.Call) *flow.Value {
		claim := e.keyed(c.Arg(0), c.Arg(1))
		if len(c.Args) < 3 {
			return c.Yield(claim)
		}
		e.Write(e.Resolve(c.Last()).Unboxed(), claim)
		return c.Yield()
	})
}

func addOIDC(t table) {
	const skips = "InsecureSkipSignatureCheck"
	for _, pkg := range []string{"github.com/coreos/go-oidc/oidc", "github.com/coreos/go-oidc"} {
		verifier := func(e *Env, c *interp.Call) *flow.Value {
			return e.NewObject("", flow.With(flow.Unknown(), skips, e.field(c.Last(), skips)))
		}
		t.add(pkg, "NewVerifier", verifier)
		t.add(pkg+".Provider", "Verifier VerifierContext", verifier)
		t.add(pkg+".IDTokenVerifier", "Verify", func(e *Env, c *interp.Call) *flow.Value {
			claims, err := e.claimsOf(c.Site, c.Last(), e.field(c.Arg(0), skips) != flow.True)
			// Nothing is returned beside an error.
			return withError(c, err, e.Select(err, flow.Zero, claims))
		})
		t.add(pkg+".IDToken", "Claims", decodes(0, 1, jsonTags))
	}
}

func addSignatures(t table) {
	t.add("crypto/hmac", "Equal", comparesSecrets)
	t.add("crypto/subtle", "ConstantTimeCompare", func(e *Env, c *interp.Call) *flow.Value {
		return e.Select(comparesSecrets(e, c), flow.True, flow.Zero)
	})
	for pkg, names := range map[string]string{"crypto/rsa": "VerifyPKCS1v15 VerifyPSS", "crypto/ecdsa": "Verify VerifyASN1", "crypto/ed25519": "Verify"} {
		t.add(pkg, names, func(e *Env, c *interp.Call) *flow.Value {
			result := flow.Unknown()
			success := e.Success(c.Result.Members(), result)
			e.Prover.Verify(success, c.Args[1:]...)
			e.verification(c.Site, flow.NewList(c.Args...), success)
			return result
		})
	}
	// Another service may be asked whether a token is good.
	asks := func(e *Env, c *interp.Call) *flow.Value {
		e.verification(c.Site, nil, flow.True)
		return nil
	}
	t.add("net/http.Client", "Do Get Post PostForm", asks)
	t.add("net/http", "Get Post PostForm", asks)
}

// comparesSecrets is the model of a constant-time comparison, which vouches for all that was signed.
func comparesSecrets(e *Env, c *interp.Call) *flow.Value {
	a, b := e.Snapshot(c.Arg(0)), e.Snapshot(c.Arg(1))
	equal := e.Equal(a, b)
	e.Prover.Verify(equal, a, b)
	if e.Prover.IsOperatorTest(a, b) || e.Prover.IsOperatorTest(b, a) {
		e.Prover.Promote(equal)
	}
	e.verification(c.Site, flow.NewList(a, b), equal)
	return equal
}

// payloadOr returns the claims that a source stands for if it is a segment of the caller's token,
// decoded by hand, and otherwise the source.
func (e *Env) payloadOr(at interp.Site, source *flow.Value) *flow.Value {
	if source.Has&flow.FromCaller == 0 || source.Kind == flow.Symbol {
		return source
	}
	var decoded, split, credential bool
	e.Walk(source, flow.FromCaller, func(v *flow.Value) bool {
		if v.Kind == flow.Converted || v.Kind == flow.Derived {
			decoded = decoded || v.Name == "DecodeString" || v.Name == "DecodeSegment"
			split = split || decoded && (strings.HasPrefix(v.Name, "Split") || v.Name == "Cut")
		}
		credential = credential || split && authz.IsCredential(v)
		return v.Kind != flow.Derived || v.Name == "DecodeSegment"
	})
	if !credential {
		return source
	}
	claims, _ := e.claimsOf(at, source, false)
	return claims
}

func (e *Env) hostRead(at interp.Site, url, host *flow.Value) {
	if e.request != nil && host.Has&flow.FromPrincipal != 0 {
		e.Record(&trace.Host{Moment: e.Now(at), URL: url, Value: host})
	}
}
