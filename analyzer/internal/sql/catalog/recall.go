package catalog

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// Remember stores the catalog for other processes, which find it by its Digest.
func (c *Catalog) Remember(store *cache.Cache) {
	syntax.RegisterGob()
	cache.Remember(store, storedKey(c.Digest), c)
}

// Recall returns the stored catalog that has the digest, or nil.
func Recall(store *cache.Cache, digest string) *Catalog {
	syntax.RegisterGob()
	return cache.Recall[Catalog](store, storedKey(digest))
}

func storedKey(digest string) cache.Key { return cache.NewHasher("catalog", digest).Key() }
