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
}

type Kite struct{ ID string }

type KiteResolver interface {
	Name(ctx context.Context, obj *Kite) (string, error)
	Twin(ctx context.Context, obj *Kite, id *string) (string, error)
}

type MutationResolver interface {
	Drop(ctx context.Context, kiteID string) (bool, error)
	Add(ctx context.Context, input struct{ TeamID int64 }) (bool, error)
}

type executionContext struct{ Config }

func (ec *executionContext) _Mutation_drop(ctx context.Context) (any, error) {
	resolve := func(ctx context.Context) (any, error) {
		return ec.Resolvers.Mutation().Drop(ctx, graphql.GetFieldContext(ctx).Args["kiteId"].(string))
	}
	directive := func(ctx context.Context) (any, error) { return ec.Directives.Owner(ctx, nil, resolve) }
	return directive(ctx)
}
