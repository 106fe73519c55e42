package hosttest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// TestHostsFixAlike has a store whose principal only an importer shows, and two fixes that need one import.
func TestHostsFixAlike(t *testing.T) {
	forEachHost(t, func(t *testing.T, run host) {
		files := testenv.Archive(t, "hosts/service.txtar")
		files["store/owned.go"] = `package store

import "fmt"

var _ = fmt.Sprint

func (s *Store) ClearOwned(tenant int64, id string) error {
	_, err := s.DB.Exec("UPDATE docs SET title = NULL WHERE id = $1", id)
	return err
}

func (s *Store) Blank(tenant int64, id string) error {
	_, err := s.DB.Exec("UPDATE docs SET title = '' WHERE id = $1 AND tenant_id = $2", id, tenant)
	return err
}
`
		const call, trusted = "a.Store.ClearOwned(", "auth.Tenant(r.Context()), "
		files["api/api.go"] = strings.Replace(files["api/api.go"], "a.Store.DeleteDoc(", call+trusted, 1)
		dir := testenv.Write(t, t.TempDir(), files)
		owned := filepath.Join(dir, "store", "owned.go")
		fix := func() string {
			result := run(t, dir, "--fix", "./...")
			if _, built := execute(t, dir, "go", "build", "./..."); built.status != 0 || result.status != min(len(result.findings), 1) {
				t.Fatalf("%s\nthen %s", result.output, built.output)
			}
			return testenv.Read(t, owned)
		}

		fixed := fix()
		if !strings.Contains(fixed, `"UPDATE docs SET title = NULL WHERE id = $1 AND tenant_id = $2", id, tenant)`) || strings.Count(fixed, "return sql.ErrNoRows") != 2 {
			t.Fatalf("fixed to\n%s", fixed)
		}

		testenv.Write(t, dir, files)
		testenv.Replace(t, filepath.Join(dir, "api", "api.go"), call+trusted, call+"0, ")
		if text := fix(); !strings.Contains(text, `"UPDATE docs SET title = NULL WHERE id = $1", id)`) || strings.Count(text, "ErrNoRows") != 1 {
			t.Errorf("after the caller changed, fixed to\n%s", text)
		}
	})
}
