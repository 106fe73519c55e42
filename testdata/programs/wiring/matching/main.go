package main

import (
	"net/http"
	"slices"
	"strings"

	"example.com/testdata/programs/wiring/store"
)

// These checks depend on the method or the path, which each route decides.
func main() {
	byMethod := http.NewServeMux()
	byMethod.HandleFunc("DELETE /kites", drop)
	byMethod.HandleFunc("GET /kites", dropOnGet)
	byMethod.HandleFunc("/any", dropOnAny)
	go http.ListenAndServe(":1", store.SignIn(unless(func(r *http.Request) bool { return r.Method == http.MethodGet }, byMethod)))

	byPath := http.NewServeMux()
	byPath.HandleFunc("POST /kites/{kind}", drop)
	byPath.HandleFunc("POST /open/kites", dropUnderOpen)
	byPath.HandleFunc("POST /status", dropOnStatus)
	byPath.HandleFunc("POST /{page}", dropOnPage)
	go http.ListenAndServe(":2", store.SignIn(unless(isOpen, byPath)))

	stripped := http.NewServeMux()
	stripped.HandleFunc("POST /inner", dropStripped)
	http.ListenAndServe(":3", store.SignIn(unless(isOpen, http.StripPrefix("/open", stripped))))
}

var openPaths = map[string]bool{"/health": true}

func isOpen(r *http.Request) bool {
	path := r.URL.Path
	return path == "/status" || openPaths[path] || slices.Contains([]string{"/a", "/b"}, path) || strings.HasPrefix(path, "/open/")
}

func unless(exempt func(*http.Request) bool, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if exempt(r) || store.Owns(r.Context(), r.FormValue("id")) {
			next.ServeHTTP(w, r)
		}
	})
}

func drop(_ http.ResponseWriter, r *http.Request) { store.Drop(r.FormValue("id")) }

func dropOnGet(_ http.ResponseWriter, r *http.Request) { store.Drop(r.FormValue("id")) } // want "unchecked-id.*error"

func dropOnAny(_ http.ResponseWriter, r *http.Request) { store.Drop(r.FormValue("id")) } // want "unchecked-id.*error"

func dropUnderOpen(_ http.ResponseWriter, r *http.Request) { store.Drop(r.FormValue("id")) } // want "unchecked-id.*error"

func dropOnStatus(_ http.ResponseWriter, r *http.Request) { store.Drop(r.FormValue("id")) } // want "unchecked-id.*error"

func dropOnPage(_ http.ResponseWriter, r *http.Request) { store.Drop(r.FormValue("id")) } // want "unchecked-id.*error"

func dropStripped(_ http.ResponseWriter, r *http.Request) { store.Drop(r.FormValue("id")) } // want "unchecked-id.*error"
