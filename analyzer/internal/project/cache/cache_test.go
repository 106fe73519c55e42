package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

func open(t *testing.T) *Cache {
	t.Setenv("TENANTVET_CACHE", t.TempDir())
	return Open()
}

func TestOffHoldsNothing(t *testing.T) {
	t.Setenv("TENANTVET_CACHE", "off")
	c := Open()
	c.Put(Key{}, []byte("value"))
	c.Trim()
	if _, ok := c.Get(Key{}); ok {
		t.Error("a cache that is off has an entry")
	}
}

func TestPartsDoNotRunTogether(t *testing.T) {
	if NewHasher("ab", "c").Key() == NewHasher("a", "bc").Key() {
		t.Error("different parts have one key")
	}
}

func TestDamageIsAMiss(t *testing.T) {
	c, key := open(t), NewHasher("key").Key()
	c.Put(key, []byte("value"))
	if value, ok := c.Get(key); !ok || string(value) != "value" {
		t.Fatalf("got %q, %t", value, ok)
	}
	path, _ := c.path(key)
	whole := testenv.Read(t, path)
	for i := range whole {
		for _, damaged := range []string{whole[:i], whole[:i] + string([]byte{^whole[i]}) + whole[i+1:]} {
			testenv.Write(t, "", map[string]string{path: damaged})
			if value, ok := c.Get(key); ok {
				t.Fatalf("the entry %q gave %q", damaged, value)
			}
		}
	}
}

func TestReadersSeeWholeValues(t *testing.T) {
	c, value := open(t), bytes.Repeat([]byte("value"), 20000)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			for range 20 {
				c.Put(Key{}, value)
				if got, _ := c.Get(Key{}); !bytes.Equal(got, value) {
					t.Errorf("read %d of %d bytes", len(got), len(value))
				}
			}
		})
	}
	runs.Wait()
}

func TestTrimKeepsWhatWasUsedAndWhatIsNotOurs(t *testing.T) {
	c := open(t)
	c.shardSize = 3500
	key := func(i int) Key { return NewHasher(strconv.Itoa(i)).Key() }
	for i := range 200 {
		c.Put(key(i), make([]byte, 1000))
		path, _ := c.path(key(i))
		if err := os.Chtimes(path, time.Time{}, time.Unix(int64(1e9+i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Write(t, c.dir, map[string]string{"a/notes.txt": string(make([]byte, 9000))})
	c.Get(key(0))
	c.Trim()
	if left, _ := filepath.Glob(filepath.Join(c.dir, "*", "*.entry")); len(left) > 3*shards {
		t.Errorf("%d entries are left, want at most %d", len(left), 3*shards)
	}
	if _, ok := c.Get(key(0)); !ok {
		t.Error("the entry used last is gone")
	}
	testenv.Read(t, filepath.Join(c.dir, "a/notes.txt"))
}
