package desk

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// As runs work in a transaction whose settings tell the policies who is calling. They end with it.
func (d *Desk) As(ctx context.Context, who Caller, work func(pgx.Tx) error) error {
	return Hide(pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `SELECT set_config('app.user_id', $1, true), set_config('app.client_id', $2, true)`, who.UserID, who.ClientID)
		if err != nil {
			return err
		}
		return work(tx)
	}))
}

// NamesAs runs a query of one column as the caller.
func (d *Desk) NamesAs(ctx context.Context, who Caller, query string) (Names, error) {
	var found Names
	err := d.As(ctx, who, func(tx pgx.Tx) (err error) {
		found, err = CollectNames(tx.Query(ctx, query))
		return err
	})
	return found, err
}

// TicketAs runs a statement as the caller, and reads its one row as ScanTicket does.
func (d *Desk) TicketAs(ctx context.Context, who Caller, query string, args ...any) (Ticket, error) {
	var t Ticket
	err := d.As(ctx, who, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, query, args...).Scan(&t.ID, &t.WorkspaceID, &t.Title, &t.Status)
	})
	return t, err
}

// TicketsAs runs a query as the caller, and reads each row as ScanTicket does.
func (d *Desk) TicketsAs(ctx context.Context, who Caller, query string, args ...any) (Tickets, error) {
	var found Tickets
	err := d.As(ctx, who, func(tx pgx.Tx) error {
		rows, err := tx.Query(ctx, query, args...)
		if err != nil {
			return err
		}
		found.Tickets, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Ticket])
		return err
	})
	return found, err
}

// CollectNames reads a query's one column.
func CollectNames(rows pgx.Rows, err error) (Names, error) {
	if err != nil {
		return Names{}, err
	}
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return Names{Names: names}, err
}
