package graph

import (
	"context"
	"errors"
	"net/http"

	"example.com/testdata/programs/routers/store"
	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/transport"
)

type teamKey struct{}

func Serve() error {
	config := Config{Resolvers: root{}}
	config.Directives.Owner = func(ctx context.Context, _ any, next graphql.Resolver) (any, error) {
		if !store.Owns(ctx.Value(teamKey{}).(int64), graphql.GetFieldContext(ctx).Args["kiteId"].(string)) {
			return nil, errors.New("no such kite")
		}
		return next(ctx)
	}
	server := handler.New(NewExecutableSchema(config))
	server.AddTransport(transport.POST{})
	http.Handle("/query", server)
	return http.ListenAndServe(":0", nil)
}

type (
	root      struct{}
	kites     struct{}
	mutations struct{}
)

func (root) Kite() KiteResolver         { return kites{} }
func (root) Mutation() MutationResolver { return mutations{} }

func (kites) Name(_ context.Context, obj *Kite) (string, error) { return store.Name(obj.ID), nil }

func (kites) Twin(_ context.Context, _ *Kite, id *string) (string, error) {
	return store.Name(*id), nil // want "unchecked-id: argument .id.*error"
}

func (mutations) Drop(_ context.Context, kiteID string) (bool, error) {
	return true, store.Drop(kiteID)
}

func (mutations) Add(_ context.Context, input struct{ TeamID int64 }) (bool, error) {
	return true, store.Add(input.TeamID, "") // want "principal-from-args"
}
