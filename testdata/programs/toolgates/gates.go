// Package toolgates puts annotations to good and bad use in both MCP SDKs.
package toolgates

import (
	"context"
	"database/sql"
	"errors"
	"log"
	"slices"

	mark3 "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var (
	db         *sql.DB
	errRefused = errors.New("refused")
)

func granted(ctx context.Context, scope string) bool {
	return slices.Contains(auth.TokenInfoFromContext(ctx).Scopes, scope)
}

func muteAll(ctx context.Context) {
	db.Exec(`UPDATE alarms SET muted = 1 WHERE team_id = ?`, auth.TokenInfoFromContext(ctx).Extra["team"])
}

func mute(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	muteAll(ctx)
	return &mcp.CallToolResult{}, nil
}

func count(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var n int
	db.QueryRow(`SELECT count(*) FROM alarms WHERE team_id = ?`, auth.TokenInfoFromContext(ctx).Extra["team"]).Scan(&n)
	return &mcp.CallToolResult{StructuredContent: n}, nil
}

func tool(name string, readOnly bool) *mcp.Tool {
	return &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}}
}

func needs(scope string, next mcp.ToolHandler) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if !granted(ctx, scope) {
			return nil, errRefused
		}
		return next(ctx, req)
	}
}

func WrapsByHint(s *mcp.Server) {
	add := func(t *mcp.Tool, handler mcp.ToolHandler) {
		if !t.Annotations.ReadOnlyHint { // want "annotation-as-permission: .*ReadOnlyHint"
			handler = needs("write", handler)
		}
		s.AddTool(t, handler)
	}
	add(tool("wrapped_count", true), count)
	add(tool("wrapped_mute", false), mute)
}

func PicksScopeByHint(s *mcp.Server) {
	t := tool("picked_mute", false)
	s.AddTool(t, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		scope := "write"
		if t.Annotations.ReadOnlyHint { // want "annotation-as-permission"
			scope = "read"
		}
		if !granted(ctx, scope) {
			return nil, errRefused
		}
		return mute(ctx, req)
	})
}

func LogsByHint(s *mcp.Server) {
	t := tool("logged_mute", false)
	s.AddTool(t, needs("write", func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if !t.Annotations.ReadOnlyHint {
			log.Print("a change by ", req.Extra.TokenInfo.UserID)
		}
		return mute(ctx, req)
	}))
}

func ListsByHint(s *mcp.Server, browseOnly bool) {
	for t, handler := range map[*mcp.Tool]mcp.ToolHandler{tool("listed_count", true): needs("read", count)} {
		if browseOnly && !t.Annotations.ReadOnlyHint {
			continue
		}
		s.AddTool(t, handler)
	}
}

type silenceParams struct {
	mcp.ParamsBase
	ID int64 `json:"id"`
}

func CustomMethod(s *mcp.Server) error {
	return mcp.AddReceivingCustomMethod(s, "alarms/silence", func(_ context.Context, _ *mcp.ServerSession, in *silenceParams) (*mcp.CallToolResult, error) {
		db.Exec(`UPDATE alarms SET muted = 1 WHERE id = ?`, in.ID) // want "unchecked-id" "id-only-write"
		return nil, nil
	})
}

func harmless(t mark3.Tool) bool {
	hint := t.Annotations.DestructiveHint // want "annotation-as-permission: .*DestructiveHint"
	return hint != nil && !*hint
}

func LooksUpHint() *server.MCPServer {
	s := server.NewMCPServer("alarms", "1")
	s.Use(func(next server.ToolHandlerFunc) server.ToolHandlerFunc {
		return func(ctx context.Context, req mark3.CallToolRequest) (*mark3.CallToolResult, error) {
			if granted(ctx, "write") || harmless(s.GetTool(req.Params.Name).Tool) {
				return next(ctx, req)
			}
			return nil, errRefused
		}
	})
	s.AddTool(mark3.NewTool("mute"), func(ctx context.Context, _ mark3.CallToolRequest) (*mark3.CallToolResult, error) {
		muteAll(ctx)
		return nil, nil
	})
	return s
}
