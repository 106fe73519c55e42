package load

import (
	"path"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
)

// Selection says which of the project's packages the patterns name.
type Selection struct {
	// Folders maps each package's folder, relative to the root, to whether it is named.
	Folders map[string]bool
}

// Covers reports whether the patterns name a file, which is relative to the root. One that is in no
// package goes with the package above it. Failing that it is a migration or the like, which
// concerns every package.
func (s Selection) Covers(file string) bool {
	if named, ok := s.Folders[path.Dir(file)]; ok && path.Ext(file) == ".go" {
		return named
	}
	for folder := path.Dir(file); folder != path.Dir(folder); folder = path.Dir(folder) {
		if named, ok := s.Folders[folder]; ok {
			return named
		}
	}
	return true
}

// Selection says which packages the patterns name.
func (p *Plan) Selection() Selection {
	folders := map[string]bool{}
	for _, n := range p.targets {
		folder := workspace.Relative(p.workspace.Root, n.Dir)
		folders[folder] = folders[folder] || n.matched
	}
	return Selection{Folders: folders}
}
