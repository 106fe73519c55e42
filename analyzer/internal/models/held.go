package models

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// A library's object may keep functions of the program's, and call them when a request later gives it something:
// a loader, a pool of workers, a bus of events, a template.

// HeldFunction is one of those, with the word that it was registered under, if any.
type HeldFunction struct {
	Value *flow.Value
	Topic string
}

// takesInput reports whether a value is a function that may run SQL with what it is given, and serves no requests itself.
func (e *Env) takesInput(v *flow.Value) bool {
	fn := e.Program.Func(v.Name)
	return v.Kind == flow.Closure && fn != nil && !e.IsHandler(fn) && !fn.Generated() && slices.ContainsFunc(e.FunctionsIn(v), e.Host.ReachesSQL) &&
		!slices.ContainsFunc(ParamTypes(fn), IsWebContext) &&
		slices.ContainsFunc(ParamTypes(fn), func(t *program.Type) bool { return !IsContext(t) && !IsTransaction(t) && !t.IsError() })
}

// HeldBy returns the functions that a value was made from.
func (e *Env) HeldBy(object *flow.Value) (held []HeldFunction) {
	const maxValues = 256
	seen := map[*flow.Value]bool{}
	var visit func(v *flow.Value, topic string)
	visit = func(v *flow.Value, topic string) {
		if v = e.Resolve(v).Unboxed(); v.IsConstant() || v.Has&(flow.FromCaller|flow.FromRow) != 0 && v.Kind != flow.Closure && v != object || seen[v] || len(seen) == maxValues {
			return
		}
		switch seen[v] = true; v.Kind {
		case flow.Closure:
			if e.takesInput(v) {
				held = append(held, HeldFunction{v, topic})
			}
		case flow.Object:
			visit(e.Read(v), topic)
		case flow.Derived, flow.Converted, flow.List, flow.Record:
			for _, part := range flow.Inside(v) {
				visit(part, TopicIn(v.Args))
			}
		}
	}
	visit(object, "")
	return held
}

// TopicIn returns the first constant text among the values.
func TopicIn(values []*flow.Value) string {
	if i := slices.IndexFunc(values, func(v *flow.Value) bool { return v != nil && v.Unboxed().Kind == flow.String }); i >= 0 {
		return values[i].Unboxed().Name
	}
	return ""
}
