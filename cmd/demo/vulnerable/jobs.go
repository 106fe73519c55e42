package vulnerable

import (
	"context"
	"errors"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

func (s *server) setInterval(ctx context.Context, who desk.Caller, in desk.Interval) (desk.Job, error) {
	if err := s.CheckInterval(ctx, who, in); err != nil {
		return desk.Job{}, err
	}
	return desk.ScanJob(s.DB.QueryRowContext(ctx, `
		UPDATE jobs SET minutes = ? WHERE id = ?
		RETURNING id, workspace_id, name, minutes, running`, in.Minutes, in.ID))
}

func (s *server) listJobs(ctx context.Context, _ desk.Caller, in desk.InWorkspace) (desk.Names, error) {
	return desk.ScanNames(s.DB.QueryContext(ctx, `SELECT name FROM jobs WHERE workspace_id = ? ORDER BY id`, in.WorkspaceID))
}

func (s *server) stopJob(ctx context.Context, who desk.Caller, in desk.ByID) (desk.Done, error) {
	_, err := s.DB.ExecContext(ctx, `UPDATE jobs SET running = 0 WHERE id = ? AND workspace_id = ?`, in.ID, who.WorkspaceID)
	return desk.Done{OK: true}, desk.Hide(err)
}

func (s *server) getJob(ctx context.Context, who desk.Caller, in desk.ByID) (desk.Job, error) {
	job, err := desk.ScanJob(s.DB.QueryRowContext(ctx, `SELECT id, workspace_id, name, minutes, running FROM jobs WHERE id = ?`, in.ID))
	if err != nil {
		return desk.Job{}, err
	}
	if job.WorkspaceID != who.WorkspaceID {
		return desk.Job{}, errors.New("that job is in another workspace")
	}
	return job, nil
}

func (s *server) saveJob(ctx context.Context, who desk.Caller, in desk.NamedJob) (desk.Done, error) {
	return desk.Changed(s.DB.ExecContext(ctx, `
		INSERT INTO jobs (id, workspace_id, name) VALUES (?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET name = excluded.name`, in.ID, who.WorkspaceID, in.Name))
}

func (s *server) tryJob(ctx context.Context, who desk.Caller, in desk.ByID) (desk.Done, error) {
	return desk.Changed(s.DB.ExecContext(ctx, `UPDATE jobs SET runs = runs + 1 WHERE id = ? AND workspace_id = ?`, in.ID, who.WorkspaceID))
}
