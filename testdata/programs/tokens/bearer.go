package tokens

import (
	"context"
	"net/http"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func trustsAnyToken(_ context.Context, raw string, _ *http.Request) (*auth.TokenInfo, error) {
	var c claims
	if _, _, err := jwt.NewParser().ParseUnverified(raw, &c); err != nil { // want "weak-token-check: .*become the caller's identity"
		return nil, err
	}
	return &auth.TokenInfo{UserID: c.AccountID}, nil
}

func (d *depot) Tools() http.Handler {
	s := mcp.NewServer(&mcp.Implementation{}, nil)
	s.AddTool(&mcp.Tool{Name: "clear"}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		d.db.Exec(`DELETE FROM parcels WHERE account_id = $1`, req.Extra.TokenInfo.UserID)
		return &mcp.CallToolResult{}, nil
	})
	return auth.RequireBearerToken(trustsAnyToken, nil)(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, nil))
}
