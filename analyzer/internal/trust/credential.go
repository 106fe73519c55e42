package trust

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/statement"
)

// IsCredentialLookup reports whether a statement is keyed on a secret, or on a login name before
// there is a principal.
func IsCredentialLookup(e *statement.Execution) bool {
	for _, v := range e.Variants {
		for _, ref := range v.Verdict().Refs {
			for pin := range Pins(ref.Limit) {
				if pin.Role == confine.Secret || pin.Role == confine.Login && e.Anonymous {
					return true
				}
			}
		}
	}
	return false
}
