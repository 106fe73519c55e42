package interp

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// Frame is one run of a function.
type Frame struct {
	Func *program.Func
	// From is the call that started it. It is the zero Site if a library calls back after its caller
	// has returned, as a router does.
	From  Site
	Depth int

	m        *Machine
	regs     []*flow.Value
	consts   []*flow.Value
	typeArgs typeArgs
	spilled  []bool
	cells    map[int32]*flow.Cell
	// waiting holds, for each block, the paths that have reached it. It is nil until one has.
	waiting  [][]edge
	loops    []*loopRun
	deferred []*deferredCall
	exits    []*flow.Point
	results  []*flow.Value
	returned bool
	// postponed are the paths that have come to one of the handoffs.
	handoffs  []program.Handoff
	postponed []postponedCall
	relay     *relay
	// needless reports, at a return, whether other paths stand for the one that takes it.
	needless []func() bool
	unwinding
}

// edge is a path that is about to enter a block, with the values of that block's phis.
type edge struct {
	at   *flow.Point
	phis []*flow.Value
}

type deferredCall struct {
	call      func() *flow.Value
	scheduled flow.Cell
	site      Site
	// recovering is the function that is called, if it recovers from panics.
	recovering *program.Func
}

// Args returns the frame's parameters, and after them its free variables.
func (f *Frame) Args() []*flow.Value { return f.regs[:len(f.Func.Params)+len(f.Func.FreeVars)] }

// Register returns what an instruction of the frame has last yielded, or nil.
func (f *Frame) Register(in *ir.Instr) *flow.Value {
	if in.Dest < 0 {
		return nil
	}
	return f.regs[in.Dest]
}

// Type resolves a type of the frame's function, with its type arguments put in.
func (f *Frame) Type(id ir.TypeID) *program.Type { return f.substitute(f.Func.Package.Type(id)) }

func (f *Frame) substitute(t *program.Type) *program.Type {
	if len(f.typeArgs) == 0 {
		return t
	}
	switch {
	case t.Kind == ir.TypeParam:
		if i := slices.Index(f.Func.TypeParams, t.Name); i >= 0 && i < len(f.typeArgs) {
			return f.typeArgs[i]
		}
	case t.Name == "" && (t.Kind == ir.Pointer || t.Kind == ir.Slice):
		if elem := f.substitute(t.Elem); elem != t.Elem {
			return &program.Type{Kind: t.Kind, Elem: elem}
		}
	case len(t.Args) > 0:
		instance := *t
		instance.Args = make([]*program.Type, len(t.Args))
		for i, arg := range t.Args {
			instance.Args[i] = f.substitute(arg)
		}
		return &instance
	}
	return t
}

func (m *Machine) run(c *Call) *flow.Value {
	fn := c.Func
	plan := fn.Plan()
	f := &Frame{
		Func: fn, m: m, typeArgs: c.TypeArgs, spilled: plan.Spilled, handoffs: plan.Handoffs,
		regs: make([]*flow.Value, fn.Registers), consts: m.constants(fn),
	}
	if c.Frame != nil && !c.Frame.returned {
		f.From, f.Depth = c.Site, c.Frame.Depth+1
		if c.Frame != m.spawner {
			f.recoverer = c.Frame.recoverer
		}
	}
	copy(f.regs[:len(fn.Params)], c.Args)
	copy(f.regs[len(fn.Params):len(f.Args())], c.bindings)
	for i, arg := range f.Args() {
		if arg == nil {
			f.regs[i] = flow.Unknown()
		}
	}
	if len(fn.Blocks) > 1 {
		f.waiting = make([][]edge, len(fn.Blocks))
	}
	f.joinRelay()
	f.instructions(0, 0)
	f.steps(plan.Steps[1:])
	f.makeHandoffs()
	f.unwind()
	f.recoverAnyway()
	f.returned = true
	f.dropNeedlessExits()
	return m.Gather(f.exits, f.results)
}

// DropExits ends the paths that are needless where they return from the frame, unless all are.
func (f *Frame) DropExits(needless func() bool) { f.needless = append(f.needless, needless) }

func (f *Frame) dropNeedlessExits() {
	for _, needless := range f.needless {
		var exits []*flow.Point
		var results []*flow.Value
		for i, exit := range f.exits {
			if f.m.At = exit; !needless() {
				exits, results = append(exits, exit), append(results, f.results[i])
			}
		}
		if len(exits) > 0 {
			f.exits, f.results = exits, results
		}
	}
}

func (f *Frame) steps(steps []program.Step) {
	for _, step := range steps {
		if step.Loop == nil {
			f.block(step.Block)
		} else {
			f.loop(step)
		}
	}
}

func (f *Frame) block(index int32) {
	edges := f.waiting[index]
	if len(edges) == 0 {
		return
	}
	if f.waiting[index] = []edge{}; f.m.Cutoff != 0 && f.m.Steps > f.m.Cutoff {
		return
	}
	var join *flow.Join
	if f.m.At = edges[0].at; len(edges) > 1 {
		tails := make([]*flow.Point, len(edges))
		for i, e := range edges {
			tails[i] = e.at
		}
		join = f.m.Merge(tails)
	}
	for p, only := range edges[0].phis {
		if len(edges) > 1 {
			values := make([]*flow.Value, len(edges))
			for i, e := range edges {
				values[i] = e.phis[p]
			}
			only = join.Choose(values...)
		}
		f.set(f.Func.Blocks[index].Instrs[p].Dest, only)
	}
	f.instructions(index, len(edges[0].phis))
}

