// Package misses tests what a statement has found, in ways that change the answer and in ways that do not.
package misses

import (
	"context"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/labstack/echo/v4"
)

type keeper struct{ UserID, OrgID int64 }

func org(c echo.Context) int64 { return c.Get("keeper").(keeper).OrgID }

type apiary struct{ pool *pgxpool.Pool }

func Routes(e *echo.Echo, pool *pgxpool.Pool) {
	a := apiary{pool}
	e.PUT("/logged/:id", a.logged)
	e.PUT("/refused/:id", a.refused)
	e.DELETE("/compared/:id", a.compared)
	e.GET("/total", a.total)
	e.GET("/marked/:id", a.marked)
	e.GET("/hidden/:id", a.hidden)
}

const rename = `UPDATE hives SET name = $1 WHERE id = $2 AND org_id = $3`

func (a apiary) logged(c echo.Context) error {
	tag, _ := a.pool.Exec(c.Request().Context(), rename, c.FormValue("name"), c.Param("id"), org(c)) // want "ignored-zero-rows"
	if tag.RowsAffected() == 0 {
		c.Logger().Error("no such hive")
	}
	return c.NoContent(http.StatusOK)
}

func (a apiary) refused(c echo.Context) error {
	tag, _ := a.pool.Exec(c.Request().Context(), rename, c.FormValue("name"), c.Param("id"), org(c))
	if tag.RowsAffected() == 0 {
		c.Logger().Error("no such hive")
		return echo.ErrNotFound
	}
	return c.NoContent(http.StatusOK)
}

func (a apiary) remove(ctx context.Context, org int64, id string) bool {
	err := a.pool.QueryRow(ctx, `DELETE FROM hives WHERE id = $1 AND org_id = $2 RETURNING id`, id, org).Scan(new(int64))
	return err != pgx.ErrNoRows
}

func (a apiary) compared(c echo.Context) error {
	return c.JSON(http.StatusOK, map[string]bool{"removed": a.remove(c.Request().Context(), org(c), c.Param("id"))})
}

type view struct {
	Frames int
	Label  string
}

func (a apiary) total(c echo.Context) error {
	v := &view{}
	a.pool.QueryRow(c.Request().Context(), `SELECT sum(frames) FROM hives`).Scan(&v.Frames) // want "unscoped-query"
	if v.Frames != 0 {
		v.Label = "busy"
	}
	return c.JSON(http.StatusOK, v)
}

func (a apiary) marked(c echo.Context) error {
	var owner int64
	v := &view{}
	a.pool.QueryRow(c.Request().Context(), `SELECT org_id, frames FROM hives WHERE id = $1`, c.Param("id")).Scan(&owner, &v.Frames) // want "unchecked-id"
	if owner != org(c) {
		v.Label = "a neighbour's"
	}
	return c.JSON(http.StatusOK, v)
}

func (a apiary) hidden(c echo.Context) error {
	var owner int64
	v := &view{}
	a.pool.QueryRow(c.Request().Context(), `SELECT org_id, frames FROM hives WHERE id = $1`, c.Param("id")).Scan(&owner, &v.Frames)
	if owner != org(c) {
		v.Frames = 0
	}
	return c.JSON(http.StatusOK, v)
}
