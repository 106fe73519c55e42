package check

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
)

// driverNames are the parts of an import path that give a dialect away.
var driverNames = map[sqltree.Dialect][]string{
	sqltree.Postgres: {"jackc/pgx", "lib/pq", "postgres", "pgdialect"},
	sqltree.SQLite:   {"sqlite", "libsql"},
	sqltree.MySQL:    {"mysql"},
}

// dialects returns the grammars to try, the likeliest first. Only the config rules any out.
func dialects(in Input) []sqltree.Dialect {
	if in.Config.Dialect != "" {
		return []sqltree.Dialect{in.Config.Dialect}
	}
	var imported []sqltree.Dialect
	for _, d := range sqltree.Dialects() {
		for _, pkg := range in.Packages {
			if slices.ContainsFunc(pkg.Imports, func(path string) bool {
				return slices.ContainsFunc(driverNames[d], func(name string) bool { return strings.Contains(path, name) })
			}) {
				imported = append(imported, d)
			}
		}
	}
	var order []sqltree.Dialect
	for _, d := range slices.Concat(in.Catalog.Dialects, imported, sqltree.Dialects()) {
		if !slices.Contains(order, d) {
			order = append(order, d)
		}
	}
	return order
}
