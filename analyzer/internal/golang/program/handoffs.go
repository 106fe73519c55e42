package program

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// Handoff is a call by which a function passes its request on to another like it.
type Handoff struct {
	*ir.Instr
	// Block and Index locate the call.
	Block int32
	Index int
	// Last says that the function does no more.
	Last bool
}

// handoffs returns those that can be made together, since no path makes two of them.
func (f *Func) handoffs() (calls []Handoff) {
	for b := range f.Blocks {
		instrs := f.Blocks[b].Instrs
		for i := range instrs {
			if in := &instrs[i]; in.Mode == ir.Now && f.takesSameArguments(in) {
				calls = append(calls, Handoff{in, int32(b), i, f.onlyReturns(in, instrs[i+1:], f.Blocks[b].Succs)})
			}
		}
	}
	if len(calls) < 2 || slices.ContainsFunc(calls, func(first Handoff) bool { return f.leadsToAny(first, calls) }) {
		return slices.DeleteFunc(calls, func(h Handoff) bool { return !h.Last })
	}
	return calls
}

func (f *Func) leadsToAny(first Handoff, calls []Handoff) bool {
	later := slices.Clone(f.Blocks[first.Block].Succs)
	for i := 0; i < len(later); i++ {
		for _, next := range f.Blocks[later[i]].Succs {
			if !slices.Contains(later, next) {
				later = append(later, next)
			}
		}
	}
	return slices.ContainsFunc(calls, func(h Handoff) bool {
		return h.Block == first.Block && h.Index > first.Index || slices.Contains(later, h.Block)
	})
}

// takesSameArguments reports whether an instruction calls a value with arguments of the function's own types.
func (f *Func) takesSameArguments(in *ir.Instr) bool {
	params := f.Params
	if f.Receiver {
		params = params[1:]
	}
	if in.Op != ir.CallValue && (in.Op != ir.Invoke || in.Name != "ServeHTTP") || in.Detail == nil || len(params) == 0 || len(in.Args) != len(params)+1 {
		return false
	}
	given := in.Detail.ArgTypes[max(0, len(in.Detail.ArgTypes)-len(params)):]
	return slices.EqualFunc(given, params, func(t ir.TypeID, p ir.Var) bool { return t == p.Type })
}

// onlyReturns reports whether what follows a call does nothing but return its result.
func (f *Func) onlyReturns(call *ir.Instr, rest []ir.Instr, successors []int32) bool {
	if len(rest) == 1 && rest[0].Op == ir.Jump {
		rest = f.Blocks[successors[0]].Instrs
	}
	if len(rest) == 2 && rest[0].Op == ir.RunDefers {
		rest = rest[1:]
	}
	if len(rest) != 1 || rest[0].Op != ir.Return {
		return false
	}
	results := rest[0].Args
	return len(results) == 0 || len(results) == 1 && results[0] == ir.Operand(call.Dest)
}

// HandsOn reports whether a function calls a value with arguments of its own types.
func (f *Func) HandsOn() bool {
	for in := range f.Instrs {
		if f.takesSameArguments(in) {
			return true
		}
	}
	return false
}
