package openapi

import (
	"context"
	"fmt"
	"net/http"

	"example.com/testdata/programs/routers/store"
)

func Plain() http.Handler { return Handler("/plain", plain{}, owner) }

func Strict() http.Handler { return Handler("/strict", NewStrictHandler(strict{}), owner) }

func owner(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if login, err := store.SignIn(r.Header.Get("Authorization")); err == nil && store.Owns(login.TeamID, r.PathValue("id")) {
			next.ServeHTTP(w, r)
		}
	})
}

type plain struct{}

func (plain) GetKite(w http.ResponseWriter, _ *http.Request, id string, params Params) {
	fmt.Fprint(w, store.Name(id))
	if params.Twin != nil {
		fmt.Fprint(w, store.Name(*params.Twin)) // want "unchecked-id: request parameter .twin.*error"
	}
}

type strict struct{}

func (strict) GetKite(_ context.Context, request Request) (Response, error) {
	twin := request.Params.Twin
	if twin == nil {
		return Names{store.Name(request.Id)}, nil
	}
	if len(*twin) > 8 {
		name := store.Name(request.Params.Other) // want "unchecked-id: header"
		return Name{&name}, nil
	}
	return Names{store.Name(*twin)}, nil // want "unchecked-id: request parameter .twin"
}
