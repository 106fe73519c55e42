// Package generated is served by ogen, whose generated code matches paths by itself.
package generated

import (
	"context"
	"net/http"

	"example.com/testdata/programs/inferred/store"
)

func Serve() {
	server, _ := NewServer(kites{})
	http.ListenAndServe(":0", store.SignedIn(server))
}

type kites struct{}

func (kites) ShowKite(ctx context.Context, kite string) (string, error) {
	if !store.Owns(store.Team(ctx), kite) {
		return "", nil
	}
	return store.Name(kite), nil
}

func (kites) FindKite(_ context.Context, req *Search) (string, error) {
	return store.Name(req.Kite), nil // want "unchecked-id.*error"
}

func (kites) CopyKite(ctx context.Context, params CopyKiteParams) (string, error) {
	if !store.Owns(store.Team(ctx), params.Kite) {
		return "", nil
	}
	name := store.Name(params.Kite)
	return name + store.Name(params.Other), nil // want "unchecked-id: request parameter .Other.*error"
}
