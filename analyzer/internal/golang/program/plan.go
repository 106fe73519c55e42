package program

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// Plan orders a function's blocks so that each comes after all that lead to it, loops aside.
type Plan struct {
	Steps []Step
	// Spilled marks the registers that are set in a loop and read outside it. Their value depends
	// on the iteration that left, so they are kept in memory. It is nil if there is no loop.
	Spilled  []bool
	Handoffs []Handoff

	uses map[usesKey]*Uses
}

// Step is one block, or a loop that starts at Block.
type Step struct {
	Block int32
	Loop  *Loop
}

// Loop is a cycle of blocks.
type Loop struct {
	// Body orders the blocks other than the head.
	Body []Step
	// Blocks marks those that are in the loop.
	Blocks []bool
	// Test is the block that decides whether the loop goes on, or -1. Exit indexes its Succs.
	Test int32
	Exit int
	// Repeats says that the loop only counts to a constant, so that one iteration shows them all.
	Repeats bool
	// RoundTests are the blocks whose test may come out otherwise in later iterations.
	RoundTests []int32
}

// Plan returns the order in which to interpret the function.
func (f *Func) Plan() *Plan {
	if f.plan == nil {
		p := planner{f: f, plan: &Plan{}}
		all := make([]bool, len(f.Blocks))
		for i := range all {
			all[i] = true
		}
		p.plan.Steps = p.order([]int32{0}, all)
		p.plan.Handoffs = f.handoffs()
		f.plan = p.plan
	}
	return f.plan
}

type planner struct {
	f    *Func
	plan *Plan
}

// order sorts the strongly connected components of a region, and each one's inside in turn.
func (p *planner) order(entries []int32, region []bool) []Step {
	var steps []Step
	for _, component := range slices.Backward(p.components(entries, region)) {
		head := component[0]
		if len(component) == 1 && !slices.Contains(p.f.Blocks[head].Succs, head) {
			steps = append(steps, Step{Block: head})
			continue
		}
		inside := make([]bool, len(region))
		for _, b := range component {
			inside[b] = true
		}
		loop := p.loop(component, inside)
		p.spill(inside)
		inside[head] = false
		loop.Body = p.order(p.f.Blocks[head].Succs, inside)
		steps = append(steps, Step{Block: head, Loop: loop})
	}
	return steps
}

// components is Tarjan's algorithm. Each component starts with the block by which it is entered.
func (p *planner) components(entries []int32, region []bool) [][]int32 {
	const done = int32(1) << 30
	var (
		found [][]int32
		stack []int32
		count int32
		visit func(int32) int32
	)
	number := make([]int32, len(region))
	visit = func(b int32) int32 {
		if !region[b] {
			return done
		}
		if number[b] != 0 {
			return number[b]
		}
		count++
		number[b] = count
		low, start := count, len(stack)
		stack = append(stack, b)
		for _, next := range slices.Backward(p.f.Blocks[b].Succs) {
			low = min(low, visit(next))
		}
		if low < number[b] {
			return low
		}
		found = append(found, slices.Clone(stack[start:]))
		for _, member := range stack[start:] {
			number[member] = done
		}
		stack = stack[:start]
		return done
	}
	for _, b := range entries {
		visit(b)
	}
	return found
}

func (p *planner) loop(blocks []int32, inside []bool) *Loop {
	head := blocks[0]
	loop := &Loop{Test: -1, Blocks: slices.Clone(inside)}
	for _, b := range blocks {
		block := &p.f.Blocks[b]
		exit := slices.IndexFunc(block.Succs, func(next int32) bool { return !inside[next] })
		if exit < 0 {
			continue
		}
		// A range over an integer tests at the bottom.
		atBottom := block.Succs[0] == head && lessThan(block) != nil
		if atBottom || b == head {
			loop.Test, loop.Exit = b, exit
		}
	}
	if loop.Test >= 0 {
		test := lessThan(&p.f.Blocks[loop.Test])
		loop.Repeats = test != nil && test.Args[1] < 0 && !p.indexesByRound(blocks)
	}
	loop.RoundTests = p.roundTests(loop, head)
	return loop
}

// indexesByRound reports whether a loop picks an element by something that it carries round, such as its counter.
func (p *planner) indexesByRound(blocks []int32) bool {
	carried := map[ir.Operand]bool{}
	for _, b := range blocks {
		for _, in := range p.f.Blocks[b].Instrs {
			switch in.Op {
			case ir.IndexAddr, ir.IndexOf:
				if carried[in.Args[1]] {
					return true
				}
			case ir.Phi, ir.Copy, ir.Binary:
				carried[ir.Operand(in.Dest)] = in.Op == ir.Phi && b == blocks[0] || slices.ContainsFunc(in.Args, func(arg ir.Operand) bool { return carried[arg] })
			case ir.Load:
				// A counter that a closure captures is kept in memory.
				carried[ir.Operand(in.Dest)] = true
			}
		}
	}
	return false
}

// lessThan returns the comparison that a block branches on, if it is < or <=.
func lessThan(b *ir.Block) *ir.Instr {
	if n := len(b.Instrs); n >= 2 {
		if in := &b.Instrs[n-2]; in.Op == ir.Binary && (in.Name == "<" || in.Name == "<=") {
			return in
		}
	}
	return nil
}

func (p *planner) spill(inside []bool) {
	if p.plan.Spilled == nil {
		p.plan.Spilled = make([]bool, p.f.Registers)
	}
	defined := make([]bool, p.f.Registers)
	for b, block := range p.f.Blocks {
		for i := range block.Instrs {
			if dest := block.Instrs[i].Dest; inside[b] && dest >= 0 {
				defined[dest] = true
			}
		}
	}
	for b, block := range p.f.Blocks {
		if inside[b] {
			continue
		}
		for i := range block.Instrs {
			for _, arg := range block.Instrs[i].Args {
				if arg >= 0 && defined[arg] {
					p.plan.Spilled[arg] = true
				}
			}
		}
	}
}
