// Package configured has entry points and database calls that only its configuration makes known.
package configured

import "context"

type Remote interface {
	Run(ctx context.Context, text string, args ...any) (int64, error)
}

func fetch(text string, retries int, args ...any) (string, error) { return "", nil }

type Jobs struct{ db Remote }

type teamKey struct{}

type Job struct{ Kite string }

func (j *Jobs) Drop(ctx context.Context, job Job) error {
	_, err := j.db.Run(ctx, `DELETE FROM kites WHERE id = $1`, job.Kite) // want "unchecked-id: argument .job.Kite.*error" "id-only-write"
	return err
}

func (j *Jobs) DropOwn(ctx context.Context, job Job) (bool, error) {
	n, err := j.db.Run(ctx, `DELETE FROM kites WHERE id = $1 AND team_id = $2`, job.Kite, ctx.Value(teamKey{}))
	return n > 0, err
}

func Name(kite string) (string, error) {
	return fetch(`SELECT name FROM kites WHERE id = $1`, 3, kite) // want "unchecked-id"
}

// Warm calls an entry point, which stays one.
func Warm() { Name("first") }

func Unlisted(kite string) (string, error) {
	return fetch(`SELECT name FROM kites WHERE id = $1`, 3, kite)
}
