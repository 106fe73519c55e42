package driver

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// phase is what the driver is running.
type phase uint8

const (
	// wiring builds the server and registers its routes.
	wiring phase = iota
	// statements runs each function that calls the database, by itself.
	statements
	// requests runs entry points.
	requests
)

// policy decides which calls to follow.
type policy struct {
	phase                      phase
	reachesSQL, reachesRouting program.Set
	// relays marks the functions that handle the context or call a handler.
	relays program.Set
	// open marks the functions whose statements cannot be judged without their callers.
	open program.Set
	// openCalls are the calls that lead from those functions to such statements.
	openCalls map[*ir.Instr]bool
	// helperDeadline is when the helper that is running must stop making calls, or 0 outside one.
	helperDeadline int
	// spent is how many steps each function has taken in this run, and spentBy each call of one.
	spent   map[*program.Func]int
	spentBy map[edge]int
	// throttled is how many steps the throttled calls have taken in this run.
	throttled int
	// novel is how many steps have gone to the first runs of functions.
	novel int
	// omitted holds the calls that have been left out of this run. It is true of those that were needed.
	omitted map[edge]bool
	// leftOut counts them, each time.
	leftOut int
	// inert holds the calls that this run need not make again.
	inert map[inertCall]bool
	// given holds the values that functions have run with in this run, and selected what those may have picked.
	given    map[argument]bool
	selected map[selection]bool
	// readsAtLarge holds the functions that have returned rows which were not known to be the principal's.
	readsAtLarge map[*program.Func]bool
	// relayedSQL holds the functions that have run a statement in this run, though only by a value that they call.
	relayedSQL map[*program.Func]bool
	// wired holds the functions that have run as part of the wiring.
	wired map[*program.Func]bool
	// lastCall is the latest call of a first-party function.
	lastCall interp.Site
}

// edge is a call in the source, with one of its targets.
type edge struct {
	call   *ir.Instr
	target *program.Func
}

type argument struct {
	of    *program.Func
	value *flow.Value
}

func edgeOf(c *interp.Call) edge { return edge{c.Instr, c.Func} }

// begin starts a run.
func (d *Driver) begin(p phase) {
	d.phase, d.helperDeadline, d.Cutoff, d.Deadline = p, 0, 0, d.Steps+d.Budget.Of(budget.Entry)
	switch d.InRequests, d.StartingUp = p == requests, p == wiring; p {
	case wiring:
		d.Started, d.Deadline = nil, d.Steps+d.Budget.Of(budget.Wiring)
	case statements:
		d.Started = d.Tick()
	case requests:
		d.Started = d.Request.Start
	}
	if d.Thrifty = d.Deadline; p == requests {
		d.Deadline += d.Budget.Of(budget.Needed)
	}
	if d.spent == nil {
		d.spent, d.spentBy, d.omitted = map[*program.Func]int{}, map[edge]int{}, map[edge]bool{}
		d.inert, d.selected, d.readsAtLarge = map[inertCall]bool{}, map[selection]bool{}, map[*program.Func]bool{}
		d.given, d.wired, d.relayedSQL = map[argument]bool{}, map[*program.Func]bool{}, map[*program.Func]bool{}
	}
	d.throttled, d.lastCall = 0, interp.Site{}
	clear(d.spent)
	clear(d.spentBy)
	clear(d.omitted)
	clear(d.inert)
	clear(d.selected)
	clear(d.given)
	clear(d.readsAtLarge)
	clear(d.relayedSQL)
}

func (d *Driver) follow(c *interp.Call) *flow.Value {
	switch {
	case d.Isolated:
		return d.runIsolated(c)
	case d.phase == requests && c.Frame != nil && len(c.Func.Results) == 0 && d.mayRunSQL(c.Func) && !d.IsHandler(c.Func):
		return d.followUnlessInert(c)
	}
	return d.followCall(c)
}

func (d *Driver) followCall(c *interp.Call) *flow.Value {
	fn := c.Func
	essential := c.Frame == nil || d.essential(c)
	switch {
	case c.Frame != nil && d.recursion(c) >= d.maxRecursion(c):
		// Its statements have been judged in the rounds before, and what it stores has been stored.
		return d.standIn(c)
	case essential && (c.Frame == nil || c.Frame.Depth < d.Budget.Of(budget.Depth)) && d.affords(c):
		return d.runEssential(c)
	case essential:
		if d.phase == requests && d.mayRunSQL(fn) {
			return d.leaveOut(c)
		}
	case d.phase == statements && d.reachesSQL.Has(fn), d.phase == wiring && c.Instr != nil && c.Instr.Mode == ir.Go:
	case d.helperDeadline == 0:
		return d.runHelper(c)
	case d.Steps < d.helperDeadline, d.phase == wiring && isConstructor(fn), isGetter(fn):
		return d.run(c)
	}
	return d.skip(c)
}

func (d *Driver) mayRunSQL(fn *program.Func) bool { return d.reachesSQL.Has(fn) || d.relayedSQL[fn] }

