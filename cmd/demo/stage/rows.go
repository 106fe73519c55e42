package stage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

// Rows is a snapshot of the databases: each row's columns, under a key such as "jobs acme-sync".
type Rows map[string]map[string]string

// Change is one column of one row that differs between two snapshots.
type Change struct{ Row, Column, Before, After string }

func (c Change) String() string {
	return fmt.Sprintf("%s: %s %q -> %q", c.Row, c.Column, c.Before, c.After)
}

// Rows reads every row that a tool can write, on connections that the server does not use.
func (s *Stage) Rows(ctx context.Context) (Rows, error) {
	all := Rows{}
	err := errors.Join(
		all.add(ctx, s.sqlite, "jobs", `SELECT * FROM jobs`),
		all.add(ctx, s.sqlite, "tickets", `SELECT * FROM tickets`))
	if s.postgres != nil {
		err = errors.Join(err, all.add(ctx, s.postgres, "cases", `SELECT * FROM cases`))
	}
	return all, err
}

func (r Rows) add(ctx context.Context, db *sql.DB, table, query string) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports what went wrong.
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		row := map[string]string{}
		for i, column := range columns {
			row[column] = values[i].String
		}
		r[table+" "+row["id"]] = row
	}
	return rows.Err()
}

// Since lists what has changed since an earlier snapshot. The columns of an absent row are empty.
func (r Rows) Since(earlier Rows) []Change {
	var changes []Change
	for _, row := range keysOf(earlier, r) {
		for _, column := range keysOf(earlier[row], r[row]) {
			if before, after := earlier[row][column], r[row][column]; before != after {
				changes = append(changes, Change{row, column, before, after})
			}
		}
	}
	return changes
}

func keysOf[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Transfer moves a job between workspaces and commits, behind the server's back.
func (s *Stage) Transfer(ctx context.Context, job, from, to string) error {
	_, err := desk.Changed(s.sqlite.ExecContext(ctx, `UPDATE jobs SET workspace_id = ? WHERE id = ? AND workspace_id = ?`, to, job, from))
	return err
}

// Revoke ends a membership in both databases, behind the server's back.
func (s *Stage) Revoke(ctx context.Context, user, workspace string) error {
	_, err := desk.Changed(s.sqlite.ExecContext(ctx, `DELETE FROM memberships WHERE user_id = ? AND workspace_id = ?`, user, workspace))
	if err == nil && s.postgres != nil {
		_, err = desk.Changed(s.postgres.ExecContext(ctx, `DELETE FROM members WHERE user_id = $1 AND workspace_id = $2`, user, workspace))
	}
	return err
}
