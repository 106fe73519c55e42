package driver

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// What a function's code shows of it before it is run.

// isConstructor reports whether a function, with no loop, returns a struct of the program's that it has made.
// Left out, it would lose all that the server's parts are given.
func isConstructor(fn *program.Func) bool {
	if fn.Receiver || len(fn.Results) == 0 || fn.Package.Type(fn.Results[0]).Base().Decl == nil || hasLoop(fn) {
		return false
	}
	for in := range fn.Instrs {
		if in.Op == ir.Alloc && fn.Package.Type(in.Type).Elem.Decl != nil && len(fn.Package.Type(in.Type).Elem.Fields()) > 0 {
			return true
		}
	}
	return false
}

// isGetter reports whether a function is so short, and calls so little, that running it costs no more than leaving it out.
func isGetter(fn *program.Func) bool {
	const maxInstrs = 24
	n := 0
	for in := range fn.Instrs {
		if n++; n > maxInstrs || in.Op == ir.Call || in.Op == ir.Invoke || in.Op == ir.CallValue {
			return false
		}
	}
	return !hasLoop(fn)
}

func hasLoop(fn *program.Func) bool {
	return slices.ContainsFunc(fn.Plan().Steps, func(step program.Step) bool { return step.Loop != nil })
}

func mayReturnFromLoop(fn *program.Func) bool {
	return hasLoop(fn) &&
		slices.ContainsFunc(fn.Blocks, func(b ir.Block) bool { return b.Instrs[len(b.Instrs)-1].Op == ir.Return })
}

// holdsRouteTable reports whether a type has, not far inside, a list of records that each name a handler.
func holdsRouteTable(t *program.Type, depth int) bool {
	const maxDepth = 3
	if t = t.Base(); t.IsList() {
		t = t.Elem.Base()
		if slices.ContainsFunc(t.Fields(), func(f program.Field) bool { return f.Type.Kind == ir.String }) &&
			slices.ContainsFunc(t.Fields(), func(f program.Field) bool { return models.IsHandlerLike(f.Type) }) {
			return true
		}
	}
	return t.Decl != nil && depth < maxDepth && slices.ContainsFunc(t.Fields(), func(f program.Field) bool { return holdsRouteTable(f.Type, depth+1) })
}

// gatesRoutes reports whether a field is read only to be tested: the function returns with nothing done if it
// is nil, or goes on to name a path if it is not.
func gatesRoutes(at interp.Site) bool {
	fn := at.Frame.Func
	namesPath := func(arg ir.Operand) bool { return arg < 0 && models.IsPattern(fn.Consts[^arg].Text) }
	for _, block := range fn.Blocks {
		n := len(block.Instrs)
		if n < 4 || &block.Instrs[n-4] != at.Instr || block.Instrs[n-1].Op != ir.If {
			continue
		}
		switch then := fn.Blocks[block.Succs[0]].Instrs; block.Instrs[n-2].Name {
		case "==":
			return len(then) == 1 && then[0].Op == ir.Return && len(then[0].Args) == 0
		case "!=":
			return slices.ContainsFunc(then, func(in ir.Instr) bool { return slices.ContainsFunc(in.Args, namesPath) })
		}
	}
	return false
}
