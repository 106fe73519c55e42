package main

import (
	"context"
	"errors"
	"net/http"

	mark3 "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var errNotFound = errors.New("not found")

func mayUse(ctx context.Context, header http.Header) bool { return Owns(Team(ctx), header.Get("Kite")) }

func officialServer() http.Handler {
	s := mcp.NewServer(&mcp.Implementation{}, nil)
	s.AddTool(&mcp.Tool{Name: "name"}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{StructuredContent: Name(req.Extra.Header.Get("Kite"))}, nil
	})
	s.AddTool(&mcp.Tool{Name: "client"}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{StructuredContent: Name(req.ClientInfo().Name)}, nil // want "unchecked-id: .*ClientInfo.*error"
	})
	s.AddPrompt(&mcp.Prompt{Name: "prompt"}, func(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Description: Name(req.Extra.Header.Get("Kite"))}, nil
	})
	s.AddResource(&mcp.Resource{Name: "resource"}, func(_ context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return nil, errors.New(Name(req.Extra.Header.Get("Kite"))) // want "unchecked-id.*error"
	})
	s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			_, isTool := req.(*mcp.CallToolRequest)
			if (isTool || method == "prompts/get") && !mayUse(ctx, req.GetExtra().Header) {
				return nil, errNotFound
			}
			return next(ctx, method, req)
		}
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, nil)
}

func mark3Server() http.Handler {
	s := server.NewMCPServer("", "", server.WithPromptHandlerMiddleware(func(next server.PromptHandlerFunc) server.PromptHandlerFunc {
		return func(ctx context.Context, req mark3.GetPromptRequest) (*mark3.GetPromptResult, error) {
			if !mayUse(ctx, req.Header) {
				return nil, errNotFound
			}
			return next(ctx, req)
		}
	}))
	s.Use(func(next server.ToolHandlerFunc) server.ToolHandlerFunc {
		return func(ctx context.Context, req mark3.CallToolRequest) (*mark3.CallToolResult, error) {
			if !mayUse(ctx, req.Header) {
				return nil, errNotFound
			}
			return next(ctx, req)
		}
	})
	s.AddTool(mark3.NewTool("name"), func(_ context.Context, req mark3.CallToolRequest) (*mark3.CallToolResult, error) {
		return mark3.NewToolResultText(Name(req.Header.Get("Kite"))), nil
	})
	s.AddTool(mark3.NewTool("client"), func(ctx context.Context, _ mark3.CallToolRequest) (*mark3.CallToolResult, error) {
		client := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo).GetClientInfo()
		return mark3.NewToolResultText(Name(client.Name)), nil // want "unchecked-id: .*ClientInfo.*error"
	})
	s.AddTaskTool(mark3.NewTool("task"), func(_ context.Context, req mark3.CallToolRequest) (*mark3.CreateTaskResult, error) {
		return nil, errors.New(Name(req.Header.Get("Kite"))) // want "unchecked-id.*error"
	})
	s.AddPrompt(mark3.NewPrompt("prompt"), func(_ context.Context, req mark3.GetPromptRequest) (*mark3.GetPromptResult, error) {
		return &mark3.GetPromptResult{Description: Name(req.Header.Get("Kite"))}, nil
	})
	s.AddResource(mark3.NewResource("", "resource"), func(_ context.Context, req mark3.ReadResourceRequest) ([]mark3.ResourceContents, error) {
		return []mark3.ResourceContents{mark3.TextResourceContents{Text: Name(req.Header.Get("Kite"))}}, nil // want "unchecked-id.*error"
	})
	return server.NewStreamableHTTPServer(s)
}
