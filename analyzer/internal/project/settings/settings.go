// Package settings finds a workspace's config in the same way for every host.
package settings

import (
	"fmt"
	"path/filepath"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules"
)

// Load reads the config at path, which is relative to dir. If path is empty it looks upward from
// each module. A workspace is checked as one program, so they must all lead to the same file or none.
func Load(w *workspace.Workspace, dir, path string) (*config.Config, error) {
	if path != "" {
		return read(w, workspace.Resolve(dir, path))
	}
	for _, module := range w.Modules {
		folder := workspace.Enclosing(module, config.FileName)
		if folder == "" {
			continue
		}
		found := filepath.Join(folder, config.FileName)
		if path != "" && path != found {
			return nil, fmt.Errorf("the workspace has two configs, %s and %s: merge them beside go.work, or set GOWORK=off to check one module", path, found)
		}
		path = found
	}
	return read(w, path)
}

func read(w *workspace.Workspace, path string) (*config.Config, error) {
	cfg, err := config.Load(w.Root, path)
	if err != nil {
		return nil, err
	}
	return cfg, cfg.CheckRules(rules.Names())
}
