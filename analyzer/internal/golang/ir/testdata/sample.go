package sample

import (
	_ "embed"
	"io"
	"os"
)

//go:embed "queries/by id.sql" all:more

var query string

var hook = func() Role { return RoleAdmin }

type Role int

const (
	RoleMember Role = iota + 1
	RoleAdmin
)

type Base struct{ id int }

func (b *Base) ID() int { return b.id }

type Store struct {
	Base
	io.Closer
	//tenantvet:privileged -- reads every tenant
	all  io.Reader
	name string `db:"name"` //tenantvet:principal
}

type Cache[K comparable] struct{ rows map[K]string }

func (c *Cache[K]) Get(key K) string { return c.rows[key] }

func first[T any](items ...T) T { return items[0] }

// Values makes functions of methods.
//
//tenantvet:guard
func (s *Store) Values(c *Cache[int]) (func() int, func() error, func(*Base) int) {
	type local struct{}
	// tenantvet:ignore unchecked-id -- covers the whole call
	_ = c.
		Get(first(1))
	_ = any(local{}) //tenantvet:ignore id-only-write -- covers this line
	// tenantvet: is mentioned in prose here
	return s.ID, s.Close, (*Base).ID
}

func init() {
	defer func() { _ = recover() }()
	if query == "" {
		os.Exit(1)
	}
}

func each(rows func(func(string) bool)) {
	for row := range rows {
		query = row
	}
}
