package toolserver

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"
)

type patient struct {
	ID     int64  `db:"id"`
	OrgID  int64  `db:"org_id"`
	Name   string `db:"name"`
	Visits int    `db:"visits"`
	Remark string `db:"triage_remark"`
}

func (c *clinic) find(id int) (*patient, error) {
	var p patient
	if err := c.db.Get(&p, `SELECT * FROM patients WHERE id = $1`, id); err != nil {
		return nil, fmt.Errorf("patient %d: %w", id, err)
	}
	return &p, nil
}

func (c *clinic) twoAnswers(ctx context.Context, req request) (*result, error) {
	p, err := c.find(req.GetInt("id", 0)) // want "existence-leak: .*answers differently for a missing row of patients"
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return mcp.NewToolResultError("not found"), nil
	case err != nil:
		return nil, errRefused
	case p.OrgID != signedIn(ctx).OrgID:
		return mcp.NewToolResultError("forbidden"), nil
	}
	return mcp.NewToolResultText(p.Name), nil
}

func (c *clinic) twoAnswersByMembership(ctx context.Context, req request) (*result, error) {
	p, err := c.find(req.GetInt("id", 0)) // want "existence-leak: .*answers differently"
	if err != nil {
		return nil, fmt.Errorf("no patient %d", req.GetInt("id", 0))
	}
	var member bool
	if c.db.Get(&member, `SELECT EXISTS (SELECT 1 FROM org_members WHERE org_id = $1 AND user_id = $2)`, p.OrgID, signedIn(ctx).UserID) != nil || !member {
		return nil, fmt.Errorf("patient %d is not yours", req.GetInt("id", 0))
	}
	return mcp.NewToolResultText(p.Name), nil
}

func (c *clinic) oneAnswer(ctx context.Context, req request) (*result, error) {
	p, err := c.find(req.GetInt("id", 0))
	if errors.Is(err, sql.ErrNoRows) {
		return mcp.NewToolResultError("not found"), nil
	}
	if err != nil {
		return nil, errRefused
	}
	if p.OrgID != signedIn(ctx).OrgID {
		return mcp.NewToolResultError("not found"), nil
	}
	if p.Visits == 0 {
		return mcp.NewToolResultError("never seen"), nil
	}
	return mcp.NewToolResultText(p.Name), nil
}

func (c *clinic) driverText(ctx context.Context, _ request) (*result, error) {
	var names []string
	if err := c.db.Select(&names, `SELECT name FROM patients WHERE org_id = $1`, signedIn(ctx).OrgID); err != nil { // want "existence-leak: .*returns the driver's error"
		return mcp.NewToolResultError("failed: " + err.Error()), nil
	}
	return mcp.NewToolResultJSON(names)
}

func list[T any](ctx context.Context, c *clinic) (rows []T) {
	c.db.Select(&rows, `SELECT * FROM patients WHERE org_id = $1`, signedIn(ctx).OrgID)
	return rows
}

func (c *clinic) wholeRows(ctx context.Context, _ request) (*result, error) {
	text, _ := json.Marshal(list[patient](ctx, c)) // want "private-column: .*patients.triage_remark"
	return mcp.NewToolResultText(string(text)), nil
}

type card struct {
	Name   string `db:"name"`
	Remark string `db:"triage_remark" json:"-"`
}

func (c *clinic) cards(ctx context.Context, _ request) (*result, error) {
	text, _ := json.Marshal(map[string]any{"cards": list[card](ctx, c)})
	return mcp.NewToolResultText(string(text)), nil
}

func (c *clinic) blanked(ctx context.Context, _ request) (*result, error) {
	patients := list[patient](ctx, c)
	for i := range patients {
		patients[i].Remark = ""
	}
	return mcp.NewToolResultJSON(patients)
}

func (c *clinic) first(ctx context.Context) map[string]any {
	row := map[string]any{}
	c.db.QueryRowx(`SELECT * FROM patients WHERE org_id = $1`, signedIn(ctx).OrgID).MapScan(row)
	return row
}

func (c *clinic) rowMap(ctx context.Context, _ request) (*result, error) {
	return mcp.NewToolResultJSON(c.first(ctx)) // want "private-column"
}

func (c *clinic) trimmedMap(ctx context.Context, _ request) (*result, error) {
	row := c.first(ctx)
	delete(row, "triage_remark")
	return mcp.NewToolResultJSON(row)
}

func (c *clinic) flagged(ctx context.Context, _ request) (*result, error) {
	flags := map[string]bool{}
	for _, p := range list[patient](ctx, c) {
		flags[p.Name] = p.Remark != ""
	}
	return mcp.NewToolResultJSON(flags)
}

type discreet struct {
	Name   string `db:"name"`
	Remark string `db:"triage_remark"`
}

func (d discreet) MarshalJSON() ([]byte, error) { return json.Marshal(d.Name) }

func (c *clinic) ownEncoding(ctx context.Context, _ request) (*result, error) {
	return mcp.NewToolResultJSON(list[discreet](ctx, c))
}
