package program

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// One iteration stands for all of a loop whose length is not known. A test that tells the first from the rest,
// as one that skips a header or flushes a full batch does, would then hide an arm.

// roundTests returns the blocks that end in such a test, where more hangs on it than a separator in some text.
func (p *planner) roundTests(loop *Loop, head int32) (tests []int32) {
	defined := map[ir.Operand]*ir.Instr{}
	for b, inside := range loop.Blocks {
		for i := 0; inside && i < len(p.f.Blocks[b].Instrs); i++ {
			if in := &p.f.Blocks[b].Instrs[i]; in.Dest >= 0 && (in.Op != ir.Phi || int32(b) == head) {
				defined[ir.Operand(in.Dest)] = in
			}
		}
	}
	for b, inside := range loop.Blocks {
		block := &p.f.Blocks[b]
		if last := block.Instrs[len(block.Instrs)-1]; !inside || int32(b) == loop.Test || last.Op != ir.If || !countsRounds(defined, last.Args[0]) {
			continue
		}
		for arm, next := range block.Succs {
			others := p.restOfRound(loop, head, block.Succs[1-arm])
			own := slices.DeleteFunc(p.restOfRound(loop, head, next), func(b int32) bool { return slices.Contains(others, b) })
			if slices.ContainsFunc(own, p.works) && (len(own) > 1 || !p.separates(own[0])) {
				tests = append(tests, int32(b))
				break
			}
		}
	}
	return tests
}

// countsRounds reports whether an operand is made of constants and one variable that the loop carries round.
func countsRounds(defined map[ir.Operand]*ir.Instr, operand ir.Operand) bool {
	switch in := defined[operand]; {
	case in == nil:
		return false
	case in.Op == ir.Phi:
		return true
	case in.Op == ir.Binary && in.Args[1] < 0, in.Op == ir.Unary && in.Name == "!", in.Op == ir.Builtin && (in.Name == "len" || in.Name == "append"):
		return countsRounds(defined, in.Args[0])
	}
	return false
}

// restOfRound returns the blocks that can run from one on, before the loop's head does again.
func (p *planner) restOfRound(loop *Loop, head, from int32) (blocks []int32) {
	for queue := []int32{from}; len(queue) > 0; queue = queue[1:] {
		if b := queue[0]; b != head && !slices.Contains(blocks, b) && (loop.Blocks[b] || len(p.f.Blocks[b].Preds) == 1) {
			blocks, queue = append(blocks, b), append(queue, p.f.Blocks[b].Succs...)
		}
	}
	return blocks
}

// works reports whether a block keeps a value, or calls something that does more than make text.
func (p *planner) works(block int32) bool {
	return slices.ContainsFunc(p.f.Blocks[block].Instrs, func(in ir.Instr) bool {
		if in.Op == ir.Call {
			return !makesText(&in)
		}
		return in.Op == ir.Invoke || in.Op == ir.CallValue || in.Op == ir.MapUpdate || in.Op == ir.Builtin && in.Name == "append"
	})
}

var separator = naming.New(`(?i)^([\s,;()]|and|or|union|all|where)+$`)

// separates reports whether a block is no more than one use of a separator.
func (p *planner) separates(block int32) bool {
	calls, hasText := 0, false
	for _, in := range p.f.Blocks[block].Instrs {
		if in.Detail != nil || in.Op == ir.Builtin {
			calls++
		}
		hasText = hasText || slices.ContainsFunc(in.Args, func(arg ir.Operand) bool {
			return arg < 0 && p.f.Consts[^arg].Kind == ir.StringConst && separator.MatchString(p.f.Consts[^arg].Text)
		})
	}
	return hasText && calls <= 1
}
