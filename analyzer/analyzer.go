// Package analyzer offers tenantvet's rules to any go/analysis driver.
//
// Give a driver either [Analyzer] or the members of [ByRule]. They read .tenantvet.yaml, the
// baseline and the schema from the project's folder, once in a process. A driver that caches
// results does not know of those files, so with go vet use the tenantvet command as the vet tool,
// and with golangci-lint use package golangci. Both add them to the host's cache key.
package analyzer

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/vethost/modular"
)

// Facts summarises each package, and links those that nothing imports. It reports nothing itself,
// and the other analyzers require it.
var Facts = new(modular.Host).Facts("tenantfacts")

// Analyzer reports every rule. A diagnostic's category is the name of its rule.
var Analyzer = modular.AllRules(Facts)

// ByRule splits [Analyzer] in four, so that a driver can switch them apart: idonlywrite,
// principalfromargs, ignoredzerorows, and tenantboundary for all other rules.
var ByRule = modular.ByRule(Facts)
