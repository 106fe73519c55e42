package statement

import (
	"maps"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
)

// Declare notes a table that a struct of the program describes. Of two structs for one table, the
// one with more columns stands.
func (r *Reader) Declare(t *catalog.Table) {
	if r.mapped == nil {
		r.mapped = map[string]*catalog.Table{}
	}
	if old := r.mapped[t.Key]; old == nil || len(t.Columns) > len(old.Columns) {
		r.mapped[t.Key] = t
	}
}

// Complete returns the catalog with the declared tables that its DDL lacks. It leaves ddl as it is.
func (r *Reader) Complete(ddl *catalog.Catalog) *catalog.Catalog {
	if len(r.mapped) == 0 {
		return ddl
	}
	complete := *ddl
	complete.Tables = map[string]*catalog.Table{}
	maps.Copy(complete.Tables, ddl.Tables)
	for key, t := range r.mapped {
		if ddl.Table(t.Schema, t.Name) == nil && ddl.View(t.Schema, t.Name) == nil {
			complete.Tables[key] = t
		}
	}
	return &complete
}
