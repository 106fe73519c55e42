package syntax

import (
	"strings"
	"testing"
)

// FuzzRewrite checks that errors keep their lines, and that no parameter is listed twice or lost.
func FuzzRewrite(f *testing.F) {
	for _, c := range dialectCases {
		f.Add(c.text)
	}
	f.Add("UPDATE t SET a = :a.b,\n b = @b -- ?\nWHERE c IN ?3 AND d = $d AND e = sqlc.arg('e') AND f = '?'")
	f.Add("SELECT sqlc.arg(\na\n), :u.\nid\nFROM t")
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range Dialects() {
			tokens := Tokens(text, d)
			if len(tokens) == 0 {
				continue
			}
			got := (&rewriter{dialect: d}).rewrite(text, tokens)
			if want := strings.Count(text[tokens[0].Offset:tokens[len(tokens)-1].End()], "\n"); strings.Count(got.text, "\n") != want {
				t.Errorf("%s: %q does not have %d line breaks", d, got.text, want)
			}
			seen := map[Param]bool{}
			for _, p := range got.params {
				if seen[p] || p.Position < 0 {
					t.Errorf("%s: the parameters are %v", d, got.params)
				}
				seen[p] = true
			}
			for offset, index := range got.marks {
				if got.text[offset] != '?' || index >= len(got.params) {
					t.Errorf("%s: %q has no parameter %d at %d", d, got.text, index, offset)
				}
			}
		}
	})
}
