// Package rowsecurity leaves the owner test to PostgreSQL.
package rowsecurity

import (
	"database/sql"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"
)

type clerk struct {
	CompanyID int64
	Superuser bool
}

func clerkOf(c echo.Context) clerk { return c.Get("clerk").(clerk) }

type ledger struct{ db *sql.DB }

func Mount(e *echo.Echo, db *sql.DB) {
	l := ledger{db}
	for _, handler := range []echo.HandlerFunc{
		l.local, l.wholeSession, l.resetAfter, l.resetOnRelease, l.chosen, l.asBookkeeper, l.asOperator, l.asBookkeeperConfined, l.insert, l.weakTables,
	} {
		e.GET("/", handler)
	}
}

func (l ledger) begin(company any) *sql.Tx {
	tx, _ := l.db.Begin()
	tx.Exec(`SET LOCAL ROLE ledger_web`)
	tx.Exec(`SELECT set_config('ledger.company', $1, true)`, company)
	return tx
}

func sum(c echo.Context, row *sql.Row) error {
	var cents int64
	row.Scan(&cents)
	return c.JSON(http.StatusOK, cents)
}

func (l ledger) local(c echo.Context) error {
	return sum(c, l.begin(clerkOf(c).CompanyID).QueryRow(`SELECT sum(cents) FROM entries`))
}

func (l ledger) wholeSession(c echo.Context) error {
	l.db.Exec(fmt.Sprintf(`SET ledger.company = '%d'`, clerkOf(c).CompanyID)) // want "rls-session-setting: .*ledger.company is set for the whole session"
	return sum(c, l.db.QueryRow(`SELECT sum(cents) FROM entries`))
}

func (l ledger) resetAfter(c echo.Context) error {
	ctx := c.Request().Context()
	conn, _ := l.db.Conn(ctx)
	conn.ExecContext(ctx, `SELECT set_config('ledger.company', $1, false)`, clerkOf(c).CompanyID)
	defer conn.ExecContext(ctx, `RESET ledger.company`)
	return sum(c, conn.QueryRowContext(ctx, `SELECT sum(cents) FROM entries`))
}

func (l ledger) borrow(c echo.Context) (*sql.Conn, func()) {
	ctx := c.Request().Context()
	conn, _ := l.db.Conn(ctx)
	conn.ExecContext(ctx, `SELECT set_config('ledger.company', $1, false)`, clerkOf(c).CompanyID)
	return conn, func() {
		conn.ExecContext(ctx, `RESET ALL`)
		conn.Close()
	}
}

func (l ledger) resetOnRelease(c echo.Context) error {
	conn, release := l.borrow(c)
	defer release()
	return sum(c, conn.QueryRowContext(c.Request().Context(), `SELECT sum(cents) FROM entries`))
}

func (l ledger) chosen(c echo.Context) error {
	tx := l.begin(c.QueryParam("company")) // want "principal-from-args: .*becomes the setting ledger.company"
	return sum(c, tx.QueryRow(`SELECT sum(cents) FROM entries`))
}

func (l ledger) asBookkeeper(c echo.Context) error {
	tx := l.begin(clerkOf(c).CompanyID)
	tx.Exec(`SET LOCAL ROLE ledger_books`) // want "rls-bypass: .*switches to role ledger_books"
	return sum(c, tx.QueryRow(`SELECT sum(cents) FROM entries`))
}

func (l ledger) asOperator(c echo.Context) error {
	tx := l.begin(clerkOf(c).CompanyID)
	if clerkOf(c).Superuser {
		tx.Exec(`SET LOCAL ROLE ledger_books`)
	}
	return sum(c, tx.QueryRow(`SELECT sum(cents) FROM entries`))
}

func (l ledger) asBookkeeperConfined(c echo.Context) error {
	tx := l.begin(clerkOf(c).CompanyID)
	tx.Exec(`SET LOCAL ROLE ledger_books`)
	return sum(c, tx.QueryRow(`SELECT sum(cents) FROM entries WHERE company_id = $1`, clerkOf(c).CompanyID))
}

func (l ledger) insert(c echo.Context) error {
	_, err := l.begin(clerkOf(c).CompanyID).Exec(`INSERT INTO entries (company_id, cents) VALUES ($1, 0)`, c.QueryParam("company"))
	return err
}

// weakTables relies on policies that fail, which is reported once, in the schema.
func (l ledger) weakTables(c echo.Context) error {
	tx := l.begin(clerkOf(c).CompanyID)
	sum(c, tx.QueryRow(`SELECT sum(cents) FROM receipts`))
	sum(c, tx.QueryRow(`SELECT sum(cents) FROM budgets`))
	return sum(c, tx.QueryRow(`SELECT sum(cents) FROM totals`))
}
