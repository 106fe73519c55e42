package interp

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// A panic ends its path, unless a function that is under way in the request has deferred one that recovers.

// unwinding is the part of a Frame that follows panics.
type unwinding struct {
	// recoverer is the nearest defer statement, of this frame or a caller, whose function recovers.
	recoverer Site
	// panicked are the paths that have come back to this frame by a panic, and causes their values.
	panicked []*flow.Point
	causes   []*flow.Value
	// cause is set while deferred calls run for a panic, and panicking is true on the paths that have not recovered.
	cause     *flow.Value
	panicking flow.Cell
	// returning are the paths that have come to the frame's deferred calls with no panic.
	returning []*flow.Point
}

// Panic ends the present path at a site, and hands it to the deferred calls that may recover.
func (m *Machine) Panic(at Site, cause *flow.Value) {
	if f := at.Frame; f != nil && f.recoverer.Frame != nil && f != m.spawner {
		for len(f.deferred) == 0 {
			f = f.From.Frame
		}
		if !m.Assume(cause, true) {
			cause = flow.Something("")
		}
		f.panicked, f.causes = append(f.panicked, m.At), append(f.causes, cause)
	}
	m.Halt()
}

// Halt ends the present path, as an exit does.
func (m *Machine) Halt() { m.At, m.Halts = nil, m.Halts+1 }

// panicWhere follows the paths on which an instruction fails at run time, and then returns to the present point.
// The failure may be one that the program has ruled out in a way that was not understood.
func (f *Frame) panicWhere(fails func() bool) {
	if f.recoverer.Frame == nil {
		return
	}
	start := f.m.At
	if fails() {
		f.m.Host.SupposePanic(f.recoverer)
		f.m.Panic(Site{Frame: f}, flow.Something(""))
	}
	f.m.At = start
}

// recovering returns the function of a deferred call if it calls recover, and otherwise nil. Middleware
// that recovers only ends the request, and to follow that on every route would be costly.
func (f *Frame) recovering(call *ir.Instr) *program.Func {
	if !f.m.InRequests {
		return nil
	}
	if fn := f.callee(call); fn != nil {
		for in := range fn.Instrs {
			if in.Op == ir.Builtin && in.Name == "recover" && !f.m.Host.IsMiddleware(f.Func) {
				return fn
			}
		}
	}
	return nil
}

// recovered returns the result of recover.
func (f *Frame) recovered() *flow.Value {
	deferrer := f.From.Frame
	if deferrer == nil || deferrer.cause == nil {
		return flow.Zero
	}
	cause := f.m.Select(f.m.Load(&deferrer.panicking), deferrer.cause, flow.Zero)
	f.m.Store(&deferrer.panicking, flow.Zero)
	return cause
}

// unwind runs the deferred calls for the paths that have panicked. Each of those calls may panic in turn.
func (f *Frame) unwind() {
	m := f.m
	for round := 0; round <= len(f.deferred) && len(f.panicked) > 0; round++ {
		f.cause = m.Gather(f.panicked, f.causes)
		f.panicked, f.causes = nil, nil
		m.Store(&f.panicking, flow.True)
		if f.runDefers(); m.At == nil {
			continue
		}
		start, panicking := m.At, m.Load(&f.panicking)
		if m.Assume(panicking, true) {
			m.Panic(f.From, f.cause)
		}
		if m.At = start; m.Assume(panicking, false) {
			f.exits, f.results = append(f.exits, m.At), append(f.results, f.resultsSoFar())
		}
	}
}

// resultsSoFar returns what a function yields once it has recovered. One that defers keeps its results in variables.
func (f *Frame) resultsSoFar() *flow.Value {
	results := slices.Repeat([]*flow.Value{flow.Zero}, len(f.Func.Results))
	for _, block := range f.Func.Blocks {
		if exit := block.Instrs[len(block.Instrs)-1]; exit.Op == ir.Return {
			for _, in := range block.Instrs {
				if i := slices.Index(exit.Args, ir.Operand(in.Dest)); i >= 0 && in.Op == ir.Load {
					results[i] = f.m.Read(f.value(in.Args[0]))
				}
			}
			break
		}
	}
	return resultOf(results)
}

// recoverAnyway runs a frame's recovering calls as if it had panicked at its end, since nearly any code can.
// The path goes no further.
func (f *Frame) recoverAnyway() {
	m := f.m
	for _, d := range f.deferred {
		if len(f.returning) == 0 || d.recovering == nil || !m.Host.ReachesSQL(d.recovering) {
			continue
		}
		if m.Merge(f.returning); m.Assume(m.Load(&d.scheduled), true) {
			m.Host.SupposePanic(d.site)
			f.cause = flow.Something("")
			m.Store(&f.panicking, flow.True)
			d.call()
		}
	}
}
