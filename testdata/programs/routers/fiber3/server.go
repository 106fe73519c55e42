package fiber3

import (
	"net/http"

	"example.com/testdata/programs/routers/store"
	"github.com/gofiber/fiber/v3"
)

func New() *fiber.App {
	app, inner := fiber.New(), fiber.New()
	app.Delete("/kites/:id", owner, drop)
	app.RouteChain("/names/:id").Get(name).Delete(owner, drop)
	app.Delete("/plain", plain)
	inner.Delete("/", drop)
	app.Use([]string{"/inner/:id"}, owner)
	app.Use("/inner/:id", inner)
	return app
}

func owner(c fiber.Ctx) error {
	if !store.Owns(fiber.Locals[int64](c, "team"), fiber.Params[string](c, "id")) {
		return fiber.NewError(fiber.StatusNotFound)
	}
	return c.Next()
}

func drop(c fiber.Ctx) error {
	var in struct {
		ID string `uri:"id"`
	}
	c.Bind().URI(&in)
	return store.Drop(in.ID)
}

func name(c fiber.Ctx) error { return c.SendString(store.Name(c.Params("id"))) } // want "unchecked-id"

func plain(_ http.ResponseWriter, r *http.Request) { store.Drop(r.FormValue("id")) } // want "unchecked-id"
