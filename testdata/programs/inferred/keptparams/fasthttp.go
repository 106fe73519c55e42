// Package keptparams is served by fasthttp/router, which keeps the path's parameters beside what middleware sets.
package keptparams

import (
	"example.com/testdata/programs/inferred/store"
	"github.com/fasthttp/router"
	"github.com/valyala/fasthttp"
)

func Serve() {
	r := router.New()
	r.GET("/kept/{kite}/checked", signIn(checked))
	r.GET("/kept/{kite}/unchecked", signIn(unchecked))
	r.GET("/kept/teams/{team}/{kite}", signIn(checked))
	fasthttp.ListenAndServe(":0", r.Handler)
}

func signIn(next fasthttp.RequestHandler) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		if login, err := store.SignIn(string(ctx.Request.Header.Peek("Authorization"))); err == nil {
			ctx.SetUserValue("team", login.TeamID)
			next(ctx)
		}
	}
}

func checked(ctx *fasthttp.RequestCtx) {
	if kite := ctx.UserValue("kite").(string); store.Owns(ctx.UserValue("team").(int64), kite) {
		ctx.WriteString(store.Name(kite))
	}
}

func unchecked(ctx *fasthttp.RequestCtx) {
	ctx.WriteString(store.Name(ctx.UserValue("kite").(string))) // want "unchecked-id.*error"
}
