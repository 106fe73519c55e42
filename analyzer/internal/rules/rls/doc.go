// Package rls reports faults of PostgreSQL's row security.
package rls
