package interp

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

type loopRun struct {
	*program.Loop
	head        int32
	start       *flow.Point
	iteration   int
	stepsBefore int
	// leaving says that the next test must leave the loop, and cutShort that only the budget wants that.
	leaving, cutShort bool
	// entered is the point at which the last path came to the loop.
	entered *flow.Point
	// undecided says that the test could go either way in the first iteration, and overOneRow that it counts a
	// list whose one row stands for all.
	undecided, overOneRow bool
	// again says that a second iteration is being run for what the first has left, and forced that the test
	// alone would not have let it.
	again, forced bool
	// held is the path that a test at the bottom would send round again. It goes only if it carries something.
	held   []edge
	visits []visit
}

// loop repeats for as long as the test is known to hold. Otherwise one iteration stands for all, or two.
func (f *Frame) loop(step program.Step) {
	m := f.m
	run := &loopRun{Loop: step.Loop, head: step.Block, start: m.At, stepsBefore: m.Steps}
	f.loops = append(f.loops, run)
	for ; len(f.waiting[run.head]) > 0; run.iteration++ {
		last := run.leaving || run.Test < 0
		if run.iteration == 0 && m.InRequests && !m.repeating {
			run.entered = f.waiting[run.head][len(f.waiting[run.head])-1].at
			if f.carries(run, f.firstIteration(run)) {
				f.secondIteration(run)
			}
		} else {
			f.iterate(run)
		}
		if last {
			f.waiting[run.head] = nil
		}
		run.cutShort = !run.leaving && !run.Repeats && f.isOutOfSteps(run)
		run.leaving = run.leaving || run.Repeats || run.cutShort
	}
	f.loops = f.loops[:len(f.loops)-1]
}

// isOutOfSteps reports whether a loop may not go on. Late in a request, one that runs no SQL gets only a function's share.
func (f *Frame) isOutOfSteps(run *loopRun) bool {
	m := f.m
	return run.iteration >= m.Budget.Of(budget.Iterations) || m.Steps > m.Deadline ||
		m.Steps > m.Thrifty && m.Steps-run.stepsBefore > m.Budget.Of(budget.Function) && f.sqlCall(run.Blocks) == nil
}

func (f *Frame) iterate(run *loopRun) {
	f.block(run.head)
	f.steps(run.Body)
}

// secondIteration runs an iteration whatever the test says, if the budget allows.
// The loops inside it get one each, or the work would multiply.
func (f *Frame) secondIteration(run *loopRun) {
	if f.m.Steps > f.m.Deadline {
		f.leaveUnrepeated(run)
		return
	}
	run.iteration, run.again, f.m.repeating = 1, true, true
	f.waiting[run.head], run.leaving = append(f.waiting[run.head], run.held...), len(run.held) > 0
	start := f.m.Steps
	f.iterate(run)
	// What comes after the loop has the steps that it would have had.
	f.m.Thrifty += f.m.Steps - start
	run.again, run.leaving, f.m.repeating = false, run.leaving || run.forced, false
}

// leaveUnrepeated tells the host of the iterations that the budget does not allow, if they may run SQL.
func (f *Frame) leaveUnrepeated(run *loopRun) {
	if call := f.sqlCall(run.Blocks); call != nil && f.m.InRequests {
		f.m.Host.Unrepeated(Site{f, call})
	}
}

func (run *loopRun) testsAtBottom() bool {
	return len(run.Body) == 0 || run.Body[len(run.Body)-1].Block == run.Test
}

// takeTest follows a loop's test where the condition alone would go on for ever, or would end before an
// iteration that is wanted. It reports whether it has.
func (f *Frame) takeTest(run *loopRun, test *ir.Instr, condition *flow.Value, truth flow.Truth) bool {
	m := f.m
	if run.iteration == 0 {
		run.undecided, run.overOneRow = truth == flow.Maybe, truth == flow.Yes && run == m.watched && f.countsOneRow(run)
	}
	ends, open := truth == flow.Maybe, !run.leaving && !hasMoreElements(condition)
	switch {
	case open && run.again && (ends || (truth == flow.Yes) == (run.Exit == 0)):
		run.forced = true
		f.follow(run.Test, run.Exit)
		// A cursor, like a list, says that it is at its end once its one row has been taken.
		if ends && m.Assume(condition, run.Exit == 1) || !ends && (run.overOneRow || run.undecided && f.asksCursor(run, test)) {
			f.follow(run.Test, 1-run.Exit)
		}
	case open && ends && run == m.watched && run.testsAtBottom():
		others := f.waiting[run.head]
		if f.follow(run.Test, run.Exit); m.Assume(condition, run.Exit == 1) {
			f.follow(run.Test, 1-run.Exit)
			run.held, f.waiting[run.head] = slices.Clone(f.waiting[run.head][len(others):]), others
		}
	case run.leaving:
		if run.cutShort && (hasMoreElements(condition) || !ends && (truth == flow.Yes) == (run.Exit == 1)) {
			f.leaveUnrepeated(run)
		}
		f.follow(run.Test, run.Exit)
	case !ends && run.iteration > 0 && !run.again && (run.undecided && !condition.IsConstant() || f.comparesKey(run)):
		// A test that was open at first, and is now decided, only repeats what the first iteration has assumed.
		f.follow(run.Test, run.Exit)
	case !ends || run.iteration == 0 && !run.testsAtBottom():
		return false
	case hasMoreElements(condition):
		f.follow(run.Test, 1-run.Exit)
	default:
		f.follow(run.Test, run.Exit)
	}
	return true
}

