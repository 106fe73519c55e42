package flow

import "github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"

// replaced is With for a field that may hold rows. Where the new value is a constant, as when a program clears what the caller
// may not see, the old one is taken out of every form that the struct can have. It would otherwise count as still inside.
func (s *State) replaced(whole *Value, name string, old, v *Value) *Value {
	if old.Has&(FromRow|FromHeap) != 0 && v.IsConstant() {
		whole = (&eraser{s, name, map[*Value]*Value{}}).without(whole)
	}
	return With(whole, name, v)
}

type eraser struct {
	*State
	field string
	done  map[*Value]*Value
}

// without returns a struct in which the field was never set, or the same one if it was not.
func (e *eraser) without(v *Value) *Value {
	if v == nil || v.Kind != Record && v.Kind != Choice || v.Has&(FromRow|FromHeap) == 0 || v.Model != nil || len(e.done) > e.Budget.Of(budget.Walk) {
		return v
	}
	if erased, ok := e.done[v]; ok {
		return erased
	}
	e.Steps++
	erased := v
	if v.Kind == Choice {
		values, changed := make([]*Value, len(v.Args)), false
		for arm, alt := range v.Args {
			values[arm] = e.without(alt)
			changed = changed || values[arm] != alt
		}
		if changed {
			erased = v.Join.Choose(values...)
		}
	} else if base := e.without(v.Args[0]); v.Name == e.field {
		erased = base
	} else if base != v.Args[0] {
		erased = New(Record, v.Name, append([]*Value{base}, v.Args[1:]...)...)
	}
	e.done[v] = erased
	return erased
}
