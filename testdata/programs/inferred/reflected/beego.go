// Package reflected is served by beego, which calls the methods of a controller by their names.
package reflected

import (
	"example.com/testdata/programs/inferred/store"
	"github.com/beego/beego/v2/server/web"
)

type base struct {
	web.Controller
	team int64
}

func (b *base) Prepare() {
	login, err := store.SignIn(b.Ctx.Input.Header("Authorization"))
	if err != nil {
		panic(err)
	}
	b.team = login.TeamID
}

type kites struct{ base }

func Serve() {
	web.Router("/reflected/:kite", &kites{}, "get:Checked;put:Unchecked")
	web.Run()
}

func (k *kites) Checked() {
	if kite := k.Ctx.Input.Param(":kite"); store.Owns(k.team, kite) {
		k.Ctx.WriteString(store.Name(kite))
	}
}

func (k *kites) Unchecked() {
	k.Data["json"] = store.Name(k.Ctx.Input.Param(":kite")) // want "unchecked-id.*error"
	k.ServeJSON()
}
