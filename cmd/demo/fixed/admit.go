package fixed

import (
	"context"
	"net/http"
	"slices"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

func (s *server) verifyToken(_ context.Context, raw string, _ *http.Request) (*auth.TokenInfo, error) {
	claims, err := s.ParseToken(raw, jwt.WithAudience(s.Resource))
	if err != nil {
		return nil, err
	}
	return claims.TokenInfo(), nil
}

// admit returns the caller, if the token, the client and the membership all allow the call.
func (s *server) admit(ctx context.Context, req *mcp.CallToolRequest, scope string) (desk.Caller, error) {
	who, err := desk.CallerOf(req)
	if err != nil {
		return desk.Caller{}, err
	}
	if !who.HasScope(scope) || !clientMay(who, scope) {
		return desk.Caller{}, desk.ErrDenied
	}
	return who, s.RequireMember(ctx, who, who.WorkspaceID)
}

func clientMay(who desk.Caller, scope string) bool {
	return slices.Contains(desk.ClientScopes[who.ClientID], scope)
}
