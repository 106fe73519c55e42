package toolserver

import (
	"context"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
)

func (c *clinic) countVisit(ctx context.Context) *result {
	c.db.Exec(`UPDATE patients SET visits = visits + 1 WHERE org_id = $1`, signedIn(ctx).OrgID)
	return mcp.NewToolResultText("done")
}

func (c *clinic) touchOne(ctx context.Context, _ request) (*result, error) {
	return c.countVisit(ctx), nil // want "readonly-tool-writes: .*tool one is declared read-only, but reaches UPDATE of patients"
}

func (c *clinic) touchMany(ctx context.Context, _ request) (*result, error) {
	return c.countVisit(ctx), nil // want "readonly-tool-writes: .*tool many"
}

func (c *clinic) touchTyped(ctx context.Context, _ request, _ struct{ Name string }) (*result, error) {
	return c.countVisit(ctx), nil // want "readonly-tool-writes: .*tool session"
}

func (c *clinic) touchLater(ctx context.Context, _ request) (*mcp.CreateTaskResult, error) {
	c.countVisit(ctx) // want "readonly-tool-writes: .*tool task"
	return nil, nil
}

func (c *clinic) touchInSession(ctx context.Context, _ request) (*result, error) {
	return c.countVisit(ctx), nil // want "readonly-tool-writes: .*tool own"
}

func (c *clinic) brief(_ context.Context, req mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	var name string
	c.db.Get(&name, `SELECT name FROM patients WHERE id = $1`, req.Params.Arguments["id"]) // want "unchecked-id"
	return &mcp.GetPromptResult{Description: name}, nil
}

func (c *clinic) journalled(ctx context.Context, _ request) (*result, error) {
	who := signedIn(ctx)
	c.db.Exec(`INSERT INTO call_journal (org_id, tool) VALUES ($1, 'journalled')`, who.OrgID)
	c.db.Exec(`UPDATE api_keys SET used_at = now() WHERE user_id = $1`, who.UserID)
	return mcp.NewToolResultText("done"), nil
}

func (c *clinic) reset(ctx context.Context, _ request) (*result, error) {
	return c.countVisit(ctx), nil
}

func (c *clinic) admit(ctx context.Context, _ request) (*result, error) {
	return c.countVisit(ctx), nil // want "missing-scope-check: .*tool admit reaches UPDATE of patients"
}

func (c *clinic) everyone() *result {
	var n int
	c.reporting.Get(&n, `SELECT count(*) FROM patients`)
	return mcp.NewToolResultText(strconv.Itoa(n))
}

func (c *clinic) census(ctx context.Context, _ request) (*result, error) {
	if !strings.Contains(signedIn(ctx).Scopes, "admin") {
		return nil, errRefused
	}
	return c.everyone(), nil // want "privileged-path: .*reporting is marked privileged"
}

func (c *clinic) operatorCensus(ctx context.Context, _ request) (*result, error) {
	if !strings.Contains(signedIn(ctx).Scopes, "platform:admin") {
		return nil, errRefused
	}
	return c.everyone(), nil
}

//tenantvet:public -- the total is on the front page
func (c *clinic) openCensus(context.Context, request) (*result, error) { return c.everyone(), nil }
