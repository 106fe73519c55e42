// Package toolserver registers tools in each way that mark3labs/mcp-go has.
package toolserver

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/jmoiron/sqlx"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

type (
	request = mcp.CallToolRequest
	result  = mcp.CallToolResult
)

type clinic struct {
	db *sqlx.DB
	//tenantvet:privileged -- the reporting login reads every practice
	reporting *sqlx.DB
}

type staff struct {
	KeyID  int64  `db:"id"`
	OrgID  int64  `db:"org_id"`
	UserID int64  `db:"user_id"`
	Scopes string `db:"scopes"`
}

type staffKey struct{}

func signedIn(ctx context.Context) staff { return ctx.Value(staffKey{}).(staff) }

func (c *clinic) identify(ctx context.Context, r *http.Request) context.Context {
	var s staff
	if c.reporting.Get(&s, `SELECT id, org_id, user_id, scopes FROM api_keys WHERE token_hash = $1`, r.Header.Get("X-Api-Key")) != nil {
		return ctx
	}
	return context.WithValue(ctx, staffKey{}, s)
}

func (c *clinic) metered(next server.ToolHandlerFunc) server.ToolHandlerFunc {
	return func(ctx context.Context, req request) (*result, error) {
		c.db.Exec(`UPDATE usage_meters SET calls = calls + 1 WHERE org_id = $1`, signedIn(ctx).OrgID)
		return next(ctx, req)
	}
}

var errRefused = errors.New("refused")

func needs(scope string, next server.ToolHandlerFunc) server.ToolHandlerFunc {
	return func(ctx context.Context, req request) (*result, error) {
		if !strings.Contains(signedIn(ctx).Scopes, scope) {
			return nil, errRefused
		}
		return next(ctx, req)
	}
}

func reader(name string) mcp.Tool { return mcp.NewTool(name, mcp.WithReadOnlyHintAnnotation(true)) }

func Serve(db, reporting *sqlx.DB, session server.SessionWithTools, frozen bool) http.Handler {
	c := &clinic{db, reporting}
	s := server.NewMCPServer("clinic", "1", server.WithToolHandlerMiddleware(c.metered))
	s.AddTool(reader("one"), c.touchOne)
	s.AddTools(server.ServerTool{Tool: mcp.NewTool("many", mcp.WithToolAnnotation(mcp.ToolAnnotation{ReadOnlyHint: mcp.ToBoolPtr(true)})), Handler: c.touchMany})
	yes := true
	s.AddSessionTool("id", mcp.Tool{Name: "session", Annotations: mcp.ToolAnnotation{ReadOnlyHint: &yes}}, mcp.NewTypedToolHandler(c.touchTyped))
	s.AddTaskTools(server.ServerTaskTool{Tool: reader("task"), Handler: c.touchLater})
	session.SetSessionTools(map[string]server.ServerTool{"own": {Tool: reader("own"), Handler: c.touchInSession}})
	s.AddPrompts(server.ServerPrompt{Prompt: mcp.NewPrompt("brief"), Handler: c.brief})
	s.AddTool(reader("journalled"), c.metered(c.journalled))
	var options []mcp.ToolOption
	if frozen {
		options = append(options, mcp.WithReadOnlyHintAnnotation(true))
	}
	s.AddTool(mcp.NewTool("reset", options...), needs("write", c.reset))
	s.AddTool(mcp.NewTool("admit", mcp.WithReadOnlyHintAnnotation(false)), c.admit)
	for name, handler := range map[string]server.ToolHandlerFunc{
		"a": c.twoAnswers, "b": c.twoAnswersByMembership, "c": c.oneAnswer, "d": c.driverText, "e": c.census, "f": c.operatorCensus, "open": c.openCensus,
		"g": c.wholeRows, "h": c.cards, "i": c.blanked, "j": c.rowMap, "k": c.trimmedMap, "l": c.flagged, "m": c.ownEncoding,
	} {
		s.AddTool(reader(name), handler)
	}
	return server.NewStreamableHTTPServer(s, server.WithHTTPContextFunc(c.identify))
}
