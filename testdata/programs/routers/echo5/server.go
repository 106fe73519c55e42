package echo5

import (
	"net/http"

	"example.com/testdata/programs/routers/store"
	"github.com/labstack/echo/v5"
)

func New() *echo.Echo {
	e := echo.New()
	e.Use(owner)
	e.Pre(signIn)
	e.DELETE("/kites/:id", drop)
	e.AddRoute(echo.Route{Method: http.MethodGet, Path: "/kites/:id", Handler: name})
	return e
}

func signIn(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c *echo.Context) error {
		login, err := store.SignIn(c.Request().Header.Get("Authorization"))
		if err != nil {
			return echo.ErrUnauthorized
		}
		c.Set("team", login.TeamID)
		c.Set("kite", c.Param("id"))
		return next(c)
	}
}

func owner(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c *echo.Context) error {
		team, err := echo.ContextGet[int64](c, "team")
		if err != nil || !store.Owns(team, c.Get("kite").(string)) {
			return echo.ErrNotFound
		}
		return next(c)
	}
}

func drop(c *echo.Context) error {
	id, _ := echo.PathParam[string](c, "id")
	return store.Drop(id)
}

func name(c *echo.Context) error {
	return c.String(http.StatusOK, store.Name(c.QueryParamOr("id", "1"))) // want "unchecked-id: request parameter"
}
