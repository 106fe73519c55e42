// Package gorm models both major versions of GORM.
package gorm

import "github.com/tenantvet/tenantvet/analyzer/internal/models"

// Register adds the family's models to the table.
func Register(t models.Table) {
	addGORM(t)
	addGORMV1(t)
}
