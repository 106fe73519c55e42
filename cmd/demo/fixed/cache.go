package fixed

import (
	"context"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

type listingKey struct {
	user     string
	client   string
	filter   string
	revision int64
}

func (s *server) listTickets(ctx context.Context, who desk.Caller, in desk.Filter) (desk.Tickets, error) {
	revision, err := s.Revision(ctx)
	if err != nil {
		return desk.Tickets{}, err
	}
	key := listingKey{user: who.UserID, client: who.ClientID, filter: in.WorkspaceID, revision: revision}
	if hit, ok := s.listings.Load(key); ok {
		return hit.(desk.Tickets), nil
	}
	tickets, err := s.VisibleTickets(ctx, who, in)
	if err != nil {
		return desk.Tickets{}, err
	}
	s.makeRoom()
	s.listings.Store(key, tickets)
	return tickets, nil
}

func (s *server) ticketTitles(ctx context.Context, who desk.Caller, _ desk.None) (desk.Names, error) {
	revision, err := s.Revision(ctx)
	if err != nil {
		return desk.Names{}, err
	}
	key := listingKey{user: who.UserID, client: who.ClientID, revision: revision}
	if hit, ok := s.titles.Load(key); ok {
		return hit.(desk.Names), nil
	}
	titles, err := s.VisibleTitles(ctx, who)
	if err != nil {
		return desk.Names{}, err
	}
	s.makeRoom()
	s.titles.Store(key, titles)
	return titles, nil
}

// makeRoom empties the caches now and then, since every revision leaves dead entries behind.
func (s *server) makeRoom() {
	const maxEntries = 1024
	if s.cached.Add(1)%maxEntries == 0 {
		s.listings.Clear()
		s.titles.Clear()
	}
}
