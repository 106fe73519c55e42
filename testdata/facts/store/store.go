// Package store holds the statements that package server reaches.
package store

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

type Recipes struct{ Pool *pgxpool.Pool }

func (r Recipes) Title(ctx context.Context, id string) (title string, err error) {
	err = r.Pool.QueryRow(ctx, "SELECT title FROM recipes WHERE id = $1", id).Scan(&title)
	return title, err
}

func (r Recipes) Count(ctx context.Context, team string) (n int, err error) {
	err = r.Pool.QueryRow(ctx, "SELECT count(*) FROM recipes WHERE team_id = $1", team).Scan(&n)
	return n, err
}

func (r Recipes) Delete(ctx context.Context, id string) error {
	_, err := r.Pool.Exec(ctx, "DELETE FROM recipes WHERE id = $1", id) // want `id-only-write \(warning\)`
	return err
}

func (r Recipes) Rename(ctx context.Context, team, id, title string) error {
	_, err := r.Pool.Exec(ctx, "UPDATE recipes SET title = $1 WHERE id = $2 AND team_id = $3", title, id, team) // want `ignored-zero-rows \(warning\)`
	return err
}
