// Package embedded digests the files that go:embed brings in, since they may hold SQL.
package embedded

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
)

// assets are the extensions of a web client's files, which are many, large and no statements.
var assets = strings.Fields(".js .mjs .map .css .html .wasm .png .jpg .jpeg .gif .webp .svg .ico .woff .woff2 .ttf .gz .br .mp3 .mp4")

// Patterns finds the go:embed patterns in the source of a file.
func Patterns(src []byte) (patterns []string) {
	const marker = "//go:embed"
	for {
		i := bytes.Index(src, []byte(marker))
		if i < 0 {
			return patterns
		}
		var line []byte
		line, src, _ = bytes.Cut(src[i:], []byte("\n"))
		patterns = append(patterns, ir.EmbedPatterns(string(bytes.TrimSpace(line)))...)
	}
}

// Digest stands for the files that the patterns match in a folder.
func Digest(dir string, patterns []string) cache.Key {
	h, folder := cache.NewHasher(), os.DirFS(dir)
	for _, pattern := range patterns {
		matches, _ := fs.Glob(folder, pattern)
		for _, match := range matches {
			// What cannot be read adds nothing, here or to the analysis.
			_ = fs.WalkDir(folder, match, func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() && !slices.Contains(assets, filepath.Ext(name)) {
					h.Strings(name)
					h.File(filepath.Join(dir, name))
				}
				return nil
			})
		}
	}
	return h.Key()
}
