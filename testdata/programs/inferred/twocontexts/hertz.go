// Package twocontexts is served by hertz, whose request is of another package than its router, and comes second.
package twocontexts

import (
	"context"

	"example.com/testdata/programs/inferred/store"
	"github.com/cloudwego/hertz/pkg/app"
	"github.com/cloudwego/hertz/pkg/app/server"
)

func Serve() {
	h := server.Default()
	kites := h.Group("/second", signIn)
	kites.GET("/:kite/checked", checked)
	kites.GET("/:kite/unchecked", unchecked)
	h.Spin()
}

func signIn(ctx context.Context, c *app.RequestContext) {
	login, err := store.SignIn(string(c.GetHeader("Authorization")))
	if err != nil {
		c.AbortWithStatus(401)
		return
	}
	c.Set("team", login.TeamID)
	c.Next(ctx)
}

func checked(_ context.Context, c *app.RequestContext) {
	if store.Owns(c.GetInt64("team"), c.Param("kite")) {
		c.JSON(200, store.Name(c.Param("kite")))
	}
}

func unchecked(_ context.Context, c *app.RequestContext) {
	c.JSON(200, store.Name(c.Param("kite"))) // want "unchecked-id.*error"
}
