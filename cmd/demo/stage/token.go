package stage

import (
	"cmp"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

// Grant is what a token is issued for.
type Grant struct {
	User, Workspace, Client string
	Scopes                  []string
	// Path is that of the token's audience on the server's host. It defaults to the desk's own.
	Path string
}

// The seeded users, who may read and write. Ana is in Acme, Ben is in Birch, and Cleo is in both.
var (
	Ana  = Grant{User: "ana", Workspace: "acme", Client: "assistant", Scopes: []string{desk.Read, desk.Write}}
	Ben  = Grant{User: "ben", Workspace: "birch", Client: "assistant", Scopes: []string{desk.Read, desk.Write}}
	Cleo = Grant{User: "cleo", Workspace: "acme", Client: "assistant", Scopes: []string{desk.Read, desk.Write}}
)

// Through returns the grant for another OAuth client.
func (g Grant) Through(client string) Grant {
	g.Client = client
	return g
}

// Scoped returns the grant with other scopes.
func (g Grant) Scoped(scopes ...string) Grant {
	g.Scopes = scopes
	return g
}

// For returns the grant for another resource on the same host.
func (g Grant) For(path string) Grant {
	g.Path = path
	return g
}

// Claims returns what the issuer would say of a grant.
func (s *Stage) Claims(g Grant) *desk.Claims {
	return &desk.Claims{
		RegisteredClaims: jwt.RegisteredClaims{
			Issuer:    s.Desk.Issuer,
			Subject:   g.User,
			Audience:  jwt.ClaimStrings{s.origin + cmp.Or(g.Path, desk.Path)},
			ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour)),
		},
		Workspace: g.Workspace,
		Client:    g.Client,
		Scope:     strings.Join(g.Scopes, " "),
	}
}

// Sign makes a token with the issuer's key, which lasts only as long as the stage.
func (s *Stage) Sign(claims *desk.Claims) (string, error) {
	return jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(s.signKey)
}
