package stage

import (
	"context"
	_ "embed"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/tenantvet/tenantvet/analyzer/pgtemp"
	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

//go:embed seed_postgres.sql
var postgresSeed string

// Cluster is a throwaway PostgreSQL that holds the tables of some versions.
type Cluster struct{ server *pgtemp.Server }

// StartCluster fails with pgtemp.ErrNotInstalled where there is no PostgreSQL.
func StartCluster(ctx context.Context, versions ...Version) (*Cluster, error) {
	server, err := pgtemp.Start(ctx)
	if err != nil {
		return nil, err
	}
	script := desk.PostgresSchema
	for _, v := range versions {
		script += v.PostgresSchema
	}
	conn, err := pgx.Connect(ctx, server.URL(pgtemp.Superuser))
	if err == nil {
		_, err = conn.Exec(ctx, script)
		err = errors.Join(err, conn.Close(ctx))
	}
	if err != nil {
		return nil, errors.Join(err, server.Stop())
	}
	return &Cluster{server}, nil
}

// Stop ends the cluster and removes its files.
func (c *Cluster) Stop() error { return c.server.Stop() }

func (s *Stage) openPostgres(ctx context.Context, cluster *Cluster, schema string) error {
	superuser, err := pgx.ParseConfig(cluster.server.URL(pgtemp.Superuser))
	if err != nil {
		return err
	}
	superuser.RuntimeParams["search_path"] = pgx.Identifier{schema}.Sanitize() + ", public"
	s.postgres = stdlib.OpenDB(*superuser)
	s.closers = append(s.closers, s.postgres.Close)
	if _, err := s.postgres.ExecContext(ctx, postgresSeed); err != nil {
		return err
	}

	restricted, err := pgxpool.ParseConfig(cluster.server.URL("desk"))
	if err != nil {
		return err
	}
	restricted.MaxConns = 1 // Each caller inherits whatever the last one left on the connection.
	if s.Desk.Pool, err = pgxpool.NewWithConfig(ctx, restricted); err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { s.Desk.Pool.Close(); return nil })
	return nil
}
