// Package atomicfile replaces files so that a reader, or a crash, never meets half of one.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
)

// Write makes path hold data. An existing file keeps its permissions, and a link its target.
func Write(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	} else if _, notLink := os.Readlink(path); notLink == nil && errors.Is(err, fs.ErrNotExist) {
		// The library refuses to replace a link, even one that leads nowhere.
		_ = os.Remove(path)
	}
	return atomicwriter.WriteFile(path, data, mode)
}
