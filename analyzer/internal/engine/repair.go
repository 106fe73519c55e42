package engine

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// dropFalseMisses withdraws the count tests that would take an UPDATE that changes nothing for a miss.
func dropFalseMisses(findings []finding.Finding, packages []*ir.Package) {
	atRisk := func(f finding.Finding) bool {
		return f.Repair != nil && f.Repair.Count != nil && f.Repair.Count.OnlyChanged
	}
	if !slices.ContainsFunc(findings, atRisk) || slices.ContainsFunc(packages, asksForFoundRows) {
		return
	}
	for _, f := range findings {
		if atRisk(f) {
			f.Repair.Count, f.Repair.Refusal = nil, "without clientFoundRows=true, MySQL counts an UPDATE that changes nothing as a miss"
		}
	}
}

// asksForFoundRows reports whether a package has a MySQL data source that counts matched rows.
func asksForFoundRows(pkg *ir.Package) bool {
	return slices.ContainsFunc(pkg.Funcs, func(fn *ir.Func) bool {
		return slices.ContainsFunc(fn.Consts, func(c ir.Const) bool { return strings.Contains(c.Text, "clientFoundRows=true") })
	})
}
