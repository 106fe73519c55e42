package driver

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// recursiveRounds stand for any depth of recursion, as one iteration does for a loop. More would only
// multiply the paths, so the budget has no say.
const recursiveRounds = 2

// maxRecursion is how many runs of the callee may be under way. A wrapper round a router is entered
// once for each level of groups.
func (d *Driver) maxRecursion(c *interp.Call) int {
	const maxGroupDepth = 8
	if d.phase == wiring && d.reachesRouting.Has(c.Func) && (c.Func.IsClosure() || slices.ContainsFunc(c.Args, d.leadsToRouting)) {
		return maxGroupDepth
	}
	return recursiveRounds
}

// maxWrappers bounds how often one wrapper is taken to be applied round a handler.
const maxWrappers = 24

// recursion counts the runs of the callee that the same call has started and that are under way.
func (d *Driver) recursion(c *interp.Call) (n int) {
	wrappers := 0
	for site := range c.Stack {
		switch {
		case site.Frame.Func != c.Func:
		case wrappers < maxWrappers && d.wrapsAnother(site.Frame, c):
			wrappers++
		default:
			n++
		}
	}
	return n
}

// wrapsAnother reports whether a run of the callee is of another layer than the call is. A wrapper that is
// applied several times is no recursion: it calls a different value each time.
func (d *Driver) wrapsAnother(run *interp.Frame, c *interp.Call) bool {
	if c.Func.IsClosure() {
		return c.Instr.Op != ir.Call && (c.Frame.Func != c.Func || !slices.Equal(c.Captured(), run.Args()[len(c.Func.Params):]))
	}
	if !c.Func.Receiver || len(c.Args) == 0 || c.Args[0] == run.Args()[0] {
		return false
	}
	receiver := c.Args[0].Unboxed()
	return receiver.Kind == flow.Closure || d.phase == requests && c.Instr != nil && c.Instr.Op == ir.Invoke && receiver.Predates(d.Started)
}