func (f *Frame) instructions(index int32, from int) {
	block := &f.Func.Blocks[index]
	f.m.Steps += len(block.Instrs)
	for i := from; i < len(block.Instrs) && f.m.At != nil; i++ {
		switch in := &block.Instrs[i]; in.Op {
		case ir.Jump:
			f.follow(index, 0)
		case ir.If:
			f.branch(index, in)
		case ir.Return:
			f.exit(in)
		case ir.Panic:
			// One with no place marks code that is never reached.
			if in.Pos.Line != 0 {
				f.m.Panic(Site{f, in}, f.value(in.Args[0]))
			}
		default:
			if f.handoffs != nil && f.postpone(in) {
				return
			}
			f.yield(in, f.evaluate(in))
		}
	}
}

// yield takes the result of an instruction, unless that has ended the path.
func (f *Frame) yield(in *ir.Instr, v *flow.Value) {
	if f.m.At == nil {
		return
	}
	if v = f.m.Host.Evaluated(Site{f, in}, v); in.Dest >= 0 && f.m.At != nil {
		f.set(in.Dest, v)
	}
}

func (f *Frame) exit(in *ir.Instr) {
	f.exits, f.results = append(f.exits, f.m.At), append(f.results, resultOf(f.values(in.Args)))
}

func resultOf(members []*flow.Value) *flow.Value {
	switch len(members) {
	case 0:
		return flow.Zero
	case 1:
		return members[0]
	}
	return flow.New(flow.Tuple, "", members...)
}

func (f *Frame) follow(from int32, successor int) {
	to := f.Func.Blocks[from].Succs[successor]
	block := &f.Func.Blocks[to]
	if n := len(f.loops); n > 0 && f.decidesForAll(f.loops[n-1], from, to) {
		f.m.Host.Shortcut(Site{f, f.lastPlaced(from)}, f.loops[n-1].start)
	}
	e := edge{at: f.m.At}
	if block.Instrs[0].Op == ir.Phi {
		pred := slices.Index(block.Preds, from)
		for i := 0; block.Instrs[i].Op == ir.Phi; i++ {
			e.phis = append(e.phis, f.value(block.Instrs[i].Args[pred]))
		}
	}
	f.waiting[to] = append(f.waiting[to], e)
}

func (f *Frame) branch(index int32, in *ir.Instr) {
	condition := f.value(in.Args[0])
	truth := f.m.Truth(condition)
	if n := len(f.loops); n > 0 && f.loops[n-1].Test == index {
		if f.passOverAbsent(f.loops[n-1], in, condition); f.m.At == nil {
			return
		}
		if f.takeTest(f.loops[n-1], in, condition, truth) {
			return
		}
	}
	if truth != flow.Maybe && f.hidesLaterArm(index) {
		condition, truth = flow.Unknown(), flow.Maybe
	}
	switch truth {
	case flow.Yes:
		f.follow(index, 0)
	case flow.No:
		f.follow(index, 1)
	default:
		f.m.Host.Branch(Site{f, f.lastPlaced(index)}, condition)
		start := f.m.At
		for successor := range 2 {
			if f.m.At = start; f.m.Assume(condition, successor == 0) {
				f.follow(index, successor)
			}
		}
	}
}

// lastPlaced returns the last instruction of a block that has a position, since a branch has none.
func (f *Frame) lastPlaced(index int32) *ir.Instr {
	instrs := f.Func.Blocks[index].Instrs
	i := len(instrs) - 1
	for i > 0 && instrs[i].Pos.Line == 0 {
		i--
	}
	return &instrs[i]
}

func (f *Frame) set(register int32, v *flow.Value) {
	f.regs[register] = v
	if f.spilled == nil || !f.spilled[register] {
		return
	}
	if f.cells[register] == nil {
		if f.cells == nil {
			f.cells = map[int32]*flow.Cell{}
		}
		f.cells[register] = &flow.Cell{}
	}
	f.m.Store(f.cells[register], v)
}

func (f *Frame) value(operand ir.Operand) *flow.Value {
	if operand < 0 {
		if f.consts[^operand] == nil {
			f.consts[^operand] = f.m.constant(f.Func.Package, &f.Func.Consts[^operand])
		}
		return f.consts[^operand]
	}
	if f.cells != nil {
		if cell := f.cells[int32(operand)]; cell != nil {
			return f.m.Load(cell)
		}
	}
	v := f.regs[operand]
	if v == nil {
		return flow.Unknown()
	}
	return f.m.Resolve(v)
}

func (f *Frame) values(operands []ir.Operand) []*flow.Value {
	values := make([]*flow.Value, len(operands))
	for i, operand := range operands {
		values[i] = f.value(operand)
	}
	return values
}

func (f *Frame) runDefers() {
	if f.recoverer.Frame == f && f.cause == nil && f.m.At != nil {
		f.returning = append(f.returning, f.m.At)
	}
	for _, d := range slices.Backward(f.deferred) {
		if f.m.At != nil {
			scheduled := f.m.Load(&d.scheduled)
			f.m.Store(&d.scheduled, flow.Zero)
			f.m.If(scheduled, d.call, func() *flow.Value { return flow.Zero })
		}
	}
}
