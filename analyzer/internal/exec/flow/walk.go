package flow

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
)

// Walk calls visit with v and each value inside it, through memory, and looks inside a value only
// if visit returns true. While it is inside an arm of a choice, the join is fixed to that arm.
// Values that have none of the origins are passed over.
func (s *State) Walk(v *Value, origins Origin, visit func(*Value) bool) {
	w := walker{State: s, origins: origins | FromHeap, visit: visit, fuel: s.Budget.Of(budget.Walk)}
	w.walk(0, v)
}

// Search is Walk, except that it fixes no join. That is much cheaper, and may visit a value that no one path has.
func (s *State) Search(v *Value, origins Origin, visit func(*Value) bool) {
	w := walker{State: s, origins: origins | FromHeap, visit: visit, fuel: s.Budget.Of(budget.Walk), loose: true}
	w.walk(0, v)
}

// Turn is what Find does at a value.
type Turn uint8

// The turns.
const (
	PassOver Turn = iota
	LookInside
	Found
)

// FoundIf ends a search if found is set, and otherwise passes over the value.
func FoundIf(found bool) Turn {
	if found {
		return Found
	}
	return PassOver
}

// Find is Search, except that it ends as soon as something is found.
func (s *State) Find(v *Value, origins Origin, visit func(*Value) Turn) bool {
	w := walker{State: s, origins: origins | FromHeap, fuel: s.Budget.Of(budget.Walk), loose: true}
	w.visit = func(v *Value) bool {
		turn := visit(v)
		w.found = turn == Found
		return turn == LookInside
	}
	w.walk(0, v)
	return w.found
}

type walker struct {
	*State
	origins Origin
	visit   func(*Value) bool
	seen    map[*Value]bool
	loose   bool
	found   bool
	fuel    int
	// holders, unless it is nil, is given those of each value. holder is the one that is being looked into.
	holders map[*Value][]*Value
	holder  *Value
}

func (w *walker) walk(_ int, v *Value) bool {
	changed := v.slots != nil && len(v.slots.content.writes) > 0
	if v.Has&w.origins == 0 && !changed {
		return true
	}
	if w.holder != nil {
		w.holders[v] = append(w.holders[v], w.holder)
	}
	if w.seen[v] {
		return true
	}
	if w.fuel--; w.fuel < 0 {
		w.Budget.Reach(budget.Walk)
		return false
	}
	if w.seen == nil {
		w.seen = map[*Value]bool{}
	}
	w.seen[v] = true
	w.Steps++
	outer := w.holder
	if w.holders != nil {
		w.holder = v
	}
	more := w.lookInto(v, changed)
	w.holder = outer
	return more
}

func (w *walker) lookInto(v *Value, changed bool) bool {
	if v.Kind == Choice && !w.loose {
		return w.Arms(v, w.walk)
	}
	if v.Kind == Choice {
		for arm := range w.Live(v.Join).All {
			if v.Args[arm] != nil && !w.walk(arm, v.Args[arm]) {
				return false
			}
		}
		return true
	}
	if !w.visit(v) {
		return !w.found
	}
	if v.Kind == Object || v.Kind == Pointer || changed {
		// A hash that has been written to still holds its key.
		if content := w.Read(v); content != v && (!w.walk(0, content) || v.Kind != Derived) {
			return w.fuel >= 0 && !w.found
		}
	}
	for _, arg := range Inside(v) {
		if !w.walk(0, arg) {
			return false
		}
	}
	return true
}

// Inside returns the values that v is made of. A record's overwritten fields are not among them.
func Inside(v *Value) []*Value {
	if v.Kind != Record {
		return v.Args
	}
	values := make([]*Value, 0, 8)
	seen := map[string]bool{}
	for ; v.Kind == Record; v = v.Args[0] {
		if !seen[v.Name] || v.Name == AnyElement {
			seen[v.Name] = true
			values = append(values, v.Args[1:]...)
		}
	}
	return append(values, v)
}

// Names returns the names of the fields, functions and constants that a tested value is made of.
func (s *State) Names(v *Value) []string {
	var names []string
	var seen []*Value
	var visit func(v *Value, depth int)
	visit = func(v *Value, depth int) {
		if v == nil || depth > 4 || len(seen) > 64 || slices.Contains(seen, v) {
			return
		}
		seen = append(seen, v)
		if v = s.Resolve(v); v.Kind != Choice {
			v = s.Snapshot(v)
		}
		if v.Name != "" && v.Kind != Record {
			names = append(names, v.Name)
		}
		inside := v.Kind != Record && v.Kind != Native && v.Kind != Closure
		if v.Kind == Symbol {
			inside = v.Name == AnyElement || v.Name == Pointee
		}
		for i := 0; inside && i < len(v.Args); i++ {
			visit(v.Args[i], depth+1)
		}
	}
	visit(v, 0)
	return names
}

// Description names a caller-chosen value for a message, as in `path parameter "id"`.
func (v *Value) Description() string {
	var path []string
	for ; v.Parent() != nil && v.Parent().Source == FromCaller; v = v.Parent() {
		if name := v.Name; name != AnyElement && name != Pointee && name[0] != '(' && name[0] != '#' {
			path = append(path, name)
		}
	}
	if len(path) == 0 {
		return v.Name
	}
	slices.Reverse(path)
	return v.Name + ` "` + strings.Join(path, ".") + `"`
}
