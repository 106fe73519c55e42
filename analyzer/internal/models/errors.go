package models

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
)

func sentinel(name string) *flow.Value {
	v := flow.Something(name)
	v.Model = flow.Sentinel
	return v
}

// NewError returns an error that is equal to no other, and that wraps or mentions the values.
func NewError(parts ...*flow.Value) *flow.Value {
	err := flow.New(flow.Derived, "error", parts...)
	err.NonZero, err.Model = true, flow.Sentinel
	return err
}

// ErrorIs returns the condition that an error is or wraps the target.
func (e *Env) ErrorIs(err, target *flow.Value, depth int) *flow.Value {
	is := e.Map(err, func(err *flow.Value) *flow.Value {
		if err.Kind == flow.ZeroKind {
			return flow.Zero
		}
		if err == target || err.Model != flow.Sentinel {
			return e.Equal(err, target)
		}
		for _, wrapped := range err.Args {
			if depth < 4 && wrapped.Kind != flow.Boxed && !wrapped.IsConstant() {
				return e.ErrorIs(wrapped, target, depth+1)
			}
		}
		return flow.Zero
	})
	if is == nil {
		return flow.Unknown()
	}
	return is
}

// DriverError returns a failure of the database itself.
func DriverError() *flow.Value { return sentinel(trace.DriverError) }
