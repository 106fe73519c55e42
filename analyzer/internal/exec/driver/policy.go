package driver

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// phase is what the linker is running.
type phase uint8

const (
	// wiring builds the server and registers its routes.
	wiring phase = iota
	// statements runs each function that calls the database, by itself.
	statements
	// requests runs entry points.
	requests
)

// Bounds on the work, in instructions unless they say otherwise.
const (
	// helperSteps is what a call that cannot reach SQL may take, with all that it calls.
	helperSteps = 1200
	// decisiveSteps is the same for one that decides something: a constructor during wiring, or a check.
	decisiveSteps = 20000
	// overrun is how many times its steps a helper may take to finish the calls that it has begun.
	overrun = 8
	// runSteps is what one entry point or function may take, and wiringSteps one main.
	runSteps    = 300_000
	wiringSteps = 5_000_000
	// repeatSteps is what one function may take in a run before further calls of it are rationed.
	repeatSteps = 20_000
	// rationSteps is what those may take in all, on top of runSteps. Each call in the source gets repeatSteps.
	rationSteps = 100_000
	// reserveSteps is what an entry point may take past runSteps, for functions that it has not yet run.
	reserveSteps = 100_000
	// maxDepth is in calls.
	maxDepth = 1000
)

var testName = naming.New(`^(?i:is|require|check|ensure|must|assert|has|verify)[A-Z]`)

// policy decides which calls to follow.
type policy struct {
	phase                      phase
	reachesSQL, reachesRouting program.Set
	// relays marks the functions that handle the context or call a handler.
	relays     program.Set
	adminTests program.Set
	// open marks the functions whose statements cannot be judged without their callers.
	open program.Set
	// openCalls are the calls that lead from those functions to such statements.
	openCalls map[*ir.Instr]bool
	// helperDeadline is when the helper that is running must stop making calls, or 0 outside one.
	helperDeadline int
	// spent is how many steps each function has taken in this run, and spentBy each call of one.
	spent   map[*program.Func]int
	spentBy map[edge]int
	// rationed is how many steps the rationed calls have taken in this run.
	rationed int
	// omitted holds the calls that have been left out of this run.
	omitted map[edge]bool
}

// edge is a call in the source, with one of its targets.
type edge struct {
	call   *ir.Instr
	target *program.Func
}

func edgeOf(c *interp.Call) edge { return edge{c.Instr, c.Func} }

// begin starts a run.
func (l *Linker) begin(p phase) {
	l.phase, l.helperDeadline, l.Cutoff, l.Deadline = p, 0, 0, l.Steps+runSteps
	if l.ShowsAsides = p == requests; p == wiring {
		l.Deadline = l.Steps + wiringSteps
	}
	if l.spent == nil {
		l.spent, l.spentBy, l.omitted = map[*program.Func]int{}, map[edge]int{}, map[edge]bool{}
	}
	l.rationed = 0
	clear(l.spent)
	clear(l.spentBy)
	clear(l.omitted)
}

func (l *Linker) follow(c *interp.Call) *flow.Value {
	fn := c.Func
	if l.Aside && !l.reachesSQL.Has(fn) {
		return flow.Unknown()
	}
	l.Aside = false
	essential := c.Frame == nil || l.essential(c)
	switch {
	case c.Frame != nil && recursion(c) > 1:
	case essential && (c.Frame == nil || c.Frame.Depth < maxDepth) && l.affords(c):
		return l.runEssential(c)
	case essential:
		if l.phase == requests && l.reachesSQL.Has(fn) {
			return l.leaveOut(c)
		}
	case l.phase == statements && l.reachesSQL.Has(fn), l.phase == wiring && c.Instr != nil && c.Instr.Mode == ir.Go:
	case l.helperDeadline == 0:
		return l.runHelper(c)
	case l.Steps < l.helperDeadline:
		return l.run(c)
	}
	return l.skip(c)
}

// affords reports whether the run has steps left for a call.
func (l *Linker) affords(c *interp.Call) bool {
	if l.phase == requests && l.spent[c.Func] == 0 {
		// The write that a handler ends with must not be lost to the costly work before it.
		return l.Steps < l.Deadline+reserveSteps
	}
	if !l.isRationed(c) {
		return l.Steps < l.Deadline
	}
	// A dispatcher or a renderer does something else for each of its callers.
	return l.phase == requests && l.Steps < l.Deadline && l.spentBy[edgeOf(c)] < repeatSteps && l.rationed < rationSteps
}

func (l *Linker) isRationed(c *interp.Call) bool {
	return l.spent[c.Func] >= repeatSteps && (l.phase != wiring || !l.reachesRouting.Has(c.Func))
}

// leaveOut stands in for a call that may reach SQL. It may be a check, so it is presumed to be one.
func (l *Linker) leaveOut(c *interp.Call) *flow.Value {
	if !l.omitted[edgeOf(c)] {
		l.omitted[edgeOf(c)] = true
		l.Unfollowed++
	}
	result := l.skip(c)
	if success := l.Success(c.Result.Members(), result); success != nil {
		l.Ledger.Presume(c.Site, success, l.Inputs(c)...)
	}
	return result
}

