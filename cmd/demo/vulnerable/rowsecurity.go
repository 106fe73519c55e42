package vulnerable

import (
	"context"
	"crypto/rand"
	_ "embed"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

// PostgresSchema creates the tables that row security guards. Their queries name no owner.
//
//go:embed postgres.sql
var PostgresSchema string

func (s *server) listArticles(ctx context.Context, who desk.Caller, _ desk.None) (desk.Names, error) {
	conn, err := s.Pool.Acquire(ctx)
	if err != nil {
		return desk.Names{}, desk.Hide(err)
	}
	defer conn.Release()
	if _, err := conn.Exec(ctx, `SELECT set_config('app.user_id', $1, false)`, who.UserID); err != nil {
		return desk.Names{}, desk.Hide(err)
	}
	titles, err := desk.CollectNames(conn.Query(ctx, `SELECT title FROM vulnerable.articles ORDER BY id`))
	return titles, desk.Hide(err)
}

// publishedArticles runs as nobody, whom the policies show only what is published.
func (s *server) publishedArticles(ctx context.Context, _ desk.Caller, _ desk.None) (desk.Names, error) {
	titles, err := desk.CollectNames(s.Pool.Query(ctx, `SELECT title FROM vulnerable.articles ORDER BY id`))
	return titles, desk.Hide(err)
}

func (s *server) listInvoices(ctx context.Context, who desk.Caller, _ desk.None) (desk.Names, error) {
	return s.NamesAs(ctx, who, `SELECT title FROM vulnerable.invoices ORDER BY id`)
}

func (s *server) listContracts(ctx context.Context, who desk.Caller, _ desk.None) (desk.Names, error) {
	return s.NamesAs(ctx, who, `SELECT title FROM vulnerable.contracts ORDER BY id`)
}

func (s *server) openCases(ctx context.Context, who desk.Caller, _ desk.None) (desk.Names, error) {
	return s.NamesAs(ctx, who, `SELECT title FROM vulnerable.open_cases ORDER BY id`)
}

func (s *server) listCases(ctx context.Context, who desk.Caller, in desk.Filter) (desk.Tickets, error) {
	return s.TicketsAs(ctx, who, `
		SELECT id, workspace_id, title, status FROM vulnerable.cases
		WHERE $1 = '' OR workspace_id = $1 ORDER BY id`, in.WorkspaceID)
}

func (s *server) createCase(ctx context.Context, who desk.Caller, in desk.Draft) (desk.Ticket, error) {
	return s.TicketAs(ctx, who, `
		INSERT INTO vulnerable.cases (id, workspace_id, title) VALUES ($1, $2, $3)
		RETURNING id, workspace_id, title, status`, rand.Text(), in.WorkspaceID, in.Title)
}

func (s *server) updateCase(ctx context.Context, who desk.Caller, in desk.Edit) (desk.Ticket, error) {
	return s.TicketAs(ctx, who, `
		UPDATE vulnerable.cases SET workspace_id = $2, title = $3 WHERE id = $1
		RETURNING id, workspace_id, title, status`, in.ID, in.WorkspaceID, in.Title)
}
