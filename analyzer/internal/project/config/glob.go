package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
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
	elements := strings.Split(literals.Replace(path.Clean(pattern)), "/")
	for i, element := range elements {
		if element == "..." {
			elements[i] = "**"
		}
	}
	// A folder covers all that is in it anyway.
	for len(elements) > 1 && elements[len(elements)-1] == "**" {
		elements = elements[:len(elements)-1]
	}
	pattern = strings.Join(elements, "/")
	for end := len(name); end >= 0; end = strings.LastIndexByte(name[:end], '/') {
		if matched, _ := doublestar.Match(pattern, name[:end]); matched {
			return true
		}
	}
	return false
}

// literals escapes what is special to the library alone, unless it is escaped already.
var literals = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `\[`, `\[`, "{", `\{`, "}", `\}`, "[!", `[\!`)
