package modular

import (
	"sync"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/vethost/survey"
)

// shared is what one process has learned by reading the whole project.
type shared struct {
	Survey       *survey.Survey
	SchemaDigest string
}

// Share spares the other processes of a run reading the whole project, for a host that starts one
// for each package. The key must stand for the run.
func (p *Project) Share(run cache.Key) {
	if outline, err := p.Survey(); err == nil {
		store := cache.Open()
		cache.Remember(store, run, &shared{outline, p.schemaDigest()})
		store.Trim()
	}
}

// Adopt takes over what Share stored. The first process that needs the schema stores that as well.
func (p *Project) Adopt(run cache.Key) {
	store := cache.Open()
	known := cache.Recall[shared](store, run)
	if known == nil {
		return
	}
	p.Survey = func() (*survey.Survey, error) { return known.Survey, nil }
	discover := p.catalog
	p.catalog = sync.OnceValues(func() (*catalog.Catalog, error) {
		if tables := catalog.Recall(store, known.SchemaDigest); tables != nil {
			return tables, nil
		}
		tables, err := discover()
		if err == nil {
			tables.Remember(store)
			store.Trim()
		}
		return tables, err
	})
}
