// Package desk is the part of a small help desk that its vulnerable and fixed versions share:
// tables, identity, argument types, and the tools that are not at fault.
//
// A job belongs to the workspace that the caller's token names. A ticket is open to every member
// of its workspace, and a user may be a member of several.
package desk

import (
	"crypto/ed25519"
	"database/sql"
	_ "embed"
	"errors"
	"log/slog"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// SQLiteSchema creates the jobs and tickets.
//
//go:embed sqlite.sql
var SQLiteSchema string

// PostgresSchema creates what the row security policies of both versions rely on.
//
//go:embed postgres.sql
var PostgresSchema string

// Path is where a server answers MCP requests.
const Path = "/mcp"

// Desk holds what a server needs to run.
type Desk struct {
	DB *sql.DB
	// Pool connects to PostgreSQL as a role that row security applies to. Without it, the tools
	// that need it are not offered.
	Pool *pgxpool.Pool

	// Issuer signs tokens, and Key verifies them.
	Issuer string
	Key    ed25519.PublicKey
	// Resource is the server's own URL, which a token must name as its audience.
	Resource string

	// OnCall is told of each tool that starts to run.
	OnCall func(tool string)
}

// The errors that a caller may see.
var (
	ErrDenied      = errors.New("not permitted")
	ErrUnavailable = errors.New("not available")
	ErrRunning     = errors.New("stop the job first")
	ErrInterval    = errors.New("minutes must be from 5 to 1440")
	ErrInternal    = errors.New("internal error")
)

// Hide replaces a driver's error with one that says nothing about anyone's rows.
func Hide(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, sql.ErrNoRows) || refusedByPolicy(err) {
		return ErrUnavailable
	}
	slog.Error("statement failed", "cause", err)
	return ErrInternal
}

func refusedByPolicy(err error) bool {
	const insufficientPrivilege = "42501"
	var failure *pgconn.PgError
	return errors.As(err, &failure) && failure.Code == insufficientPrivilege
}
