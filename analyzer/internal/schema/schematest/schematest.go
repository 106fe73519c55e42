// Package schematest builds schemas from DDL, for tests.
package schematest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/schema"
	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

// Catalog replays PostgreSQL DDL, as if it were a project's schema.sql.
func Catalog(t testing.TB, ddl string) *catalog.Catalog {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "schema.sql"), []byte(ddl), 0o600); err != nil {
		t.Fatal(err)
	}
	cat, errs := catalog.Discover(root, &config.Config{Dialect: sqltree.Postgres})
	if err := errors.Join(errs...); err != nil {
		t.Fatalf("%v in\n%s", err, ddl)
	}
	return cat
}

// Infer returns the ownership of the DDL. The config may be nil.
func Infer(t testing.TB, ddl string, cfg *config.Config) *schema.Schema {
	t.Helper()
	s, err := schema.Infer(Catalog(t, ddl), cfg, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}
