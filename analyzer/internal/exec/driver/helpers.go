package driver

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// maxShortBlocks is the size of a helper that makes a test or two.
const maxShortBlocks = 5

// overrun is how many times its steps a helper may take to finish the calls that it has begun.
const overrun = 8

// runHelper runs a call that cannot reach SQL. One that overruns badly is abandoned.
func (d *Driver) runHelper(c *interp.Call) *flow.Value {
	allowance := d.Budget.Of(budget.Helper)
	if d.phase == wiring || d.phase == requests && d.Steps < d.Deadline && d.observer.MayDecide(c) {
		allowance = d.Budget.Of(budget.Decision)
	}
	if d.phase == wiring && d.reachesRouting.Has(c.Frame.Func) && slices.ContainsFunc(models.ParamTypes(c.Func), func(t *program.Type) bool { return holdsRouteTable(t, 0) }) {
		allowance = d.Budget.Of(budget.Wiring) / 4
	}
	start := d.At
	if d.Started == nil {
		d.Started = d.Tick()
		defer func() { d.Started = nil }()
	}
	d.helperDeadline, d.Cutoff = min(d.Steps+allowance, max(d.Steps, d.Deadline)), d.Steps+overrun*allowance
	if len(c.Func.Blocks) <= maxShortBlocks && (d.phase != requests || d.Steps < d.Deadline) {
		// What it costs comes from the paths before it, and would be spent were it written in its caller.
		d.Cutoff = d.Steps + overrun*overrun*allowance
	}
	result := d.run(c)
	// One iteration stands for all, so a search that must succeed twice can seem to end every path.
	abandoned := d.Steps > d.Cutoff || d.At == nil && mayReturnFromLoop(c.Func)
	d.helperDeadline, d.Cutoff = 0, 0
	if abandoned {
		d.At = start
		return d.skip(c)
	}
	return result
}
