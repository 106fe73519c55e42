package differential

import (
	"cmp"
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

var (
	routes   = flag.Int("routes", 1000, "generate this `many` routes")
	seed     = flag.Uint64("seed", 1, "the `seed` of the services")
	keep     = flag.String("keep", "", "keep the module, and every disagreement in full, in this empty `folder`")
	only     = flag.Int("service", -1, "generate only the service with this `number`")
	examples = flag.Int("examples", 3, "show the source for this `many` groups of each kind of disagreement")
)

const (
	routesPerService = 20
	servicesPerBatch = 100
)

func generated() (services []*Service) {
	if *only >= 0 {
		return []*Service{Generate(*seed, *only, routesPerService)}
	}
	for made := 0; made < *routes; made += routesPerService {
		services = append(services, Generate(*seed, len(services), routesPerService))
	}
	return services
}

func TestVerdictsAgreeWithWhatRoutesDo(t *testing.T) {
	dir, err := filepath.Abs(cmp.Or(*keep, t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	module, err := NewModule(dir, testenv.Root())
	if err != nil {
		t.Fatal(err)
	}
	var results []Result
	for batch := range slices.Chunk(generated(), servicesPerBatch) {
		more, err := module.Try(batch)
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, more...)
	}
	t.Log(Totals(results))
	if len(results) == 0 {
		t.Fatal("no routes were generated")
	}

	var full strings.Builder
	for _, target := range []struct {
		Kind
		allowed int
	}{
		{BrokenRoutes, 0},
		{LostRoutes, 0},
		{MissedLeaks, 0},
		{FalseErrors, len(filter(results, judged(Violated))) / 100},
		{Questions, len(results) * 2 / 100},
		// These two watch the test itself: attacks that missed many faults would hide missed leaks.
		{UnusedFaults, max(1, len(results)/100)},
		{UnplannedLeaks, 0},
	} {
		found := target.Of(results)
		if len(found) > target.allowed {
			t.Errorf("at most %d are allowed, but there are %s", target.allowed, target.Summary(results, *examples))
		} else if len(found) > 0 {
			t.Logf("%d are allowed, and there are %s", target.allowed, target.Summary(results, 0))
		}
		for _, r := range found {
			full.WriteString("== " + target.Name + "\n" + r.Describe())
		}
	}
	testenv.Write(t, dir, map[string]string{"disagreements.txt": full.String()})
}

func TestSeedDecidesTheService(t *testing.T) {
	files := func(seed uint64) map[string]string {
		files, err := Generate(seed, 3, routesPerService).files()
		if err != nil {
			t.Fatal(err)
		}
		return files
	}
	if first := files(1); !maps.Equal(first, files(1)) || maps.Equal(first, files(2)) {
		t.Error("a seed must give one service, and another seed another")
	}
}
