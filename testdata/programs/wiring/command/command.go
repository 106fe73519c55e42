// Package command is run by a library, so no main is seen to reach its routes.
package command

import (
	"net/http"

	"example.com/testdata/programs/wiring/store"
)

var Run = func() { http.ListenAndServe(":0", store.SignIn(owner(Routes()))) }

func Routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("DELETE /kites", func(_ http.ResponseWriter, r *http.Request) { store.Drop(r.FormValue("id")) })
	mux.HandleFunc("DELETE /other", func(_ http.ResponseWriter, r *http.Request) {
		store.Drop(r.FormValue("other")) // want "unchecked-id.*error"
	})
	return mux
}

func owner(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if store.Owns(r.Context(), r.FormValue("id")) {
			next.ServeHTTP(w, r)
		}
	})
}
