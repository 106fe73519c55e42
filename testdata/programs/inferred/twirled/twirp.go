// Package twirled is served by Twirp, whose generated code is in another module.
package twirled

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"example.com/testdata/programs/inferred/store"
	"github.com/twitchtv/twirp"
	"github.com/twitchtv/twirp/example"
)

func Serve() {
	server := example.NewHaberdasherServer(unguarded{})
	mux := http.NewServeMux()
	mux.Handle(server.PathPrefix(), server)
	mux.Handle("/guarded/", example.NewHaberdasherServer(guarded{}, twirp.WithServerInterceptors(ownKite)))
	http.ListenAndServe(":0", store.SignedIn(mux))
}

func kite(size *example.Size) string { return strconv.Itoa(int(size.GetInches())) }

func ownKite(next twirp.Method) twirp.Method {
	return func(ctx context.Context, req any) (any, error) {
		if !store.Owns(store.Team(ctx), kite(req.(*example.Size))) {
			return nil, errors.New("not found")
		}
		return next(ctx, req)
	}
}

type guarded struct{}

func (guarded) MakeHat(_ context.Context, size *example.Size) (*example.Hat, error) {
	return &example.Hat{Name: store.Name(kite(size))}, nil
}

type unguarded struct{}

func (unguarded) MakeHat(_ context.Context, size *example.Size) (*example.Hat, error) {
	return &example.Hat{Name: store.Name(kite(size))}, nil // want "unchecked-id.*error"
}
