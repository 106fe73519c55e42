// Package workspace finds the project that a folder belongs to.
package workspace

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// Workspace is a module, or the modules of a go.work file.
type Workspace struct {
	// Root is the absolute path of the folder that holds go.work, or else go.mod.
	Root string
	// Modules holds the absolute folder of each first-party module.
	Modules []string
	// WorkFile is the path of go.work, if there is one.
	WorkFile string
}

// Find looks upward from dir as the go command does.
func Find(dir string) (*Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	switch work := os.Getenv("GOWORK"); work {
	case "off":
	case "", "auto":
		if root := Enclosing(dir, "go.work"); root != "" {
			return readWork(filepath.Join(root, "go.work"))
		}
	default:
		return readWork(work)
	}
	root := Enclosing(dir, "go.mod")
	if root == "" {
		return nil, fmt.Errorf("no go.mod in %s or any folder above it: run tenantvet inside a Go module", dir)
	}
	return &Workspace{Root: root, Modules: []string{root}}, nil
}

// Enclosing returns the nearest folder at or above dir that holds the name, or "".
func Enclosing(dir, name string) string {
	for {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

func readWork(path string) (*Workspace, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	work, err := modfile.ParseWork(path, data, nil)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Root: filepath.Dir(path), WorkFile: path}
	for _, use := range work.Use {
		w.Modules = append(w.Modules, Resolve(w.Root, use.Path))
	}
	return w, nil
}

// Resolve returns the path that name stands for in the folder dir.
func Resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// Relative returns the slash-separated way from the folder dir to path.
func Relative(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
