package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Excludes reports whether a file, given relative to the root, is under an exclude pattern.
func (c *Config) Excludes(rootRelativePath string) bool {
	name := path.Join(c.rootFromDir, filepath.ToSlash(rootRelativePath))
	return slices.ContainsFunc(c.Exclude, func(pattern string) bool {
		return Match(strings.TrimPrefix(pattern, "/"), name)
	})
}

// Match reports whether a slash-separated name, or a folder above it, matches pattern. An element **
// (or Go's ...) matches any number of folders, and any other is as in path.Match.
func Match(pattern, name string) bool {
	elements := strings.Split(name, "/")
	// reached[i] says that the pattern so far can match the first i elements.
	reached := make([]bool, len(elements)+1)
	reached[0] = true
	for part := range strings.SplitSeq(path.Clean(pattern), "/") {
		next := make([]bool, len(reached))
		for i := range next {
			if part == "**" || part == "..." {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else if i > 0 && reached[i-1] {
				next[i], _ = path.Match(part, elements[i-1])
			}
		}
		reached = next
	}
	return slices.Contains(reached, true)
}
