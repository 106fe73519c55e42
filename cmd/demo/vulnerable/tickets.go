package vulnerable

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

func (s *server) getTicket(ctx context.Context, _ desk.Caller, in desk.ByID) (desk.Ticket, error) {
	return desk.ScanTicket(s.DB.QueryRowContext(ctx, `SELECT id, workspace_id, title, status FROM tickets WHERE id = ?`, in.ID))
}

func (s *server) previewTicket(ctx context.Context, _ desk.Caller, in desk.ByID) (desk.Ticket, error) {
	return desk.ScanTicket(s.DB.QueryRowContext(ctx, `SELECT id, workspace_id, title, status FROM tickets WHERE id = ? AND NOT is_private`, in.ID))
}

func (s *server) searchTickets(ctx context.Context, _ desk.Caller, in desk.Search) (desk.Names, error) {
	return desk.ScanNames(s.DB.QueryContext(ctx, `SELECT title FROM tickets WHERE instr(title, ?) > 0 ORDER BY id`, in.Text))
}

func (s *server) pendingTickets(ctx context.Context, who desk.Caller, _ desk.None) (desk.Names, error) {
	return desk.ScanNames(s.DB.QueryContext(ctx, `
		SELECT title FROM tickets
		WHERE workspace_id = ? AND status = 'open' OR status = 'urgent' ORDER BY id`, who.WorkspaceID))
}

func (s *server) summarizeTicket(ctx context.Context, who desk.Caller, in desk.ByID) (desk.Summary, error) {
	var title, status, note string
	err := s.DB.QueryRowContext(ctx, `SELECT title, status, internal_note FROM tickets WHERE id = ? AND workspace_id = ?`,
		in.ID, who.WorkspaceID).Scan(&title, &status, &note)
	return desk.Summary{Text: fmt.Sprintf("%s is %s (%s)", title, status, note)}, desk.Hide(err)
}

func (s *server) reviewBacklog(ctx context.Context, _ desk.Caller, _ desk.None) (desk.Names, error) {
	return s.EveryTitle(ctx)
}

func (s *server) updateTicket(ctx context.Context, who desk.Caller, in desk.Edit) (desk.Ticket, error) {
	return desk.ScanTicket(s.DB.QueryRowContext(ctx, `
		UPDATE tickets SET workspace_id = ?1, title = ?2
		WHERE id = ?3 AND workspace_id IN (SELECT workspace_id FROM memberships WHERE user_id = ?4)
		RETURNING id, workspace_id, title, status`, in.WorkspaceID, in.Title, in.ID, who.UserID))
}

func (s *server) linkJob(ctx context.Context, who desk.Caller, in desk.Link) (desk.Done, error) {
	return desk.Changed(s.DB.ExecContext(ctx, `UPDATE tickets SET job_id = ? WHERE id = ? AND workspace_id = ?`, in.JobID, in.ID, who.WorkspaceID))
}

func (s *server) closeTicket(ctx context.Context, req *mcp.CallToolRequest, in desk.ByID) (*mcp.CallToolResult, desk.Done, error) {
	who, err := desk.CallerOf(req)
	if err != nil {
		return nil, desk.Done{}, err
	}
	done, err := desk.Changed(s.DB.ExecContext(ctx, `UPDATE tickets SET status = 'closed' WHERE id = ? AND workspace_id = ?`, in.ID, who.WorkspaceID))
	return nil, done, err
}
