package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
)

// skippedFolders hold other people's code, fixtures, and the stores of tools.
var skippedFolders = strings.Fields(`vendor node_modules testdata .git .hg .svn .jj .cache .venv .tox .terraform .next .nuxt .yarn
	.pnpm-store .npm .gradle .idea .history .direnv .devenv .devbox .turbo`)

// walk visits the files below top, other than those of foreign modules and of folders that hold no schema.
func (in *inputs) walk(top string, visit func(name string)) {
	var descend func(dir string)
	descend = func(dir string) {
		entries, err := os.ReadDir(dir)
		// A database's own data folder, mounted into the checkout, is often closed to the user.
		if err != nil && (dir == top || !errors.Is(err, fs.ErrPermission)) {
			in.fail(dir, err)
		}
		if _, ours := in.modules[dir]; ours {
			in.modules[dir] = true
		} else if dir != top && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "go.mod" }) {
			return
		}
		if dir != top && isHidden(in.relative(dir)) && isCopy(dir, entries) {
			return
		}
		for _, e := range entries {
			switch name := filepath.Join(dir, e.Name()); {
			case strings.HasPrefix(e.Name(), ".") && !e.IsDir(), slices.Contains(skippedFolders, e.Name()):
			case e.IsDir(), e.Type() == fs.ModeSymlink && in.linksOutside(name):
				descend(name)
			case e.Type().IsRegular() || isRegular(name):
				visit(name)
			}
		}
	}
	descend(top)
}

// isCopy reports a checkout of its own, or a module in Go's cache.
func isCopy(dir string, entries []fs.DirEntry) bool {
	return strings.Contains(filepath.Base(dir), "@v") || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" })
}

// linksOutside reports a link from the module to a shared folder of migrations. Links inside
// such a folder are not followed, so there can be no cycle.
func (in *inputs) linksOutside(link string) bool {
	if !schemaWord.MatchString(filepath.Base(link)) || isRegular(link) {
		return false
	}
	inside := func(name string) (bool, error) {
		root, rootErr := filepath.EvalSymlinks(in.root)
		name, err := filepath.EvalSymlinks(name)
		below, _ := filepath.Rel(root, name)
		above, _ := filepath.Rel(name, root)
		return filepath.IsLocal(below) || filepath.IsLocal(above), errors.Join(rootErr, err)
	}
	from, _ := inside(filepath.Dir(link))
	to, err := inside(link)
	return from && !to && err == nil
}

func isRegular(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// expand adds the file that pattern names, or the wanted files of a folder or glob.
func (in *inputs) expand(dir, pattern string, wanted func(name string) bool) []*file {
	if filepath.IsAbs(pattern) {
		dir = ""
	}
	// Only what follows the plain folders is a glob, whatever characters dir holds.
	top, glob := filepath.Join(dir, pattern), "**"
	if _, err := os.Stat(top); err != nil {
		slashed := filepath.ToSlash(pattern)
		special := strings.IndexAny(slashed, "*?[")
		if special < 0 {
			return nil
		}
		plain := strings.LastIndex(slashed[:special], "/") + 1
		top, glob = filepath.Join(dir, slashed[:plain]), slashed[plain:]
	}
	if isRegular(top) {
		return []*file{in.add(top)}
	}
	var files []*file
	if _, err := os.Stat(top); err == nil {
		in.walk(top, func(name string) {
			if below, _ := filepath.Rel(top, name); wanted(name) && (!isHidden(filepath.ToSlash(below)) || isHidden(glob)) && config.Match(glob, filepath.ToSlash(below)) {
				files = append(files, in.add(name))
			}
		})
	}
	return files
}

// repositoryAbove returns the checkout that holds root as a subfolder, or "". Test data stands alone.
func repositoryAbove(root string) string {
	for dir := root; filepath.Base(dir) != "testdata" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			if dir == root {
				break
			}
			return dir
		}
	}
	return ""
}
