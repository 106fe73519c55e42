package toolgates

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var strength = map[string]int{"read": 1, "write": 2}

func scopeSet(ctx context.Context) map[string]bool {
	set := map[string]bool{}
	for _, scope := range auth.TokenInfoFromContext(ctx).Scopes {
		set[scope] = true
	}
	return set
}

func SkipsSetByHint(s *mcp.Server) {
	t := tool("set_mute", false)
	s.AddTool(t, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if !t.Annotations.ReadOnlyHint && !scopeSet(ctx)["write"] { // want "annotation-as-permission"
			return nil, errRefused
		}
		return mute(ctx, req)
	})
}

func RanksRoles() *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "ranked"}, nil)
	s.AddTool(tool("ranked_mute", false), func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if role, _ := auth.TokenInfoFromContext(ctx).Extra["role"].(string); strength[role] < strength["write"] {
			return nil, errRefused
		}
		return mute(ctx, req)
	})
	s.AddTool(tool("unranked_mute", false), func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		muteAll(ctx) // want "missing-scope-check: .*unranked_mute"
		return nil, nil
	})
	return s
}
