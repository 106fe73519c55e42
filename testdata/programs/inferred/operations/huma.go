// Package operations is served by huma, on a router that has a model.
package operations

import (
	"context"
	"net/http"

	"example.com/testdata/programs/inferred/store"
	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"
)

type byPath struct {
	Kite string `path:"kite"`
}

type byBody struct {
	Kite string `path:"kite"`
	Body struct {
		Other string `json:"other"`
	}
}

type named struct{ Body string }

func Serve() {
	router := chi.NewRouter()
	api := humachi.New(router, huma.DefaultConfig("kites", "1"))
	api.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) {
		login, err := store.SignIn(ctx.Header("Authorization"))
		if err != nil {
			huma.WriteErr(api, ctx, http.StatusUnauthorized, "sign in")
			return
		}
		next(huma.WithValue(ctx, store.Key{}, login))
	})
	huma.Register(api, huma.Operation{Method: http.MethodGet, Path: "/kites/{kite}", Middlewares: huma.Middlewares{ownKite}}, show)
	huma.Get(api, "/open/{kite}", func(_ context.Context, in *byPath) (*named, error) {
		return &named{store.Name(in.Kite)}, nil // want "unchecked-id: path parameter .kite.*error"
	})
	owned := huma.NewGroup(api, "/owned")
	owned.UseMiddleware(ownKite)
	huma.Get(owned, "/{kite}", show)
	huma.Post(owned, "/{kite}", func(_ context.Context, in *byBody) (*named, error) {
		return &named{store.Name(in.Body.Other)}, nil // want "unchecked-id: request body .other.*error"
	})
	http.ListenAndServe(":0", router)
}

func ownKite(ctx huma.Context, next func(huma.Context)) {
	if store.Owns(store.Team(ctx.Context()), ctx.Param("kite")) {
		next(ctx)
	}
}

func show(_ context.Context, in *byPath) (*named, error) { return &named{store.Name(in.Kite)}, nil }
