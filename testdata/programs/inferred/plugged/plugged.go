// Package plugged adds routes to a router that it knows only by an interface.
package plugged

import (
	"io"
	"net/http"

	"example.com/testdata/programs/inferred/store"
)

type Router interface {
	Use(...func(http.Handler) http.Handler)
	With(...func(http.Handler) http.Handler) Router
	Route(prefix string, fill func(Router))
	Get(pattern string, h http.HandlerFunc)
}

func Install(r Router) {
	r.Use(store.SignedIn)
	r.With(ownKite).Get("/first/{kite}", show)
	r.Route("/kites/{kite}", func(r Router) {
		r.Use(ownKite)
		r.Get("/", show)
	})
	r.Get("/open/{kite}", func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, store.Name(r.PathValue("kite"))) // want "unchecked-id.*error"
	})
}

func ownKite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if store.Owns(store.Team(r.Context()), r.PathValue("kite")) {
			next.ServeHTTP(w, r)
		}
	})
}

func show(w http.ResponseWriter, r *http.Request) { io.WriteString(w, store.Name(r.PathValue("kite"))) }
