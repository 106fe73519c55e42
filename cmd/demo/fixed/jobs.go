package fixed

import (
	"context"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

func (s *server) setInterval(ctx context.Context, who desk.Caller, in desk.Interval) (desk.Job, error) {
	if err := s.CheckInterval(ctx, who, in); err != nil {
		return desk.Job{}, err
	}
	return desk.ScanJob(s.DB.QueryRowContext(ctx, `
		UPDATE jobs SET minutes = ? WHERE id = ? AND workspace_id = ?
		RETURNING id, workspace_id, name, minutes, running`, in.Minutes, in.ID, who.WorkspaceID))
}

func (s *server) listJobs(ctx context.Context, who desk.Caller, in desk.InWorkspace) (desk.Names, error) {
	if in.WorkspaceID != who.WorkspaceID {
		return desk.Names{}, desk.ErrUnavailable
	}
	return desk.ScanNames(s.DB.QueryContext(ctx, `SELECT name FROM jobs WHERE workspace_id = ? ORDER BY id`, in.WorkspaceID))
}

func (s *server) stopJob(ctx context.Context, who desk.Caller, in desk.ByID) (desk.Done, error) {
	return desk.Changed(s.DB.ExecContext(ctx, `UPDATE jobs SET running = 0 WHERE id = ? AND workspace_id = ?`, in.ID, who.WorkspaceID))
}

func (s *server) getJob(ctx context.Context, who desk.Caller, in desk.ByID) (desk.Job, error) {
	return s.OwnJob(ctx, who, in.ID)
}

func (s *server) saveJob(ctx context.Context, who desk.Caller, in desk.NamedJob) (desk.Done, error) {
	return desk.Changed(s.DB.ExecContext(ctx, `
		INSERT INTO jobs (id, workspace_id, name) VALUES (?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET name = excluded.name
		WHERE jobs.workspace_id = excluded.workspace_id`, in.ID, who.WorkspaceID, in.Name))
}

func (s *server) tryJob(ctx context.Context, who desk.Caller, in desk.ByID) (desk.Done, error) {
	return desk.Changed(s.DB.ExecContext(ctx, `UPDATE jobs SET runs = runs + 1 WHERE id = ? AND workspace_id = ?`, in.ID, who.WorkspaceID))
}
