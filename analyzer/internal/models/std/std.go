// Package std models the standard library and its look-alikes: text, errors, collections, contexts,
// encodings, embedded files and reflection.
package std

import "github.com/tenantvet/tenantvet/analyzer/internal/models"

// Register adds the family's models to the table.
func Register(t models.Table) {
	addText(t)
	addTextTemplates(t)
	addStandard(t)
	addContext(t)
	addDecoders(t)
	addMerging(t)
	addFiles(t)
	addReflection(t)
}
