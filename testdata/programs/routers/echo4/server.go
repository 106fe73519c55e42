package echo4

import (
	"context"
	"net/http"

	"example.com/testdata/programs/routers/store"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
)

func Serve() error {
	e := echo.New()
	e.HideBanner = true
	api := e.Group("/api", middleware.Gzip())
	api.DELETE("/early/:id", dropBeforeUse)
	api.DELETE("/own/:id", drop, owner)
	api.DELETE("/limited/:id", owner(middleware.BodyLimit("1M")(drop)))
	api.DELETE("/lax/:id", middleware.BodyLimit("1M")(dropBehindLibrary))
	api.DELETE("/answered/:id", dropAfterAnswer)
	api.POST("/kites", add)
	api.POST("/kites/hidden", addHidden)
	api.Add(http.MethodGet, "/names", name)
	api.DELETE("/custom/:id", dropCustom, customise)
	api.DELETE("/plain/:id", dropPlain, echo.WrapMiddleware(plainSignIn))
	mux := http.NewServeMux()
	mux.HandleFunc("DELETE /api/mux/{id}", dropInMux)
	api.Any("/mux/*", echo.WrapHandler(mux), echo.WrapMiddleware(plainSignIn))
	api.Use(owner)
	api.DELETE("/late/:id", drop)
	api.Group("/inner").DELETE("/:id", drop)
	api.PUT("/bound/:id", dropBound)
	api.PUT("/overridden/:id", dropOverridden)
	api.PUT("/chained/:id/:other", dropChained)
	e.Use(signIn) // Unlike a group's, this applies to the routes above.
	return e.Start(":0")
}

func signIn(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		login, err := store.SignIn(c.Request().Header.Get("Authorization"))
		if err != nil {
			return echo.NewHTTPError(http.StatusUnauthorized)
		}
		c.Set("login", login)
		c.Set("wanted", c.QueryParam("kite"))
		return next(c)
	}
}

func team(c echo.Context) int64 { return c.Get("login").(*store.Login).TeamID }

func owner(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !store.Owns(team(c), c.Param("id")) {
			return echo.ErrNotFound
		}
		return next(c)
	}
}

func drop(c echo.Context) error { return store.Drop(c.Param("id")) }

func dropBeforeUse(c echo.Context) error {
	return store.Drop(c.Param("id")) // want "unchecked-id: path parameter .id.*error"
}

func dropBehindLibrary(c echo.Context) error {
	return store.Drop(c.Param("id")) // want "unchecked-id"
}

// refuse returns what NoContent does, which is nil.
func refuse(c echo.Context, id string) error {
	if !store.Owns(team(c), id) {
		return c.NoContent(http.StatusNotFound)
	}
	return nil
}

func dropAfterAnswer(c echo.Context) error {
	if err := refuse(c, c.Param("id")); err != nil {
		return err
	}
	return store.Drop(c.Param("id")) // want "unchecked-id"
}

func add(c echo.Context) error {
	in := struct{ TeamID int64 }{team(c)}
	c.Bind(&in)
	return store.Add(in.TeamID, "") // want "principal-from-args"
}

func addHidden(c echo.Context) error {
	in := struct {
		TeamID int64 `json:"-" xml:"-"`
		Other  int64 `json:"-"`
	}{team(c), team(c)}
	c.Bind(&in)
	store.Add(in.Other, "") // want "principal-from-args: request body .Other"
	return store.Add(in.TeamID, "")
}

func name(c echo.Context) error {
	return c.JSON(http.StatusOK, echo.Map{"name": store.Name(c.Get("wanted").(string))}) // want "unchecked-id: request parameter .kite"
}

func dropBound(c echo.Context) error {
	var in struct {
		ID string `param:"id" json:"-" xml:"-"`
	}
	c.Bind(&in)
	return store.Drop(in.ID)
}

func dropOverridden(c echo.Context) error {
	var in struct {
		ID string `param:"id" json:"id"`
	}
	c.Bind(&in)
	return store.Drop(in.ID) // want "unchecked-id: request body"
}

func dropChained(c echo.Context) error {
	var id, other string
	echo.PathParamsBinder(c).String("id", &id).MustString("other", &other).BindError()
	store.Drop(id)
	return store.Drop(other) // want "unchecked-id: path parameter .other"
}

type custom struct {
	echo.Context
	team int64
}

func customise(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error { return next(&custom{c, team(c)}) }
}

func dropCustom(c echo.Context) error {
	cc := c.(*custom)
	if store.Owns(cc.team, cc.Param("id")) {
		store.Drop(c.Param("id"))
	}
	return store.Drop(cc.FormValue("also")) // want "unchecked-id"
}

type kiteKey struct{}

func plainSignIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), kiteKey{}, r.Header.Get("X-Kite"))))
	})
}

func dropPlain(c echo.Context) error {
	return store.Drop(c.Request().Context().Value(kiteKey{}).(string)) // want "unchecked-id: header"
}

func dropInMux(_ http.ResponseWriter, r *http.Request) {
	store.Drop(r.Context().Value(kiteKey{}).(string)) // want "unchecked-id: header"
}

// Unregistered is found by its signature, and the key that nothing sets is the principal's.
func Unregistered(c echo.Context) error {
	store.Add(c.Get("team").(int64), "")
	return store.Drop(c.Param("id")) // want "unchecked-id"
}
