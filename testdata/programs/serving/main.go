// This command shows which routes a main is seen to serve, and what they know of the path.
package main

import (
	"io"
	"log"
	"net/http"
	"sync/atomic"

	"github.com/go-chi/chi/v5"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
)

func main() {
	mux := http.NewServeMux()
	late := &lateHandlers{}
	mux.Handle("GET /late/{kite}", ownKite(http.HandlerFunc(late.fromField)))
	mux.HandleFunc("GET /swapped/{kite}", late.fromAtomic)
	mux.Handle("GET /kites/{kite}", ownIfNamed(http.HandlerFunc(show)))
	mux.HandleFunc("GET /kites", show)
	mux.HandleFunc("GET /files/{kite...}", showUnlessEmpty)
	mux.Handle("/chi/", http.StripPrefix("/chi", chiRoutes()))
	mux.Handle("/early/", ownIfNamed(earlyRoutes()))
	go func() { log.Fatal(http.ListenAndServe(":0", otelhttp.NewHandler(SignedIn(mux), "kites"))) }()

	late.field = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		show(w, r)
		io.WriteString(w, Name(r.FormValue("other"))) // want "unchecked-id: request parameter .other.*error"
	})
	late.swapped.Store(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, Name(r.Host)) // want "unchecked-id: header .Host.*error"
	}))
	select {}
}

// mountUnguarded is never called, so it adds no route.
func mountUnguarded(mux *http.ServeMux) { mux.HandleFunc("GET /open/{kite}", show) }

type lateHandlers struct {
	field   http.Handler
	swapped atomic.Value
}

func (l *lateHandlers) fromField(w http.ResponseWriter, r *http.Request) {
	if l.field != nil {
		l.field.ServeHTTP(w, r)
	}
}

func (l *lateHandlers) fromAtomic(w http.ResponseWriter, r *http.Request) {
	l.swapped.Load().(http.Handler).ServeHTTP(w, r)
}

func ownKite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if Owns(Team(r.Context()), r.PathValue("kite")) {
			next.ServeHTTP(w, r)
		}
	})
}

// ownIfNamed checks nothing where the parameter is empty, as it is before the path has been matched.
func ownIfNamed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if kite := r.PathValue("kite"); kite == "" || Owns(Team(r.Context()), kite) {
			next.ServeHTTP(w, r)
		}
	})
}

func show(w http.ResponseWriter, r *http.Request) {
	if kite := r.PathValue("kite"); kite != "" {
		io.WriteString(w, Name(kite))
	}
}

func showUnlessEmpty(w http.ResponseWriter, r *http.Request) {
	if r.PathValue("kite") == "" {
		io.WriteString(w, Name(r.FormValue("index"))) // want "unchecked-id.*error"
	}
}

func earlyRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /early/{kite}", func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, Name(r.PathValue("kite"))) // want "unchecked-id.*error"
	})
	return mux
}

func chiRoutes() http.Handler {
	r := chi.NewRouter()
	r.Use(ownIfNamed)
	r.Get("/root/{kite}", func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, Name(chi.URLParam(r, "kite"))) // want "unchecked-id.*error"
	})
	r.With(ownIfNamed).Get("/inline/{kite}", show)
	layer{r}.route("/a", func(l layer) {
		l.route("/{kite}", func(l layer) {
			l.Use(ownIfNamed)
			l.route("/c", func(l layer) {
				l.Get("/", show)
				l.Get("/{other}", func(w http.ResponseWriter, r *http.Request) {
					io.WriteString(w, Name(chi.URLParam(r, "other"))) // want "unchecked-id: path parameter .other.*error"
				})
			})
		})
	})
	return r
}

// layer is entered once for each level of groups.
type layer struct{ chi.Router }

func (l layer) route(prefix string, fill func(layer)) {
	l.Route(prefix, func(r chi.Router) { fill(layer{r}) })
}
