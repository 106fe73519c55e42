// Package pgtemp runs a throwaway PostgreSQL server, from the programs installed on this machine.
//
// The server listens only on a Unix socket in a private temporary folder, which Stop removes.
package pgtemp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Superuser is the role that the server starts with. No role needs a password.
const Superuser = "postgres"

// ErrNotInstalled says that PostgreSQL's server programs were not found.
var ErrNotInstalled = errors.New("PostgreSQL is not installed: no initdb on PATH or in /usr/lib/postgresql/*/bin")

// Server is a running server.
type Server struct {
	dir     string
	process *exec.Cmd
	exited  chan struct{}
	log     bytes.Buffer
}

// Start creates a database cluster and returns once it accepts connections. The context bounds
// only the start.
func Start(ctx context.Context) (*Server, error) {
	bin, err := findPrograms()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "pgtemp")
	if err != nil {
		return nil, fmt.Errorf("starting PostgreSQL: %w", err)
	}
	s := &Server{dir: dir}
	if err := s.start(ctx, bin); err != nil {
		return nil, errors.Join(fmt.Errorf("starting PostgreSQL: %w", err), s.Stop())
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, bin string) error {
	account, err := unprivileged(s.dir)
	if err != nil {
		return err
	}
	data := filepath.Join(s.dir, "data")
	initdb := exec.CommandContext(ctx, filepath.Join(bin, "initdb"),
		"-D", data, "-U", Superuser, "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8")
	server := exec.Command(filepath.Join(bin, "postgres"),
		"-D", data, "-k", s.dir, "-p", port, "-c", "listen_addresses=", "-c", "fsync=off", "-c", "jit=off",
		"-c", "shared_buffers=16MB", "-c", "log_min_messages=fatal", "-c", "log_min_error_statement=panic")
	for _, cmd := range []*exec.Cmd{initdb, server} {
		cmd.Dir, cmd.SysProcAttr = s.dir, account
	}
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", errors.Join(err, ctx.Err()), bytes.TrimSpace(output))
	}
	server.Stderr = &s.log
	if err := server.Start(); err != nil {
		return err
	}
	s.process, s.exited = server, make(chan struct{})
	go func() {
		_ = server.Wait() // An early exit is reported with the log, and a later one is Stop's doing.
		close(s.exited)
	}()
	return s.awaitReady(ctx, filepath.Join(data, "postmaster.pid"))
}

// awaitReady watches the status line of the server's PID file, as pg_ctl does.
func (s *Server) awaitReady(ctx context.Context, pidFile string) error {
	for {
		if status, err := os.ReadFile(pidFile); err == nil && bytes.Contains(status, []byte("\nready")) {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.exited:
			return fmt.Errorf("the server exited: %s", bytes.TrimSpace(s.log.Bytes()))
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// port only names the socket. It is given so that PGPORT has no say.
const port = "5432"

// URL returns the connection string for a role in the server's one database.
func (s *Server) URL(role string) string {
	options := url.Values{"host": {s.dir}, "port": {port}, "sslmode": {"disable"}}
	return (&url.URL{Scheme: "postgres", User: url.User(role), Path: "/postgres", RawQuery: options.Encode()}).String()
}

// Stop ends the server at once and removes its files. It may be called again.
func (s *Server) Stop() error {
	if s.process != nil {
		if err := s.process.Process.Signal(syscall.SIGQUIT); err != nil && !errors.Is(err, os.ErrProcessDone) {
			return fmt.Errorf("stopping PostgreSQL: %w", err)
		}
		<-s.exited
	}
	return os.RemoveAll(s.dir)
}

// findPrograms returns the folder of initdb: that on PATH, or else the newest of Debian's.
func findPrograms() (string, error) {
	if path, err := exec.LookPath("initdb"); err == nil {
		path, err = filepath.EvalSymlinks(path)
		return filepath.Dir(path), err
	}
	const root = "/usr/lib/postgresql/"
	installed, err := filepath.Glob(root + "*/bin/initdb")
	if err != nil || len(installed) == 0 {
		return "", ErrNotInstalled
	}
	version := func(path string) int {
		n, _ := strconv.Atoi(strings.Split(strings.TrimPrefix(path, root), "/")[0]) // 9.6 and older count as 0.
		return n
	}
	return filepath.Dir(slices.MaxFunc(installed, func(a, b string) int { return version(a) - version(b) })), nil
}
