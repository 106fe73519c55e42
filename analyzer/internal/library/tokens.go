package library

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/interp"
)

func addTokens(t table) {
	for _, pkg := range []string{"github.com/golang-jwt/jwt", "github.com/dgrijalva/jwt-go"} {
		for _, owner := range []string{pkg, pkg + ".Parser"} {
			t.add(owner, "Parse ParseWithClaims ParseUnverified", parseToken)
		}
	}
	t.add("crypto/hmac", "Equal", comparesSecrets)
	t.add("crypto/subtle", "ConstantTimeCompare", func(e *Env, c *interp.Call) *flow.Value {
		return e.Select(comparesSecrets(e, c), flow.True, flow.Zero)
	})
}

func parseToken(e *Env, c *interp.Call) *flow.Value {
	claims := e.Ledger.Principal("claims")
	if c.Method != "Parse" {
		target := c.Arg(1)
		if c.Recv != nil {
			target = c.Arg(2)
		}
		e.Write(e.Resolve(target).Unboxed(), claims)
		claims = target
	}
	return c.Yield(e.NewObject("token", flow.With(flow.Unknown(), "Claims", claims)))
}

// comparesSecrets is the model of a constant-time comparison, which vouches for all that was signed.
func comparesSecrets(e *Env, c *interp.Call) *flow.Value {
	a, b := e.Snapshot(c.Arg(0)), e.Snapshot(c.Arg(1))
	equal := e.Equal(a, b)
	e.Ledger.Verify(equal, a, b)
	if e.Ledger.IsOperatorTest(a, b) || e.Ledger.IsOperatorTest(b, a) {
		e.Ledger.Promote(equal)
	}
	return equal
}
