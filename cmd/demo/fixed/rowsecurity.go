package fixed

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
	return s.NamesAs(ctx, who, `SELECT title FROM fixed.articles ORDER BY id`)
}

// publishedArticles runs as nobody, whom the policies show only what is published.
func (s *server) publishedArticles(ctx context.Context, _ desk.Caller, _ desk.None) (desk.Names, error) {
	titles, err := desk.CollectNames(s.Pool.Query(ctx, `SELECT title FROM fixed.articles ORDER BY id`))
	return titles, desk.Hide(err)
}

func (s *server) listInvoices(ctx context.Context, who desk.Caller, _ desk.None) (desk.Names, error) {
	return s.NamesAs(ctx, who, `SELECT title FROM fixed.invoices ORDER BY id`)
}

func (s *server) listContracts(ctx context.Context, who desk.Caller, _ desk.None) (desk.Names, error) {
	return s.NamesAs(ctx, who, `SELECT title FROM fixed.contracts ORDER BY id`)
}

func (s *server) openCases(ctx context.Context, who desk.Caller, _ desk.None) (desk.Names, error) {
	return s.NamesAs(ctx, who, `SELECT title FROM fixed.open_cases ORDER BY id`)
}

func (s *server) listCases(ctx context.Context, who desk.Caller, in desk.Filter) (desk.Tickets, error) {
	return s.TicketsAs(ctx, who, `
		SELECT id, workspace_id, title, status FROM fixed.cases
		WHERE $1 = '' OR workspace_id = $1 ORDER BY id`, in.WorkspaceID)
}

func (s *server) createCase(ctx context.Context, who desk.Caller, in desk.Draft) (desk.Ticket, error) {
	return s.TicketAs(ctx, who, `
		INSERT INTO fixed.cases (id, workspace_id, title) VALUES ($1, $2, $3)
		RETURNING id, workspace_id, title, status`, rand.Text(), in.WorkspaceID, in.Title)
}

func (s *server) updateCase(ctx context.Context, who desk.Caller, in desk.Edit) (desk.Ticket, error) {
	return s.TicketAs(ctx, who, `
		UPDATE fixed.cases SET workspace_id = $2, title = $3 WHERE id = $1
		RETURNING id, workspace_id, title, status`, in.ID, in.WorkspaceID, in.Title)
}
