package interp

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// Middleware often ends by calling the next handler, in several places. Those paths are merged and the call
// is made once, or else a chain would cost the product of its parts.

// tailCall is one such call that a path has come to.
type tailCall struct {
	at   *flow.Point
	in   *ir.Instr
	args []*flow.Value
}

// postpone ends the present path at a call, if that is to be made with others when the frame ends.
func (f *Frame) postpone(in *ir.Instr) bool {
	if !slices.Contains(f.passesOn, in) {
		return false
	}
	f.tails = append(f.tails, tailCall{f.m.At, in, f.values(in.Args)})
	return true
}

func (f *Frame) makeTailCalls() {
	f.handOver()
	for len(f.tails) > 0 {
		first := f.tails[0]
		var points []*flow.Point
		var args []*flow.Value
		f.tails = slices.DeleteFunc(f.tails, func(t tailCall) bool {
			same := t.in.Op == first.in.Op && t.in.Name == first.in.Name && t.args[0] == first.args[0]
			if same {
				points, args = append(points, t.at), append(args, flow.New(flow.Tuple, "", t.args...))
			}
			return same
		})
		result := f.callWith(first.in, f.m.Gather(points, args).Args)
		if f.runDefers(); f.m.At != nil {
			f.exits, f.results = append(f.exits, f.m.At), append(f.results, result)
		}
	}
}
