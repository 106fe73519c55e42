package load

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// However one file is mangled, a function in another is still summarised.
func TestOneBadFileSparesTheRest(t *testing.T) {
	sample := testenv.Read(t, "../ir/testdata/sample.go")
	tokens := regexp.MustCompile(`\w+|\s+|.`).FindAllString(sample, -1)
	tree, random := files{}, rand.New(rand.NewPCG(5, 6))
	const mutants = 1000
	for i := range mutants {
		mangled := slices.Clone(tokens)
		for range 1 + random.IntN(2) {
			mangled[random.IntN(len(mangled))] = []string{"", tokens[random.IntN(len(tokens))]}[random.IntN(2)]
		}
		tree[fmt.Sprintf("p%d/a.go", i)] = "package sample\nfunc Sound() { println() }"
		tree[fmt.Sprintf("p%d/b.go", i)] = strings.Join(mangled, "")
		if i%10 == 0 { // everything declared twice
			tree[fmt.Sprintf("p%d/c.go", i)] = sample
		}
	}
	result := mustLoad(t, Options{Dir: module(t, tree)})
	summarised := functions(result)
	for i := range mutants {
		if !strings.Contains(summarised, fmt.Sprintf("m/p%d.Sound", i)) {
			t.Errorf("package %d is lost:\n%s", i, tree[fmt.Sprintf("p%d/b.go", i)])
		}
	}
}
