package program

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// passingOn returns the calls by which a function hands its request to another like it and does no more.
func (f *Func) passingOn() (calls []*ir.Instr) {
	for b := range f.Blocks {
		instrs := f.Blocks[b].Instrs
		for i := range instrs {
			if in := &instrs[i]; in.Mode == ir.Now && f.takesSameArguments(in) && f.onlyReturns(in, instrs[i+1:], f.Blocks[b].Succs) {
				calls = append(calls, in)
			}
		}
	}
	return calls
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
