// Package designed is served by Goa.
package designed

import (
	"context"
	"net/http"

	"example.com/testdata/programs/inferred/store"
	goahttp "goa.design/goa/v3/http"
)

func Serve() {
	mux := goahttp.NewMuxer()
	mux.Use(store.SignedIn)
	Mount(mux, NewEndpoints(kites{}), goahttp.RequestDecoder, goahttp.ResponseEncoder)
	http.ListenAndServe(":0", mux)
}

type kites struct{}

func (kites) Show(ctx context.Context, p *Payload) (string, error) {
	if !store.Owns(store.Team(ctx), p.Kite) {
		return "", nil
	}
	return store.Name(p.Kite), nil
}

func (kites) Compare(ctx context.Context, p *Payload) (string, error) {
	if !store.Owns(store.Team(ctx), p.Kite) {
		return "", nil
	}
	return store.Name(p.Other), nil // want "unchecked-id: request body .other.*error"
}
