//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteKeepsModesAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("target", []byte("old"), 0o700), os.Symlink("target", "link"), os.Symlink("missing", "dangling")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		written, holder, text string
		mode                  fs.FileMode
	}{{"new", "new", "a", 0o644}, {"link", "target", "b", 0o700}, {"target", "target", "", 0o700}, {"dangling", "dangling", "c", 0o644}} {
		if err := Write(c.written, []byte(c.text)); err != nil {
			t.Fatal(err)
		}
		info, err := os.Lstat(c.holder)
		if err != nil {
			t.Fatal(err)
		}
		if text, _ := os.ReadFile(c.holder); string(text) != c.text || info.Mode() != c.mode {
			t.Errorf("after writing %s, %s holds %q with mode %v", c.written, c.holder, text, info.Mode())
		}
	}
	if names, _ := filepath.Glob("*"); len(names) != 4 {
		t.Errorf("the folder holds %v", names)
	}
}
