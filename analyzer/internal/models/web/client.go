package web

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// sendsHeader lets a request to another server carry what says who is calling. Its body stays the last of what
// it is made from. The call is left to its usual model.
func sendsHeader(e *models.Env, c *interp.Call) *flow.Value {
	value := e.Snapshot(c.Last())
	if c.Method == "SetBasicAuth" {
		// An API key is as often the user's name as the password.
		value = flow.NewList(c.Arg(1), value)
	}
	if value.Has&(flow.FromCaller|flow.FromPrincipal) == 0 {
		return nil
	}
	// Where the error of making it is not tested, a request may also be nil.
	for _, receiver := range e.Alternatives(c.Arg(0)) {
		if request := receiver.Whole(); request.Kind == flow.Derived && strings.HasPrefix(request.Name, "NewRequest") {
			e.Update(request, func(old *flow.Value) *flow.Value {
				if old.Kind != flow.Derived {
					return flow.New(flow.Derived, request.Name, value, old)
				}
				return flow.New(flow.Derived, old.Name, append([]*flow.Value{value}, old.Args...)...)
			})
		}
	}
	return nil
}