// comparesKey reports whether a loop goes on until a key is zero, as a walk up a tree does. A key is taken
// not to be, so the test would never end it.
func (f *Frame) comparesKey(run *loopRun) bool {
	instrs := f.Func.Blocks[run.Test].Instrs
	if len(instrs) < 2 || instrs[len(instrs)-2].Op != ir.Binary || instrs[len(instrs)-2].Args[1] >= 0 {
		return false
	}
	v := f.value(instrs[len(instrs)-2].Args[0])
	return !slices.ContainsFunc(f.m.Alternatives(v), func(key *flow.Value) bool { return key.Kind != flow.Symbol })
}

// hasMoreElements reports whether a test is of an index that a list with optional elements may still have.
func hasMoreElements(condition *flow.Value) bool {
	return condition.Kind == flow.Less && condition.Args[1].Kind == flow.Length && condition.Args[0].Kind == flow.Number &&
		condition.Args[0].Int < condition.Args[1].Int
}

// asksCursor reports whether a loop's test is what a call has just returned.
func (f *Frame) asksCursor(run *loopRun, test *ir.Instr) bool {
	return slices.ContainsFunc(f.Func.Blocks[run.Test].Instrs, func(in ir.Instr) bool {
		return ir.Operand(in.Dest) == test.Args[0] && (in.Op == ir.Call || in.Op == ir.Invoke)
	})
}

// countsOneRow reports whether a loop's bound is the length of a list that has been found to hold rows.
func (f *Frame) countsOneRow(run *loopRun) bool {
	bound, ok := f.bound(run)
	if !ok || f.value(bound).Kind != flow.Number || f.value(bound).Int != 1 {
		return false
	}
	for in := range f.Func.Instrs {
		if ir.Operand(in.Dest) == bound && in.Op == ir.Builtin && in.Name == "len" {
			return f.m.Snapshot(f.m.Read(flow.Address(f.value(in.Args[0]), flow.AnyElement))).Has&flow.FromRow != 0
		}
	}
	return false
}

// passOverAbsent sends the paths that lack the next element of a request's list on to the one after it. What
// start-up has made optional is taken to be there.
func (f *Frame) passOverAbsent(run *loopRun, test *ir.Instr, condition *flow.Value) {
	m := f.m
	if run.leaving || run.head != run.Test || !m.InRequests || condition.Kind != flow.Less {
		return
	}
	index, length := condition.Args[0], condition.Args[1]
	if !index.IsConstant() || length.Kind != flow.Length || length.Int < 2 {
		return
	}
	elements, _ := m.Elements(length.Args[0])
	if index.Int < 0 || index.Int >= int64(len(elements)) {
		return
	}
	element := elements[index.Int]
	if element.Kind != flow.Choice || element.Join.Predates(m.Started) || !flow.IsClause(element) {
		return
	}
	exists, next, start := m.Exists(element, m.Budget.Of(budget.Query)), f.nextRound(run, test), m.At
	if next == nil || m.Truth(exists) == flow.Yes {
		return
	}
	if m.Assume(exists, false) {
		f.waiting[run.head] = append(f.waiting[run.head], edge{m.At, next})
	}
	if m.At = start; !m.Assume(exists, true) {
		m.At = nil
	}
}

// nextRound returns the phis of a loop's head with only its counter advanced, or nil if the test has no counter.
func (f *Frame) nextRound(run *loopRun, test *ir.Instr) (phis []*flow.Value) {
	instrs := f.Func.Blocks[run.head].Instrs
	counter := test.Args[0]
	for _, in := range slices.Backward(instrs) {
		// A range compares the counter's successor, and a plain loop the counter itself.
		if in.Op == ir.Binary && ir.Operand(in.Dest) == counter {
			counter = in.Args[0]
		}
	}
	counted := false
	for i := 0; instrs[i].Op == ir.Phi; i++ {
		value := f.value(ir.Operand(instrs[i].Dest))
		if ir.Operand(instrs[i].Dest) == counter {
			value, counted = flow.Add(value, flow.Int(1)), true
		}
		phis = append(phis, value)
	}
	if !counted {
		return nil
	}
	return phis
}

// hidesLaterArm reports whether a test is decided only because the first iteration stands for all.
func (f *Frame) hidesLaterArm(block int32) bool {
	return f.m.InRequests && slices.ContainsFunc(f.loops, func(run *loopRun) bool {
		return run.iteration == 0 && slices.Contains(run.RoundTests, block) && f.runsOnce(run)
	})
}

// runsOnce reports whether a loop's first iteration is the only one that is run.
func (f *Frame) runsOnce(run *loopRun) bool {
	if run.Test < 0 || run.Repeats {
		return true
	}
	bound, ok := f.bound(run)
	if !ok {
		return true
	}
	length := f.value(bound)
	return !length.IsConstant() && (length.Kind != flow.Length || length.Int < 2)
}

// bound returns what a loop counts up to, if that has been worked out. A map or a cursor has nothing to look at.
func (f *Frame) bound(run *loopRun) (bound ir.Operand, ok bool) {
	instrs := f.Func.Blocks[run.Test].Instrs
	if len(instrs) < 2 || instrs[len(instrs)-2].Op != ir.Binary || !strings.HasPrefix(instrs[len(instrs)-2].Name, "<") {
		return 0, false
	}
	bound = instrs[len(instrs)-2].Args[1]
	return bound, bound < 0 || f.regs[bound] != nil
}
