package driver

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// essential reports whether a call may lead to what the present phase is looking for.
func (d *Driver) essential(c *interp.Call) bool {
	fn := c.Func
	if d.phase == wiring {
		return d.reachesRouting.Has(fn) || slices.ContainsFunc(c.Args, d.leadsToRouting)
	}
	if fn.IsClosure() && d.reachesSQL.Has(fn) || slices.ContainsFunc(c.Args, d.leadsToSQL) || slices.ContainsFunc(c.Args, d.IsQuery) {
		return true
	}
	if d.phase == statements {
		// Inside an open function, what it has decided by itself need not be run again.
		return d.open.Has(fn) && (c.Frame.Depth == 0 || !d.open.Has(c.Frame.Func) || d.openCalls[c.Instr])
	}
	return d.reachesSQL.Has(fn) || d.reachesRouting.Has(fn) || d.takesRequests(fn) ||
		fn.IsClosure() && slices.ContainsFunc(c.Args, d.IsCarrier) || d.returnsQuery(c) || writesSQL(fn) ||
		slices.ContainsFunc(c.Result.Members(), models.IsContext) || slices.ContainsFunc(c.Args, d.isNextHandler)
}

func (d *Driver) takesRequests(fn *program.Func) bool { return d.relays.Has(fn) || d.IsHandler(fn) }

// isNextHandler reports whether a value is what middleware passes its request on to.
func (d *Driver) isNextHandler(v *flow.Value) bool {
	if v = v.Unboxed(); v.Kind == flow.Closure {
		fn := d.Program.Func(v.Name)
		return fn != nil && d.takesRequests(fn)
	}
	_, isCallback := v.Model.(interp.Callback)
	return isCallback || v.Kind == flow.Native && models.AsRouter(v) != nil
}

func (d *Driver) returnsQuery(c *interp.Call) bool {
	return c.Result.Base().Decl == nil && c.Result.Base().Name != "" && d.IsQueryType(c.Result)
}

var sqlFragment = naming.New(`(?is)\bselect\s.*\sfrom\s|(^|\s)(where|and)\s.*(=|\sin\s*\()`)

// writesSQL reports whether a function returns text, and holds a piece of a statement.
func writesSQL(fn *program.Func) bool {
	if !slices.ContainsFunc(fn.Results, func(id ir.TypeID) bool { return fn.Package.Type(id).Kind == ir.String }) {
		return false
	}
	fn.RecordBody()
	return slices.ContainsFunc(fn.Consts, func(c ir.Const) bool {
		return c.Kind == ir.StringConst && strings.Contains(c.Text, " ") && sqlFragment.MatchString(c.Text)
	})
}

func (d *Driver) leadsToSQL(arg *flow.Value) bool     { return d.isClosureIn(arg, d.reachesSQL) }
func (d *Driver) leadsToRouting(arg *flow.Value) bool { return d.isClosureIn(arg, d.reachesRouting) }

func (d *Driver) isClosureIn(v *flow.Value, set program.Set) bool {
	if v.Kind != flow.Closure {
		return false
	}
	fn := d.Program.Func(v.Name)
	return fn != nil && set.Has(fn)
}
