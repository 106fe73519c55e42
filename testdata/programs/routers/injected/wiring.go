// Package injected wires one server in three ways. Its routes are safe only if the container is seen to
// choose the strict policy, and to put the middleware in front.
package injected

import (
	"context"
	"net/http"

	"example.com/testdata/programs/routers/store"
	"go.uber.org/dig"
	"go.uber.org/fx"
)

type policy interface {
	Allows(r *http.Request) bool
}

type strict struct{}

func (*strict) Allows(r *http.Request) bool {
	login, err := store.SignIn(r.Header.Get("Authorization"))
	return err == nil && store.Owns(login.TeamID, r.PathValue("id"))
}

type lax struct{}

func (lax) Allows(*http.Request) bool { return true }

func newStrict() (*strict, error) { return &strict{}, nil }

type route struct {
	pattern string
	handle  http.HandlerFunc
}

func dropRoute() route {
	return route{"DELETE /kites/{id}", func(_ http.ResponseWriter, r *http.Request) { store.Drop(r.PathValue("id")) }}
}

// Its handler has no handler's signature, so nothing is found unless the wiring is.
func faultyRoute(pattern string, run func(id string)) route {
	return route{pattern, func(_ http.ResponseWriter, r *http.Request) { run(r.FormValue("other")) }} // want "unchecked-id" "unchecked-id" "unchecked-id"
}

func drop(id string) { store.Drop(id) }

func newHandler(routes []route, p policy) http.Handler {
	mux := http.NewServeMux()
	for _, r := range routes {
		mux.HandleFunc(r.pattern, func(w http.ResponseWriter, req *http.Request) {
			if p.Allows(req) {
				r.handle(w, req)
			}
		})
	}
	return mux
}

type faultyOut struct {
	fx.Out
	Route route `group:"routes"`
}

var module = fx.Module("routes", fx.Provide(
	fx.Annotate(dropRoute, fx.ResultTags(`group:"routes"`)),
	func(pattern string) faultyOut { return faultyOut{Route: faultyRoute(pattern, drop)} },
))

func newServer(lifecycle fx.Lifecycle, handler http.Handler) *http.Server {
	server := &http.Server{Handler: handler}
	lifecycle.Append(fx.Hook{OnStart: func(context.Context) error {
		go server.ListenAndServe()
		return nil
	}})
	return server
}

func Fx() {
	fx.New(
		fx.Invoke(func(*http.Server) {}),
		module,
		fx.Supply("PUT /fx/{id}"),
		fx.Provide(newServer, fx.Annotate(newHandler, fx.ParamTags(`group:"routes"`)), fx.Annotate(newStrict, fx.As(new(policy)))),
	).Run()
}

type digIn struct {
	dig.In
	Routes []route `group:"routes"`
	Policy policy  `name:"api"`
}

func Dig() error {
	c := dig.New()
	c.Provide(func() policy { return lax{} })
	c.Provide(newStrict, dig.As(new(policy)), dig.Name("api"))
	c.Provide(dropRoute, dig.Group("routes"))
	c.Provide(func() route { return faultyRoute("PUT /dig/{id}", drop) }, dig.Group("routes"))
	return c.Invoke(func(in digIn) error { return http.ListenAndServe(":0", newHandler(in.Routes, in.Policy)) })
}

func allRoutes() []route { return []route{dropRoute(), faultyRoute("PUT /wire/{id}", drop)} }

func Wire() error {
	handler, cleanup, err := initialise()
	if err != nil {
		return err
	}
	defer cleanup()
	return http.ListenAndServe(":0", handler)
}
