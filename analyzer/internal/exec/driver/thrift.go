package driver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Once a function or a request has had its share of steps, only the calls that a verdict may depend on are run.

// affords reports whether the run has steps left for a call.
func (d *Driver) affords(c *interp.Call) bool {
	throttled := d.isThrottled(c)
	switch {
	case d.Steps >= d.Deadline || d.phase != requests:
		return d.Steps < d.Deadline && !throttled
	case d.Steps < d.Thrifty && !throttled:
		return true
	case d.Steps < d.Thrifty && d.spentBy[edgeOf(c)] < d.Budget.Of(budget.Function) && d.throttled < d.Budget.Of(budget.Repeats):
		// A dispatcher or a renderer does something else for each of its callers.
		return true
	}
	return d.isNeeded(c)
}

// isNeeded is false of a call that would show nothing new: its callee has run with such a selection, and what
// else it is given has been checked.
func (d *Driver) isNeeded(c *interp.Call) bool {
	if d.spent[c.Func] == 0 || !d.mayRunSQL(c.Func) {
		return d.spent[c.Func] == 0
	}
	if !d.selected[d.selectionOf(c)] || d.bringsNewRows(c) {
		return true
	}
	if slices.ContainsFunc(c.Result.Members(), func(t *program.Type) bool { return !t.IsError() }) {
		// What stands in for the result is made of all the inputs, and of no row.
		return d.readsAtLarge[c.Func] || !d.Prover.IsPlainlyChecked(flow.NewList(d.observer.AllInputs(c)...))
	}
	return !d.Prover.IsPlainlyChecked(d.freshInputs(c))
}

// inReach lists what a call can read: its arguments, and what the request keeps in its contexts.
func (d *Driver) inReach(c *interp.Call) *flow.Value {
	return flow.NewList(append(slices.Concat(c.Args, c.Captured()), d.Load(&d.Request.Kept))...)
}

// foreignRowsIn lists the reads that may be foreign, and that a value holds.
func (d *Driver) foreignRowsIn(value *flow.Value) (reads []*statement.Execution) {
	d.Search(value, flow.FromRow, func(v *flow.Value) bool {
		column := statement.ColumnOfValue(v)
		if column != nil && !slices.Contains(reads, column.Execution) && d.Prover.MayBeForeign(column.Execution) {
			reads = append(reads, column.Execution)
		}
		return column == nil && !v.Predates(d.Started)
	})
	return reads
}

// bringsNewRows reports whether a call can reach rows that may be foreign, and that have not yet made its callee needed.
// They may have been stored in a value that it has run with before. All count as new, as long as the request can spare the steps.
func (d *Driver) bringsNewRows(c *interp.Call) (brings bool) {
	spare := d.Deadline-d.Steps > d.Budget.Of(budget.Needed)-d.Budget.Of(budget.Entry)
	for _, read := range d.foreignRowsIn(d.inReach(c)) {
		brings = brings || spare || !d.given[argument{c.Func, read.Count}]
		d.given[argument{c.Func, read.Count}] = true
	}
	return brings
}

// selection is a callee with the types, functions, words and flags among its arguments, by which it may pick what to run.
type selection struct {
	callee *program.Func
	names  string
}

func (d *Driver) selectionOf(c *interp.Call) selection {
	names := ""
	for i, arg := range c.Args {
		values := []*flow.Value{arg}
		if c.Variadic() && i == len(c.Args)-1 {
			values = d.AllElements(arg)
		}
		for _, v := range values {
			if v = d.Resolve(v); v.Kind == flow.Boxed && !isError(v) {
				names += " " + v.Type.Base().Name
			} else if v.Kind == flow.Closure || v.Kind == flow.String && !strings.Contains(v.Name, " ") {
				names += " " + v.Name
			} else if v.Kind == flow.ZeroKind || v.Kind == flow.Number && (v.Int == 1 || v.Name != "") {
				names += fmt.Sprint(" ", i, "=", v.Int)
			}
		}
	}
	return selection{c.Func, names}
}

// freshInputs lists what a call is given that its callee has not yet run with.
func (d *Driver) freshInputs(c *interp.Call) *flow.Value {
	return flow.NewList(slices.DeleteFunc(slices.Concat(c.Args, c.Captured()), func(arg *flow.Value) bool { return d.given[argument{c.Func, arg}] })...)
}

func (d *Driver) isThrottled(c *interp.Call) bool {
	return d.spent[c.Func] >= d.Budget.Of(budget.Function) && (d.phase != wiring || !d.reachesRouting.Has(c.Func))
}

// leaveOut stands in for a call that may reach SQL. What it would have done may become a question.
func (d *Driver) leaveOut(c *interp.Call) *flow.Value {
	d.leftOut++
	// Until the deadline, only what is not needed is left out.
	needed := d.Steps >= d.Deadline || c.Frame.Depth >= d.Budget.Of(budget.Depth)
	if asked, known := d.omitted[edgeOf(c)]; needed && !asked {
		d.omitted[edgeOf(c)] = true
		d.cutOff(c.Site, d.freshInputs(c), c.Func)
	} else if !known {
		d.omitted[edgeOf(c)] = false
		d.pending.unfollowed++
	}
	if reach := d.inReach(c); !needed && len(d.foreignRowsIn(reach)) > 0 {
		// The paths of the callee's earlier runs may have checked the rows, or lacked them.
		d.Record(&trace.Handover{Response: trace.Response{Moment: d.Now(c.Site), Value: reach}, LeftOut: true})
	}
	d.Prover.MayHaveSignedIn(c.Site, flow.NewList(c.Args...))
	return d.skip(c)
}

func isUnprovedRead(event trace.Event) bool {
	s, ok := event.(*trace.Statement)
	return ok && !s.Proved && len(s.Columns()) > 0
}
