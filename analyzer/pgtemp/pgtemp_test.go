package pgtemp_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/pgtest"
	"github.com/tenantvet/tenantvet/analyzer/pgtemp"
)

func TestServerIsPrivateAndLeavesNothing(t *testing.T) {
	server := pgtest.Start(t)
	conn := pgtest.Connect(t, server, pgtemp.Superuser)
	var addresses, dir string
	const query = `SELECT current_setting('listen_addresses'), current_setting('unix_socket_directories')`
	if err := conn.QueryRow(t.Context(), query).Scan(&addresses, &dir); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(dir); err != nil || addresses != "" || info.Mode().Perm() != 0o700 {
		t.Errorf("listens on %q, with its socket in %v (%v); want only a private socket", addresses, info, err)
	}
	if err := server.Stop(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%s is still there: %v", dir, err)
	}
}

func TestFailedStartNamesItsCause(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell script")
	}
	bin, scratch := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "initdb"), []byte("#!/bin/sh\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	t.Setenv("TMPDIR", scratch)
	if _, err := pgtemp.Start(context.Background()); err == nil || !strings.Contains(err.Error(), "initdb") {
		t.Errorf("got %v, want an error that names initdb", err)
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("left behind %v (%v)", left, err)
	}
}
