package checker

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
)

// wayOf reads steps such as "serve:1 show:2", each a function and a line in it.
func wayOf(text string) (way []finding.Step) {
	for step := range strings.FieldsSeq(text) {
		function, line, _ := strings.Cut(step, ":")
		way = append(way, finding.Step{Place: finding.Place{File: function + ".go", Line: int(line[0] - '0'), Function: function}})
	}
	return way
}

func TestPassDispatchers(t *testing.T) {
	for name, ways := range map[string]map[string]string{
		"a call that leads to two functions": {"serve:1 show:1 load:1": "show:1 load:1", "serve:1 drop:1": "drop:1"},
		"one below another":                  {"serve:1 pick:1 show:1": "show:1", "serve:1 pick:1 drop:1": "drop:1", "serve:1 list:1": "list:1"},
		"two lines of one function":          {"serve:1 show:1": "serve:1 show:1", "serve:1 show:2": "serve:1 show:2"},
		"two calls":                          {"serve:1 show:1": "serve:1 show:1", "serve:2 drop:1": "serve:2 drop:1"},
		"one below a plain call":             {"show:1 pick:1 load:1": "show:1 pick:1 load:1", "drop:1 pick:1 wipe:1": "drop:1 pick:1 wipe:1"},
		"a way that ends at one":             {"serve:1 show:1": "show:1", "serve:1 drop:1": "drop:1", "serve:1": "serve:1"},
	} {
		t.Run(name, func(t *testing.T) {
			var reports []*Report
			var checks []func()
			for before, after := range ways {
				fromHandler := &Report{placement: placement{Way: wayOf(before), FromHandler: true}}
				fromStatement := &Report{placement: placement{Way: wayOf(before), IfAlone: wayOf(before)}}
				reports = append(reports, fromHandler, fromStatement)
				checks = append(checks, func() {
					if !slices.Equal(fromHandler.Way, wayOf(after)) || !slices.Equal(fromStatement.IfAlone, wayOf(after)) {
						t.Errorf("%s became %v and %v, want %s", before, fromHandler.Way, fromStatement.IfAlone, after)
					}
					if !slices.Equal(fromStatement.Way, wayOf(before)) {
						t.Errorf("%s starts at a statement, and became %v", before, fromStatement.Way)
					}
				})
			}
			passDispatchers(reports)
			for _, check := range checks {
				check()
			}
		})
	}
}
