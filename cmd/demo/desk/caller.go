package desk

import (
	"context"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The scopes that a token can carry. None implies another.
const (
	Read  = "desk:read"
	Write = "desk:write"
	// Operator marks those who run the whole installation.
	Operator = "platform:admin"
)

// ClientScopes holds the most that each OAuth client may do, whatever its tokens say.
var ClientScopes = map[string][]string{
	"viewer":    {Read},
	"assistant": {Read, Write},
}

// Claims is the content of a bearer token.
type Claims struct {
	jwt.RegisteredClaims
	Workspace string `json:"workspace_id,omitempty"`
	Client    string `json:"client_id,omitempty"`
	Scope     string `json:"scope,omitempty"`
}

// Caller is a user, acting in a workspace through an OAuth client.
type Caller struct {
	UserID      string
	WorkspaceID string
	ClientID    string
	Scopes      []string
}

// HasScope reports whether the caller's token carries the scope.
func (c Caller) HasScope(scope string) bool { return slices.Contains(c.Scopes, scope) }

// ParseToken verifies a token's signature, issuer and expiry, and whatever more the options ask.
func (d *Desk) ParseToken(raw string, options ...jwt.ParserOption) (*Claims, error) {
	options = append(options, jwt.WithValidMethods([]string{"EdDSA"}), jwt.WithIssuer(d.Issuer), jwt.WithExpirationRequired())
	var claims Claims
	_, err := jwt.ParseWithClaims(raw, &claims, func(*jwt.Token) (any, error) { return d.Key, nil }, options...)
	if err != nil || claims.Subject == "" || claims.Workspace == "" {
		return nil, auth.ErrInvalidToken
	}
	return &claims, nil
}

// TokenInfo is the form in which the SDK carries the claims to a tool.
func (c *Claims) TokenInfo() *auth.TokenInfo {
	return &auth.TokenInfo{
		UserID:     c.Subject,
		Scopes:     strings.Fields(c.Scope),
		Expiration: c.ExpiresAt.Time,
		Extra:      map[string]any{"workspace_id": c.Workspace, "client_id": c.Client},
	}
}

// CallerOf returns whom the request's verified token names.
func CallerOf(req *mcp.CallToolRequest) (Caller, error) {
	if req.Extra == nil || req.Extra.TokenInfo == nil {
		return Caller{}, ErrDenied
	}
	token := req.Extra.TokenInfo
	workspace, _ := token.Extra["workspace_id"].(string)
	client, _ := token.Extra["client_id"].(string)
	return Caller{UserID: token.UserID, WorkspaceID: workspace, ClientID: client, Scopes: token.Scopes}, nil
}

// RequireMember fails unless the caller is a member of the workspace now.
func (d *Desk) RequireMember(ctx context.Context, who Caller, workspace string) error {
	var found int
	return Hide(d.DB.QueryRowContext(ctx,
		`SELECT 1 FROM memberships WHERE user_id = ? AND workspace_id = ?`, who.UserID, workspace).Scan(&found))
}
