// Package pgtest gives a test a PostgreSQL server of its own.
package pgtest

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tenantvet/tenantvet/analyzer/pgtemp"
)

// Start runs a server until the test ends. Without PostgreSQL the test is skipped, but fails in CI.
func Start(t testing.TB) *pgtemp.Server {
	t.Helper()
	server, err := pgtemp.Start(t.Context())
	if errors.Is(err, pgtemp.ErrNotInstalled) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Stop(); err != nil {
			t.Error(err)
		}
	})
	return server
}

// Connect opens a connection as the given role until the test ends.
func Connect(t testing.TB, server *pgtemp.Server, role string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), server.URL(role))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) }) // The test may have stopped the server.
	return conn
}
