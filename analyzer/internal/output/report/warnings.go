package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// dormantNote says why some warnings can wait.
const dormantNote = "checked on every path, and the owner never changes"

// warningCounts sums up warnings by rule and table, with the dormant ones apart.
func (t *textWriter) warningCounts(warnings [][]finding.Finding, more bool) {
	if len(warnings) == 0 {
		return
	}
	rules, dormant, tables := map[string]int{}, map[string]int{}, map[string]map[string]int{}
	for _, fault := range warnings {
		f := fault[0]
		if f.Dormant {
			dormant[f.Rule]++
			continue
		}
		if rules[f.Rule]++; tables[f.Rule] == nil {
			tables[f.Rule] = map[string]int{}
		}
		if f.Table != "" {
			tables[f.Rule][f.Table]++
		}
	}
	noun := "warning"
	if more {
		noun = "more warning"
	}
	t.line(t.styled(yellow, naming.Count(len(warnings), noun)), ", by rule and table:")
	row := func(count int, rule, text string) {
		t.line(strings.TrimRight(fmt.Sprintf("%6d %-22s %s", count, rule, Harmless(text)), " "))
	}
	for _, rule := range commonestFirst(rules) {
		var parts []string
		for _, table := range commonestFirst(tables[rule]) {
			parts = append(parts, fmt.Sprintf("%s %d", table, tables[rule][table]))
		}
		row(rules[rule], rule, strings.Join(Few(parts, fewItems, "table"), ", "))
	}
	for _, rule := range commonestFirst(dormant) {
		row(dormant[rule], rule, "dormant: "+dormantNote)
	}
}

func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(x, y string) int {
		return cmp.Or(cmp.Compare(counts[y], counts[x]), cmp.Compare(x, y))
	})
}
