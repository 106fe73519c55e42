package main

import (
	"context"
	"encoding/json"
	"net/http"
	"os"

	"example.com/testdata/programs/wiring/store"
	"github.com/gin-gonic/gin"
	"github.com/labstack/echo/v4"
)

func main() {
	// The server is not seen to start, and its routes are added to a group.
	e := echo.New()
	api := e.Group("/api", echo.WrapMiddleware(store.SignIn))
	api.DELETE("/kites", (&crud{func() model { return &kite{} }}).drop)
	api.DELETE("/reels", (&crud{func() model { return &reel{} }}).dropReel)

	g := gin.New()
	g.GET("/kites/:id", shown(), func(*gin.Context) {})

	http.Handle("DELETE /any", store.SignIn(http.HandlerFunc(dropAny)))
	http.ListenAndServe(os.Args[1], nil)
}

type model interface {
	mayDrop(context.Context) bool
	drop()
}

type kite struct{ ID string }

func (k *kite) mayDrop(ctx context.Context) bool { return store.Owns(ctx, k.ID) }
func (k *kite) drop()                            { store.Drop(k.ID) }

type reel struct{ ID string }

func (r *reel) mayDrop(context.Context) bool { return true }

func (r *reel) drop() {
	store.DB.Exec(`DELETE FROM reels WHERE id = $1`, r.ID) // want "id-only-write"
}

type crud struct{ empty func() model }

func (h *crud) drop(c echo.Context) error {
	if m := h.empty(); c.Bind(m) == nil && m.mayDrop(c.Request().Context()) {
		m.drop()
	}
	return nil
}

func (h *crud) dropReel(c echo.Context) error {
	if m := h.empty(); c.Bind(m) == nil && m.mayDrop(c.Request().Context()) {
		m.drop() // want "unchecked-id: .*reels.*error"
	}
	return nil
}

// Plugin is set by code outside the module. Whichever type it has, it has it at both calls.
var Plugin func() action

type action interface {
	allows(ctx context.Context, id string) bool
	apply(id string)
}

type dropping struct{}

func (dropping) allows(ctx context.Context, id string) bool { return store.Owns(ctx, id) }
func (dropping) apply(id string)                            { store.Drop(id) }

type idling struct{}

func (idling) allows(context.Context, string) bool { return true }
func (idling) apply(string)                        {}

func dropAny(_ http.ResponseWriter, r *http.Request) {
	var id string
	if a := Plugin(); json.NewDecoder(r.Body).Decode(&id) == nil && a.allows(r.Context(), id) {
		a.apply(id)
	}
}

// A finding in middleware is placed there, and not where the middleware is registered.
func shown() gin.HandlerFunc {
	return func(c *gin.Context) {
		c.String(http.StatusOK, store.Name(c.Param("id"))) // want "unchecked-id"
	}
}
