// Package writes has the rules that name a particular way across the boundary, on chi and pgx.
package writes

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

type claims struct{ UserID, TeamID int64 }

type claimsKey struct{}

type call struct {
	context.Context
	claims
	pool *pgxpool.Pool
	w    http.ResponseWriter
	in   struct {
		Board, Team, Theme int64
		Text               string
		All                bool
	}
}

func (c *call) exec(query string, args ...any) bool {
	tag, err := c.pool.Exec(c, query, args...)
	if err != nil || tag.RowsAffected() == 0 {
		c.w.WriteHeader(http.StatusNotFound)
		return false
	}
	return true
}

func (c *call) list(query string, args ...any) {
	rows, _ := c.pool.Query(c, query, args...)
	titles, _ := pgx.CollectRows(rows, pgx.RowTo[string])
	json.NewEncoder(c.w).Encode(titles)
}

func (c *call) memberOf(team int64) bool {
	return c.pool.QueryRow(c, `SELECT 1 FROM team_members WHERE team_id = $1 AND user_id = $2`, team, c.UserID).Scan(new(int)) == nil
}

func Routes(r chi.Router, pool *pgxpool.Pool) {
	post := func(pattern string, handle func(*call)) {
		r.Post(pattern, func(w http.ResponseWriter, r *http.Request) {
			c := &call{Context: r.Context(), claims: r.Context().Value(claimsKey{}).(claims), pool: pool, w: w}
			if json.NewDecoder(r.Body).Decode(&c.in) == nil {
				handle(c)
			}
		})
	}
	post("/all", func(c *call) {
		c.list(`SELECT title FROM boards ORDER BY title`) // want "unscoped-query"
	})
	post("/public", func(c *call) {
		c.list(`SELECT title FROM boards WHERE is_public OR team_id = $1`, c.TeamID)
		c.list(`SELECT name FROM themes`)
	})
	post("/reset", func(c *call) {
		c.exec(`UPDATE boards SET title = $1`, c.in.Text) // want "unscoped-query"
	})
	post("/precedence", func(c *call) {
		c.list(`SELECT title FROM boards WHERE team_id = $1 AND title = $2 OR title LIKE $2`, c.TeamID, c.in.Text) // want "permissive-or"
	})
	post("/switch", func(c *call) {
		c.list(`SELECT title FROM boards WHERE $2 OR team_id = $1`, c.TeamID, c.in.All) // want "permissive-or"
		c.list(`SELECT title FROM boards WHERE ($1::bigint IS NULL OR team_id = $1)`, c.TeamID)
	})
	post("/vanishing", func(c *call) {
		query, args := `SELECT title FROM boards`, []any{}
		if c.in.Team != 0 {
			if !c.memberOf(c.in.Team) {
				return
			}
			query, args = query+` WHERE team_id = $1`, append(args, c.in.Team)
		}
		c.list(query, args...) // want "permissive-or: .*is empty"
	})
	post("/give", func(c *call) {
		c.exec(`UPDATE boards SET team_id = $1 WHERE id = $2 AND team_id = $3`, c.in.Team, c.in.Board, c.TeamID) // want "tenant-move"
	})
	post("/take", func(c *call) {
		c.exec(`UPDATE boards SET team_id = $1 WHERE id = $2`, c.TeamID, c.in.Board) // want "tenant-move" "id-only-write"
	})
	post("/move", func(c *call) {
		if c.memberOf(c.in.Team) {
			c.exec(`UPDATE boards SET team_id = $1 WHERE id = $2 AND team_id = $3`, c.in.Team, c.in.Board, c.TeamID)
		}
	})
	const upsert = `INSERT INTO boards (id, team_id, title) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET title = excluded.title`
	post("/overwrite", func(c *call) {
		c.exec(upsert, c.in.Board, c.TeamID, c.in.Text) // want "unscoped-upsert"
	})
	post("/upsert", func(c *call) {
		c.exec(upsert+` WHERE boards.team_id = excluded.team_id`, c.in.Board, c.TeamID, c.in.Text)
	})
	post("/pin-anywhere", func(c *call) {
		c.exec(`INSERT INTO pins (board_id, url) VALUES ($1, $2)`, c.in.Board, c.in.Text) // want "foreign-reference"
	})
	post("/pin", func(c *call) {
		c.exec(`INSERT INTO pins (board_id, url) SELECT $1, $2 WHERE EXISTS (SELECT FROM boards WHERE id = $1 AND team_id = $3)`, c.in.Board, c.in.Text, c.TeamID)
		c.exec(`INSERT INTO boards (team_id, title, theme_id) VALUES ($1, $2, $3)`, c.TeamID, c.in.Text, c.in.Theme)
	})
	post("/plant", func(c *call) {
		c.exec(`INSERT INTO boards (team_id, title) VALUES ($1, $2)`, c.in.Team, c.in.Text) // want "principal-from-args: .* stored"
	})
}
