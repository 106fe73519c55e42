package std

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// Digit is the model of a number that the caller picks from one of the server's tables, and that the function
// goes on to compute with. A decoder of IDs does that, and what it yields is the caller's. The result is nil
// for any other look-up or load.
func Digit(e *models.Env, at interp.Site, result *flow.Value) *flow.Value {
	in := at.Instr
	t := at.Frame.Type(in.Type).Members()[0]
	if e.Request == nil || t.Kind != ir.Int || result.Has&(flow.FromCaller|flow.FromRow|flow.FromPrincipal) != 0 {
		return nil
	}
	picks := in
	if in.Op == ir.Load {
		if picks = e.Definition(at.Frame.Func, in.Args[0]); picks == nil || picks.Op != ir.IndexAddr {
			return nil
		}
	}
	key := interp.Site{Frame: at.Frame, Instr: picks}.Operand(1)
	if key.Has&flow.FromCaller == 0 || !isComputedWith(at.Frame.Func.Func, in) {
		return nil
	}
	digit := e.Once(key, "(digit)", func() *flow.Value { return flow.New(flow.Derived, "digit", key) })
	if in.CommaOk {
		return flow.New(flow.Tuple, "", digit, e.Member(result, 1))
	}
	return digit
}

func isComputedWith(fn *ir.Func, value *ir.Instr) bool {
	for _, block := range fn.Blocks {
		for i := range block.Instrs {
			switch use := &block.Instrs[i]; {
			case !slices.Contains(use.Args, ir.Operand(value.Dest)):
			case use.Op == ir.Binary && slices.Contains([]string{"+", "*", "<<", "|", "^"}, use.Name):
				return true
			case (use.Op == ir.Extract || use.Op == ir.Copy) && isComputedWith(fn, use):
				return true
			}
		}
	}
	return false
}
