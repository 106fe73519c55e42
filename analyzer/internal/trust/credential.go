package trust

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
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

// searchesByCredential reports whether a read looks for the request's credential somewhere other than
// in a key column, such as inside a document.
func (l *Ledger) searchesByCredential(e *statement.Execution) bool {
	return len(e.Variants) > 0 && !slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool {
		unpinned := slices.Clone(v.Values)
		for _, ref := range v.Verdict().Refs {
			for pin := range Pins(ref.Limit) {
				if pin.Param != confine.NoParam {
					unpinned[pin.Param] = flow.Zero
				}
			}
		}
		return v.Writes() || !slices.ContainsFunc(unpinned, func(v *flow.Value) bool { return l.Holds(v, isCarriedCredential) })
	})
}

// isCarriedCredential reports whether a value is a credential from a cookie or header.
func isCarriedCredential(v *flow.Value) bool {
	source := v
	for source.Parent() != nil {
		source = source.Parent()
	}
	return (source.Name == Cookie || source.Name == Header) && IsCredential(v)
}

var defaultName = naming.New(`(?i)default|fallback`)

// NamesDefault reports whether a field or variable is named like a value to fall back on.
func NamesDefault(name string) bool { return defaultName.MatchString(name) }

// Cached excuses the paths that have looked in a cache and left out the statement that fills it. A
// hit stands for the miss that stored it, and the miss is judged.
func (l *Ledger) Cached(looked *flow.Value, loader *statement.Execution, at *flow.Point) {
	l.Note(l.administrator, &note{condition: looked, skipped: &skipped{loader, at}})
}

// skipped is a statement, and the point at which other paths ran it.
type skipped struct {
	*statement.Execution
	at *flow.Point
}
