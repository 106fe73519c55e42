package interp

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// megamorphic is the Model of what stands in for a choice of too many targets.
type megamorphic struct{}

func (megamorphic) IsModel() {}

// IsMegamorphic reports whether a value stands in for targets that Split has already run, one by one.
func IsMegamorphic(v *flow.Value) bool { return v.Model == megamorphic{} }

// Split runs a call once for each value that its receiver or function can be.
func (m *Machine) Split(v *flow.Value, run func(*flow.Value) *flow.Value) *flow.Value {
	return m.split(v, m.MaxTargets(), run)
}

// MaxTargets bounds the functions that one call is taken to reach.
func (m *Machine) MaxTargets() int { return m.Budget.Of(budget.Targets) }

// maxTargetsOf allows more to a call in a request that only says yes or no, since it may be a check.
func (m *Machine) maxTargetsOf(c *Call) int {
	if results := c.Result.Members(); m.InRequests && len(results) > 0 && !slices.ContainsFunc(results, func(t *program.Type) bool { return !t.IsVerdict() }) {
		return m.Budget.Of(budget.VerdictTargets)
	}
	return m.MaxTargets()
}

func (m *Machine) targetsOf(v *flow.Value) []*flow.Value {
	return slices.DeleteFunc(m.Alternatives(v), (*flow.Value).IsConstant)
}

func (m *Machine) split(v *flow.Value, most int, run func(*flow.Value) *flow.Value) *flow.Value {
	// These two stop a model that calls itself, or multiplies its calls, without entering any function.
	if m.Steps++; !m.Budget.Allows(budget.Nesting, m.nesting) || !m.Budget.Allows(budget.Overtime, m.Steps-m.Deadline) {
		m.Host.Abandoned()
		m.At = nil
		return flow.Zero
	}
	m.nesting++
	defer func() { m.nesting-- }()
	if v = m.Resolve(v); v.Kind != flow.Choice {
		return run(v)
	}
	alternatives := m.targetsOf(v)
	switch n := len(alternatives); {
	case n > most:
		m.isolate(v, n, func(i int) {
			if m.Restrict(v, alternatives[i]) {
				run(alternatives[i])
			}
		})
		return run(m.Once(v, "(megamorphic)", func() *flow.Value {
			standIn := flow.New(flow.Converted, "", v)
			standIn.Model = megamorphic{}
			return standIn
		}))
	case n == 0:
		return run(flow.New(flow.Converted, "", v))
	case n == 1:
		return run(alternatives[0])
	}
	return m.Cases(len(alternatives), func(i int) *flow.Value {
		if !m.Restrict(v, alternatives[i]) {
			m.At = nil
			return nil
		}
		return run(alternatives[i])
	})
}

// describeEach is split for a method that only puts its receiver into words. An error can have come by
// very many paths, and it would be costly to tell those apart for the sake of its text.
func (m *Machine) describeEach(v *flow.Value, run func(*flow.Value) *flow.Value) *flow.Value {
	var text *flow.Value
	if targets := m.targetsOf(v); len(targets) <= m.MaxTargets() {
		texts := map[*flow.Value]*flow.Value{}
		for _, target := range targets {
			start := m.At
			if texts[target] = run(target); m.At == nil {
				m.At, texts[target] = start, nil
			}
		}
		text = m.Map(v, func(target *flow.Value) *flow.Value { return texts[target] })
	}
	if text == nil {
		return flow.New(flow.Converted, "", v)
	}
	return text
}

// isolate runs each of a call's very many targets for the host to see, and carries on as if none had run.
// So what one call establishes is lost to the next. Once the value has been asked something, its
// targets may rely on the answer, and are no longer run.
func (m *Machine) isolate(v *flow.Value, n int, run func(i int)) {
	if !m.InRequests || m.asked[v] != nil && m.Truth(m.Load(m.asked[v])) != flow.No {
		return
	}
	start := m.At
	for i := range n {
		m.Isolated = true
		run(i)
		m.At, m.Isolated = start, false
	}
}

// finishMegamorphic finishes a call that has too many targets to merge.
func (m *Machine) finishMegamorphic(c *Call, targets []*program.Func) *flow.Value {
	if v := c.Args[0]; slices.ContainsFunc(c.Result.Members(), (*program.Type).IsVerdict) {
		if IsMegamorphic(v) {
			v = v.Args[0]
		}
		if m.asked[v] == nil {
			m.asked[v] = &flow.Cell{}
		}
		m.Store(m.asked[v], flow.True)
	}
	return m.Host.Megamorphic(c, targets)
}

// functionsOf returns the first-party functions among what a megamorphic value stands in for.
func (m *Machine) functionsOf(standIn *flow.Value) (funcs []*program.Func) {
	for _, alt := range m.Alternatives(standIn.Args[0]) {
		if fn := m.Program.Func(alt.Unboxed().Name); fn != nil {
			funcs = append(funcs, fn)
		}
	}
	return funcs
}

// unresolved calls a method of an interface whose content is not known.
func (m *Machine) unresolved(c Call) *flow.Value {
	receiver := c.Args[0]
	if v := m.Host.Model(&c); v != nil {
		return v
	}
	var implementers []*program.Decl
	if c.Recv.Decl != nil || c.Recv.Name == "" {
		implementers = slices.DeleteFunc(slices.Clone(m.Program.Implementers(c.Recv)), c.delegates)
	}
	if len(implementers) == 0 {
		return m.Host.Opaque(&c)
	}
	if receiver.IsConstant() {
		// The wiring that sets it was not seen, but it is likely one object at every call.
		receiver = m.Once(m.unset, c.Recv.Name, flow.Unknown)
	}
	if n := len(implementers); n > m.maxTargetsOf(&c) {
		if !IsMegamorphic(receiver) {
			c = c.On(receiver)
			m.isolate(receiver, n, func(i int) { m.method(c, receiver, implementers[i], true) })
		}
		return m.finishMegamorphic(&c, m.Program.Targets(c.Recv, c.Method))
	}
	return m.Cases(len(implementers), func(i int) *flow.Value {
		if !m.assumeType(receiver, implementers, i) {
			m.At = nil
			return nil
		}
		return m.method(c, receiver, implementers[i], true)
	})
}

// assumeType takes an object to be of one of the types and none of the others, as it then is at every
// call. It reports whether it can be.
func (m *Machine) assumeType(object *flow.Value, types []*program.Decl, chosen int) bool {
	for i, t := range types {
		if len(types) > 1 && !m.Assume(m.Once(object, "(type) "+t.Name, flow.Unknown), i == chosen) {
			return false
		}
	}
	return true
}

// delegates reports whether a type only passes the call on to another value of the interface: by
// embedding it, or as a decorator whose method is running.
func (c Call) delegates(decl *program.Decl) bool {
	method, _ := decl.Method(c.Method)
	if method.Func == "" {
		return true
	}
	for site := range c.Stack {
		if site.Frame.Func.Name == method.Func {
			return true
		}
	}
	return false
}

// BoundMethod returns a method of an interface value.
func BoundMethod(receiver *flow.Value, iface *program.Type, name string) *flow.Value {
	method := FuncValue(name, receiver)
	if method.Type = iface; iface.Kind != ir.Interface {
		method.Type = &program.Type{Kind: ir.Interface}
	}
	return method
}
