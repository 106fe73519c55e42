package interp

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// elementAddress returns the address that an index gives. A loop runs once for all of the caller's
// list, so an index stands for every element unless the source fixes it as the first, the last or the like.
func (f *Frame) elementAddress(in *ir.Instr) *flow.Value {
	list, index := f.value(in.Args[0]), f.value(in.Args[1])
	address := flow.Address(list, flow.AnyElement)
	if index.IsConstant() {
		address = flow.Address(list, flow.Position(index.Int))
	}
	content := f.m.Current(list)
	if content.Has&flow.FromCaller == 0 {
		return address
	}
	switch position := f.fixedPosition(in.Args[1], index); {
	case content.Kind == flow.Symbol && content.Source == flow.FromCaller && position != "":
		return f.m.NewObject("", f.m.Part(content, position))
	case position != "" && f.Type(in.Type).Elem.IsScalar() && !f.isInLoop():
		if one := f.m.oneOfMany(content, position, f.m.Read(address)); one != nil {
			return f.m.NewObject("", one)
		}
	case len(f.loops) > 0 && index.IsConstant() && position == "":
		if content.Kind == flow.Symbol && content.Source == flow.FromCaller && index.Int > 0 && !f.m.repeating {
			// The loop leaves out the elements before this one.
			address = flow.Address(f.m.someOf(content, index, nil), flow.Position(0))
		}
		return f.loops[len(f.loops)-1].visit(f.m, list, index.Int, address)
	}
	return address
}

// letter returns a byte of a string. One of the server's alphabet is as random, or as much the caller's, as its index.
func letter(text, index *flow.Value) *flow.Value {
	if text.Has&(flow.FromCaller|flow.FromRow|flow.FromPrincipal) == 0 {
		return flow.New(flow.Derived, "index", text, index)
	}
	return flow.New(flow.Derived, "index", text)
}

// oneOfMany returns one element of a list that the program has made from all of the caller's, or nil if
// the element is of some other kind.
func (m *Machine) oneOfMany(list *flow.Value, position string, element *flow.Value) *flow.Value {
	if one := list.Recall(position, list); one != nil {
		return one
	}
	if element.Has&flow.FromRow != 0 || !slices.ContainsFunc(m.Alternatives(element), (*flow.Value).StandsForMany) {
		return nil
	}
	return m.Remember(list, position, list, flow.New(flow.Derived, position, element))
}

// fixedPosition returns the name of the element that an index picks whatever the list holds, or "".
func (f *Frame) fixedPosition(operand ir.Operand, index *flow.Value) string {
	switch {
	case operand < 0:
		return flow.Position(index.Int)
	case len(f.loops) > 0:
	case index.IsConstant() && int(operand) >= len(f.Args()):
		// A loop that always ends in its first round is none.
		return flow.Position(index.Int)
	case index.Kind == flow.Sum && index.Args[0].Kind == flow.Length && index.Args[1].Int == -1:
		return flow.LastElement
	}
	return ""
}

// isInLoop reports whether the frame or a caller is in a loop, whose one element a list may then hold.
func (f *Frame) isInLoop() bool {
	for ; f != nil; f = f.From.Frame {
		if len(f.loops) > 0 {
			return true
		}
	}
	return false
}

// decidesForAll reports whether an edge lets one iteration speak for the whole loop: it leaves early, or
// sets a flag, counts or leaves a verdict in a variable that outlasts the iteration.
func (f *Frame) decidesForAll(run *loopRun, from, to int32) bool {
	if !run.Blocks[to] {
		return from != run.Test
	}
	block := &f.Func.Blocks[to]
	for i := 0; block.Instrs[i].Op == ir.Phi; i++ {
		phi := &block.Instrs[i]
		arg := phi.Args[slices.Index(block.Preds, from)]
		if (arg < 0 && f.Func.Consts[^arg].Kind == ir.BoolConst || f.countsSome(phi, arg, from)) && f.outlasts(run, phi, to) || to == run.head && f.keepsLastVerdict(run, phi, arg) {
			return true
		}
	}
	return false
}

// countsSome reports whether a block adds to a variable that another way into the phi leaves as it was.
func (f *Frame) countsSome(phi *ir.Instr, arg ir.Operand, from int32) bool {
	instrs := f.Func.Blocks[from].Instrs
	return len(instrs) == 2 && instrs[0].Op == ir.Binary && ir.Operand(instrs[0].Dest) == arg && instrs[0].Name == "+" &&
		f.Type(phi.Type).Kind == ir.Int && slices.Contains(phi.Args, instrs[0].Args[0])
}

// keepsLastVerdict reports whether each iteration overwrites a verdict that the loop never looks at.
func (f *Frame) keepsLastVerdict(run *loopRun, phi *ir.Instr, arg ir.Operand) bool {
	if !f.Type(phi.Type).IsVerdict() || arg < 0 || arg == ir.Operand(phi.Dest) || f.m.Truth(f.value(arg)) != flow.Maybe {
		return false
	}
	for b, inside := range run.Blocks {
		if inside && slices.ContainsFunc(f.Func.Blocks[b].Instrs, func(in ir.Instr) bool { return slices.Contains(in.Args, ir.Operand(phi.Dest)) }) {
			return false
		}
	}
	return true
}

// someOf returns a slice of one of the caller's lists by constant bounds. A check of that is none of the rest.
func (m *Machine) someOf(list, low, high *flow.Value) *flow.Value {
	if list.Kind != flow.Symbol || list.Source != flow.FromCaller || low != nil && !low.IsConstant() || high != nil && !high.IsConstant() || cmp.Or(low, flow.Zero) == flow.Zero && high == nil {
		return list
	}
	name := fmt.Sprintf("#%d:%d", cmp.Or(low, flow.Zero).Int, cmp.Or(high, flow.Zero).Int)
	return m.Once(list, "(slice)"+name, func() *flow.Value {
		return flow.With(flow.MakeList(flow.Unknown()), flow.Position(0), m.Part(list, name))
	})
}

// outlasts reports whether a phi of a block is, or leads to, one at the head of the loop.
func (f *Frame) outlasts(run *loopRun, phi *ir.Instr, block int32) bool {
	reached := []ir.Operand{ir.Operand(phi.Dest)}
	for i := 0; i < len(reached) && block != run.head; i++ {
		for b, inside := range run.Blocks {
			for n := 0; inside && f.Func.Blocks[b].Instrs[n].Op == ir.Phi; n++ {
				next := &f.Func.Blocks[b].Instrs[n]
				if !slices.Contains(next.Args, reached[i]) || slices.Contains(reached, ir.Operand(next.Dest)) {
					continue
				}
				if reached = append(reached, ir.Operand(next.Dest)); int32(b) == run.head {
					return true
				}
			}
		}
	}
	return block == run.head
}

// countsFunctions reports whether a value is the length of a list of functions, some of them optional.
func (m *Machine) countsFunctions(length *flow.Value) bool {
	if length.Kind != flow.Length || length.Int == 0 {
		return false
	}
	elements, _ := m.Elements(length.Args[0])
	return slices.ContainsFunc(elements, func(element *flow.Value) bool {
		return slices.ContainsFunc(m.Alternatives(element), func(v *flow.Value) bool { return v.Unboxed().Kind == flow.Closure })
	})
}
