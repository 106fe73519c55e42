// Package bus finds a message's handler by reflection.
package bus

import (
	"context"
	"errors"
	"net/http"
	"reflect"

	"example.com/testdata/programs/routers/store"
	"github.com/julienschmidt/httprouter"
)

var handlers = map[reflect.Type]reflect.Value{}

func on(handler any) { handlers[reflect.TypeOf(handler).In(1)] = reflect.ValueOf(handler) }

func send(ctx context.Context, message any) error {
	out := handlers[reflect.TypeOf(message)].Call([]reflect.Value{reflect.ValueOf(ctx), reflect.ValueOf(message)})
	if out[0].IsNil() {
		return nil
	}
	return out[0].Interface().(error)
}

type (
	checkKite struct{ ID string }
	dropKite  struct{ ID string }
	nameKite  struct{ ID string }
	teamKey   struct{}
)

func init() {
	on(func(ctx context.Context, m *checkKite) error {
		if !store.Owns(ctx.Value(teamKey{}).(int64), m.ID) {
			return errors.New("no such kite")
		}
		return nil
	})
	on(func(_ context.Context, m *dropKite) error { return store.Drop(m.ID) })
	on(func(context.Context, *nameKite) error { return nil })
}

func drop(ctx context.Context, id string) { send(ctx, &dropKite{id}) }

func Routes() http.Handler {
	r := httprouter.New()
	r.DELETE("/kites/:id/:twin", func(_ http.ResponseWriter, r *http.Request, list httprouter.Params) {
		params := map[string]string{}
		for _, p := range list {
			params[p.Key] = p.Value
		}
		if send(r.Context(), &checkKite{params["id"]}) == nil {
			drop(r.Context(), params["id"])
			drop(r.Context(), params["twin"]) // want "unchecked-id: path parameter .twin"
		}
	})
	r.GET("/kites/:id", func(_ http.ResponseWriter, r *http.Request, p httprouter.Params) {
		// Neither message goes to the handler that drops a kite.
		var message any = &nameKite{p.ByName("id")}
		if r.FormValue("check") != "" {
			message = &checkKite{p.ByName("id")}
		}
		send(r.Context(), message)
	})
	return r
}
