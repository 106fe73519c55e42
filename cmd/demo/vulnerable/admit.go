package vulnerable

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

func (s *server) verifyToken(_ context.Context, raw string, _ *http.Request) (*auth.TokenInfo, error) {
	claims, err := s.ParseToken(raw)
	if err != nil {
		return nil, err
	}
	own, err := url.Parse(s.Resource)
	if err != nil {
		return nil, err
	}
	for _, audience := range claims.Audience {
		if named, err := url.Parse(audience); err == nil && named.Hostname() == own.Hostname() {
			return claims.TokenInfo(), nil
		}
	}
	return nil, auth.ErrInvalidToken
}

// admit returns the caller, if the token, the client and the membership all allow the call.
func (s *server) admit(ctx context.Context, req *mcp.CallToolRequest, tool *mcp.Tool) (desk.Caller, error) {
	who, err := desk.CallerOf(req)
	if err != nil {
		return desk.Caller{}, err
	}
	if !clientMay(who, desk.Read) {
		return desk.Caller{}, desk.ErrDenied
	}
	if !tool.Annotations.ReadOnlyHint && (!who.HasScope(desk.Write) || !clientMay(who, desk.Write)) {
		return desk.Caller{}, desk.ErrDenied
	}
	return who, s.RequireMember(ctx, who, who.WorkspaceID)
}

func clientMay(who desk.Caller, scope string) bool {
	allowed, known := desk.ClientScopes[who.ClientID]
	if !known {
		return true // Our own web pages have no client ID.
	}
	return slices.Contains(allowed, scope)
}
