package tokens

import (
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"log"
	"net/url"
	"slices"
	"strings"

	"github.com/go-jose/go-jose/v4"
	josejwt "github.com/go-jose/go-jose/v4/jwt"
	"github.com/golang-jwt/jwt/v5"
	"github.com/lestrrat-go/jwx/v2/jwa"
	jwx "github.com/lestrrat-go/jwx/v2/jwt"
)

type claims struct {
	jwt.RegisteredClaims
	AccountID string `json:"account_id"`
	ClientID  string `json:"client_id"`
}

func (d *depot) key(*jwt.Token) (any, error) { return d.secret, nil }

func (d *depot) verified(raw string) (*claims, bool) {
	c := &claims{}
	_, err := jwt.ParseWithClaims(raw, c, d.key)
	return c, err == nil
}

func (d *depot) peeked(raw string) (string, bool) {
	token, _, err := new(jwt.Parser).ParseUnverified(raw, jwt.MapClaims{}) // want "weak-token-check: .*without verifying"
	if err != nil {
		return "", false
	}
	account, ok := token.Claims.(jwt.MapClaims)["account"].(string)
	return account, ok
}

func (d *depot) peekedThenVerified(raw string) (string, bool) {
	var c claims
	jwt.NewParser().ParseUnverified(raw, &c)
	log.Print(c.Subject)
	_, ok := d.verified(raw)
	return c.AccountID, ok
}

func (d *depot) fallsBack(raw string) (string, bool) {
	if c, ok := d.verified(raw); ok {
		return c.AccountID, true
	}
	var c claims
	_, _, err := jwt.NewParser().ParseUnverified(raw, &c) // want "weak-token-check"
	return c.AccountID, err == nil
}

func (d *depot) errorDropped(raw string) (string, bool) {
	var c claims
	jwt.ParseWithClaims(raw, &c, d.key) // want "weak-token-check: .*does not refuse"
	return c.AccountID, true
}

func (d *depot) validTested(raw string) (string, bool) {
	var c claims
	token, _ := jwt.ParseWithClaims(raw, &c, d.key)
	return c.AccountID, token != nil && token.Valid
}

func (d *depot) unsigned(raw string) (string, bool) {
	var c claims
	_, err := jwt.ParseWithClaims(raw, &c, func(*jwt.Token) (any, error) { return jwt.UnsafeAllowNoneSignatureType, nil }) // want "weak-token-check"
	return c.AccountID, err == nil
}

func subjectOf(token jwx.Token, err error) (string, bool) {
	if err != nil {
		return "", false
	}
	return token.Subject(), true
}

func (d *depot) jwxInsecure(raw string) (string, bool) {
	return subjectOf(jwx.ParseInsecure([]byte(raw))) // want "weak-token-check"
}

func (d *depot) jwxUnverified(raw string) (string, bool) {
	return subjectOf(jwx.ParseString(raw, jwx.WithVerify(false), jwx.WithValidate(true))) // want "weak-token-check"
}

func (d *depot) jwxKeyed(raw string) (string, bool) {
	return subjectOf(jwx.ParseString(raw, jwx.WithKey(jwa.RS256, d.public)))
}

func (d *depot) oidcLax(raw string) (string, bool) {
	token, err := d.lax.Verify(context.TODO(), raw) // want "weak-token-check"
	var c claims
	if err != nil || token.Claims(&c) != nil {
		return "", false
	}
	return c.AccountID, true
}

func (d *depot) oidcStrict(raw string) (string, bool) {
	token, err := d.strict.Verify(context.TODO(), raw)
	if err != nil {
		return "", false
	}
	return token.Subject, true
}

func (d *depot) joseUnsafe(raw string) (string, bool) {
	var c claims
	token, err := josejwt.ParseSigned(raw, []jose.SignatureAlgorithm{jose.RS256})
	ok := err == nil && token.UnsafeClaimsWithoutVerification(&c) == nil // want "weak-token-check"
	return c.AccountID, ok
}

func (d *depot) joseKeyed(raw string) (string, bool) {
	var c claims
	token, err := josejwt.ParseSigned(raw, []jose.SignatureAlgorithm{jose.RS256})
	ok := err == nil && token.Claims(d.public, &c) == nil
	return c.AccountID, ok
}

func (d *depot) byHand(raw string) (string, bool) {
	parts := strings.Split(raw, ".")
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	var c claims
	if err != nil || json.Unmarshal(payload, &c) != nil { // want "weak-token-check"
		return "", false
	}
	return c.AccountID, true
}

func (d *depot) byHandSigned(raw string) (string, bool) {
	parts := strings.Split(raw, ".")
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	var c claims
	if rsa.VerifyPKCS1v15(d.public, crypto.SHA256, digest[:], signature) != nil || json.Unmarshal(payload, &c) != nil {
		return "", false
	}
	return c.AccountID, true
}

func (d *depot) hostOnly(raw string) (string, bool) {
	c, ok := d.verified(raw)
	audiences, _ := c.GetAudience()
	return c.AccountID, ok && slices.ContainsFunc(audiences, func(audience string) bool {
		u, err := url.Parse(audience)
		return err == nil && strings.EqualFold(u.Host, d.self.Host) // want "weak-token-check: .*by host alone"
	})
}

func (d *depot) hostAndPath(raw string) (string, bool) {
	c, ok := d.verified(raw)
	u, err := url.Parse(c.Audience[0])
	return c.AccountID, ok && err == nil && u.Host == d.self.Host && u.Path == d.self.Path
}
