// Code generated in the shape of gqlgen's. DO NOT EDIT.

package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
)

type Config = graphql.Config[ResolverRoot, DirectiveRoot, struct{}]

func NewExecutableSchema(Config) graphql.ExecutableSchema { return nil }

type ResolverRoot interface {
	Kite() KiteResolver
	Mutation() MutationResolver
}

type DirectiveRoot struct {
	Owner func(ctx context.Context, obj any, next graphql.Resolver) (any, error)
	Holds func(ctx context.Context, obj any, next graphql.Resolver, level, field string) (any, error)
}

type Kite struct{ ID string }

type KiteResolver interface {
	Name(ctx context.Context, obj *Kite) (string, error)
	Twin(ctx context.Context, obj *Kite, id *string) (string, error)
}

type MutationResolver interface {
	Drop(ctx context.Context, kiteID string) (bool, error)
	Add(ctx context.Context, input struct{ TeamID int64 }) (bool, error)
	Swap(ctx context.Context, input SwapInput) (bool, error)
	Trade(ctx context.Context, input SwapInput) (bool, error)
	Login(ctx context.Context) (*Login, error)
	Secret(ctx context.Context) (*Secret, error)
}

type SwapInput struct {
	KiteID  string `json:"kiteId"`
	OtherID string `json:"otherId"`
}

// The schema has a password for a Secret, and none for a Login.
type (
	Login  struct{ Name, Password string }
	Secret struct{ Name, Password string }
)

type executionContext struct{ Config }

func (ec *executionContext) _Mutation_drop(ctx context.Context) (any, error) {
	resolve := func(ctx context.Context) (any, error) {
		return ec.Resolvers.Mutation().Drop(ctx, graphql.GetFieldContext(ctx).Args["kiteId"].(string))
	}
	directive := func(ctx context.Context) (any, error) { return ec.Directives.Owner(ctx, nil, resolve) }
	return directive(ctx)
}

func unmarshalString(_ context.Context, v any) (string, error) { return v.(string), nil }

func (ec *executionContext) _Mutation_swap(ctx context.Context) (any, error) {
	resolve := func(ctx context.Context) (any, error) {
		return ec.Resolvers.Mutation().Swap(ctx, graphql.GetFieldContext(ctx).Args["input"].(SwapInput))
	}
	directive := func(ctx context.Context) (any, error) {
		level, _ := unmarshalString(ctx, "TEAM")
		field, _ := unmarshalString(ctx, "KiteID")
		return ec.Directives.Holds(ctx, nil, resolve, level, field)
	}
	return directive(ctx)
}

func (ec *executionContext) _Mutation_trade(ctx context.Context) (any, error) {
	resolve := func(ctx context.Context) (any, error) {
		return ec.Resolvers.Mutation().Trade(ctx, graphql.GetFieldContext(ctx).Args["input"].(SwapInput))
	}
	directive := func(ctx context.Context) (any, error) {
		level, _ := unmarshalString(ctx, "TEAM")
		field, _ := unmarshalString(ctx, "OtherID")
		return ec.Directives.Holds(ctx, nil, resolve, level, field)
	}
	return directive(ctx)
}

func (ec *executionContext) _Login_name(_ context.Context, obj *Login) (any, error) {
	return obj.Name, nil
}

func (ec *executionContext) _Secret_password(_ context.Context, obj *Secret) (any, error) {
	return obj.Password, nil
}
