package program

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// Uses is what a function does with a value, other than add to it or make a message of it.
type Uses struct {
	// Tested says that a branch depends on it, and Kept that it is stored, returned or given to a call.
	Tested, Kept bool
	// Passed lists the calls that are given it.
	Passed []Argument
}

// Argument is one of the operands of a call.
type Argument struct {
	Call  *ir.Instr
	Index int
}

var textPackages = []string{"strings", "bytes", "fmt", "strconv", "errors", "time", "log", "log/slog", "unicode", "unicode/utf8"}

// makesText reports whether a call does no more than make or examine text.
func makesText(in *ir.Instr) bool {
	pkg, _, _ := strings.Cut(in.Name, ".")
	return in.Op == ir.Call && slices.Contains(textPackages, pkg)
}

// UsesOf follows a register through one iteration of a loop, or through the function if that is nil.
func (f *Func) UsesOf(source ir.Operand, loop *Loop) *Uses {
	key := usesKey{source, loop}
	if plan := f.Plan(); plan.uses[key] == nil {
		if plan.uses == nil {
			plan.uses = map[usesKey]*Uses{}
		}
		plan.uses[key] = f.follow(source, loop)
	}
	return f.plan.uses[key]
}

type usesKey struct {
	source ir.Operand
	loop   *Loop
}

func (f *Func) follow(source ir.Operand, loop *Loop) *Uses {
	var instrs []*ir.Instr
	defined := map[ir.Operand]*ir.Instr{}
	for b := range f.Blocks {
		for i := 0; (loop == nil || loop.Blocks[b]) && i < len(f.Blocks[b].Instrs); i++ {
			in := &f.Blocks[b].Instrs[i]
			// The loop's own test only says whether there is another iteration.
			if loop == nil || in.Op != ir.If || int32(b) != loop.Test {
				instrs, defined[ir.Operand(in.Dest)] = append(instrs, in), in
			}
		}
	}
	uses, reached := &Uses{}, []ir.Operand{source}
	for n := 0; n < len(reached); n++ {
		for _, in := range instrs {
			if !slices.Contains(in.Args, reached[n]) {
				continue
			}
			if next := uses.add(in, reached[n], defined); next >= 0 && !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return uses
}

// add records one use of an operand, and returns the register that the value passes on to, or -1.
func (u *Uses) add(in *ir.Instr, operand ir.Operand, defined map[ir.Operand]*ir.Instr) ir.Operand {
	switch first := in.Args[0] == operand; {
	case in.Op == ir.If:
		u.Tested = true
	case in.Op == ir.Store && !first:
		holder := in.Args[0]
		for holder >= 0 && defined[holder] != nil && (defined[holder].Op == ir.FieldAddr || defined[holder].Op == ir.IndexAddr) {
			holder = defined[holder].Args[0]
		}
		if holder >= 0 && defined[holder] != nil && defined[holder].Op == ir.Alloc {
			return holder
		}
		u.Kept = u.Kept || defined[operand] == nil || defined[operand].Op != ir.Binary
	case in.Op == ir.Builtin && in.Name == "append", in.Op == ir.MapUpdate:
		u.Kept = u.Kept || !first
	case in.Op == ir.Return, in.Op == ir.Send:
		u.Kept = true
	case (in.Op == ir.Call || in.Op == ir.Invoke || in.Op == ir.CallValue) && !makesText(in), strings.HasPrefix(in.Name, "fmt.Fprint"):
		u.Kept, u.Passed = true, append(u.Passed, Argument{in, slices.Index(in.Args, operand)})
	case (in.Op == ir.IndexAddr || in.Op == ir.IndexOf || in.Op == ir.Reslice) && !first:
	default:
		return ir.Operand(in.Dest)
	}
	return -1
}

// Tests reports whether a function, or one that it hands it to, branches on a parameter.
func (f *Func) Tests(param int) bool { return f.tests(param, 0) }

func (f *Func) tests(param, depth int) bool {
	const maxDepth = 3
	uses := f.UsesOf(ir.Operand(param), nil)
	return uses.Tested || depth < maxDepth && slices.ContainsFunc(uses.Passed, func(arg Argument) bool {
		return slices.ContainsFunc(f.TargetsOf(arg.Call), func(callee *Func) bool { return callee.tests(arg.Index, depth+1) })
	})
}

// TargetsOf returns the first-party functions that the source shows one of the function's calls to reach.
func (f *Func) TargetsOf(call *ir.Instr) []*Func {
	p := f.Package.program
	if call.Op == ir.Invoke {
		return p.Targets(f.Package.Type(call.Of), call.Name)
	}
	if callee := p.Func(call.Name); callee != nil {
		return []*Func{callee}
	}
	return nil
}
