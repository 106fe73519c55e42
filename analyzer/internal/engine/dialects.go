package engine

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// driverNames are the parts of an import path that give a dialect away.
var driverNames = map[syntax.Dialect][]string{
	syntax.Postgres: {"jackc/pgx", "lib/pq", "postgres", "pgdialect"},
	syntax.SQLite:   {"sqlite", "libsql"},
	syntax.MySQL:    {"mysql"},
}

// dialects returns the grammars to try, the likeliest first. Only the config rules any out.
func dialects(in Input) []syntax.Dialect {
	if in.Config.Dialect != "" {
		return []syntax.Dialect{in.Config.Dialect}
	}
	var imported []syntax.Dialect
	for _, d := range syntax.Dialects() {
		for _, pkg := range in.Packages {
			if slices.ContainsFunc(pkg.Imports, func(path string) bool {
				return slices.ContainsFunc(driverNames[d], func(name string) bool { return strings.Contains(path, name) })
			}) {
				imported = append(imported, d)
			}
		}
	}
	var order []syntax.Dialect
	for _, d := range slices.Concat(in.Catalog.Dialects, imported, syntax.Dialects()) {
		if !slices.Contains(order, d) {
			order = append(order, d)
		}
	}
	return order
}
