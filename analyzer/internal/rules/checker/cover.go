package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
)

// An access can often be settled by any of several answers. The fewest questions that cover all the
// accesses are asked. The others come up only if one of those is answered with no.

// cover is a choice of questions.
type cover map[*authz.Doubt]bool

// lacks returns those of the doubts that are not among the questions.
func (c cover) lacks(doubts []*authz.Doubt) []*authz.Doubt {
	return slices.DeleteFunc(slices.Clone(doubts), func(d *authz.Doubt) bool { return c[d] })
}

func (c cover) settles(doubts []*authz.Doubt) bool {
	return !slices.ContainsFunc(doubts, func(d *authz.Doubt) bool { return !c[d] })
}

// allWays lists the sets of doubts that would each settle an access, the first choice first.
func allWays(first []*authz.Doubt, otherwise [][]*authz.Doubt) [][]*authz.Doubt {
	return slices.Concat([][]*authz.Doubt{first}, otherwise)
}

// chooseQuestions leaves each report with one set of doubts.
func (c *Checker) chooseQuestions(reports []*Report) {
	ways, asked := make([][][]*authz.Doubt, len(reports)), cover{}
	for _, q := range c.questions {
		asked[q.Doubt] = true
	}
	for i, r := range reports {
		ways[i] = c.waysToSettle(r)
	}
	addSharedTables(reports, ways)
	for _, only := range ways {
		if len(only) == 1 {
			for _, d := range only[0] {
				asked[d] = true
			}
		}
	}
	for d := asked.mostUseful(ways); d != nil; d = asked.mostUseful(ways) {
		asked[d] = true
	}
	for i, r := range reports {
		r.Doubts, r.otherwise = ways[i][slices.IndexFunc(ways[i], asked.settles)], nil
	}
	if budget := c.Prover.DoubtAboutProgram(causes.OutOfBudget); asked[budget] {
		foldLoneCutOffs(reports, budget)
	}
}

// foldLoneCutOffs leaves to the budget's question each check that it has cut off on only one route.
func foldLoneCutOffs(reports []*Report, budget *authz.Doubt) {
	route, shared := map[*authz.Doubt]string{}, map[*authz.Doubt]bool{}
	for _, r := range reports {
		for _, d := range r.Doubts {
			first, seen := route[d]
			route[d], shared[d] = r.Entry, shared[d] || seen && first != r.Entry
		}
	}
	for _, r := range reports {
		if slices.ContainsFunc(r.Doubts, func(d *authz.Doubt) bool { return d.IsCutOff() && !shared[d] }) {
			r.Doubts = []*authz.Doubt{budget}
		}
	}
}

// waysToSettle returns the sets of doubts that are worth asking about a report, the best first.
func (c *Checker) waysToSettle(r *Report) [][]*authz.Doubt {
	ways := allWays(r.Doubts, r.otherwise)
	for _, doubts := range ways {
		if !slices.ContainsFunc(doubts, func(d *authz.Doubt) bool { return !c.isAccepted(r, d) }) {
			return [][]*authz.Doubt{doubts}
		}
	}
	// Nobody can answer for the budget, so it comes last, and only if it was the proof's own choice.
	ways = slices.DeleteFunc(ways, needsBudget)
	if needsBudget(r.Doubts) {
		return append(ways, r.Doubts)
	}
	return ways
}

func needsBudget(doubts []*authz.Doubt) bool {
	return slices.ContainsFunc(doubts, func(d *authz.Doubt) bool { return d.Cause == causes.OutOfBudget })
}

func (c *Checker) isAccepted(r *Report, d *authz.Doubt) bool {
	return slices.ContainsFunc(c.Directives.Covering(directive.Ignore, d.Place), func(ignore *directive.Directive) bool {
		return ignore.Hides(r.Rule) || ignore.Hides(UndecidedName)
	})
}

// addSharedTables offers each read the question whether everyone may read its table, if another has no choice but that.
func addSharedTables(reports []*Report, ways [][][]*authz.Doubt) {
	open := map[string]*authz.Doubt{}
	for _, only := range ways {
		if d := only[0][0]; len(only) == 1 && d.Cause == causes.OpenTable {
			open[d.Name] = d
		}
	}
	for i, r := range reports {
		if d := open[r.Table]; d != nil && r.crosses && !r.Writes && !slices.ContainsFunc(ways[i], func(doubts []*authz.Doubt) bool {
			return len(doubts) == 1 && doubts[0] == d
		}) {
			ways[i] = append(ways[i], []*authz.Doubt{d})
		}
	}
}

// mostUseful returns the doubt that would do the most for the reports which are not yet settled, or nil if all are.
func (c cover) mostUseful(reports [][][]*authz.Doubt) (best *authz.Doubt) {
	worth := map[*authz.Doubt]float64{}
	var order []*authz.Doubt
	for _, ways := range reports {
		if slices.ContainsFunc(ways, c.settles) {
			continue
		}
		share := map[*authz.Doubt]float64{}
		for _, doubts := range ways {
			lacking := c.lacks(doubts)
			for _, d := range lacking {
				if _, known := worth[d]; !known {
					worth[d], order = 0, append(order, d)
				}
				share[d] = max(share[d], 1/float64(len(lacking)))
			}
		}
		for d, part := range share {
			worth[d] += part
		}
	}
	for _, d := range order {
		if worth[d] > worth[best] {
			best = d
		}
	}
	return best
}
