// Package named models the libraries that load statements by name: goyesql, dotsql and zdb.
package named

import "github.com/tenantvet/tenantvet/analyzer/internal/models"

// Register adds the family's models to the table.
func Register(t models.Table) {
	addZDB(t)
	addNamedQueries(t)
}
