// Server offers the store's recipes as MCP tools.
package main

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/testdata/facts/store"
)

type input struct {
	ID   string `json:"id"`
	Team string `json:"team_id"`
}

type output struct {
	Title string
	Count int
}

var recipes store.Recipes

func hide(err error) error {
	if err != nil {
		return errors.New("not available")
	}
	return nil
}

func title(ctx context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, output, error) {
	title, err := recipes.Title(ctx, in.ID) // want `unchecked-id \(error\)`
	return nil, output{Title: title}, hide(err)
}

func countAny(ctx context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, output, error) {
	n, err := recipes.Count(ctx, in.Team) // want `principal-from-args \(error\)`
	return nil, output{Count: n}, hide(err)
}

func countOwn(ctx context.Context, req *mcp.CallToolRequest, _ input) (*mcp.CallToolResult, output, error) {
	n, err := recipes.Count(ctx, req.Extra.TokenInfo.Extra["team_id"].(string))
	return nil, output{Count: n}, hide(err)
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "recipes"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "title"}, title)
	mcp.AddTool(server, &mcp.Tool{Name: "count_any"}, countAny)
	mcp.AddTool(server, &mcp.Tool{Name: "count_own"}, countOwn)
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}
