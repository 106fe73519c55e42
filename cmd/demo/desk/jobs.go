package desk

import (
	"context"
	"database/sql"
)

// Job is a task that runs on a schedule.
type Job struct {
	ID          string `json:"id"`
	WorkspaceID string `json:"workspace_id"`
	Name        string `json:"name"`
	Minutes     int    `json:"minutes"`
	Running     bool   `json:"running"`
}

// ScanJob reads the columns id, workspace_id, name, minutes and running.
func ScanJob(row *sql.Row) (Job, error) {
	var j Job
	err := row.Scan(&j.ID, &j.WorkspaceID, &j.Name, &j.Minutes, &j.Running)
	return j, Hide(err)
}

// OwnJob returns a job of the caller's workspace.
func (d *Desk) OwnJob(ctx context.Context, who Caller, id string) (Job, error) {
	return ScanJob(d.DB.QueryRowContext(ctx,
		`SELECT id, workspace_id, name, minutes, running FROM jobs WHERE id = ? AND workspace_id = ?`, id, who.WorkspaceID))
}

// CheckInterval fails unless the interval is in range and the job is the caller's and stopped.
func (d *Desk) CheckInterval(ctx context.Context, who Caller, in Interval) error {
	if in.Minutes < 5 || in.Minutes > 1440 {
		return ErrInterval
	}
	job, err := d.OwnJob(ctx, who, in.ID)
	if err != nil {
		return err
	}
	if job.Running {
		return ErrRunning
	}
	return nil
}

// LinkedJob returns the job that a ticket is about.
func (d *Desk) LinkedJob(ctx context.Context, who Caller, in ByID) (Job, error) {
	return ScanJob(d.DB.QueryRowContext(ctx, `
		SELECT j.id, j.workspace_id, j.name, j.minutes, j.running
		FROM tickets t JOIN jobs j ON j.id = t.job_id
		WHERE t.id = ? AND t.workspace_id = ?`, in.ID, who.WorkspaceID))
}