// runIsolated runs one of a call's very many targets. What it returns is lost, and so must be safe to send.
func (d *Driver) runIsolated(c *interp.Call) *flow.Value {
	if !d.reachesSQL.Has(c.Func) {
		return flow.Unknown()
	}
	d.Isolated = false
	result := d.follow(c)
	if d.At != nil && c.Frame != nil && result != nil {
		if rows := d.Prover.ColumnsIn(result); len(rows) > 0 {
			d.Record(&trace.CutOff{Moment: d.Now(c.Site), Inputs: flow.NewList(rows...), CalleesKnown: true})
		}
	}
	return result
}

func (d *Driver) cutOff(at interp.Site, inputs *flow.Value, callees ...*program.Func) {
	d.pending.unfollowed++
	d.Record(&trace.CutOff{Moment: d.Now(at), Inputs: inputs, Callees: callees, CalleesKnown: len(callees) > 0})
}

// Abandoned implements interp.Host.
func (d *Driver) Abandoned() {
	if d.phase == requests && d.lastCall.Frame != nil && !d.omitted[edge{}] {
		d.omitted[edge{}] = true
		d.cutOff(d.lastCall, flow.Zero)
	}
}

// Megamorphic implements interp.Host. Any of the targets may be a check.
func (d *Driver) Megamorphic(c *interp.Call, targets []*program.Func) *flow.Value {
	if d.phase != requests || !slices.ContainsFunc(targets, d.reachesSQL.Has) {
		return d.Opaque(c)
	}
	if !slices.ContainsFunc(targets, func(fn *program.Func) bool { return d.spent[fn] > 0 }) {
		d.cutOff(c.Site, flow.NewList(c.Args[1:]...), slices.DeleteFunc(slices.Clone(targets), func(fn *program.Func) bool { return !d.reachesSQL.Has(fn) })...)
	}
	return d.observer.Marked(c, func(c *interp.Call) *flow.Value {
		result := d.skip(c)
		d.observer.LeftOut(c, result)
		return result
	})
}

// Defers implements interp.Host. What libraries do at exit (close, unlock, roll back) changes no verdict.
func (d *Driver) Defers(at interp.Site) bool {
	in := at.Instr
	if in.Op == ir.Invoke && slices.ContainsFunc(d.Program.Targets(at.Frame.Func.Package.Type(in.Of), in.Name), d.reachesSQL.Has) {
		return true
	}
	c := d.Describe(at.Frame.Func, in)
	return c != nil && d.RoleOf(c) == models.Sink
}

func (d *Driver) run(c *interp.Call) *flow.Value {
	c.Func.RecordBody()
	d.pending.entered.add(c.Func)
	outer := d.Running
	if d.Running = c.Func; c.Frame != nil {
		d.lastCall = c.Site
	}
	result := c.Run()
	d.Running = outer
	if d.phase == wiring && d.At != nil {
		d.wired[c.Func] = true
		d.keepInstances(result)
	}
	return result
}

func (d *Driver) runEssential(c *interp.Call) *flow.Value {
	start, deadline, cutoff := d.Steps, d.helperDeadline, d.Cutoff
	throttled, before := d.isThrottled(c), d.throttled
	d.helperDeadline, d.Cutoff = 0, 0
	events, isFirst, novel := len(d.Events), d.spent[c.Func] == 0, d.novel
	if d.phase == requests && d.mayRunSQL(c.Func) {
		d.selected[d.selectionOf(c)] = true
	}
	result := d.run(c)
	whole := d.Steps - start
	taken := whole
	if isFirst {
		d.novel = novel + whole
	} else if d.phase == requests {
		// A dispatcher does not repeat itself where it leads to something new.
		taken -= d.novel - novel
	}
	if d.phase == requests && !d.mayRunSQL(c.Func) && slices.ContainsFunc(d.Events[min(events, len(d.Events)):], isStatement) {
		d.relayedSQL[c.Func] = true
	}
	if d.phase == requests && d.mayRunSQL(c.Func) {
		d.pending.served.add(c.Func)
		if d.At != nil && !d.readsAtLarge[c.Func] && slices.ContainsFunc(d.Events[min(events, len(d.Events)):], isUnprovedRead) {
			d.readsAtLarge[c.Func] = result.Has&(flow.FromRow|flow.FromHeap) != 0
		}
		for _, arg := range c.Args {
			d.given[argument{c.Func, arg}] = true
		}
	}
	if throttled {
		// The throttled calls inside this one have been counted already.
		d.Thrifty += before + taken - d.throttled
		d.throttled = before + taken
	}
	d.spentBy[edgeOf(c)] += taken
	if d.spent[c.Func] += taken; deadline != 0 {
		d.helperDeadline, d.Cutoff = deadline+whole, cutoff+whole
	}
	return result
}

func isStatement(event trace.Event) bool {
	_, ok := event.(*trace.Statement)
	return ok
}