// Crowded implements interp.Host. Any of the targets may be a check.
func (l *Linker) Crowded(c *interp.Call, targets []*program.Func) *flow.Value {
	if l.phase == requests && slices.ContainsFunc(targets, l.reachesSQL.Has) {
		return l.marked(c, l.leaveOut)
	}
	return l.Opaque(c)
}

// Defers implements interp.Host. What libraries do at exit (close, unlock, roll back) changes no verdict.
func (l *Linker) Defers(at interp.Site) bool {
	in := at.Instr
	if in.Op == ir.Invoke && slices.ContainsFunc(l.Program.Targets(at.Frame.Func.Package.Type(in.Of), in.Name), l.reachesSQL.Has) {
		return true
	}
	c := l.Describe(at.Frame.Func, in)
	return c != nil && l.RoleOf(c) == models.Sink
}

// essential reports whether a call may lead to what the present phase is looking for.
func (l *Linker) essential(c *interp.Call) bool {
	fn := c.Func
	if l.phase == wiring {
		return l.reachesRouting.Has(fn) || slices.ContainsFunc(c.Args, l.leadsToRouting)
	}
	if fn.IsClosure() && l.reachesSQL.Has(fn) || slices.ContainsFunc(c.Args, l.leadsToSQL) {
		return true
	}
	if l.phase == statements {
		// Inside an open function, what it has settled by itself need not be run again.
		return l.open.Has(fn) && (c.Frame.Depth == 0 || !l.open.Has(c.Frame.Func) || l.openCalls[c.Instr])
	}
	return l.reachesSQL.Has(fn) || l.relays.Has(fn) || l.reachesRouting.Has(fn) || l.IsHandler(fn)
}

func (l *Linker) leadsToSQL(arg *flow.Value) bool     { return l.isClosureIn(arg, l.reachesSQL) }
func (l *Linker) leadsToRouting(arg *flow.Value) bool { return l.isClosureIn(arg, l.reachesRouting) }

func (l *Linker) isClosureIn(v *flow.Value, set program.Set) bool {
	if v.Kind != flow.Closure {
		return false
	}
	fn := l.Program.Func(v.Name)
	return fn != nil && set.Has(fn)
}

// recursion counts the runs of the callee that the same call has started and that are under way.
func recursion(c *interp.Call) (n int) {
	for site := range c.Stack {
		if site.Frame.Func == c.Func {
			// A wrapper that is applied several times is no recursion: it calls a different value.
			if n++; c.Func.IsClosure() && c.Instr.Op != ir.Call && n < 8 && c.Frame.Func != c.Func {
				n--
			}
		}
	}
	return n
}

func (l *Linker) run(c *interp.Call) *flow.Value {
	l.entered[c.Func.Index] = true
	outer := l.Running
	l.Running = c.Func
	result := c.Run()
	l.Running = outer
	if l.phase == wiring && l.At != nil {
		l.noteInstances(result)
	}
	return result
}

func (l *Linker) runEssential(c *interp.Call) *flow.Value {
	start, deadline, cutoff := l.Steps, l.helperDeadline, l.Cutoff
	rationed, before := l.isRationed(c), l.rationed
	l.helperDeadline, l.Cutoff = 0, 0
	result := l.run(c)
	taken := l.Steps - start
	if rationed {
		// The rationed calls inside this one have been counted already.
		l.Deadline += before + taken - l.rationed
		l.rationed = before + taken
	}
	l.spentBy[edgeOf(c)] += taken
	if l.spent[c.Func] += taken; deadline != 0 {
		l.helperDeadline, l.Cutoff = deadline+taken, cutoff+taken
	}
	return result
}

// runHelper runs a call that cannot reach SQL. One that overruns badly is abandoned.
func (l *Linker) runHelper(c *interp.Call) *flow.Value {
	budget := helperSteps
	if l.phase == wiring || l.phase == requests && checkName.MatchString(c.Method) {
		budget = decisiveSteps
	}
	start := l.At
	l.helperDeadline, l.Cutoff = min(l.Steps+budget, max(l.Steps, l.Deadline)), l.Steps+overrun*budget
	result := l.run(c)
	abandoned := l.Steps > l.Cutoff
	l.helperDeadline, l.Cutoff = 0, 0
	if abandoned {
		l.At = start
		return l.skip(c)
	}
	return result
}

// skip stands in for a call that is not run. The empty variables that it may have filled become unknown.
func (l *Linker) skip(c *interp.Call) *flow.Value {
	if l.phase == wiring && c.Func != nil {
		l.unsettle(c)
	}
	for _, arg := range c.Args {
		for _, target := range l.Alternatives(arg.Unboxed()) {
			if target.Kind == flow.Object && l.Read(target) == flow.Zero {
				l.Write(target, flow.Unknown())
			}
		}
	}
	return l.Env.Opaque(c)
}
