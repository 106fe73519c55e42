// Package mysqltest gives a test a MariaDB server of its own.
//
// The server listens only on a Unix socket in a private temporary folder, and reads no option file.
package mysqltest

import (
	"bytes"
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
)

// Start runs a server until the test ends, and returns a connection to an empty database that takes several
// statements at once. Without MariaDB the test is skipped, but fails in CI.
func Start(t testing.TB) *sql.Conn {
	t.Helper()
	program, err := exec.LookPath("mariadbd")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/mariadbd")
	}
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("MariaDB is not installed: no mariadbd on PATH or in /usr/sbin")
	}
	must(t, err)
	// A socket's path must be short, which that of t.TempDir may not be.
	dir, err := os.MkdirTemp("", "mysqltest")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })

	options := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	if out, err := exec.Command("mariadb-install-db", append(options, "--auth-root-authentication-method=normal", "--skip-test-db")...).CombinedOutput(); err != nil {
		t.Fatalf("mariadb-install-db: %v\n%s", err, out)
	}
	config := mysql.NewConfig()
	config.User, config.Net, config.Addr, config.MultiStatements = "root", "unix", filepath.Join(dir, "socket"), true
	var log bytes.Buffer
	server := exec.Command(program, append(options, "--skip-networking", "--socket="+config.Addr, "--tmpdir="+dir)...)
	server.Stderr = &log
	must(t, server.Start())
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // An early exit is reported with the log, and a later one is the cleanup's doing.
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill() // it may have exited
		<-exited
	})

	connector, err := mysql.NewConnector(config)
	must(t, err)
	db := sql.OpenDB(connector)
	for db.PingContext(t.Context()) != nil {
		select {
		case <-exited:
			t.Fatalf("MariaDB exited:\n%s", &log)
		case <-time.After(20 * time.Millisecond):
		}
	}
	conn, err := db.Conn(t.Context())
	must(t, err)
	t.Cleanup(func() {
		must(t, conn.Close())
		must(t, db.Close())
	})
	_, err = conn.ExecContext(t.Context(), "CREATE DATABASE app; USE app")
	must(t, err)
	return conn
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
