package modular

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func TestOneProcessReadsTheSchemaForAll(t *testing.T) {
	t.Setenv("TENANTVET_CACHE", t.TempDir())
	dir := testenv.Write(t, t.TempDir(), testenv.Archive(t, "hosts/service.txtar"))
	process := func() *Project {
		project, err := new(Host).Project(dir)
		if err != nil {
			t.Fatal(err)
		}
		return project
	}
	tablesIn := func(run cache.Key) int {
		project := process()
		project.Adopt(run)
		tables, err := project.catalog()
		if err != nil {
			t.Fatal(err)
		}
		return len(tables.Tables)
	}
	first, second := cache.Key{1}, cache.Key{2}
	process().Share(first)
	if got := tablesIn(first); got != 4 {
		t.Fatalf("the first package has %d tables", got)
	}
	if err := os.RemoveAll(filepath.Join(dir, "migrations")); err != nil {
		t.Fatal(err)
	}
	if got := tablesIn(first); got != 4 {
		t.Errorf("the next package read the schema again, and has %d tables", got)
	}
	process().Share(second)
	if got := tablesIn(second); got != 0 {
		t.Errorf("the next run still has %d tables", got)
	}
}
