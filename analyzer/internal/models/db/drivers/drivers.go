// Package drivers models database/sql, pgx, sqlx and whatever has their methods, and the rows that
// any statement returns.
package drivers

import "github.com/tenantvet/tenantvet/analyzer/internal/models"

// Register adds the family's models to the table.
func Register(t models.Table) {
	addDrivers(t)
	addSQLX(t)
}
