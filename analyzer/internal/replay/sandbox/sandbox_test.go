package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func open(t *testing.T, limit time.Duration) *DB {
	t.Helper()
	db, err := Open(time.Now().Add(limit))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

func TestValuesAreLiterals(t *testing.T) {
	result, err := open(t, time.Minute).Run("SELECT 1, 1.5, 'it''s', x'ff', NULL")
	if want := []string{"1", "1.5", "'it''s'", "x'ff'", "NULL"}; err != nil || !slices.Equal(result.Rows[0], want) {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestNothingOutsideIsReached(t *testing.T) {
	dir := t.TempDir()
	file := "'" + filepath.Join(dir, "file") + "'"
	db := open(t, time.Minute)
	for _, sql := range []string{
		"ATTACH " + file + " AS other", "ATTACH ':memory:' AS other", "VACUUM INTO " + file,
		"PRAGMA temp_store = FILE", "PRAGMA writable_schema = ON", "SELECT * FROM pragma_database_list",
		"SELECT load_extension(" + file + ")", "SELECT writefile(" + file + ", 'x')", "SELECT readfile(" + file + ")",
		"SELECT * FROM fsdir(" + file + ")", "CREATE VIRTUAL TABLE v USING csv(filename = " + file + ")",
		"SELECT 1; SELECT 2", "",
	} {
		if _, err := db.Run(sql); err == nil {
			t.Errorf("%q ran", sql)
		}
	}
	if files, err := os.ReadDir(dir); err != nil || len(files) > 0 {
		t.Errorf("the folder holds %v (%v)", files, err)
	}
	if _, err := db.Run("SELECT 1"); err != nil {
		t.Errorf("a refusal broke the database: %v", err)
	}
}

func TestLimits(t *testing.T) {
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
	for _, c := range []struct {
		sql, want string
		limit     time.Duration
	}{
		{endless + "SELECT max(i) FROM n", "time", 20 * time.Millisecond},
		{endless + "SELECT i FROM n", "memory", time.Minute},
		{"CREATE TABLE big AS " + endless + "SELECT zeroblob(500000) FROM n", "memory", time.Minute},
		{endless + "SELECT zeroblob(500000) FROM n ORDER BY -i", "memory", time.Minute},
		{"SELECT zeroblob(1000000000)", "memory", time.Minute},
	} {
		if _, err := open(t, c.limit).Run(c.sql); !errors.Is(err, ErrLimit) || err.Error() != "the sandbox's limit on "+c.want+" was reached" {
			t.Errorf("%s: %v", c.sql, err)
		}
	}
}
