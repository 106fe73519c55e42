// Package stage runs one version of the desk on loopback, over databases of its own, and calls it
// as an MCP client does.
package stage

import (
	"context"
	"crypto/ed25519"
	"database/sql"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
)

// Version is one implementation of the desk.
type Version struct {
	// Name is also that of its PostgreSQL schema.
	Name           string
	Handler        func(*desk.Desk) http.Handler
	PostgresSchema string
}

// Stage is a running server with freshly seeded rows.
type Stage struct {
	// Desk is what the server runs on.
	Desk *desk.Desk

	origin  string
	signKey ed25519.PrivateKey
	// sqlite is a second connection to the server's database, and postgres is a superuser's.
	sqlite, postgres *sql.DB

	toolCalls, statements atomic.Int64
	beforeUpdate          atomic.Pointer[func()]
	closers               []func() error
}

// Open starts a server. With no cluster, it lacks the tools that need row security.
// A cluster serves one stage at a time.
func Open(ctx context.Context, version Version, cluster *Cluster) (*Stage, error) {
	s := &Stage{Desk: &desk.Desk{Issuer: "https://login.desk.invalid"}}
	s.Desk.OnCall = func(string) { s.toolCalls.Add(1) }
	err := s.openSQLite(ctx)
	if err == nil && cluster != nil {
		err = s.openPostgres(ctx, cluster, version.Name)
	}
	if err == nil {
		err = s.serve(version)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Stage) serve(version Version) (err error) {
	if s.Desk.Key, s.signKey, err = ed25519.GenerateKey(nil); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.origin = "http://" + listener.Addr().String()
	s.Desk.Resource = s.origin + desk.Path
	server := &http.Server{Handler: version.Handler(s.Desk), ReadHeaderTimeout: 10 * time.Second}
	s.closers = append(s.closers, server.Close)
	go func() { _ = server.Serve(listener) }() // If it ends early, the next call fails.
	return nil
}

// Close stops the server and removes its SQLite database.
func (s *Stage) Close() error {
	var err error
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// ToolCalls counts the tools that the server has started to run.
func (s *Stage) ToolCalls() int { return int(s.toolCalls.Load()) }

// Statements counts the statements that the server has sent to SQLite.
func (s *Stage) Statements() int { return int(s.statements.Load()) }
