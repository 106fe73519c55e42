package graph

import (
	"context"
	"errors"
	"net/http"
	"reflect"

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
	config.Directives.Holds = func(ctx context.Context, _ any, next graphql.Resolver, _, field string) (any, error) {
		input := reflect.Indirect(reflect.ValueOf(graphql.GetFieldContext(ctx).Args["input"]))
		if id := input.FieldByName(field); !id.IsValid() || !store.Owns(ctx.Value(teamKey{}).(int64), id.Interface().(string)) {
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

func (mutations) Swap(_ context.Context, input SwapInput) (bool, error) {
	return true, store.Drop(input.KiteID)
}

func (mutations) Trade(_ context.Context, input SwapInput) (bool, error) {
	return true, store.Drop(input.KiteID) // want "unchecked-id"
}

const credentials = `SELECT name, password FROM kites WHERE team_id = $1`

func (mutations) Login(ctx context.Context) (*Login, error) {
	var l Login
	return &l, store.DB.QueryRow(credentials, ctx.Value(teamKey{})).Scan(&l.Name, &l.Password)
}

func (mutations) Secret(ctx context.Context) (*Secret, error) {
	var s Secret
	return &s, store.DB.QueryRow(credentials, ctx.Value(teamKey{})).Scan(&s.Name, &s.Password) // want "private-column"
}
