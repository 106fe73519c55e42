// Package metatags is served by GoFrame, which takes handlers as any, and reads routes from the tags of their inputs.
package metatags

import (
	"context"

	"example.com/testdata/programs/inferred/store"
	"github.com/gogf/gf/v2/net/ghttp"
	"github.com/gogf/gf/v2/util/gmeta"
)

type input struct {
	gmeta.Meta `path:"/tagged" method:"get"`
	Kite       string
}

type kites struct{}

func (kites) Show(_ context.Context, in *input) (*string, error) {
	name := store.Name(in.Kite) // want "unchecked-id.*error"
	return &name, nil
}

func Serve() {
	server := ghttp.GetServer()
	server.Group("/meta", func(group *ghttp.RouterGroup) {
		group.GET("/any", anywhere)
		group.Bind(kites{})
	})
	server.Run()
}

func anywhere(r *ghttp.Request) {
	r.Response.WriteJson(store.Name(r.Get("kite").String())) // want "undecided.*Request.Get return only"
}
