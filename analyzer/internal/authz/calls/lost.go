package calls

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

// AllInputs returns what a call can make its results from, the request among them.
func (a *Observer) AllInputs(c *interp.Call) []*flow.Value {
	inputs := a.Inputs(c)
	for i := range c.Args {
		if c.ArgType(i).Is("net/http.Request") {
			inputs = append(inputs, a.Request.URL, a.Request.Body)
		}
	}
	return inputs
}

// Lost returns a value that a call which was not run has made from its inputs.
func (a *Observer) Lost(c *interp.Call, inputs []*flow.Value) *flow.Value {
	lost := flow.New(flow.Derived, c.Method, inputs...)
	a.Prover.MayReplace(a.gateOf(c), lost)
	return lost
}
