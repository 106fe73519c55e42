package main

import (
	"net/http"

	"example.com/testdata/programs/wiring/store"
	"github.com/gorilla/context"
	"github.com/urfave/negroni/v3"
)

func main() {
	mux := http.NewServeMux()
	mux.Handle("DELETE /kites/{id}", negroni.New(negroni.HandlerFunc(owner), negroni.WrapFunc(drop)))
	mux.Handle("PUT /kites/{id}", negroni.New(negroni.WrapFunc(dropUnchecked)))
	mux.HandleFunc("POST /kites", add)
	n := negroni.Classic()
	n.Use(signIn{})
	n.UseFunc(keep)
	n.UseHandler(context.ClearHandler(mux))
	n.Run(":0")
}

type signIn struct{}

func (signIn) ServeHTTP(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	store.SignIn(next).ServeHTTP(w, r)
}

func keep(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	context.Set(r, "team", store.Team(r.Context()))
	context.Set(r, "kite", r.FormValue("kite"))
	next(w, r)
}

func owner(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	if store.Owns(r.Context(), r.FormValue("kite")) {
		next(w, r)
	}
}

func drop(_ http.ResponseWriter, r *http.Request) { store.Drop(context.Get(r, "kite").(string)) }

func dropUnchecked(_ http.ResponseWriter, r *http.Request) {
	store.Drop(context.Get(r, "kite").(string)) // want "unchecked-id.*error"
}

func add(_ http.ResponseWriter, r *http.Request) { store.Add(context.Get(r, "team").(int64), "") }
