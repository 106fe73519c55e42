// Package injected is served by macaron, which gives each handler the arguments that its types ask for.
package injected

import (
	"net/http"

	"example.com/testdata/programs/inferred/store"
	"github.com/go-macaron/binding"
	"gopkg.in/macaron.v1"
)

type visit struct {
	*macaron.Context
	login *store.Login
}

type kiteForm struct{ Kite string }

func Serve() {
	m := macaron.New()
	m.Use(macaron.Renderer())
	m.Group("/kites", func() {
		m.Group("/:kite", func() {
			m.Get("", show)
			m.Combo("/name").Get(show).Post(binding.Bind(kiteForm{}), showOther)
		}, ownKite)
		m.Get("/:kite/page", page)
		m.Get("/:kite/absent", pageOfFailure)
		m.Get("/:kite/text", warnOnly, text)
	}, signIn)
	http.ListenAndServe(":0", m)
}

func signIn(c *macaron.Context) {
	login, err := store.SignIn(c.Req.Header.Get("Authorization"))
	if err != nil {
		c.Status(http.StatusUnauthorized)
		return
	}
	c.Map(&visit{c, login})
}

func ownKite(v *visit, w http.ResponseWriter) {
	if !store.Owns(v.login.TeamID, v.Params(":kite")) {
		http.Error(w, "not found", http.StatusNotFound)
	}
}

// warnOnly writes no status, so the chain goes on.
func warnOnly(v *visit) {
	if !store.Owns(v.login.TeamID, v.Params(":kite")) {
		v.Resp.Header().Set("Warning", "not yours")
	}
}

func show(v *visit) { v.JSON(http.StatusOK, store.Name(v.Params("kite"))) }

func showOther(v *visit, form kiteForm) {
	v.JSON(http.StatusOK, store.Name(form.Kite)) // want "unchecked-id: request body .Kite.*error"
}

func page(v *visit) {
	v.Data["Name"] = store.Name(v.Params(":kite")) // want "unchecked-id: path parameter .kite.*error"
	v.HTML(http.StatusOK, "kite")
}

func pageOfFailure(v *visit) {
	v.Data["Name"] = store.Name(v.Params(":kite"))
	v.HTML(http.StatusNotFound, "absent")
}

func text(v *visit) string {
	return store.Name(v.Params(":kite")) // want "unchecked-id.*error"
}
