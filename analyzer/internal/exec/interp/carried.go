package interp

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// One iteration cannot stand for all where it leaves something that the next acts on, such as the previous
// element or a page's cursor. Such a loop gets a second.

// reading is a variable that a first iteration has read, with what it then held.
type reading struct {
	at Site
	// address is nil for a phi of the loop's head. For a map, the value is the key that was looked up.
	address, value *flow.Value
}

// data are the origins of the values that can be at fault.
const data = flow.FromCaller | flow.FromRow

// watching is the part of a Machine that looks for what loops carry.
type watching struct {
	// watched is the innermost loop whose first iteration is running in a request, and readings what such have read.
	watched  *loopRun
	readings []reading
	// reached are the objects that they have come to through an element. The next iteration comes to others.
	reached []*flow.Value
	// repeating says that some loop's second iteration is running.
	repeating bool
}

// noteRead is told of each read of memory. It keeps those of the request's variables that outlast an iteration.
func (m *Machine) noteRead(at Site, address, value *flow.Value) {
	if m.watched == nil {
		return
	}
	switch variable := address.Root(); {
	case address.Kind == flow.Pointer && (address.Name == flow.AnyElement || flow.IsPosition(address.Name)), slices.Contains(m.reached, variable):
		m.noteElement(value)
	case variable.Predates(m.watched.entered) && !variable.Predates(m.Started):
		m.readings = append(m.readings, reading{at, address, value})
	}
}

func (m *Machine) noteElement(v *flow.Value) {
	if m.watched != nil && v.Kind == flow.Object && !slices.Contains(m.reached, v) {
		m.reached = append(m.reached, v)
	}
}

// watch runs a loop's first iteration, and returns what it has read of the variables that were there before it.
func (m *Machine) watch(run *loopRun, iterate func()) []reading {
	outer, from := m.watched, len(m.readings)
	m.watched = run
	iterate()
	read := slices.Clone(m.readings[from:])
	if m.watched = outer; outer == nil {
		m.readings, m.reached = nil, nil
	}
	return read
}

// firstIteration is watch for a loop of the frame's. The phis of its head come first.
func (f *Frame) firstIteration(run *loopRun) (read []reading) {
	for i, value := range f.waiting[run.head][0].phis {
		read = append(read, reading{at: Site{f, &f.Func.Blocks[run.head].Instrs[i]}, value: value})
	}
	return append(read, f.m.watch(run, func() { f.iterate(run) })...)
}

// Iterate runs the body of a loop that a library makes. It runs it again if that has put data in a variable
// which it had found empty.
func (m *Machine) Iterate(body func() *flow.Value) *flow.Value {
	if !m.InRequests || m.repeating {
		return body()
	}
	var result *flow.Value
	run := &loopRun{entered: m.At}
	read := m.watch(run, func() { result = body() })
	if m.At == nil || !slices.ContainsFunc(read, func(r reading) bool {
		uses := r.uses(nil, run)
		return (uses.Tested || uses.Kept) && r.value.IsConstant() && r.address.Root().Predates(run.entered) && m.dataIn(m.Read(r.address)) != 0
	}) {
		return result
	}
	m.repeating = true
	defer func() { m.repeating = false }()
	return m.If(flow.Unknown(), body, func() *flow.Value { return result })
}

// carries reports whether some path has come round with a value that the loop would act on differently.
func (f *Frame) carries(run *loopRun, read []reading) bool {
	m := f.m
	if len(read) == 0 || !f.runsOnce(run) && !run.overOneRow {
		return false
	}
	// Looking takes none of the request's budget.
	defer func(steps int) { m.Steps = steps }(m.Steps)
	for _, back := range slices.Concat(f.waiting[run.head], run.held) {
		m.At = back.at
		for i, r := range read {
			uses := r.uses(f, run)
			switch {
			case !uses.Tested && !uses.Kept:
			case r.address == nil:
				if f.matters(run, r, back.phis[i]) {
					return true
				}
			case r.address.Root().Predates(run.entered) && r.address.Root().WrittenIn(run.entered, back.at):
				if f.matters(run, r, m.Read(r.address)) {
					return true
				}
			}
		}
	}
	return false
}

// uses returns what is done with the value in the rest of the iteration of a frame's loop.
func (r reading) uses(f *Frame, run *loopRun) *program.Uses {
	var within *program.Loop
	if r.at.Frame == f {
		within = run.Loop
	}
	return r.at.Frame.Func.UsesOf(ir.Operand(r.at.Instr.Dest), within)
}

