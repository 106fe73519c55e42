package muxes

import (
	"context"
	"net/http"

	"example.com/testdata/programs/routers/store"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/gorilla/mux"
	"github.com/julienschmidt/httprouter"
)

type teamKey struct{}

func signIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if login, err := store.SignIn(r.Header.Get("Authorization")); err == nil {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), teamKey{}, login.TeamID)))
		}
	})
}

func owner(id func(*http.Request) string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if store.Owns(r.Context().Value(teamKey{}).(int64), id(r)) {
				next.ServeHTTP(w, r)
			}
		})
	}
}

func chiID(r *http.Request) string { return chi.URLParam(r, "id") }

func Chi() error {
	r := chi.NewRouter()
	r.Use(middleware.Logger, signIn)
	r.Route("/kites/{id}", func(r chi.Router) {
		r.With(owner(chiID)).Delete("/", dropChi)
		r.Put("/", dropChiUnchecked)
		r.Group(func(r chi.Router) {
			r.Use(owner(chiID))
			inner := chi.NewRouter()
			inner.Method(http.MethodDelete, "/", http.HandlerFunc(dropChi))
			r.Mount("/inner", inner)
		})
	})
	return http.ListenAndServe(":0", r)
}

func dropChi(_ http.ResponseWriter, r *http.Request) { store.Drop(r.PathValue("id")) }

func dropChiUnchecked(_ http.ResponseWriter, r *http.Request) { store.Drop(chiID(r)) } // want "unchecked-id.*error"

func gorillaID(r *http.Request) string { return mux.Vars(r)["id"] }

func Gorilla() error {
	r := mux.NewRouter().StrictSlash(true)
	r.NotFoundHandler = http.NotFoundHandler()
	kites := r.PathPrefix("/gorilla").Subrouter()
	kites.HandleFunc("/{id}", dropGorilla).Methods(http.MethodDelete)
	kites.Use(owner(gorillaID))
	r.Methods(http.MethodPut).Path("/other/{id}").HandlerFunc(dropGorillaUnchecked)
	r.Use(signIn)
	return http.ListenAndServe(":0", r)
}

func dropGorilla(_ http.ResponseWriter, r *http.Request) { store.Drop(gorillaID(r)) }

func dropGorillaUnchecked(_ http.ResponseWriter, r *http.Request) { store.Drop(gorillaID(r)) } // want "unchecked-id"

func routerID(r *http.Request) string { return httprouter.ParamsFromContext(r.Context()).ByName("id") }

func HTTPRouter() error {
	r := httprouter.New()
	r.Handler(http.MethodDelete, "/plain/:id", owner(routerID)(http.HandlerFunc(dropPlain)))
	r.DELETE("/params/:id", ownerByParams(dropByParams))
	r.PUT("/params/:id", dropByParamsUnchecked)
	return http.ListenAndServe(":0", signIn(r))
}

func ownerByParams(next httprouter.Handle) httprouter.Handle {
	return func(w http.ResponseWriter, r *http.Request, p httprouter.Params) {
		if store.Owns(r.Context().Value(teamKey{}).(int64), p.ByName("id")) {
			next(w, r, p)
		}
	}
}

func dropPlain(_ http.ResponseWriter, r *http.Request) { store.Drop(routerID(r)) }

func dropByParams(_ http.ResponseWriter, _ *http.Request, p httprouter.Params) {
	store.Drop(p.ByName("id"))
}

func dropByParamsUnchecked(_ http.ResponseWriter, _ *http.Request, p httprouter.Params) {
	store.Drop(p.ByName("id")) // want "unchecked-id"
}
