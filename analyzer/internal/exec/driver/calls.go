package driver

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// Enter implements interp.Host.
func (d *Driver) Enter(c *interp.Call) *flow.Value {
	if v := d.StandIn(c); v != nil {
		return v
	}
	d.observer.Entering(c)
	result := d.observer.Marked(c, d.follow)
	if d.phase == wiring && c.Result.Kind == ir.Bool && c.Frame != nil && d.reachesRouting.Has(c.Frame.Func) {
		// A feature that is off by default can be switched on, so its routes count.
		return flow.Unknown()
	}
	d.observer.Returned(c, result)
	return result
}

// Opaque implements interp.Host.
func (d *Driver) Opaque(c *interp.Call) *flow.Value { return d.observer.Marked(c, d.Env.Opaque) }

// Shortcut implements interp.Host.
func (d *Driver) Shortcut(at interp.Site, start *flow.Point) { d.Prover.Shortcut(at, start) }

// ReachesSQL implements interp.Host.
func (d *Driver) ReachesSQL(fn *program.Func) bool { return d.reachesSQL.Has(fn) }

// SupposePanic implements interp.Host.
func (d *Driver) SupposePanic(at interp.Site) { d.Prover.Suppose(causes.Panics, at) }

// Unrepeated implements interp.Host.
func (d *Driver) Unrepeated(at interp.Site) { d.cutOff(at, flow.Zero) }

// HasFacts implements interp.Host.
func (*Driver) HasFacts(v *flow.Value) bool { return authz.HasFacts(v) }

// IsMiddleware implements interp.Host.
func (d *Driver) IsMiddleware(fn *program.Func) bool {
	return d.takesRequests(fn) && fn.HandsOn()
}