// matters reports whether a change in a variable is worth an iteration.
func (f *Frame) matters(run *loopRun, r reading, now *flow.Value) bool {
	m, uses := f.m, r.uses(f, run)
	before, learnt := m.Resolve(r.value), slices.ContainsFunc(run.visits, m.learnt)
	if r.at.Instr.Op == ir.Lookup {
		// The map may let the check of one element stand for another's, by a key that says nothing.
		return learnt && before.Source == flow.FromCaller && !m.isKnown(before) && f.sqlCall(run.Blocks) != nil
	}
	if now = m.Resolve(now); now == before || now.IsConstant() && before.IsConstant() && now.Int == before.Int && now.Name == before.Name {
		return false
	}
	// A test of anything else has gone both ways.
	fixed, has := before.IsConstant() || before.Kind == flow.Record, m.dataIn(now)
	t := r.at.Frame.Type(r.at.Instr.Type)
	gains := fixed && has&^m.dataIn(before) != 0 || has&flow.FromCaller != 0 && t.IsScalar()
	keepsElement := gains && uses.Kept && !t.IsList() && slices.ContainsFunc(m.Alternatives(now), isElement)
	if before.IsConstant() && (keepsElement || r.address != nil && uses.Tested && f.hides(run, r.at.Frame, gains, learnt)) {
		return true
	}
	return (gains || fixed && has == 0) && slices.ContainsFunc(uses.Passed, func(arg program.Argument) bool {
		return r.at.Frame.mayRunSQL(arg.Call) && (gains || r.at.Frame.isTested(arg))
	})
}

// hides reports whether a frame's test of a variable in memory has kept the first iteration from something of note:
// a use of the variable's new data, a statement, or a way round the check of an element.
func (f *Frame) hides(run *loopRun, tester *Frame, gains, learnt bool) bool {
	missed := tester.missed(run)
	return gains && slices.Contains(missed, true) || tester.sqlCall(missed) != nil ||
		learnt && f.sqlCall(run.Blocks) != nil && (tester == f || flow.NewList(tester.Args()...).Has&flow.FromCaller != 0)
}

// isElement reports whether a value may be what an iteration has taken, and not text or the like that it has worked out.
func isElement(v *flow.Value) bool {
	switch v.Kind {
	case flow.Converted, flow.Concat:
		return v.Has&flow.FromRow != 0 || v.StandsForMany()
	case flow.Derived:
		return false
	}
	return !v.IsConstant()
}

func (m *Machine) dataIn(v *flow.Value) flow.Origin { return (v.Has | m.Snapshot(v).Has) & data }

// isTested reports whether a call's target branches on one of its arguments.
func (f *Frame) isTested(arg program.Argument) bool {
	if arg.Call.Op == ir.CallValue {
		fn := f.callee(arg.Call)
		return fn != nil && arg.Index > 0 && fn.Tests(arg.Index-1)
	}
	return slices.ContainsFunc(f.Func.TargetsOf(arg.Call), func(fn *program.Func) bool { return fn.Tests(arg.Index) })
}

// missed marks the blocks that no path has come to: those of the loop, if the frame is its, or else of the function.
func (f *Frame) missed(run *loopRun) []bool {
	missed := make([]bool, len(f.waiting))
	for b := range missed {
		missed[b] = b > 0 && f.waiting[b] == nil && (!slices.Contains(f.loops, run) || run.Blocks[b])
	}
	return missed
}

// sqlCall returns a call in the marked blocks that may lead to a statement, or nil.
func (f *Frame) sqlCall(blocks []bool) *ir.Instr {
	for b, marked := range blocks {
		for i := 0; marked && i < len(f.Func.Blocks[b].Instrs); i++ {
			if in := &f.Func.Blocks[b].Instrs[i]; f.mayRunSQL(in) {
				return in
			}
		}
	}
	return nil
}

func (f *Frame) mayRunSQL(in *ir.Instr) bool {
	if in.Op != ir.Call && in.Op != ir.Invoke && in.Op != ir.CallValue {
		return false
	}
	if fn := f.callee(in); fn != nil {
		return f.m.Host.ReachesSQL(fn)
	}
	return f.m.Host.Defers(Site{f, in})
}

// callee returns the first-party function that a call names, or that its function value is, or nil.
func (f *Frame) callee(in *ir.Instr) *program.Func {
	switch in.Op {
	case ir.Call:
		return f.m.Program.Func(in.Name)
	case ir.CallValue:
		if fn := f.value(in.Args[0]); fn.Kind == flow.Closure {
			return f.m.Program.Func(fn.Name)
		}
	}
	return nil
}
