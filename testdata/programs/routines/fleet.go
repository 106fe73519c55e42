// Package routines keeps its statements in the database.
package routines

import (
	"database/sql"
	"net/http"

	"github.com/labstack/echo/v4"
)

type driver struct{ CompanyID int64 }

func companyOf(c echo.Context) int64 { return c.Get("driver").(driver).CompanyID }

type fleet struct{ db *sql.DB }

func Mount(e *echo.Echo, db *sql.DB) {
	f := fleet{db}
	for _, handler := range []echo.HandlerFunc{
		f.show, f.showOwn, f.showAfterRaise, f.showAfterAsking, f.sell, f.logTrip, f.logTripForAnyone, f.repaint, f.purge,
	} {
		e.POST("/:van", handler)
	}
}

func plate(c echo.Context, row *sql.Row) error {
	var text string
	if err := row.Scan(&text); err != nil {
		return echo.ErrNotFound
	}
	return c.String(http.StatusOK, text)
}

func (f fleet) show(c echo.Context) error {
	return plate(c, f.db.QueryRow(`SELECT plate FROM van($1)`, c.Param("van"))) // want "unchecked-id"
}

func (f fleet) showOwn(c echo.Context) error {
	return plate(c, f.db.QueryRow(`SELECT v.plate FROM van($1) v WHERE v.company_id = $2`, c.Param("van"), companyOf(c)))
}

func (f fleet) showAfterRaise(c echo.Context) error {
	if _, err := f.db.Exec(`SELECT require_van($1, $2)`, companyOf(c), c.Param("van")); err != nil {
		return echo.ErrNotFound
	}
	return plate(c, f.db.QueryRow(`SELECT plate FROM vans WHERE id = $1`, c.Param("van")))
}

func (f fleet) showAfterAsking(c echo.Context) error {
	var ours bool
	if err := f.db.QueryRow(`SELECT has_van($1, $2)`, companyOf(c), c.Param("van")).Scan(&ours); err != nil || !ours {
		return echo.ErrNotFound
	}
	return plate(c, f.db.QueryRow(`SELECT plate FROM vans WHERE id = $1`, c.Param("van")))
}

func (f fleet) sell(c echo.Context) error {
	_, err := f.db.Exec(`CALL sell_van($1)`, c.Param("van")) // want "unchecked-id" "id-only-write"
	return err
}

func (f fleet) logTrip(c echo.Context) error {
	_, err := f.db.Exec(`CALL log_trip(van => $1, company => $2)`, c.Param("van"), companyOf(c))
	return err
}

func (f fleet) logTripForAnyone(c echo.Context) error {
	_, err := f.db.Exec(`CALL log_trip($1, $2)`, c.QueryParam("company"), c.Param("van")) // want "principal-from-args|foreign-reference"
	return err
}

func (f fleet) repaint(c echo.Context) error {
	_, err := f.db.Exec(`CALL repaint($1, $2)`, companyOf(c), c.Param("van"))
	return err
}

func (f fleet) purge(c echo.Context) error {
	_, err := f.db.Exec(`CALL purge('vans', $1)`, c.Param("van")) // want "unreadable: .* routine purge" "undecided: .*could not be read"
	return err
}
