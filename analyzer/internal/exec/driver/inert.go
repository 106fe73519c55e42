package driver

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// A log that is kept in the database makes every call of the logger lead to SQL. Such a call is inert: it
// returns nothing, changes nothing that was there, and only adds rows to tables that have no owner.
// Once a request has seen that, it need not run the call again with arguments of the same shape.

// inertCall is a call in the source, with all in its arguments that could select other code.
type inertCall struct {
	edge
	shape string
}

// followUnlessInert runs a call that returns nothing, unless the request has found it to be inert.
func (d *Driver) followUnlessInert(c *interp.Call) *flow.Value {
	call := inertCall{edgeOf(c), d.shapeOfArguments(c)}
	if d.inert[call] {
		return flow.Zero
	}
	events, halts, omitted := len(d.Events), d.Halts, d.leftOut
	var result *flow.Value
	changes := d.ChangesMemory(func() { result = d.followCall(c) })
	if !changes && d.At != nil && d.Halts == halts && d.leftOut == omitted && events <= len(d.Events) {
		// One that has done nothing at all may have more to do next time.
		d.inert[call] = slices.ContainsFunc(d.Events[events:], isStatement) && !slices.ContainsFunc(d.Events[events:], func(e trace.Event) bool { return !isInert(e, c) })
	}
	return result
}

func isInert(event trace.Event, c *interp.Call) bool {
	switch e := event.(type) {
	case *trace.Branch, *trace.Absence, *trace.CacheRead, *trace.Handover:
		return true
	case *trace.Unfollowed:
		return !e.Remote
	case *trace.Statement:
		inserts := false
		for r := range statement.Reaches(e.Execution) {
			if inserts = r.Ref.Access == confine.Insert && !r.Ref.Table.Owned(); !inserts {
				break
			}
		}
		// Another call can be given other text, unless the callee supplies it.
		return inserts && len(e.Gaps) == 0 && e.Supplier.Frame.Depth > c.Frame.Depth
	}
	return false
}

func isError(v *flow.Value) bool {
	if v.Kind == flow.Boxed && v.Type.Base().Decl != nil {
		_, has := v.Type.Base().Decl.Method("Error")
		return has
	}
	return v.Model == flow.Sentinel
}

// maxShapeDepth reaches the fields of a message that is passed in a list of interfaces.
const maxShapeDepth = 6

// shapeOfArguments describes the types, functions and words that a call is given. A context and the entries
// of a map are left out. So are errors and text with a space in it, which are messages and select nothing.
func (d *Driver) shapeOfArguments(c *interp.Call) string {
	var shape strings.Builder
	var describe func(v *flow.Value, depth int)
	describe = func(v *flow.Value, depth int) {
		v = d.Resolve(v)
		alternatives := []*flow.Value{v}
		if v.Kind == flow.Choice {
			alternatives = d.NewAlternatives(v, map[*flow.Value]bool{})
		}
		if slices.ContainsFunc(alternatives, isError) {
			shape.WriteString("(error)")
			return
		}
		shape.WriteString("(" + strconv.Itoa(int(v.Kind)))
		switch {
		case v.Kind == flow.Boxed:
			shape.WriteString(v.Type.Base().Name)
		case v.Kind == flow.Closure, v.Kind == flow.String && !strings.Contains(v.Name, " "):
			shape.WriteString(v.Name)
		case v.Kind == flow.Number:
			shape.WriteString(strconv.FormatInt(v.Int, 10))
		}
		var inside []*flow.Value
		switch {
		case depth == 0:
		case v.Kind == flow.Object || v.Kind == flow.Pointer:
			inside = []*flow.Value{d.Read(v)}
		case v.Kind == flow.Record && len(v.Args) == 2, v.Kind == flow.List, v.Kind == flow.Boxed, v.Kind == flow.Closure:
			inside = flow.Inside(v)
		case v.Kind == flow.Choice:
			inside = alternatives
		}
		for _, part := range inside {
			describe(part, depth-1)
		}
		shape.WriteByte(')')
	}
	for i, param := range c.Func.Params {
		if arg := c.Arg(i); !models.IsContext(c.Func.Package.Type(param.Type)) && !arg.Predates(d.Started) {
			describe(arg, maxShapeDepth)
		}
	}
	for _, captured := range c.Captured() {
		describe(captured, 2)
	}
	return shape.String()
}
