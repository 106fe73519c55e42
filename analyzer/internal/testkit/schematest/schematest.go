// Package schematest builds schemas from DDL, for tests.
package schematest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Catalog replays PostgreSQL DDL, as if it were a project's schema.sql.
func Catalog(t testing.TB, ddl string) *catalog.Catalog {
	t.Helper()
	return CatalogIn(t, syntax.Postgres, ddl)
}

// CatalogIn is Catalog for any dialect.
func CatalogIn(t testing.TB, d syntax.Dialect, ddl string) *catalog.Catalog {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "schema.sql"), []byte(ddl), 0o600); err != nil {
		t.Fatal(err)
	}
	cat, errs := catalog.Discover(root, &config.Config{Dialect: d})
	if err := errors.Join(errs...); err != nil {
		t.Fatalf("%v in\n%s", err, ddl)
	}
	return cat
}

// Infer returns the ownership of the DDL. The config may be nil.
func Infer(t testing.TB, ddl string, cfg *config.Config) *ownership.Schema {
	t.Helper()
	s, err := ownership.Infer(Catalog(t, ddl), cfg, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}
