package desk

import (
	"context"
	"crypto/rand"
	"database/sql"
)

// Ticket holds the columns of a ticket that a caller may see.
type Ticket struct {
	ID          string `json:"id"`
	WorkspaceID string `json:"workspace_id"`
	Title       string `json:"title"`
	Status      string `json:"status"`
}

// Tickets is a list of tickets.
type Tickets struct {
	Tickets []Ticket `json:"tickets"`
}

// Summary is a ticket put into words.
type Summary struct {
	Text string `json:"text"`
}

// ScanTicket reads the columns id, workspace_id, title and status.
func ScanTicket(row *sql.Row) (Ticket, error) {
	var t Ticket
	err := row.Scan(&t.ID, &t.WorkspaceID, &t.Title, &t.Status)
	return t, Hide(err)
}

// VisibleTickets lists the tickets of the caller's workspaces. The filter can only narrow them.
func (d *Desk) VisibleTickets(ctx context.Context, who Caller, in Filter) (Tickets, error) {
	rows, err := d.DB.QueryContext(ctx, `
		SELECT id, workspace_id, title, status FROM tickets
		WHERE workspace_id IN (SELECT workspace_id FROM memberships WHERE user_id = ?1)
		  AND (?2 = '' OR workspace_id = ?2)
		ORDER BY id`, who.UserID, in.WorkspaceID)
	tickets, err := collect(rows, err, func(t *Ticket) error { return rows.Scan(&t.ID, &t.WorkspaceID, &t.Title, &t.Status) })
	return Tickets{Tickets: tickets}, err
}

// VisibleTitles lists the titles of the tickets in the caller's workspaces.
func (d *Desk) VisibleTitles(ctx context.Context, who Caller) (Names, error) {
	return ScanNames(d.DB.QueryContext(ctx, `
		SELECT t.title FROM tickets t JOIN memberships m ON m.workspace_id = t.workspace_id
		WHERE m.user_id = ? ORDER BY t.id`, who.UserID))
}

// EveryTitle lists the titles of all tickets.
//
//tenantvet:privileged -- operators review the backlog of all workspaces
func (d *Desk) EveryTitle(ctx context.Context) (Names, error) {
	return ScanNames(d.DB.QueryContext(ctx, `SELECT title FROM tickets ORDER BY id`))
}

// CreateTicket adds a ticket to one of the caller's workspaces.
func (d *Desk) CreateTicket(ctx context.Context, who Caller, in Draft) (Ticket, error) {
	return ScanTicket(d.DB.QueryRowContext(ctx, `
		INSERT INTO tickets (id, workspace_id, title)
		SELECT ?, workspace_id, ? FROM memberships WHERE user_id = ? AND workspace_id = ?
		RETURNING id, workspace_id, title, status`, rand.Text(), in.Title, who.UserID, in.WorkspaceID))
}

// Revision returns a number that changes whenever a ticket or a membership does.
func (d *Desk) Revision(ctx context.Context) (int64, error) {
	var revision int64
	err := d.DB.QueryRowContext(ctx, `SELECT revision FROM revisions`).Scan(&revision)
	return revision, Hide(err)
}
