package vulnerable

import (
	"context"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

type listingKey struct {
	filter   string
	revision int64
}

func (s *server) listTickets(ctx context.Context, who desk.Caller, in desk.Filter) (desk.Tickets, error) {
	revision, err := s.Revision(ctx)
	if err != nil {
		return desk.Tickets{}, err
	}
	key := listingKey{filter: in.WorkspaceID, revision: revision}
	if hit, ok := s.listings.Load(key); ok {
		return hit.(desk.Tickets), nil
	}
	tickets, err := s.VisibleTickets(ctx, who, in)
	if err != nil {
		return desk.Tickets{}, err
	}
	s.listings.Store(key, tickets)
	return tickets, nil
}

func (s *server) ticketTitles(ctx context.Context, who desk.Caller, _ desk.None) (desk.Names, error) {
	key := who.UserID
	if hit, ok := s.titles.Load(key); ok {
		return hit.(desk.Names), nil
	}
	titles, err := s.VisibleTitles(ctx, who)
	if err != nil {
		return desk.Names{}, err
	}
	s.titles.Store(key, titles)
	return titles, nil
}
