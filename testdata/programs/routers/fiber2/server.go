package fiber2

import (
	"context"

	"example.com/testdata/programs/routers/store"
	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/recover"
)

func Serve() error {
	app := fiber.New()
	app.Use(recover.New(), signIn)
	app.Delete("/kites/:id/early", dropBeforeUse)
	app.Use("/kites/:id", owner)
	app.Delete("/kites/:id", drop)
	app.Group("/kites").Put("/:id", dropParsed)
	app.Get("/names/:id", name)
	app.Delete("/own/:id", owner, drop)
	app.Route("/routed", func(r fiber.Router) { r.Post("/", add) })
	inner := fiber.New()
	inner.Delete("/", drop)
	app.Group("/inner/:id", owner).Mount("/", inner)
	return app.Listen(":0")
}

type (
	teamKey struct{}
	kiteKey struct{}
)

func signIn(c *fiber.Ctx) error {
	login, err := store.SignIn(c.Get("Authorization"))
	if err != nil {
		return fiber.ErrUnauthorized
	}
	c.Locals(teamKey{}, login.TeamID)
	c.Locals(kiteKey{}, c.Query("kite"))
	c.SetUserContext(context.WithValue(c.UserContext(), "also", c.Cookies("also")))
	return c.Next()
}

func owner(c *fiber.Ctx) error {
	if !store.Owns(c.Locals(teamKey{}).(int64), c.Params("id")) {
		return c.SendStatus(fiber.StatusNotFound)
	}
	return c.Next()
}

func drop(c *fiber.Ctx) error { return store.Drop(c.Params("id")) }

func dropBeforeUse(c *fiber.Ctx) error { return store.Drop(c.Params("id")) } // want "unchecked-id.*error"

func dropParsed(c *fiber.Ctx) error {
	var in struct {
		ID string `params:"id"`
	}
	c.ParamsParser(&in)
	store.Drop(in.ID)
	return store.Drop(c.UserContext().Value("also").(string)) // want "unchecked-id: cookie"
}

func name(c *fiber.Ctx) error {
	var ctx context.Context = c.Context()
	return c.Status(fiber.StatusOK).JSON(store.Name(ctx.Value(kiteKey{}).(string))) // want "unchecked-id: request parameter"
}

func add(c *fiber.Ctx) error {
	var in struct{ TeamID int64 }
	c.BodyParser(&in)
	return store.Add(in.TeamID, "") // want "principal-from-args"
}
