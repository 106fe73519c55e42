package modular

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/load"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/baseline"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/settings"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/workspace"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/vethost/survey"
)

// Project is what the packages of one workspace share.
type Project struct {
	*workspace.Workspace
	// Survey reads every Go file on first use.
	Survey func() (*survey.Survey, error)

	config       *config.Config
	baseline     baseline.Baseline
	catalog      func() (*catalog.Catalog, error)
	schemaDigest func() string
	fixes        func() ([]plannedFix, error)
	fixing       bool
}

// Project returns the project around dir, which a host opens once.
func (h *Host) Project(dir string) (*Project, error) {
	found, err := workspace.Find(dir)
	if err != nil {
		return nil, err
	}
	open, _ := h.projects.LoadOrStore(found.Root, sync.OnceValues(func() (*Project, error) { return h.open(found) }))
	return open.(func() (*Project, error))()
}

func (h *Host) open(found *workspace.Workspace) (*Project, error) {
	p := &Project{Workspace: found}
	var err error
	if p.config, err = settings.Load(found, found.Root, h.Config); err != nil {
		return nil, err
	}
	if p.baseline, err = baseline.Load(found.Root); err != nil {
		return nil, err
	}
	p.catalog = sync.OnceValues(func() (*catalog.Catalog, error) {
		tables, problems := catalog.Discover(found.Root, p.config)
		return tables, errors.Join(problems...)
	})
	p.schemaDigest = sync.OnceValue(func() string { return catalog.Digest(found.Root, p.config) })
	p.fixes, p.fixing = sync.OnceValues(p.planFixes), h.Fixing
	p.Survey = sync.OnceValues(func() (*survey.Survey, error) { return survey.Take(found, p.isRoot, time.Now()) })
	return p, nil
}

// isRoot matches a package against the config's roots, each an import path or a folder, and
// perhaps all below it.
func (p *Project) isRoot(path, dir string) bool {
	return slices.ContainsFunc(p.config.Roots, func(pattern string) bool {
		base, below := strings.CutSuffix(pattern, "/...")
		folder := workspace.Relative(workspace.Resolve(filepath.Dir(p.config.Path), base), dir)
		return path == base || folder == "." || below && (strings.HasPrefix(path, base+"/") || filepath.IsLocal(folder))
	})
}

// Digest stands for every input that a host leaves out of its own cache key. It includes the root,
// because hosts store findings under absolute paths. It fails if the config is wrong.
func (p *Project) Digest() (cache.Key, error) {
	outline, err := p.Survey()
	if err != nil {
		return cache.Key{}, err
	}
	if err := p.checkConfig(); err != nil {
		return cache.Key{}, err
	}
	h := cache.NewHasher(p.Root, p.config.Path, p.schemaDigest())
	h.File(p.config.Path)
	h.File(workspace.Resolve(p.Root, baseline.FileName))
	h.Keys(outline.Digest())
	if p.fixing {
		err = p.digestFixes(h)
	}
	return h.Key(), err
}

// checkConfig fails if the config names a table or column that the project lacks. One that is not
// in the schema may be in any package's statements, so no single package could tell.
func (p *Project) checkConfig() error {
	if p.config.Path == "" {
		return nil
	}
	tables, err := p.catalog()
	if err != nil {
		return err
	}
	if _, err := ownership.Infer(tables, p.config, nil, nil); err == nil {
		return nil
	}
	whole, err := load.Project(load.Options{Dir: p.Root, Cache: cache.Open()})
	if err != nil {
		return err
	}
	_, err = engine.Run(engine.Input{Root: p.Root, Packages: whole.Packages, Config: p.config, Catalog: tables, Whole: true, Now: time.Now()})
	return err
}
