// Package xorm models xorm and its builder.
package xorm

import "github.com/tenantvet/tenantvet/analyzer/internal/models"

// Register adds the family's models to the table.
func Register(t models.Table) {
	addXORM(t)
	addXORMBuilder(t)
}
