package differential

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Kind is a kind of disagreement between the engine and what was observed.
type Kind struct {
	Name string
	// among says which routes could disagree in this way, and is which of those do.
	among, is func(Result) bool
}

func anyRoute(Result) bool { return true }
func leaks(r Result) bool  { return r.Breach != "" }
func holds(r Result) bool  { return !leaks(r) }

func judged(v Verdict) func(Result) bool { return func(r Result) bool { return r.Verdict == v } }

// The kinds of disagreement. A broken route is the generator's fault.
var (
	BrokenRoutes = Kind{"routes that do not work", anyRoute, func(r Result) bool { return r.Broken != "" }}
	LostRoutes   = Kind{"lost routes", anyRoute, judged(Lost)}
	MissedLeaks  = Kind{"proved routes that leak", leaks, judged(Proved)}
	FalseErrors  = Kind{"errors on routes that were not breached", holds, judged(Violated)}
	Questions    = Kind{"undecided routes", anyRoute, judged(Undecided)}
	// UnusedFaults point to a gap in the attacks, or to a fault that harms nobody.
	UnusedFaults = Kind{"routes with a fault that were not breached", holds, func(r Result) bool { return r.hasFault() }}
	// UnplannedLeaks point to a slip in the grammar.
	UnplannedLeaks = Kind{"routes with no fault that leak", leaks, func(r Result) bool { return !r.hasFault() }}
)

func (r *Route) hasFault() bool {
	return slices.ContainsFunc(r.Idioms, func(idiom string) bool { return strings.HasPrefix(idiom, faultPrefix) })
}

func filter(results []Result, keep func(Result) bool) []Result {
	return slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return !keep(r) })
}

// Of returns the results that are of the kind.
func (k Kind) Of(results []Result) []Result { return filter(filter(results, k.among), k.is) }

// Totals sets the verdicts against what was observed.
func Totals(results []Result) string {
	var b strings.Builder
	calls := 0
	for _, r := range results {
		calls += r.Calls
	}
	fmt.Fprintf(&b, "%d routes, %d calls\n%-10s %9s %13s\n", len(results), calls, "", "breached", "not breached")
	for _, v := range []Verdict{Proved, Violated, Undecided, Lost} {
		with := filter(results, judged(v))
		fmt.Fprintf(&b, "%-10s %9d %13d\n", v, len(filter(with, leaks)), len(filter(with, holds)))
	}
	return b.String()
}

// cause is an idiom, or two that meet.
type cause [2]string

func (c cause) String() string { return strings.TrimSuffix(c[0]+" + "+c[1], " + ") }

func (c cause) isIn(r Result) bool {
	return slices.Contains(r.Idioms, c[0]) && (c[1] == "" || slices.Contains(r.Idioms, c[1]))
}

func countCauses(results []Result) map[cause]int {
	counts := map[cause]int{}
	for _, r := range results {
		for _, first := range r.Idioms {
			counts[cause{first}]++
			for _, second := range r.Idioms {
				if first < second {
					counts[cause{first, second}]++
				}
			}
		}
	}
	return counts
}

// likeliestCause returns the cause that the most results have, and the fewest others.
func likeliestCause(results []Result, overall map[cause]int) cause {
	counts := countCauses(results)
	score := func(c cause) float64 {
		// The share counts for much, or an idiom that is merely common would win. The added routes keep a
		// rare one from winning by chance, and a pair must beat its parts clearly.
		s := float64(counts[c]) * math.Pow(float64(counts[c])/float64(overall[c]+3), 4)
		if c[1] != "" {
			s *= 0.6
		}
		return s
	}
	return slices.MaxFunc(slices.Collect(maps.Keys(counts)), func(x, y cause) int {
		return cmp.Or(cmp.Compare(score(x), score(y)), slices.Compare(y[:], x[:]))
	})
}

// Summary groups the kind's results by the idioms that best explain them. The first few groups show
// their shortest route.
func (k Kind) Summary(results []Result, examples int) string {
	var b strings.Builder
	rest, overall := k.Of(results), countCauses(filter(results, k.among))
	fmt.Fprintf(&b, "%d %s\n", len(rest), k.Name)
	for ; len(rest) > 0; examples-- {
		c := likeliestCause(rest, overall)
		group := filter(rest, c.isIn)
		rest = slices.DeleteFunc(rest, c.isIn)
		shortest := slices.MinFunc(group, func(x, y Result) int { return len(strings.Join(x.code, "")) - len(strings.Join(y.code, "")) })
		fmt.Fprintf(&b, "== %d of %d with %s, such as %s %s\n", len(group), overall[c], c, shortest.Service.Name, shortest.Label)
		if examples > 0 {
			b.WriteString(shortest.Describe())
		}
	}
	return b.String()
}

// Describe gives a route's idioms, what was seen and said of it, and its source.
func (r Result) Describe() string {
	text := fmt.Sprintf("%s %s\nidioms: %s\nobserved: %s\n%s %s\n%s\n", r.Service.Name, r.Label, strings.Join(r.Idioms, "; "),
		cmp.Or(r.Broken, r.Breach, "no breach"), r.Verdict, r.Finding, r.Source())
	return "    " + strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(text), "\n\n", "\n"), "\n", "\n    ") + "\n"
}
